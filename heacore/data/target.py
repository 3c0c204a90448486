"""The rows that a model learns from: one measured column, with its conditions."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from heacore.chemistry.alloys import Alloys
from heacore.chemistry.phases import ALL_PHASES, FORMS, NAMED, read_phase_label
from heacore.data.conditions import STANDARD, condition_columns, heading_conditions, read_condition
from heacore.data.dataset import Dataset, find_column
from heacore.data.inputs import as_dataset
from heacore.data.samples import Condition, Samples
from heacore.errors import InputError
from heacore.schema import stored

LEAST_ALLOYS = 10
LEAST_PER_CLASS = 3  # One alloy each to train on, validate on and test on.
MAX_CLASSES = 100
MAX_LEVELS = 30  # Of a condition that is a category.
MAX_ROWS = 100_000
NO_STANDARD = "none"  # Among the names of conditions: leave out the recognised ones.
_PROVENANCE = re.compile(r"doi|^source$|^reference|^label$", re.IGNORECASE)
_LABELS = re.compile(r"phase|structure|^forms$|^label$", re.IGNORECASE)
_OUTCOME = re.compile(
    r"phase|structure|[bf]cc|elongation|modulus|density|note|comment|ref|doi|source|author|year|title",
    re.IGNORECASE,
)


@stored("target", "name data unit conditions")
@dataclass(frozen=True, eq=False)
class Target:
    """The measured rows of one column.

    Attributes:
        data: IDs, formula, the measurement, its conditions under their own names, and where it came from.
        notes: What was left out or assumed, in sentences.
    """

    name: str
    data: Dataset
    unit: str = ""
    conditions: Sequence[Condition] = ()
    notes: Sequence[str] = ()

    @classmethod
    def of(
        cls,
        data: Dataset | pd.DataFrame,
        name: str,
        conditions: Sequence[str] | None = None,
        *,
        least: int = LEAST_ALLOYS,
        classes: bool = False,
    ) -> Target:
        """Check a column. With `classes`, its numbers are taken as labels, as a column of 0 and 1 may be."""
        dataset = as_dataset(data)
        if name.strip().lower() == FORMS:
            dataset = with_forms(dataset)
        name = find_column(name, dataset.table.columns)
        if classes and dataset.is_numeric(name):
            labels = dataset.table[name].map("{:g}".format, na_action="ignore")
            dataset = replace(dataset, table=dataset.table.assign(**{name: labels}))
        measured = _with_heading_conditions(dataset.measured(name), name)
        _check(measured, name, least)
        columns = chosen_conditions(measured, name, conditions)
        values, notes = _condition_values(measured, columns)
        if skipped := len(dataset) - len(measured):
            notes.append(f"{skipped} rows have no {name} and were left out.")
        notes += _unexplained_repeats(measured, name, values, columns)
        provenance = filter(_PROVENANCE.search, measured.table)
        table = measured.table[list(dict.fromkeys([*measured.id_columns, "formula", name, *provenance]))]
        kept = Dataset(
            dataset.name, table.assign(**values), measured.alloys, measured.rows, filters=dataset.filters
        )
        return cls(name, kept, dataset.unit(name), [Condition.of(c, values[c]) for c in values], notes)

    def __len__(self) -> int:
        return len(self.data)

    def __getitem__(self, rows: np.ndarray) -> Target:
        return replace(self, data=self.data[rows])

    def joined(self, other: Dataset) -> Target:
        """Add rows whose columns are named as ours are. A condition that they lack takes its default."""
        data = self.data.joined(other)
        data = replace(
            data, table=data.table.fillna({c.name: STANDARD.get(c.name, c.default) for c in self.conditions})
        )
        return replace(
            self, data=data, conditions=[Condition.of(c.name, data.table[c.name]) for c in self.conditions]
        )

    @property
    def numeric(self) -> bool:
        return self.data.is_numeric(self.name)

    @cached_property
    def is_forms(self) -> bool:
        """Whether its labels are sets of phases, in which a named one is found, denied or not stated."""
        return self.name == FORMS and any(
            read_phase_label(label).denied for label in self.data.table[FORMS].head(1000).astype(str)
        )

    @property
    def alloys(self) -> Alloys:
        return self.data.alloys

    @cached_property
    def samples(self) -> Samples:
        return Samples(self.alloys, {c.name: self.data.table[c.name].to_numpy() for c in self.conditions})

    @cached_property
    def observed(self) -> np.ndarray:
        """Floats, or class labels as text."""
        return _observed(self.data, self.name)

    def matching(self, samples: Samples, but: str = "") -> np.ndarray:
        """Mark the rows that were measured under the first sample's conditions, `but` for one."""
        marks = np.ones(len(self), dtype=bool)
        for condition in self.conditions:
            if condition.varies and condition.name != but:
                marks &= condition.matches(condition.values(self.samples), condition.values(samples[:1])[0])
        return marks

    def rare_classes(self) -> dict[str, int]:
        """Count the alloys of each class that has too few to split."""
        if self.numeric:
            return {}
        counts = pd.Series(self.alloys.groups()).groupby(self.observed).nunique()
        return counts[counts < LEAST_PER_CLASS].to_dict()

    def without_rare_classes(self) -> Target:
        if not (rare := list(self.rare_classes())):
            return self
        kept = self.data[~np.isin(self.observed, rare)]
        _check(kept, self.name, LEAST_ALLOYS)
        return replace(
            self, data=kept, notes=[*self.notes, f"Rare classes were left out: {', '.join(rare)}."]
        )


