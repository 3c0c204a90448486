"""Decide where a sheet keeps its compositions, and read them."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from heacore.chemistry.alloys import Alloys
from heacore.chemistry.formulas import parse_formula
from heacore.chemistry.spelling import BASIS
from heacore.data.dataset import find_column
from heacore.data.reading.element_choice import is_doubtful
from heacore.data.reading.element_columns import read_element_columns
from heacore.data.reading.formula_column import read_formula_column
from heacore.data.reading.headings import element_of, is_alloy, is_formula_heading, resembles_alloy
from heacore.data.reading.numbers import NumberReader, is_missing
from heacore.data.reading.options import NONE, ReadOptions
from heacore.data.reading.sheet import NOT_READ, READING, Compositions, Sheet
from heacore.errors import AmbiguityError, InputError

DISAGREEMENT = 0.015  # Atomic fraction by which a formula may differ from its element columns.
_NAME_RANKS = {
    "system|family|base|phase|precipitate|nearest": -1,
    "formula": 3,
    "composition": 2,
    "alloy|material": 1,
}


def formula_column(sheet: Sheet, options: ReadOptions) -> tuple[Sheet, str | None]:
    """Return the column of formulas, and the sheet without any other table that stands beside its own."""
    if options.formula == NONE or (options.elements and not options.formula):
        return sheet, None
    ranks = _ranked(sheet.cells)
    if not ranks and not options.formula:
        return sheet, None
    best = (
        find_column(options.formula, list(sheet.cells))
        if options.formula
        else max(ranks, key=ranks.__getitem__)
    )
    tables = [
        name for name in sheet.cells if name == best or (name in ranks and _is_rival(sheet.cells, best, name))
    ]
    if len(tables) > 1 and not options.formula:
        message = f"Columns {', '.join(tables)} each hold alloys, as tables side by side do. Choose one."
        raise AmbiguityError(message, "formula", tables)
    return _own_table(sheet, tables, best)


def _ranked(table: pd.DataFrame) -> dict[str, tuple[bool, float, int]]:
    ranks = {}
    for name, cells in table.items():
        sample = cells.head(400)
        texts = sample[~is_missing(sample)].unique()[:40].tolist()
        is_list = name == "column 1"
        share = np.mean([is_alloy(text) or (is_list and resembles_alloy(text)) for text in texts] or [False])
        has_no_rival = _name_rank(name) > 1 and sum(map(bool, map(element_of, table))) < 2
        named = is_formula_heading(name) and (has_no_rival or any(map(resembles_alloy, texts)))
        if share >= 0.5 or named or ((is_list or _name_rank(name) > 0) and any(map(is_alloy, texts))):
            ranks[name] = (
                share >= 0.5 or named,
                _name_rank(name) + is_formula_heading(name) / 2,
                cells.nunique(),
            )
    return ranks


def _name_rank(name: str) -> int:
    return next((rank for words, rank in _NAME_RANKS.items() if re.search(words, name.lower())), 0)


def _stem(name: str) -> str:
    return re.sub(r" #\d+$", "", name)


def _is_rival(cells: pd.DataFrame, column: str, other: str) -> bool:
    """Tell the formulas of another table from another spelling of this table's alloys."""
    if _stem(other) == _stem(column):
        return True
    pairs = [pair for pair in cells[[column, other]].head(40).to_numpy() if all(map(is_alloy, pair))]
    differing = sum(_symbols(first) != _symbols(second) for first, second in pairs)
    are_peers = _name_rank(other) == _name_rank(column) or min(_name_rank(other), _name_rank(column)) > 0
    return are_peers and 2 * differing > len(pairs)


def _symbols(formula: str) -> set[str]:
    return set(re.findall("[A-Z][a-w]?", formula))


