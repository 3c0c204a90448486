"""Alloys with their measurements."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from heacore.chemistry.alloys import Alloys
from heacore.errors import InputError

TO_HV = {"HV": 1.0, "GPa": 1000 / 9.80665, "MPa": 1 / 9.80665}


def _empty(*columns: str) -> pd.DataFrame:
    return pd.DataFrame(columns=list(columns))


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table of alloys, with a record of how it was read.

    Attributes:
        table: `formula`, then the other columns. One row per alloy in `alloys`.
        rows: Each table row's number in the spreadsheet.
        rejected: `row`, `text` and `reason` of each row left out.
        notes: `row`, `kind` and `note`: assumptions, duplicates, conflicts and mismatches.
        roles: What each of the file's columns was taken for.
        phase_labels: How each phase label was read, and in how many rows.
    """

    name: str
    table: pd.DataFrame = field(repr=False)
    alloys: Alloys = field(repr=False)
    rows: np.ndarray = field(repr=False)
    rejected: pd.DataFrame = field(default_factory=partial(_empty, "row", "text", "reason"), repr=False)
    notes: pd.DataFrame = field(default_factory=partial(_empty, "row", "kind", "note"), repr=False)
    roles: dict[str, str] = field(default_factory=dict, repr=False)
    phase_labels: pd.DataFrame = field(default_factory=partial(_empty, "label"), repr=False)

    @classmethod
    def of(cls, data: Dataset | pd.DataFrame, name: str = "Table") -> Dataset:
        """Accept a Dataset, or a DataFrame with a `formula` column."""
        if isinstance(data, Dataset):
            return data
        if not isinstance(data, pd.DataFrame) or "formula" not in data:
            raise InputError("Give a Dataset from read_dataset, or a DataFrame with a 'formula' column.")
        table = data.reset_index(drop=True).rename(columns=str)
        return cls(name, table, Alloys.parse(table.formula.tolist()), np.arange(len(table)) + 2)

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, keep: np.ndarray | slice) -> Dataset:
        table = self.table.iloc[keep].reset_index(drop=True)
        return replace(self, table=table, alloys=self.alloys[keep], rows=self.rows[keep])

    @cached_property
    def fingerprint(self) -> str:
        content = pd.util.hash_pandas_object(self.table, index=False).to_numpy().tobytes()
        return hashlib.sha256(content + repr(list(self.table)).encode()).hexdigest()[:16]

    @property
    def measured_columns(self) -> list[str]:
        """Return the columns that could be a target, recognised measurements first."""
        amounts = {name for name, role in self.roles.items() if re.search("%|ratio|provenance", role)}
        names = [c for c in self.table if c not in {"formula", *amounts} and self.table[c].nunique() > 1]
        usable = [c for c in names if self.is_numeric(c) or self.table[c].nunique() <= 30]
        return sorted(usable, key=lambda name: {"phase": 0, "hardness": 1, "structure": 2}.get(name, 3))

    @property
    def hardness_units(self) -> dict[str, str]:
        """Return the unit of each column that the reader recognised as hardness."""
        for name, role in self.roles.items():
            if match := re.fullmatch(r"hardness \((.*)\)", role):
                return {name: match[1], "hardness": "HV"}
        return {}

    def is_numeric(self, column: str) -> bool:
        values = self.table[column].infer_objects()
        return pd.api.types.is_numeric_dtype(values) and not pd.api.types.is_bool_dtype(values)

    def measured(self, target: str) -> Dataset:
        """Return the rows that have a value for the target."""
        values = self.table[target]
        known = values.notna().to_numpy(copy=True)
        if self.is_numeric(target):
            known &= np.isfinite(values.to_numpy(float, na_value=np.nan))
        else:
            known &= (values.astype(str).str.strip() != "").to_numpy()
        return self[known]

    def with_results(self, formulas: list[str], target: str, values: list[float]) -> Dataset:
        """Return the dataset with newly measured alloys added, under the next round's name."""
        added = pd.DataFrame({"formula": formulas, target: values})
        if entered := self.hardness_units.get(target):  # The file's own column and `hardness` stay in step.
            for name, unit in self.hardness_units.items():
                added[name] = added[target] * (TO_HV[entered] / TO_HV[unit])
        table = pd.concat([self.table, added], ignore_index=True)
        name, _, number = self.name.partition(", round ")
        following = int(number) + 1 if number.isdigit() else 2
        return replace(Dataset.of(table, f"{name}, round {following}"), roles=self.roles)

    def joined(self, other: Dataset) -> Dataset:
        table = pd.concat([self.table, other.table], ignore_index=True)
        alloys = Alloys.concat(self.alloys, other.alloys)
        return Dataset(self.name, table, alloys, np.r_[self.rows, other.rows])


def find_column(name: str, columns: Collection[str]) -> str:
    """Return the column that the user means, whatever its letter case."""
    matches = [name] if name in columns else [c for c in columns if c.casefold() == name.strip().casefold()]
    if not matches:
        raise InputError(f"There is no column '{name}'. Choose one of: {', '.join(list(columns)[:40])}.")
    return matches[0]