def _with_heading_conditions(data: Dataset, name: str) -> Dataset:
    """Add the conditions that the column's heading states, such as "at 800 °C", unless a column has them."""
    stated = heading_conditions(data.heading_of(name)) if data.property_of(name) else {}
    lacking = stated.keys() - condition_columns(data.table).keys() - set(data.table)
    return replace(data, table=data.table.assign(**{key: stated[key] for key in sorted(lacking)}))


def _observed(data: Dataset, name: str) -> np.ndarray:
    values = data.table[name]
    return (
        values.to_numpy(float)
        if data.is_numeric(name)
        else np.array(values.astype(str).str.strip(), dtype=str)
    )


def _check(data: Dataset, name: str, least: int) -> None:
    others = ", ".join(column for column in data.measured_columns[:8] if column != name)
    remedy = f", or choose another column ({others})" if others else ""
    if name == "formula":
        raise InputError(f"The formula is the input, not a target. Choose a measurement{remedy}.")
    if len(data) > MAX_ROWS:
        raise InputError(f"Training is limited to {MAX_ROWS:,} rows. Filter the table first.")
    distinct = np.unique(_observed(data, name))
    if len(distinct) == 1 and len(data) > 1:
        what = "value" if data.is_numeric(name) else "class"
        raise InputError(
            f"'{name}' holds only one {what}, {distinct[0]}, so there is nothing to learn. "
            f"Add alloys with another {what}{remedy}."
        )
    if (alloys := len(set(data.alloys.groups()))) < least:
        raise InputError(
            f"Too few alloys: {alloys} different ones have a value in '{name}', and at least {least} are "
            "needed. Add measured alloys."
        )
    if not data.is_numeric(name) and name != FORMS and len(distinct) > min(MAX_CLASSES, 0.6 * len(data)):
        raise InputError(
            f"'{name}' holds {len(distinct)} different texts, too many to be classes. "
            f"If they are numbers, remove the cells that are not{remedy}."
        )


def forms_column(dataset: Dataset) -> str | None:
    """Return the column of phase labels that names most phases, if any names Laves, σ, B2 or L1₂."""
    if ALL_PHASES in dataset.table:
        dataset = replace(dataset, table=dataset.table[[ALL_PHASES]])
    counts = {
        name: sum(
            bool(set(read_phase_label(label).found) & set(NAMED))
            for label in cells.dropna().astype(str).unique()
        )
        for name, cells in dataset.table.items()
        if dataset.roles.get(name) == "phase" or (_LABELS.search(name) and not dataset.is_numeric(name))
    }
    return max(counts, key=counts.__getitem__) if any(counts.values()) else None


