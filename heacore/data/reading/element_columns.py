"""Read compositions from one column per element."""

import numpy as np
import pandas as pd

from heacore.chemistry.alloys import Alloys
from heacore.chemistry.elements import SYMBOLS, element_table
from heacore.chemistry.spelling import BALANCE
from heacore.data.dataset import find_column
from heacore.data.reading.element_choice import (
    SUM_TOLERANCE,
    amount_columns,
    candidates,
    look_like_ratios,
    whole_of,
)
from heacore.data.reading.headings import bases_in, element_of
from heacore.data.reading.numbers import NumberReader, cell_units, is_missing
from heacore.data.reading.options import CHOICES, ReadOptions
from heacore.data.reading.sheet import READING, Compositions, Note, Sheet
from heacore.errors import AmbiguityError, InputError

_UNKNOWN = ("?", "#N/A")  # Unlike a dash, these do not say that the element is absent.


def read_element_columns(sheet: Sheet, numbers: NumberReader, options: ReadOptions) -> Compositions | None:
    chosen = [find_column(name, list(sheet.cells)) for name in options.elements or ()]
    cells = sheet.cells[chosen or candidates(sheet.cells)]
    if cells.shape[1] < (1 if options.balance or chosen else 2):
        return None
    marked = cells.apply(lambda column: column.str.fullmatch(rf"(?i)\(?{BALANCE}\)?")).astype(bool)
    has_balance = bool(options.balance or marked.any(axis=None))
    units = cells.apply(cell_units)
    amounts = _in_one_scale(cells.apply(numbers.read).astype(float), units, has_balance)
    names = chosen or amount_columns(
        sheet.cells, amounts, has_balance=has_balance, are_ratios=options.basis == "ratio"
    )
    if not (symbols := _symbols(names)):
        return None
    own, reasons = _row_bases(sheet, units[names])
    reasons |= _unreadable(cells[names], amounts[names], marked[names], units[names])
    amounts = amounts[names].fillna(0)
    basis, notes = _basis(sheet, amounts.drop(list(reasons)), own, has_balance, options)
    bases = own.mask((own == "") | bool(options.basis and own.nunique() == 1), basis)
    amounts = amounts.set_axis(symbols, axis=1)
    if has_balance:
        amounts = _balanced(amounts, marked[names].set_axis(symbols, axis=1), options.balance)
    reasons = _bad_totals(amounts, bases) | reasons
    formulas = _formulas(amounts.drop(list(reasons)), bases)
    rejected = {
        row: (" ".join(f"{name} {text}" for name, text in texts.items() if text), reasons[row])
        for row, texts in cells.loc[list(reasons), names].to_dict("index").items()
    }
    shown = basis or "at% or wt%"
    roles = {name: f"{symbol} ({shown})" for name, symbol in zip(names, symbols, strict=True)}
    return Compositions(formulas, Alloys.parse(formulas.tolist()), rejected, roles, notes)


def _symbols(names: list[str]) -> list[str]:
    symbols = [element_of(name) or "" for name in names]
    for name, symbol in zip(names, symbols, strict=True):
        if not symbol:
            raise InputError(f"Column '{name}' does not name one element. Head it with a symbol.")
        if symbols.count(symbol) > 1:
            message = f"Several columns could hold {symbol}. Choose the element columns."
            raise AmbiguityError(message, "elements", names)
    return symbols


def _in_one_scale(amounts: pd.DataFrame, units: pd.DataFrame, has_balance: bool) -> pd.DataFrame:
    """Bring fractions and ppm to the scale of the other amounts: percent, if there is a balance."""
    stated = units.mask(units == "", pd.DataFrame({name: name for name in units}, units.index))
    ppm = stated.apply(lambda texts: texts.str.contains("ppm", case=False)).astype(bool)
    fraction = stated.apply(lambda texts: texts.str.contains(r"(?i)^[^%]*(?:frac|分数)[^%]*$|^[xw]_")).astype(
        bool
    )
    fraction &= amounts.max() <= 1
    amounts = amounts.mask(fraction, 100 * amounts)
    whole = 100 if has_balance else amounts.mask(ppm).sum(axis=1)
    return amounts.mask(ppm, amounts.mul(whole / 1e6, axis=0))


def _row_bases(sheet: Sheet, units: pd.DataFrame) -> tuple[pd.Series, dict[int, str]]:
    """Return the basis that each row states in a column or in its cells, and the rows that state two."""
    bases, reasons = sheet.row_bases()
    for _, column in units.items():
        stated = column.map({unit: "".join(bases_in(unit)) for unit in column.unique()})
        mixed = (stated != "") & (bases != "") & (stated != bases)
        reasons |= dict.fromkeys(bases.index[mixed], "It mixes at% and wt%.")
        bases = bases.mask(bases == "", stated)
    return bases, reasons


