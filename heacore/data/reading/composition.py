"""Decide where a sheet keeps its compositions, and read them."""

import re

import numpy as np
import pandas as pd

from heacore.chemistry.alloys import Alloys
from heacore.chemistry.formulas import Amounts, parse_formula, write_formula
from heacore.chemistry.spelling import BASIS, stated_basis
from heacore.data.dataset import find_column
from heacore.data.reading.element_columns import Compositions, Note, read_element_columns
from heacore.data.reading.header import Sheet, is_alloy
from heacore.data.reading.numbers import NumberReader, is_missing, is_number
from heacore.data.reading.options import NONE, ReadOptions
from heacore.errors import AmbiguityError, InputError

DISAGREEMENT = 0.015  # Atomic fraction by which a formula may differ from its element columns.
_DITTO = ['"', "''", "”", "〃", "ditto", "same", "as above", "idem"]


def read_compositions(sheet: Sheet, numbers: NumberReader, options: ReadOptions) -> Compositions:
    column = _formula_column(sheet, options)
    if column is not None:
        compositions = _from_formulas(sheet, column, options)
        _cross_check(compositions, sheet, numbers, column, options)
        return compositions
    if (columns := read_element_columns(sheet, numbers, options)) is None:
        raise InputError(
            "No compositions were found. The file needs a column of formulas such as "
            "Al0.5CoCrFeNi, or one column per element headed with its symbol."
        )
    return columns


def _formula_column(sheet: Sheet, options: ReadOptions) -> str | None:
    if options.formula == NONE or (options.elements and not options.formula):
        return None
    if options.formula:
        return find_column(options.formula, list(sheet.cells))
    ranks = {}
    for name, cells in sheet.cells.items():
        sample = cells.head(400)
        texts = sample[~is_missing(sample)].unique()[:40].tolist()
        share = np.mean([not is_number(text) and is_alloy(text) for text in texts] or [False])
        named = bool(re.fullmatch(r"(?i)(chemical |alloy )?(formula|composition)e?s?", name))
        if share >= 0.5 or (named and not all(map(is_number, texts))) or (share and _name_rank(name) > 0):
            ranks[name] = (share >= 0.5 or named, _name_rank(name), cells.nunique())
    return max(ranks, key=lambda name: ranks[name], default=None)


def _name_rank(name: str) -> int:
    ranks = {"system|family|base|phase|precipitate": -1, "formula": 3, "composition": 2, "alloy|material": 1}
    return next((rank for words, rank in ranks.items() if re.search(words, name.lower())), 0)


def _from_formulas(sheet: Sheet, column: str, options: ReadOptions) -> Compositions:
    texts, notes = _fill_down(sheet.cells[column], options.blank_formula)
    if (units := sheet.unit_column(BASIS)) is not None:
        texts = texts.where((units == "") | (texts == ""), texts + " (" + units + ")")
    basis = options.basis or stated_basis(column) or stated_basis(sheet.preamble)
    basis = None if basis == "ratio" else basis
    amounts, rewritten, reasons = {}, {}, {}
    for text in texts.unique().tolist():
        try:
            reading = parse_formula(text, basis)
        except InputError as error:
            reasons[text] = str(error)
            continue
        rewritten[text] = text if basis is None or _reads_as(text, reading) else write_formula(reading)
        amounts[text] = reading
    bad = texts.isin(list(reasons))
    rejected = {row: (text, reasons[text]) for row, text in texts[bad].items()}
    role = f"formula ({basis})" if basis else "formula"
    good = texts[~bad]
    alloys = Alloys.from_amounts([amounts[text] for text in good.tolist()])
    return Compositions(good.map(rewritten), alloys, rejected, {column: role}, notes)


def _reads_as(text: str, reading: Amounts) -> bool:
    try:
        return parse_formula(text) == reading
    except InputError:
        return False


def _fill_down(texts: pd.Series, choice: str | None) -> tuple[pd.Series, list[Note]]:
    """Read blanks as "the alloy above" where they are the file's habit, not a slip."""
    blank = texts == ""
    habit = blank.sum() >= 2 and blank.mean() >= 0.15
    repeats = texts.str.lower().isin(_DITTO) | (blank & (choice == "above" or (habit and not choice)))
    if not repeats.any():
        return texts, []
    note = f"{repeats.sum()} rows have no formula and were read as the alloy above them."
    return texts.mask(repeats).ffill().fillna(""), [(None, "reading", note)]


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