def _own_table(sheet: Sheet, tables: list[str], column: str) -> tuple[Sheet, str]:
    names = list(sheet.cells)
    starts = [names.index(name) for name in tables]
    if len(tables) == 1:
        return sheet, column
    leading = min(starts[0], starts[1] - starts[0] - 1)  # Such as an ID before each formula.
    edges = [0, *(start - leading for start in starts[1:]), len(names)]
    place = tables.index(column)
    own = names[edges[place] : edges[place + 1]]
    cells = sheet.cells[own].loc[lambda cells: (cells != "").any(axis=1)]
    if len(set(map(_stem, own))) == len(own):
        cells, column = cells.rename(columns=_stem), _stem(column)
    others = ", ".join(name for name in names if name not in own)
    note = None, NOT_READ, f"Another table has the columns {others}."
    return replace(sheet, cells=cells, notes=[*sheet.notes, note]), column


def read_compositions(
    sheet: Sheet, column: str | None, numbers: NumberReader, options: ReadOptions
) -> Compositions:
    if column is None:
        if (columns := read_element_columns(sheet, numbers, options)) is None:
            raise InputError(
                "No compositions were found. The file needs a column of formulas such as "
                "Al0.5CoCrFeNi, or one column per element headed with its symbol."
            )
        return columns
    additions = _additions(sheet.cells, column, numbers, options)
    compositions = read_formula_column(sheet, column, additions, numbers, options)
    if not additions:
        _cross_check(compositions, sheet, numbers, column, options)
    for name in filter(BASIS.search, sheet.cells.columns.difference(list(compositions.roles))):
        compositions.notes.append((None, READING, f"Column '{name}' is kept, but is no part of the alloys."))
    return compositions


def _additions(cells: pd.DataFrame, column: str, numbers: NumberReader, options: ReadOptions) -> list[str]:
    """Return the columns of elements that the formulas lack, once the user has said to add them."""
    chosen = [find_column(name, list(cells)) for name in options.elements or ()]
    sample = cells.head(200)
    lacking = []
    for name in chosen or filter(_is_an_amount, cells):
        formulas = sample[column][(numbers.read(sample[name]) > 0) & sample[column].map(is_alloy)]
        if 2 * sum(not _holds(text, element_of(name)) for text in formulas) > len(formulas):
            lacking.append(name)
    if lacking and not options.formula:
        raise AmbiguityError(
            f"Column '{lacking[0]}' gives an element that the formulas lack. Choose '{column}' as the "
            "formula column; to add that element to the alloys, also choose its column as an element "
            "column.",
            "formula",
            [column, NONE],
        )
    return lacking if chosen else []


def _is_an_amount(heading: str) -> bool:
    return (
        bool(element_of(heading))
        and not is_doubtful(heading)
        and "ppm" not in heading
        and heading[:1].isupper()
    )


def _holds(formula: str, element: str | None) -> bool:
    try:
        return element in parse_formula(formula)
    except InputError:
        return element in _symbols(formula)


def _cross_check(
    compositions: Compositions, sheet: Sheet, numbers: NumberReader, column: str, options: ReadOptions
) -> None:
    """Note where element columns disagree with the formula, which wins."""
    try:
        columns = read_element_columns(sheet, numbers, options)
    except InputError:
        return
    if columns is None or (rows := compositions.formulas.index.intersection(columns.formulas.index)).empty:
        return
    ours, theirs = np.split(Alloys.concat(compositions.at(rows), columns.at(rows)).fractions, 2)
    differing = rows[np.abs(ours - theirs).max(axis=1) > DISAGREEMENT]
    if 2 * len(differing) > len(rows) and not options.formula:
        raise AmbiguityError(
            f"Column '{column}' and the element columns describe different alloys in most rows. "
            f"Choose the formula column, or '{NONE}' to use the element columns.",
            "formula",
            [column, NONE],
        )
    compositions.roles |= {name: f"{role}, to check the formula" for name, role in columns.roles.items()}
    for row, other in zip(differing, columns.at(differing).formulas(3), strict=True):
        text = f"The formula {compositions.formulas[row]} was used; the element columns say {other}."
        compositions.notes.append((row, "mismatch", text))
