"""Decide which columns hold the amounts of elements, and ask about any that may."""

import re
from itertools import combinations

import pandas as pd

from heacore.chemistry.doubts import NONMETALS
from heacore.chemistry.spelling import BALANCE, BASIS
from heacore.data.reading.headings import bases_in, element_of, names_a_quantity, resembles_element
from heacore.data.reading.numbers import is_missing
from heacore.errors import AmbiguityError

SUM_TOLERANCE = 0.05
LARGEST_RATIO = 6
EXACT = 0.002  # Mean misfit of the totals, below which they prove that no element is left out.
_QUANTITIES = (
    "H",
    "K",
    "U",
    "Tm",
    "Ra",
    "Pr",
    "Sr",
    "As",
    "In",
    "Sm",
    "Er",
    "Se",
)  # Likelier than the elements.
_AMOUNT = rf"(?i)\d|{BALANCE}|^#"


def candidates(cells: pd.DataFrame) -> list[str]:
    """Name the columns that are headed by an element, and hold numbers or attempts at them."""
    samples = {name: cells[name].head(200) for name in filter(element_of, cells)}
    return [
        name
        for name, texts in samples.items()
        if (is_missing(texts) | texts.str.contains(_AMOUNT)).mean() >= 0.5
    ]


def whole_of(amounts: pd.DataFrame) -> int | None:
    """Return 100 or 1, if most rows add up to it."""
    totals = amounts.sum(axis=1)
    totals = totals[totals > 0]
    return next((w for w in (100, 1) if ((totals / w - 1).abs() <= SUM_TOLERANCE).mean() > 0.6), None)


def look_like_ratios(amounts: pd.DataFrame) -> bool:
    """Tell amounts such as 0.5, 1, 1, 1 from the 18, 8, 1, 1 of a steel."""
    has_ones = ((amounts == 1).sum(axis=1) >= 2).mean() > 0.5
    certain = amounts.drop(columns=list(filter(is_doubtful, amounts)))
    return bool(has_ones and not certain.max(axis=1).median() > LARGEST_RATIO)


def amount_columns(
    cells: pd.DataFrame, amounts: pd.DataFrame, *, has_balance: bool, are_ratios: bool
) -> list[str]:
    """Leave out columns such as y, Tm and B where they hold something else.

    Only a total can prove that. Under a balance, or among ratios, a doubtful column is a question.
    """
    possible = [name for name in amounts if not _out_of_range(amounts[name], name)]
    odd = [name for name in possible if is_doubtful(name) and _stands_apart(name, possible, list(cells))]
    usual = [name for name in possible if name not in odd]
    proven = None if has_balance or are_ratios else _proven_by_total(amounts, possible, usual)
    if proven and _misfit(amounts[proven]) < EXACT:
        return proven
    chosen = proven or usual
    is_unproven = not proven and (has_balance or are_ratios or look_like_ratios(amounts[chosen]))
    unsure = [name for name in chosen if is_unproven and _is_implausible(amounts[chosen], name, has_balance)]
    unsure += [
        name for name in cells if name not in chosen and _may_hold_an_amount(cells, name, chosen, amounts)
    ]
    if unsure and chosen:
        message = f"Column '{unsure[0]}' may or may not be part of the alloy. Choose the element columns."
        raise AmbiguityError(message, "elements", list(amounts))
    return chosen


def _proven_by_total(amounts: pd.DataFrame, possible: list[str], usual: list[str]) -> list[str] | None:
    always_filled = [name for name in possible if is_doubtful(name) and (amounts[name] > 0).all()]
    fewer = [
        [name for name in possible if name not in left_out]
        for size in (1, 2)
        for left_out in combinations(always_filled, size)
    ]
    fitting = [names for names in (usual, possible) if whole_of(amounts[names])]
    fitting += [names for names in fewer if _misfit(amounts[names]) < EXACT]
    return min(fitting, key=lambda names: round(_misfit(amounts[names]), 4), default=None)


def _out_of_range(values: pd.Series, name: str) -> bool:
    outside = ~values.dropna().between(0, 100.5)
    return bool(outside.mean() > (0.2 if is_doubtful(name) else 0.9))


def is_doubtful(name: str) -> bool:
    return len(name) == 1 or name.title() in _QUANTITIES


def _is_implausible(amounts: pd.DataFrame, name: str, has_balance: bool) -> bool:
    """Tell a column that would add hydrogen, much sulfur, or rhenium in place of rare earths."""
    if not (amounts[name] > 0).any():
        return False
    if name.startswith("RE") and not all(other[:2].isupper() for other in amounts if other[1:2].isalpha()):
        return True
    share = (amounts[name] / (100 if has_balance else amounts.sum(axis=1))).median()
    most = 0 if name.title() in _QUANTITIES else 0.12 if name in NONMETALS else 1 if has_balance else 0.5
    return is_doubtful(name) and share > most


def _stands_apart(name: str, others: list[str], columns: list[str]) -> bool:
    others = [other for other in others if other != name]
    other_case = name.islower() and not all(other.islower() for other in others)
    return other_case or not _is_beside(name, others, columns) or all(map(bases_in, others))


def _is_beside(name: str, others: list[str], columns: list[str]) -> bool:
    position = columns.index(name)
    return any(column in others for column in columns[max(position - 1, 0) : position + 2])


def _may_hold_an_amount(cells: pd.DataFrame, name: str, chosen: list[str], amounts: pd.DataFrame) -> bool:
    """Tell a column, such as `Nb+Ta` or `Others (wt%)`, that would vanish into the balance."""
    texts = cells[name].head(200)
    if (
        is_missing(texts).all()
        or re.search("(?i)total|sum", name)
        or (name in amounts and not amounts[name].any())
    ):
        return False
    columns = list(cells)
    is_beside = _is_beside(name, chosen, columns)
    if name in amounts:
        is_a_temperature = amounts[name].median() > 500 and name.title() == "Tm"
        return name[0].isupper() and not is_a_temperature and (is_beside or amounts[name].median() <= 100)
    places = [columns.index(other) for other in chosen] or [0]
    is_among = min(places) < columns.index(name) < max(places)
    states_basis = bool(BASIS.search(name) or "ppm" in name)
    is_suspect = states_basis or resembles_element(name) or (is_among and not names_a_quantity(name))
    return is_suspect and bool(element_of(name) or texts.str.contains(r"\d").any())


def _misfit(amounts: pd.DataFrame) -> float:
    totals = amounts.sum(axis=1)
    return min(float((totals / whole - 1).abs().clip(upper=0.1).mean()) for whole in (100, 1))
