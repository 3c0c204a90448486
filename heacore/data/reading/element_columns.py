"""Read compositions from one column per element."""

import re
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from heacore.chemistry.alloys import Alloys
from heacore.chemistry.elements import SYMBOLS
from heacore.chemistry.spelling import BALANCE, BASIS, stated_basis
from heacore.data.dataset import find_column
from heacore.data.reading.header import Sheet, element_of
from heacore.data.reading.numbers import NumberReader, is_missing, is_number
from heacore.data.reading.options import ReadOptions
from heacore.errors import AmbiguityError, InputError

SUM_TOLERANCE = 0.05
_RATIO = re.compile("ratio", re.IGNORECASE)


Note = tuple[int | None, str, str]  # Spreadsheet row, kind, text.


@dataclass
class Compositions:
    """Formulas and alloys of the good rows; text and a reason for the others; each column's role."""

    formulas: pd.Series
    alloys: Alloys
    rejected: dict[int, tuple[str, str]]
    roles: dict[str, str]
    notes: list[Note]

    def at(self, rows: pd.Index) -> Alloys:
        return self.alloys[self.formulas.index.get_indexer(rows)]


def read_element_columns(sheet: Sheet, numbers: NumberReader, options: ReadOptions) -> Compositions | None:
    cells = sheet.cells[_candidates(sheet, options)]
    if cells.shape[1] < (1 if options.balance or options.elements else 2):
        return None
    amounts = cells.apply(numbers.read).astype(float)
    amounts.loc[:, ["ppm" in name.lower() for name in amounts]] /= 1e4
    marked = cells.apply(lambda column: column.str.fullmatch(rf"(?i)\(?{BALANCE}\)?")).astype(bool)
    needs_balance = bool(options.balance or marked.any().any())
    names = list(cells) if options.elements else _amount_columns(sheet, amounts, needs_balance, options)
    symbols = _symbols(names)
    if not symbols:
        return None
    cells, amounts, marked = cells[names], amounts[names], marked[names]
    reasons = _unreadable(cells, amounts, marked)
    amounts = amounts.fillna(0).set_axis(symbols, axis=1)
    basis, notes = _basis(sheet, names, amounts, needs_balance, options)
    if needs_balance:
        amounts = _balanced(amounts, marked.set_axis(symbols, axis=1), options.balance)
    reasons = reasons.combine_first(_bad_totals(amounts, basis))
    good = amounts.drop(reasons.index)
    formulas = Alloys.from_shares(list(good), good.to_numpy(), basis).formulas()
    rejected = {
        row: (" ".join(f"{name} {text}" for name, text in texts.items() if text), reasons[row])
        for row, texts in cells.loc[reasons.index].to_dict("index").items()
    }
    roles = {name: f"{symbol} ({basis})" for name, symbol in zip(names, symbols, strict=True)}
    assumptions: list[Note] = [(None, "reading", note) for note in notes]
    return Compositions(
        pd.Series(formulas, good.index, "str"), Alloys.parse(formulas), rejected, roles, assumptions
    )


def _candidates(sheet: Sheet, options: ReadOptions) -> list[str]:
    if options.elements:
        return [find_column(name, list(sheet.cells)) for name in options.elements]
    names = []
    for name in filter(element_of, sheet.cells):
        sample = sheet.cells[name].head(200)
        texts = sample[~is_missing(sample)]
        amounts = sum(is_number(text) or bool(re.search(BALANCE, text.lower())) for text in texts)
        if 2 * amounts >= len(texts):
            names.append(name)
    return names


def _symbols(names: list[str]) -> list[str]:
    symbols = [element_of(name) or "" for name in names]
    for name, symbol in zip(names, symbols, strict=True):
        if not symbol:
            raise InputError(f"Column '{name}' does not name an element. Head it with a symbol.")
        if symbols.count(symbol) > 1:
            message = f"Several columns could hold {symbol}. Choose the element columns."
            raise AmbiguityError(message, "elements", names)
    return symbols


def _whole(amounts: pd.DataFrame) -> int | None:
    """Return 100 or 1, if most rows add up to it."""
    totals = amounts.sum(axis=1)
    totals = totals[totals > 0]
    return next((w for w in (100, 1) if ((totals / w - 1).abs() <= SUM_TOLERANCE).mean() > 0.6), None)


def _amount_columns(
    sheet: Sheet, amounts: pd.DataFrame, needs_balance: bool, options: ReadOptions
) -> list[str]:
    """Leave out columns such as y, Tm and B where they hold something other than an amount."""
    possible = [name for name in amounts if not _out_of_range(amounts[name], name)]
    doubtful = [name for name in possible if _is_doubtful(name)]
    odd = [name for name in doubtful if _stands_apart(name, possible, list(sheet.cells))]
    usual = [name for name in possible if name not in odd]
    if not needs_balance and options.basis != "ratio":
        misfits = [_misfit(amounts[names]) for names in (usual, possible)]
        if _whole(amounts[possible]) and misfits[1] < misfits[0]:
            return possible
        if _whole(amounts[usual]):
            return usual
        always_filled = [name for name in doubtful if (amounts[name] > 0).all()]
        for size in (1, 2):
            for left_out in combinations(always_filled, size):
                if _misfit(amounts[names := [n for n in possible if n not in left_out]]) < 0.002:
                    return names
    if unsure := [name for name in odd if name[0].isupper() and (amounts[name] > 0).any()]:
        message = f"Column '{unsure[0]}' may or may not be an element. Choose the element columns."
        raise AmbiguityError(message, "elements", possible)
    return usual