def _unreadable(
    cells: pd.DataFrame, amounts: pd.DataFrame, marked: pd.DataFrame, units: pd.DataFrame
) -> dict[int, str]:
    reasons = {}
    for name in cells:
        is_absent = is_missing(cells[name]) & ~cells[name].isin(_UNKNOWN)
        bad = (amounts[name].isna() & ~is_absent & ~marked[name]) | (amounts[name] < 0)
        bad |= ~units[name].str.contains("(?i)^$|%|ppm")
        for row, text in cells.loc[bad, name].items():
            reasons[row] = f"'{text}' in column '{name}' is not one amount."
    for row in marked.index[marked.sum(axis=1) > 1]:
        reasons[row] = "More than one element is marked as the balance."
    return reasons


def _basis(
    sheet: Sheet, amounts: pd.DataFrame, own: pd.Series, has_balance: bool, options: ReadOptions
) -> tuple[str, list[Note]]:
    """Return the basis of the rows that do not state their own."""
    headed = set().union(*map(bases_in, amounts))
    if not options.basis and len(headed) > 1:
        raise AmbiguityError(
            "The element columns mix at% and wt%. Choose one set.", "elements", list(amounts)
        )
    if not options.basis and headed and set(own) - headed - {""}:
        raise _ask(f"The headings say {headed.pop()}, but some rows say otherwise.")
    in_rows = set(own) - {""}
    basis = options.basis or "".join(headed) or ("".join(in_rows) if len(in_rows) == 1 else "")
    if basis == "ratio" and has_balance:
        raise InputError("Molar ratios have no balance. Give the basis as at% or wt%.")
    if not basis and (own == "").any() and len(amounts):
        return _unstated_basis(sheet, amounts, has_balance or bool(in_rows))
    if basis in ("at%", "wt%") and len(amounts) and not has_balance and not whole_of(amounts):
        message = f"{_total(amounts)} {basis}, not 100. Name the balance element."
        raise AmbiguityError(message, "balance", sorted(SYMBOLS))
    return basis, []


def _unstated_basis(sheet: Sheet, amounts: pd.DataFrame, must_ask: bool) -> tuple[str, list[Note]]:
    """Accept atomic amounts that are complete, and ratios such as 0.5, 1, 1, 1. Ask about the rest."""
    if hint := sheet.hints.get("wt%"):
        first = amounts.head(1).rename(columns=element_of)
        readings = [_formulas(first, pd.Series(basis, first.index), 3).iloc[0] for basis in ("wt%", "at%")]
        sides = f" If so, the first alloy is {readings[0]} in at%, and otherwise {readings[1]}."
        raise _ask(f"'{hint}' hints at wt%.{sides * bool(whole_of(first))}")
    if not must_ask and whole_of(amounts):
        return "at%", [
            (None, READING, "The element columns state no unit, so they were read as atomic, not weight.")
        ]
    if not must_ask and look_like_ratios(amounts):
        return "ratio", [(None, READING, "The element columns were read as molar ratios.")]
    raise AmbiguityError(
        f"{_total(amounts)} and state no unit. Give the basis (wt%, at% or molar ratio) "
        "and, if an element makes up the rest, the balance.",
        "basis",
        CHOICES["basis"],
    )


def _total(amounts: pd.DataFrame) -> str:
    return f"The element columns add up to about {amounts.sum(axis=1).median():.3g}"


def _ask(cause: str) -> AmbiguityError:
    return AmbiguityError(f"{cause} Give the basis: at% or wt%.", "basis", CHOICES["basis"])


def _balanced(amounts: pd.DataFrame, marked: pd.DataFrame, balance: str | None) -> pd.DataFrame:
    if balance:
        if (symbol := balance.strip().title()) not in SYMBOLS:
            raise InputError(f"The balance '{balance}' is not a known element. Check the symbol.")
        unmarked = ~marked.any(axis=1)
        amounts = amounts if symbol in amounts else amounts.assign(**{symbol: 0.0})
        marked = marked.reindex(columns=amounts.columns, fill_value=False)
        marked[symbol] |= unmarked & (amounts[symbol] == 0)
    return amounts + marked.mul((100 - amounts.sum(axis=1)).clip(lower=0), axis=0)


def _bad_totals(amounts: pd.DataFrame, bases: pd.Series) -> dict[int, str]:
    totals = amounts.sum(axis=1)
    off = np.minimum((totals / 100 - 1).abs(), (totals - 1).abs()) > SUM_TOLERANCE + 1e-9
    bad = totals[(totals <= 0) | (off & (bases != "ratio"))]
    message = f"The amounts add up to {{:.4g}}, not {whole_of(amounts) or 100}."
    return {row: message.format(total) if total else "No amounts are given." for row, total in bad.items()}


def _formulas(amounts: pd.DataFrame, bases: pd.Series, digits: int = 6) -> pd.Series:
    by_weight = (bases[amounts.index] == "wt%").to_numpy(bool)[:, None]
    moles = amounts.to_numpy() / np.where(by_weight, element_table().values("mass", list(amounts)), 1)
    return pd.Series(Alloys.from_shares(list(amounts), moles).formulas(digits), amounts.index, "str")
