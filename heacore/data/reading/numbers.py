"""Read numbers as people type them: `450 ± 12`, `4,5`, `~450 HV`."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from heacore.errors import AmbiguityError

MISSING = frozenset(
    ["", "-", "--", "–", "—", "?", "/", "na", "n/a", "n.a.", "nan", "none", "null", "nd", "n.d.", "#n/a"]
)
UNITS = r"HV[\d.,]*|VHN|kgf/mm\^?[2²]|[GM]?Pa|N/mm\^?[2²]|ksi|(?:wt|at|mass|mol)?\.?\s*%|[wa]?ppm"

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


def cell_units(cells: pd.Series) -> pd.Series:
    """Return the unit that each cell states, or an empty text."""
    lettered = cells[cells.str.contains("[A-Za-z%]")].unique().tolist()
    return cells.map({text: cell_unit(text) for text in lettered}).astype("str").fillna("")


def looks_like_thousands(cells: pd.Series) -> pd.Series:
    return cells.str.fullmatch(_THOUSANDS["."].pattern)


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
        digits = cells.str.removesuffix("%")
        plain = digits.str.fullmatch("[0-9]{1,20}" + ("" if self.decimal == "," else r"(?:\.[0-9]{1,20})?"))
        others = {text: self._number(text, str(cells.name)) for text in cells[~plain].unique().tolist()}
        values = digits.where(plain).astype(float).fillna(cells[~plain].map(others).astype(float))
        dotted = looks_like_thousands(cells)
        if self.decimal is None and values[~dotted].median() > 30 * values[dotted].max():  # 1.250 beside 250.
            raise ask_decimal(cells[dotted].iloc[0], str(cells.name))
        return values.where(np.isfinite(values))

    def _number(self, text: str, column: str) -> float:
        if not (match := _match(text)):
            return np.nan
        number = re.sub(r"[\s'’]", "", match["number"]).replace("−", "-")
        mark = _decimal_mark(number) or self.decimal
        if mark is None and _THOUSANDS[","].fullmatch(number):
            raise ask_decimal(text, column)
        whole, _, decimals = number.partition(mark or ".")
        other = "." if mark == "," else ","
        if other in whole and _THOUSANDS[other].fullmatch(whole):
            whole = whole.replace(other, "")
        try:
            return float(f"{whole}.{decimals}" if decimals else whole)
        except ValueError:
            return np.nan


def ask_decimal(text: str, column: str) -> AmbiguityError:
    return AmbiguityError(
        f"'{text}' in column '{column}' could hold a decimal mark or a thousands separator. Say which mark "
        "is the decimal one.",
        "decimal",
        [".", ","],
    )


def _decimal_mark(number: str) -> str | None:
    """Return the decimal mark that this number proves, if it proves one."""
    position = max(number.rfind("."), number.rfind(","))
    if position < 0 or _THOUSANDS[number[position]].fullmatch(number):
        return None
    return number[position]
