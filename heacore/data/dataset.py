"""Alloys with their measurements."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import pandas as pd

from heacore.chemistry.alloys import Alloys
from heacore.data.conditions import with_routes
from heacore.data.filters import Where, described, in_words, matching
from heacore.data.properties import PROPERTIES, Property, property_named
from heacore.errors import InputError
from heacore.files import digest, read_json, reading, saved_files
from heacore.schema import decode, packed, stored, unpack

IDENTIFIER = re.compile(
    r"(?i)(?:(?:sample|specimen|alloy|heat|ingot|melt|batch|lab)[ _-]*)?(?:id|no\.?|nr\.?|#|number|code|name)"
    r"|sample|specimen|id/nickname"
)


def _empty(*columns: str) -> pd.DataFrame:
    return pd.DataFrame(columns=list(columns))


@stored("dataset", "name table alloys rows rejected notes roles phase_labels filters")
@dataclass(frozen=True, eq=False)
class Dataset:
    """A table of alloys, with a record of how it was read.

    Attributes:
        table: `formula`, then the other columns. One row per alloy in `alloys`.
        rows: Each table row's number in the spreadsheet; 0 for a result that was entered later.
        rejected: `row`, `text` and `reason` of each row left out.
        notes: `row`, `kind` and `note`: assumptions, duplicates, conflicts and mismatches.
        roles: What each of the file's columns was taken for.
        phase_labels: How each phase label was read, and in how many rows.
        filters: In words, the row filters that have been applied.
    """

    name: str
    table: pd.DataFrame = field(repr=False)
    alloys: Alloys = field(repr=False)
    rows: np.ndarray = field(repr=False)
    rejected: pd.DataFrame = field(default_factory=partial(_empty, "row", "text", "reason"), repr=False)
    notes: pd.DataFrame = field(default_factory=partial(_empty, "row", "kind", "note"), repr=False)
    roles: dict[str, str] = field(default_factory=dict, repr=False)
    phase_labels: pd.DataFrame = field(default_factory=partial(_empty, "label"), repr=False)
    filters: Sequence[str] = field(default=(), repr=False)

    @classmethod
    def of(cls, data: Dataset | pd.DataFrame, name: str = "Table") -> Dataset:
        """Accept a Dataset, or a DataFrame with a `formula` column."""
        if isinstance(data, Dataset):
            return data
        if not isinstance(data, pd.DataFrame) or "formula" not in data:
            raise InputError("Give a Dataset from read_dataset, or a DataFrame with a 'formula' column.")
        table = data.reset_index(drop=True).rename(columns=str)
        alloys = Alloys.parse(table.formula.tolist())
        return cls(name, with_routes(table), alloys, np.arange(len(table)) + 2)

    @classmethod
    def load(cls, folder: Path) -> Dataset:
        with reading(path := saved_files(folder) / "dataset.json"):
            return decode(read_json(path)["dataset"], unpack(path.with_name("arrays.npz")))

    def files(self) -> dict[str, bytes]:
        return packed("dataset", {"dataset": self})

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, keep: np.ndarray | slice) -> Dataset:
        table = self.table.iloc[keep].reset_index(drop=True)
        return replace(self, table=table, alloys=self.alloys[keep], rows=self.rows[keep])

    def where(self, where: Where) -> Dataset:
        """Keep the rows that pass every filter, and record it."""
        kept = self
        for name, wanted in where.items():
            cells = kept.table[find_column(name, self.table.columns)]
            kept = kept[matching(cells, pd.to_numeric(cells, errors="coerce"), wanted)]
        return replace(kept, filters=[*self.filters, *in_words(where)])

    @property
    def description(self) -> str:
        return described(self.name, self.filters)

    @property
    def identity(self) -> pd.DataFrame:
        """Return what lets users find each alloy in their own file: its row, their IDs and its formula."""
        rows = pd.Series(self.rows, dtype="Int64", name="spreadsheet_row")
        return pd.concat([rows.mask(rows == 0), self.table[[*self.id_columns, "formula"]]], axis=1)

    @property
    def id_columns(self) -> list[str]:
        return [name for name in self.table if IDENTIFIER.fullmatch(name)]

    @cached_property
    def fingerprint(self) -> str:
        content = pd.util.hash_pandas_object(self.table, index=False).to_numpy().tobytes()
        return digest(content + repr(list(self.table)).encode())

    @property
    def measured_columns(self) -> list[str]:
        """Return the columns that could be a target, recognised measurements first."""
        unmeasured = {name for name, role in self.roles.items() if re.search("%|ratio|provenance", role)}
        unmeasured = {*unmeasured, "formula", *self.id_columns, *self.recognised} - PROPERTIES.keys()
        names = [c for c in self.table if c not in unmeasured and self.table[c].nunique() > 1]
        usable = [c for c in names if self.is_numeric(c) or self.table[c].nunique() <= 30]
        first = ["phase", *PROPERTIES, "structure"]
        return sorted(usable, key=lambda name: first.index(name) if name in first else len(first))

    @property
    def recognised(self) -> dict[str, tuple[Property, str]]:
        """Return the property and unit of each column that the reader recognised, and of its copy."""
        found = dict[str, tuple[Property, str]]()
        for name, role in self.roles.items():
            if (match := re.fullmatch(r"(\w+) \((.*)\)", role)) and (known := PROPERTIES.get(match[1])):
                found |= {name: (known, match[2])} | {known.name: (known, known.unit)}
        return found

    def heading_of(self, column: str) -> str:
        """Return the file's own heading of a column that has one of our names."""
        return next((name for name, role in self.roles.items() if role.startswith(f"{column} (")), column)

    def property_of(self, column: str) -> Property | None:
        return self.recognised[column][0] if column in self.recognised else property_named(column)

    def unit(self, column: str) -> str:
        """Return a column's unit, if the reader recognised it or its heading states one."""
        if not self.is_numeric(column):
            return ""
        if column in self.recognised:
            return self.recognised[column][1]
        if (known := property_named(column)) and (unit := known.unit_in(column)):
            return unit
        if match := re.search(r"[(\[]([^()\[\]]{1,12})[)\]]$", column):
            return match[1]
        # Under our own name, a property is in our unit, unless its values are as small as GPa would be.
        if known and column.lower() == known.name and (known.unit == "%" or self.table[column].median() > 30):
            return known.unit
        return ""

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

    def with_results(self, results: pd.DataFrame) -> Dataset:
        """Add newly measured alloys: a `formula` column, and any of this table's others."""
        copies = {  # The file's own column of a property stays in step.
            name: known.convert(results[known.name], known.unit, unit)
            for name, (known, unit) in self.recognised.items()
            if known.name in results
        }
        results = results.assign(**copies)
        return self.joined(replace(Dataset.of(results), rows=np.zeros(len(results), dtype=int)))

    def joined(self, other: Dataset) -> Dataset:
        table = pd.concat([self.table, other.table], ignore_index=True)
        alloys = Alloys.concat(self.alloys, other.alloys)
        return replace(self, table=table, alloys=alloys, rows=np.r_[self.rows, other.rows])


def yours(columns: pd.DataFrame, ours: pd.DataFrame) -> pd.DataFrame:
    """Rename those of the user's columns that share a name with ours, so that both can stand in one table."""
    return columns.rename(columns={name: f"{name} (yours)" for name in ours})


def find_column(name: str, columns: Collection[str]) -> str:
    """Return the column that the user means, whatever its letter case."""
    matches = [name] if name in columns else [c for c in columns if c.casefold() == name.strip().casefold()]
    if not matches:
        raise InputError(f"There is no column '{name}'. Choose one of: {', '.join(list(columns)[:40])}.")
    return matches[0]
