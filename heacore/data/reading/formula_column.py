"""Read compositions from a column of formulas."""

import re
from collections.abc import Sequence

import pandas as pd

from heacore.chemistry.alloys import Alloys
from heacore.chemistry.formulas import parse_formula, write_formula
from heacore.chemistry.remarks import split_remark
from heacore.chemistry.spelling import variables
from heacore.chemistry.terms import Amounts
from heacore.data.reading.headings import bases_in, element_of
from heacore.data.reading.numbers import NumberReader, cell_unit, is_missing
from heacore.data.reading.options import CHOICES, ReadOptions
from heacore.data.reading.sheet import READING, Compositions, Note, Sheet
from heacore.errors import AmbiguityError, InputError

_AS_ABOVE = ["same", "as above"]
_RATIOS = r"0[.,]\d+[A-Z][a-z]?[A-Z]|[A-Z][a-z]?[A-Z][a-z]0[.,]\d"  # As in Al0.5CoCrFeNi and CoCrFeNiMo0.2.


def read_formula_column(
    sheet: Sheet, column: str, additions: Sequence[str], numbers: NumberReader, options: ReadOptions
) -> Compositions:
    texts, notes = _fill_down(sheet.cells[column], options.blank_formula)
    texts, roles = _with_variables(texts, sheet.cells, numbers)
    for name in additions:
        texts = _with_addition(texts, sheet.cells[name], numbers, options.basis)
        roles[name] = f"{element_of(name)} (% added to the formula)"
    own, reasons = sheet.row_bases()
    basis = options.basis or _headed_basis(sheet, column, texts[own == ""], own)
    has_ratios = basis == "at%" and bool(texts.str.contains(_RATIOS).any())
    cases = list(zip(texts.tolist(), own.tolist(), strict=True))
    readings = {(text, stated): _read(text, stated or basis, has_ratios) for text, stated in set(cases)}
    good = {}
    for row, reading in zip(texts.index.tolist(), map(readings.__getitem__, cases), strict=True):
        if isinstance(reading, InputError):
            reasons.setdefault(row, str(reading))
        elif row not in reasons:
            good[row] = reading
    return Compositions(
        pd.Series([formula for formula, _ in good.values()], list(good), "str"),
        Alloys.from_amounts([amounts for _, amounts in good.values()]),
        {row: (texts[row], reason) for row, reason in reasons.items()},
        {column: f"formula ({basis})" if basis else "formula"} | roles,
        notes,
    )


def _read(text: str, basis: str | None, has_ratios: bool = False) -> tuple[str, Amounts] | InputError:
    """Return a spelling that reads back by itself, and the composition; or else the reason why not."""
    try:
        amounts = parse_formula(text, basis)
    except InputError as error:
        is_ratio = has_ratios and isinstance(error, AmbiguityError)  # Al2CoCrFeNi beside Al0.5CoCrFeNi.
        return _read(text, None) if is_ratio and not re.search(r"[CNO][\d.]+$", text) else error
    if basis is None or _read(text, None) == (text, amounts):
        return text, amounts
    remark = split_remark(text)[1]
    return write_formula(amounts) + f" ({remark})" * bool(remark), amounts


def _headed_basis(sheet: Sheet, column: str, unstated: pd.Series, own: pd.Series) -> str | None:
    """Return the basis that the heading states. Ask where a mere hint at one would change an alloy."""
    stated = bases_in(column)
    if len(stated) > 1 or (stated and set(own) - stated - {""}):
        raise _ask(f"The heading '{column}' and its rows state different bases.")
    if stated:
        return stated.pop()
    hints = sheet.hints | ({"wt%": column} if re.search(r"\w.?-?%|% ?\w", column) else {})
    for basis, hint in hints.items():
        for text in unstated.unique()[:200]:
            usual, hinted = (_in_percent(text, option) for option in (None, basis))
            if hinted and hinted != usual:
                otherwise = f", and otherwise {usual}" * bool(usual)
                raise _ask(f"'{hint}' hints at {basis}. If so, {text} is {hinted} in at%{otherwise}.")
    return None


def _in_percent(text: str, basis: str | None) -> str:
    reading = _read(text, basis)
    return "" if isinstance(reading, InputError) else write_formula(dict(sorted(reading[1].items())), 3)


def _ask(cause: str) -> AmbiguityError:
    return AmbiguityError(f"{cause} Give the basis: at%, wt% or ratio.", "basis", CHOICES["basis"])


def _fill_down(texts: pd.Series, choice: str | None) -> tuple[pd.Series, list[Note]]:
    """Read blanks as "the alloy above" where they are the file's habit, not a slip."""
    blank = texts == ""
    habit = blank.sum() >= 2 and blank.mean() >= 0.15
    repeats = texts.str.lower().isin(_AS_ABOVE) | (blank & (choice == "above" or (habit and not choice)))
    if not repeats.any():
        return texts, []
    note = f"{repeats.sum()} rows have no formula and were read as the alloy above them."
    return texts.mask(repeats).ffill().fillna(""), [(None, READING, note)]


def _amounts_in(cells: pd.Series, numbers: NumberReader, basis: str | None) -> pd.Series:
    """Write each cell as a plain number with its basis. One that is no number stays, to be refused."""
    bases = cells.map(lambda text: "".join(bases_in(cell_unit(text)) or bases_in(str(cells.name))) or basis)
    plain = numbers.read(cells).map("{:.10f}".format, na_action="ignore").astype("str").str.rstrip("0")
    units = bases.where(bases.isin(["at%", "wt%"]), "").astype("str")
    return (plain.str.rstrip(".") + " " + units).str.strip().fillna(cells)


def _with_variables(
    texts: pd.Series, cells: pd.DataFrame, numbers: NumberReader
) -> tuple[pd.Series, dict[str, str]]:
    """Fill in AlxCoCrFeNi from a column headed x."""
    roles = {}
    for name in cells:
        if match := re.fullmatch(r"(?i)([xyz])(?:[ _]value)?(?:\W.*)?", name):
            letter = match[1].lower()
            waiting = texts.map({text: letter in variables(text) for text in texts.unique()}).astype(bool)
            waiting &= (cells[name] != "") & ~texts.str.contains(rf"{letter} ?=")
            if waiting.any():
                values = _amounts_in(cells.loc[waiting, name], numbers, None)
                texts = texts.mask(waiting, texts + f" ({letter}=" + values + ")")
                roles[name] = f"{letter} (ratio or % in the formula)"
    return texts, roles


def _with_addition(texts: pd.Series, cells: pd.Series, numbers: NumberReader, basis: str | None) -> pd.Series:
    added = texts + " + " + _amounts_in(cells, numbers, basis) + f" {element_of(str(cells.name))}"
    return texts.where(is_missing(cells), added)
