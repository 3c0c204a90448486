"""Check that a column can be learned, and gather what every trainer needs to know about it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from heacore.chemistry.phases import PHASES, STRUCTURES
from heacore.data.dataset import Dataset, find_column
from heacore.errors import InputError
from heacore.model.outputs import ClassOutput, NumericOutput, Output

T = TypeVar("T")
LEAST_ALLOYS = 10
LEAST_PER_CLASS = 3  # One alloy each to train on, validate on and test on.
MAX_CLASSES = 100
MAX_ROWS = 100_000
_PROVENANCE = re.compile(r"process|route|doi|^source$|^reference|^label$", re.IGNORECASE)


@dataclass(frozen=True)
class Target:
    """The measured rows of one column: floats, or class labels as text."""

    name: str
    data: Dataset
    unit: str
    skipped: int  # Rows without a value.

    @classmethod
    def of(
        cls, data: Dataset | pd.DataFrame, name: str, *, least: int = LEAST_ALLOYS, classes: bool = False
    ) -> "Target":
        """Check a column. With `classes`, its numbers are taken as labels, as a column of 0 and 1 may be."""
        dataset = Dataset.of(data)
        name = find_column(name, dataset.table.columns)
        if classes and dataset.is_numeric(name):
            labels = dataset.table[name].map("{:g}".format, na_action="ignore")
            dataset = replace(dataset, table=dataset.table.assign(**{name: labels}))
        measured = dataset.measured(name)
        target = cls(name, measured, dataset.unit(name), len(dataset) - len(measured))
        target._check(least)
        return target

    @property
    def numeric(self) -> bool:
        return self.data.is_numeric(self.name)

    @property
    def observed(self) -> np.ndarray:
        values = self.data.table[self.name]
        return values.to_numpy(float) if self.numeric else np.array(values.astype(str).str.strip(), dtype=str)

    @property
    def training(self) -> Dataset:
        """What a model keeps of its data: formula, measurement, and where that came from."""
        table = self.data.table
        columns = dict.fromkeys(
            [*self.data.id_columns, "formula", self.name, *filter(_PROVENANCE.search, table)]
        )
        return Dataset(self.data.name, table[list(columns)], self.data.alloys, self.data.rows)

    def output(self, merge: dict[str, str] | None = None) -> Output:
        return NumericOutput.for_values(self.observed) if self.numeric else self.class_output(merge)

    def class_output(self, merge: dict[str, str] | None = None) -> ClassOutput:
        order = STRUCTURES if self.name == "structure" else PHASES
        return ClassOutput.for_labels(self.observed, order, merge)

    def record(self, seed: int) -> dict[str, Any]:
        """Return the settings that every trainer's Result starts with."""
        data = {"dataset": self.data.name, "filters": list(self.data.filters), "rows": len(self.data)}
        return data | {"target": self.name, "unit": self.unit, "seed": seed}

    def findings(self) -> list[str]:
        return [f"{self.skipped} rows have no {self.name} and were left out."] if self.skipped else []

    def _check(self, least: int) -> None:
        others = ", ".join(c for c in self.data.measured_columns[:8] if c != self.name)
        remedy = f", or choose another column ({others})" if others else ""
        if self.name == "formula":
            raise InputError(f"The formula is the input, not a target. Choose a measurement{remedy}.")
        if len(self.data) > MAX_ROWS:
            raise InputError(f"Training is limited to {MAX_ROWS:,} rows. Filter the table first.")
        distinct = np.unique(self.observed)
        if len(distinct) == 1 and len(self.data) > 1:
            what = "value" if self.numeric else "class"
            raise InputError(
                f"'{self.name}' holds only one {what}, {distinct[0]}, so there is nothing to learn. "
                f"Add alloys with another {what}{remedy}."
            )
        if (alloys := len(set(self.data.alloys.groups()))) < least:
            raise InputError(
                f"Too few alloys: {alloys} different ones have a value in '{self.name}', and at "
                f"least {least} are needed. Add measured alloys."
            )
        if not self.numeric and len(distinct) > min(MAX_CLASSES, 0.6 * len(self.data)):
            raise InputError(
                f"'{self.name}' holds {len(distinct)} different texts, too many to be classes. "
                f"If they are numbers, remove the cells that are not{remedy}."
            )


def could_be_classes(dataset: Dataset, name: str) -> bool:
    """Tell whether a numeric column holds only a few whole numbers."""
    values = dataset.table[name].dropna()
    return dataset.is_numeric(name) and values.nunique() <= 8 and bool((values % 1 == 0).all())


def rare_classes(target: Target) -> dict[str, int]:
    """Count the alloys of each class that has too few to split."""
    if target.numeric:
        return {}
    counts = pd.Series(target.data.alloys.groups()).groupby(target.observed).nunique()
    return counts[counts < LEAST_PER_CLASS].to_dict()


def without_rare_classes(target: Target) -> tuple[Target, list[str]]:
    """Return the target without its rare classes, and a sentence if there were any."""
    if not (rare := list(rare_classes(target))):
        return target, []
    kept = Target.of(target.data[~np.isin(target.observed, rare)], target.name)
    return replace(kept, skipped=target.skipped), [f"Rare classes were left out: {', '.join(rare)}."]


def check_seed(seed: int) -> None:
    if not isinstance(seed, Integral) or not 0 <= seed < 2**31:
        raise InputError(f"The seed must be a whole number from 0 to {2**31 - 1}, not {seed!r}.")


def choose_preset(preset: str | T, presets: Mapping[str, T]) -> T:
    if not isinstance(preset, str):
        return preset
    if (name := re.sub("[ _]", "-", preset.lower())) not in presets:
        raise InputError(f"There is no preset '{preset}'. Choose {' or '.join(presets)}.")
    return presets[name]