def _out_of_range(values: pd.Series, name: str) -> bool:
    outside = ~values.dropna().between(0, 100.5)
    return bool(outside.mean() > (0.2 if _is_doubtful(name) else 0.9))


def _is_doubtful(name: str) -> bool:
    return len(name) == 1 or name.title() in ("Tm", "Ra", "Pr", "Sr", "As", "In", "Sm", "Er", "Se")


def _stands_apart(name: str, candidates: list[str], columns: list[str]) -> bool:
    others = [other for other in candidates if other != name]
    position = columns.index(name)
    beside = any(column in others for column in columns[max(position - 1, 0) : position + 2])
    other_case = name.islower() and not all(other.islower() for other in others)
    return other_case or not beside or all(stated_basis(other) for other in others)


def _misfit(amounts: pd.DataFrame) -> float:
    totals = amounts.sum(axis=1)
    return min(float((totals / whole - 1).abs().clip(upper=0.1).mean()) for whole in (100, 1))


def _unreadable(cells: pd.DataFrame, amounts: pd.DataFrame, marked: pd.DataFrame) -> pd.Series:
    reasons = {}
    for name in cells:
        bad = (amounts[name].isna() & ~is_missing(cells[name]) & ~marked[name]) | (amounts[name] < 0)
        for row, text in cells.loc[bad, name].items():
            reasons[row] = f"'{text}' in column '{name}' is not an amount."
    for row in marked.index[marked.sum(axis=1) > 1]:
        reasons[row] = "More than one element is marked as the balance."
    return pd.Series(reasons, dtype=object)


def _basis(
    sheet: Sheet, names: list[str], amounts: pd.DataFrame, needs_balance: bool, options: ReadOptions
) -> tuple[str, list[str]]:
    headers = " ".join(names)
    in_cells = " ".join(pd.unique(sheet.cells[names].head(50).to_numpy().ravel()))
    if not options.basis and len({stated_basis(name) for name in names} - {None}) > 1:
        raise AmbiguityError("The element columns mix at% and wt%. Choose one set.", "elements", names)
    if (units := sheet.unit_column(BASIS)) is not None:
        in_cells = " ".join(units.unique())
    if not options.basis and BASIS.search(in_cells) and not stated_basis(in_cells):
        raise InputError("Some rows are in at% and some in wt%. Put each kind in a file of its own.")
    stated = stated_basis(headers) or stated_basis(in_cells) or stated_basis(sheet.preamble)
    if not stated and re.search(r"(?i)(?<![a-z])(wt|weight|mass)(?![a-z])", f"{headers} {sheet.preamble}"):
        stated = "wt%"
    basis = options.basis or stated or ("ratio" if _RATIO.search(headers + sheet.preamble) else None)
    if basis == "ratio" and needs_balance:
        raise InputError("Molar ratios have no balance. Give the basis as at% or wt%.")
    if basis and (basis == "ratio" or needs_balance or _whole(amounts)):
        return basis, []
    if basis is None and not needs_balance:
        if _whole(amounts):
            return "at%", ["The element columns state no unit, so they were read as atomic, not weight."]
        if ((amounts == 1).sum(axis=1) >= 2).mean() > 0.5:
            return "ratio", ["The element columns were read as molar ratios."]
    total = f"The element columns add up to about {amounts.sum(axis=1).median():.3g}"
    if basis:
        message = f"{total} {basis}, not 100. Name the balance element."
        raise AmbiguityError(message, "balance", sorted(SYMBOLS))
    raise AmbiguityError(
        f"{total} and state no unit. Give the basis (wt%, at% or molar ratio) "
        "and, if an element makes up the rest, the balance.",
        "basis",
        ["wt%", "at%", "ratio"],
    )


def _balanced(amounts: pd.DataFrame, marked: pd.DataFrame, balance: str | None) -> pd.DataFrame:
    if balance:
        if (symbol := balance.strip().title()) not in SYMBOLS:
            raise InputError(f"The balance '{balance}' is not a known element. Check the symbol.")
        unmarked = ~marked.any(axis=1)
        amounts = amounts if symbol in amounts else amounts.assign(**{symbol: 0.0})
        marked = marked.reindex(columns=amounts.columns, fill_value=False)
        marked[symbol] |= unmarked & (amounts[symbol] == 0)
    return amounts + marked.mul((100 - amounts.sum(axis=1)).clip(lower=0), axis=0)


def _bad_totals(amounts: pd.DataFrame, basis: str) -> pd.Series:
    totals = amounts.sum(axis=1)
    off = np.minimum((totals / 100 - 1).abs(), (totals - 1).abs()) > SUM_TOLERANCE + 1e-9
    bad = totals[(totals <= 0) | (off & (basis != "ratio"))]
    message = f"The amounts add up to {{:.4g}}, not {_whole(amounts) or 100}."
    return bad.map(lambda total: message.format(total) if total else "No amounts are given.").astype(object)
