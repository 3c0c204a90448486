"""Read numbers as people type them: `450 ± 12`, `4,5`, `~450 HV`."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from heacore.errors import AmbiguityError

MISSING = frozenset(
    ["", "-", "--", "–", "—", "?", "/", "na", "n/a", "n.a.", "nan", "none", "null", "nd", "n.d.", "#n/a"]
)
UNITS = r"HV[\d.,]*|VHN|GPa|MPa|(?:wt|at)?\.?\s*%"

_NUMBER = re.compile(
    r"[~≈']?\s*(?P<number>[-−+]?(?:\d[\d.,]*|[.,]\d+|\d{1,3}(?:[\s'’]\d{3})+(?:[.,]\d+)?)(?:e[-+]?\d+)?)"
    rf"\s*(?P<early>{UNITS})?\s*(?:\(?(?:±|\+/?[-−])\s*[\d.,]+\)?|\([\d.,]+\))?"
    rf"\s*(?P<late>{UNITS})?\s*(?:\[[\d,\s–-]+\]|\*+)?",
    re.IGNORECASE,
)
_THOUSANDS = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:\{mark}\d{{3}})+") for mark in ".,"}


def _match(text: str) -> re.Match[str] | None:
    return _NUMBER.fullmatch(text) if len(text) < 60 else None


def is_number(text: str) -> bool:
    return bool(_match(text))


def is_missing(cells: pd.Series) -> pd.Series:
    return cells.str.lower().isin(MISSING)


def cell_unit(text: str) -> str:
    return (match["early"] or match["late"] or "") if (match := _match(text)) else ""


@dataclass(frozen=True)
class NumberReader:
    """Reads one file's numbers. `decimal` is None if the file never shows its decimal mark."""

    decimal: str | None

    @classmethod
    def for_cells(cls, cells: pd.DataFrame) -> "NumberReader":
        matches = filter(None, map(_match, pd.unique(cells.head(2000).to_numpy().ravel())))
        marks = {_decimal_mark(match["number"]) for match in matches} - {None}
        return cls(marks.pop() if len(marks) == 1 else None)

    def read(self, cells: pd.Series) -> pd.Series:
        """Return the cells as floats, NaN where they hold no single finite number."""
        plain = cells.str.fullmatch("[0-9]{1,20}" + ("" if self.decimal == "," else r"(?:\.[0-9]{1,20})?"))
        others = {text: self._number(text, str(cells.name)) for text in cells[~plain].unique().tolist()}
        values = cells.where(plain).astype(float).fillna(cells[~plain].map(others).astype(float))
        return values.where(np.isfinite(values))

    def _number(self, text: str, column: str) -> float:
        if not (match := _match(text)):
            return np.nan
        number = re.sub(r"[\s'’]", "", match["number"]).replace("−", "-")
        mark = _decimal_mark(number) or self.decimal
        if mark is None and _THOUSANDS[","].fullmatch(number):
            raise AmbiguityError(
                f"'{text}' in column '{column}' could hold a decimal comma or a thousands "
                "separator. Say which mark is the decimal one.",
                "decimal",
                [".", ","],
            )
        whole, _, decimals = number.partition(mark or ".")
        other = "." if mark == "," else ","
        if other in whole and _THOUSANDS[other].fullmatch(whole):
            whole = whole.replace(other, "")
        try:
            return float(f"{whole}.{decimals}" if decimals else whole)
        except ValueError:
            return np.nan


def _decimal_mark(number: str) -> str | None:
    """Return the decimal mark that this number proves, if it proves one."""
    position = max(number.rfind("."), number.rfind(","))
    if position < 0 or _THOUSANDS[number[position]].fullmatch(number):
        return None
    return number[position]
