"""Bring other layouts to the usual one: an alloy in each row, and a property in each column."""

import re
from dataclasses import replace
from itertools import takewhile, zip_longest

import pandas as pd

from heacore.chemistry.spelling import BALANCE, BASIS, NUMBER
from heacore.data.conditions import condition_columns, heading_conditions
from heacore.data.properties import property_named
from heacore.data.reading.delimited import Grid
from heacore.data.reading.header import names_compositions, to_sheet
from heacore.data.reading.headings import element_of, is_alloy, is_formula_heading, names_a_quantity
from heacore.data.reading.limits import MAX_CELLS, MAX_COLUMNS, check_count
from heacore.data.reading.numbers import is_number
from heacore.data.reading.sheet import READING, Sheet

_TERM = re.compile(
    rf"(?:[A-Z][a-z]?[\s:=]*(?:{NUMBER}|(?i:{BALANCE}))|(?i:{BALANCE}) ?[A-Z][a-z]?)\s*%?"
    rf"\s*(?:\(?(?i:{BASIS.pattern})\)?)?"
)
_VALUE = re.compile(r"(?i)(?:property |measured )?(?:value|result)\b.*")
_UNIT = re.compile(r"(?i)(?:property )?units?\b.*")


def usual_sheet(grid: Grid, name: str, header_row: int | None) -> Sheet:
    sheet = _transposed(grid) if header_row is None else None
    sheet = sheet or to_sheet(_with_terms_joined(grid), header_row)
    return _widened(replace(sheet, titles=[name, *sheet.titles]))


def _with_terms_joined(grid: Grid) -> Grid:
    """Make one cell of a pasted `Al10, Co30, Cr30, Ni30`, which was split at its commas."""
    first = list(takewhile(_TERM.fullmatch, next(filter(any, grid))))
    if len(first) < 2 or not re.search("[A-Z][a-z]", "".join(first)):
        return grid
    counts = (len(list(takewhile(_TERM.fullmatch, row))) or 1 for row in grid)
    return [[", ".join(row[:count]), *row[count:]] for row, count in zip(grid, counts, strict=True)]


def _transposed(grid: Grid) -> Sheet | None:
    if len(grid) > MAX_COLUMNS:
        return None
    rows = list(filter(any, grid))
    titles = list(takewhile(lambda row: sum(map(bool, row)) == 1, rows))
    columns = [list(column) for column in zip_longest(*rows[len(titles) :], fillvalue="")]
    table = [list(row) for row in zip(*filter(any, columns), strict=True)]
    if not table or not (_has_alloys_across(table) or _has_elements_down(table)):
        return None
    sheet = to_sheet(columns)
    note = None, READING, "The table has an alloy in each column, so its row numbers count columns."
    return replace(sheet, titles=[*map("".join, titles), *sheet.titles], notes=[note, *sheet.notes])


def _has_alloys_across(table: Grid) -> bool:
    labels = [row[0] for row in table]
    if any(is_alloy(label) or is_number(label) for label in labels[1:]):
        return False
    if any(names_compositions(row) and not any(map(is_alloy, row)) for row in table):
        return False
    for label, *row in table[:3]:
        if (cells := list(filter(None, row))) and sum(map(is_alloy, cells)) > len(cells) / 2:
            return len(cells) > 1 or is_alloy(label) or is_formula_heading(label)
    return False


def _has_elements_down(table: Grid) -> bool:
    """Tell a column of each alloy's amounts from a table of the pure metals' properties."""
    labels = [row[0] for row in table]
    if not _names_elements(labels) or any(
        _names_elements(row) or any(map(is_alloy, row)) for row in table[:9]
    ):
        return False
    corner, *headings = table[0]
    if any(map(names_a_quantity, headings)):
        return False
    return corner.lower() != "formula" or any(map(names_a_quantity, labels))


def _names_elements(cells: list[str]) -> bool:
    """Samples called B and C are no elements, unless one such as Ti is among them."""
    symbols = list(filter(None, map(element_of, cells)))
    return len(symbols) > 1 and any(len(symbol) == 2 for symbol in symbols)


def _widened(sheet: Sheet) -> Sheet:
    """Give each property of a long table its own column. Every row stays a row, with its conditions."""
    cells = sheet.cells
    value = next(filter(_VALUE.fullmatch, cells), None)
    if value is None or (label := _property_column(cells)) is None:
        return sheet
    unit = next(filter(_UNIT.fullmatch, cells), None)
    units = cells[unit] if unit else pd.Series("", cells.index)
    kinds = cells.groupby([cells[label], units], sort=False).groups
    check_count(len(kinds) * len(cells), MAX_CELLS, "cells, with a column for each property")
    wide = cells.drop(columns=[value, unit] if unit else value)
    for (name, symbol), rows in kinds.items():
        heading, suffix = _column_for(name, symbol, value)
        texts = cells.loc[rows, value]
        wide.loc[rows, heading] = texts.where(texts == "", texts + suffix)
    stated = pd.DataFrame.from_dict({name: heading_conditions(name) for name, _ in kinds}, orient="index")
    for name in stated.columns.difference(list(condition_columns(cells.mask(cells == "")))):
        wide[name] = cells[label].map(stated[name].dropna().astype(str))
    note = None, READING, f"Each property in column '{label}' has a column of its own, from '{value}'."
    return replace(sheet, cells=wide.fillna("").astype("str"), notes=[note, *sheet.notes])


def _property_column(cells: pd.DataFrame) -> str | None:
    for name, column in cells.items():
        is_headed = re.fullmatch(r"(?i)property(?:[ _]name)?|quantity", name)
        if is_headed or any(
            property_named(text) for text in column.head(200).unique() if not text[:1].isdigit()
        ):
            return name
    return None


def _column_for(label: str, unit: str, value_heading: str) -> tuple[str, str]:
    """Return the heading for one property in one unit, and the unit for its cells."""
    if not (known := property_named(label)):
        return f"{label or 'unnamed property'} ({unit})".removesuffix(" ()"), ""
    is_si = "SI" in value_heading and "Pa" in known.units
    unit = unit.strip("-") or known.unit_in(label) or known.unit_in(value_heading) or "Pa" * is_si
    return known.name, f" {unit}".rstrip()