def with_forms(dataset: Dataset) -> Dataset:
    """Add the column of each row's set of phases, unless the user has another kind of column by that name."""
    column = forms_column(dataset)
    if FORMS in dataset.table and column != FORMS:
        return dataset
    if column is None:
        raise InputError(
            f"No phase label names {', '.join(NAMED)}. Add a Phases column, with labels such as BCC+Laves."
        )
    corrected = dict(zip(dataset.phase_labels.label, dataset.phase_labels.get("phases", ()), strict=False))
    labels = dataset.table[column].dropna().astype(str)
    readings = labels.map(lambda label: read_phase_label(corrected.get(label, label)))
    forms = readings.map(lambda reading: str(reading.explicit()) if reading.phase else None)
    return replace(dataset, table=dataset.table.assign(**{FORMS: forms}))


def could_be_classes(dataset: Dataset, name: str) -> bool:
    """Tell whether a numeric column holds only a few whole numbers."""
    values = dataset.table[name].dropna()
    return dataset.is_numeric(name) and values.nunique() <= 8 and bool((values % 1 == 0).all())


def chosen_conditions(data: Dataset, target: str, names: Sequence[str] | None) -> dict[str, str]:
    """Return the column of each condition.

    Other columns join the recognised ones. A list that is empty, or that names a recognised one or
    "none", is the whole choice.
    """
    recognised = condition_columns(data.table, ignore=[target])
    if names is None:
        return recognised
    names = [names] if isinstance(names, str) else list(names)
    by_column = {column: name for name, column in recognised.items()}
    columns = [recognised.get(n) or find_column(n, data.table.columns) for n in names if n != NO_STANDARD]
    if clashes := {target, "formula"} & set(columns):
        raise InputError(f"'{clashes.pop()}' cannot be a condition of this model. Choose another column.")
    chosen = {by_column.get(column, column): column for column in columns}
    is_whole = not names or NO_STANDARD in names or chosen.keys() & recognised.keys()
    return chosen if is_whole else recognised | chosen


def _condition_values(data: Dataset, columns: dict[str, str]) -> tuple[dict[str, pd.Series], list[str]]:
    """Read each condition, fill in its blanks, and say so."""
    conditions = {}
    notes = []
    for name, column in columns.items():
        cells = data.table[column]
        if name in STANDARD:
            values = pd.Series(read_condition(name, cells))
            usual = STANDARD[name]
        elif data.is_numeric(column):
            values = cells.astype(float)
            usual = float(cells.median())
        else:
            values = cells.map(lambda cell: str(cell).strip(), na_action="ignore")
            usual = "unstated"
        if values.isna().all():
            raise InputError(f"The condition '{column}' is blank in every measured row. Choose another.")
        if name not in STANDARD and not data.is_numeric(column) and values.nunique() > MAX_LEVELS:
            raise InputError(f"The condition '{column}' holds over {MAX_LEVELS} different texts. Group them.")
        if blank := int(values.isna().sum()):
            notes.append(
                f"{blank} rows give no {column}, and were taken as {usual}{' °C' * (name == 'temperature')}."
            )
        conditions[name] = values.fillna(usual)
    return conditions, notes


def _unexplained_repeats(
    data: Dataset, name: str, conditions: dict[str, pd.Series], used: dict[str, str]
) -> list[str]:
    """Name the columns that tell apart rows which the model sees as one, and whose measurements differ."""
    keys = [data.alloys.groups(), *conditions.values()]
    differing = data.table[name].groupby(keys).transform("nunique") > 1
    columns = [
        column
        for column in data.measured_columns
        if column != name and not (data.property_of(column) or _OUTCOME.search(column))
    ]
    groups = data.table.loc[differing, columns].groupby([np.asarray(key)[differing] for key in keys])
    counts = (groups.nunique() > 1).sum().sort_values(ascending=False, kind="stable")
    counts = counts[counts > 0].drop(used.get("temperature", ""), errors="ignore")
    if counts.empty:
        return []
    listing = ", ".join(f"'{column}' ({count})" for column, count in counts.head(5).items())
    return [
        f"Repeats of an alloy differ in {name} and also in {listing}, which the model cannot see. If that "
        "is a condition, add it or filter on it."
    ]
