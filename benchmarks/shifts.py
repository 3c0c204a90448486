"""Adaptation under five shifts of Borg's hardness data: `python -m benchmarks.shifts [name…]`."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from gplearn.genetic import SymbolicTransformer

import heacore
from benchmarks.common import Row, main, peer_features, peer_forest, seconds
from heacore.chemistry.features import feature_matrix
from heacore.data.dataset import Dataset
from heacore.methods.adaptation.settings import PRESETS
from heacore.methods.adaptation.symbolic import OPERATOR_SETS, filter_features
from heacore.stats import rmse, standardizer

# The first three were used in development; the last two were held back.
SHIFTS: dict[str, dict[str, list[str]]] = {
    "without Co, Ni": {"without_elements": ["Co", "Ni"]},
    "with Mn": {"with_elements": ["Mn"]},
    "with Mo": {"with_elements": ["Mo"]},
    "with V": {"with_elements": ["V"]},
    "with Cu": {"with_elements": ["Cu"]},
}
SEEDS = 3
PAPER_FITS = 300


def domains() -> Iterator[tuple[str, Dataset, Dataset]]:
    """Yield each shift's source, and those of its target alloys that the peer can describe."""
    for name, rule in SHIFTS.items():
        source, target = heacore.split_dataset(heacore.reference_dataset("Hardness, as-cast"), **rule)
        yield name, source, target[peer_features(target.alloys)[1]]


def target_error() -> pd.DataFrame:
    """Target RMSE in HV with no target measurements; ours are means over three seeds."""
    rows = []
    for name, source, target in domains():
        observed, formulas = target.table.hardness.to_numpy(), target.table.formula
        row: Row = {
            "target": name,
            "alloys": len(target),
            "source mean": rmse(observed, source.table.hardness.mean()),
        }
        row["peer forest"] = rmse(
            observed, peer_forest(source.alloys, source.table.hardness.to_numpy(), target.alloys)
        )
        for column, fit in {
            "unadapted": lambda seed: heacore.train(source, "hardness", seed=seed),  # noqa: B023
            "adapted": lambda seed: heacore.adapt(source, list(formulas), seed=seed, holdouts=0),  # noqa: B023
        }.items():
            row[column] = np.mean(
                [rmse(observed, fit(seed).model.predict(formulas).hardness) for seed in range(SEEDS)]
            )
        rows.append(row)
    table = pd.DataFrame(rows)
    for column in ("unadapted", "adapted"):
        table[f"{column} / peer"] = table[column] / table["peer forest"]
    return pd.concat([table, pd.DataFrame([{"target": "mean", **table.iloc[:, 2:].mean()}])])


def adaptation_speed() -> Iterator[Row]:
    """A whole default run against the paper's 300 stock gplearn fits (three timed, then scaled)."""
    source, target = heacore.split_dataset(
        heacore.reference_dataset("Hardness, any processing"), reduced_activation=True
    )
    values = source.table.hardness.to_numpy()
    features = feature_matrix(
        source.alloys, filter_features(source.alloys, values, PRESETS["as-published"])[0]
    )
    mean, scale = standardizer(features)
    sizes = {
        "population_size": 500,
        "generations": 50,
        "hall_of_fame": 50,
        "n_components": 10,
        "init_depth": (2, 5),
    }
    stock = [
        SymbolicTransformer(
            **sizes,
            function_set=[o for o in operators if o != "exp"],
            p_crossover=0.7,
            p_subtree_mutation=0.1,
            p_hoist_mutation=0.1,
            p_point_mutation=0.1,
            random_state=0,
        )
        for operators in OPERATOR_SETS.values()
    ]
    paper = (
        seconds(lambda: [search.fit((features - mean) / scale, values) for search in stock])
        * PAPER_FITS
        / len(stock)
    )
    ours = seconds(lambda: heacore.adapt(source, target))
    yield {"paper protocol (s)": paper, "default (s)": ours, "times faster": paper / ours}


if __name__ == "__main__":
    main(target_error, adaptation_speed)
