"""Adaptation under shifts of hardness data: `python -m benchmarks.shifts [name…]`."""

from collections.abc import Iterator

import pandas as pd

import heacore
from benchmarks.common import Row, main, outside
from heacore.data.dataset import Dataset
from heacore.data.samples import Samples
from heacore.data.target import Target
from heacore.learn.baselines import baselines
from heacore.learn.scoring import FOREST
from heacore.stats import rmse

LEAST_TARGET, LEAST_SOURCE = 15, 30


def domains(data: Dataset) -> Iterator[tuple[Dataset, Dataset]]:
    """Yield the source and target of every shift "with X", and of "without Co and Ni"."""
    counts = (data.alloys.to_frame() > 0).sum()
    for symbol in counts.index[counts.between(LEAST_TARGET, len(data) - LEAST_SOURCE)]:
        yield heacore.split_dataset(data, with_elements=[symbol])
    yield heacore.split_dataset(data, without_elements=["Co", "Ni"])


def _errors(source: Dataset, target: Dataset) -> Row:
    observed, formulas = target.table.hardness.to_numpy(), target.table.formula.tolist()
    adapted = heacore.adapt(source, formulas)
    predicted = {
        "forest": baselines(Target.of(source, "hardness"), Samples.of(formulas), seed=0)[FOREST],
        "unadapted": heacore.train(source, "hardness").model.predict(formulas).hardness,
        "adapted": adapted.model.predict(formulas).hardness,
    }
    about = {"target": target.name, "alloys": len(target), "weight": adapted.weight}
    return about | {name: rmse(observed, values) for name, values in predicted.items()}


def _table(data: Dataset) -> pd.DataFrame:
    table = pd.DataFrame(_errors(*pair) for pair in domains(data))
    table["ratio"] = table.adapted / table.unadapted
    return pd.concat([table, table.mean(numeric_only=True).to_frame().T.assign(target="mean")])


def borg_shifts() -> pd.DataFrame:
    """Target RMSE in HV, with no target measurements. The method was developed on these."""
    return _table(heacore.reference_dataset("Hardness, as-cast"))


def yang_shifts() -> pd.DataFrame:
    """The same on Yang's table, which played no part in the method's design."""
    return _table(outside("hardness_yang.csv"))


if __name__ == "__main__":
    main(borg_shifts, yang_shifts)
