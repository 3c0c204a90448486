"""Adaptation under five shifts of Borg's hardness data: `python -m benchmarks.shifts [name…]`."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import heacore
from benchmarks.common import Row, main, peer_features, peer_forest
from heacore.data.dataset import Dataset
from heacore.data.samples import Samples
from heacore.data.target import Target
from heacore.stats import rmse

# The first three were used in development; the last two were held back.
SHIFTS: dict[str, dict[str, list[str]]] = {
    "without Co, Ni": {"without_elements": ["Co", "Ni"]},
    "with Mn": {"with_elements": ["Mn"]},
    "with Mo": {"with_elements": ["Mo"]},
    "with V": {"with_elements": ["V"]},
    "with Cu": {"with_elements": ["Cu"]},
}
SEEDS = 3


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
        row["peer forest"] = rmse(observed, peer_forest(Target.of(source, "hardness"), Samples.of(target)))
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


if __name__ == "__main__":
    main(target_error)
