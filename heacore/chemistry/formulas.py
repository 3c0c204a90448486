"""Read a formula as atomic fractions, or say why it has no single reading."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from heacore.chemistry import doubts
from heacore.chemistry.elements import SYMBOLS, element_table
from heacore.chemistry.remarks import split_remark
from heacore.chemistry.spelling import BALANCE, BASIS, NUMBER, tidy, variables, without_basis
from heacore.chemistry.terms import Amounts, Term, combine, element, is_whole, read_terms, scaled, total
from heacore.errors import AmbiguityError, InputError

MAX_LENGTH = 500

# Spellings with nothing to doubt. Either several elements all have amounts, or different metals have
# small ratios, and neither the start nor the end is that of a base with additions.
_EXPLICIT = r"[A-Z][a-z]?+(?:0|[1-9][0-9]*+)(?:\.[0-9]++)?+"
_METAL = r"(?:[A-Z][a-z]|[VWY](?![a-zA-Z](?![a-z])))"
_PLAIN = re.compile(
    rf"(?:{_EXPLICIT}){{2,}}+|(?:{_EXPLICIT} )++{_EXPLICIT}"
    rf"|(?!{_METAL}{{2}}[1-9])(?=.*{_METAL}{{2}})(?:({_METAL})(?!.*\1(?![a-z]))(?:[0-3](?:\.[0-9]++)?+)?+)++"
)
_PLAIN_LENGTH = 150  # Too short for an amount to overflow.
_SYMBOL = re.compile("([A-Z;][a-z]?)")  # In a batch, a semicolon ends each formula.
_LEADING_AMOUNT = re.compile(rf"({NUMBER})\s*%?\s*([A-Z][a-z]?)")
_ADDITIONS = re.compile(
    rf"(\D.*?)\s*(?:\+|\b(?:doped )?with\b|\bplus\b)\s*({NUMBER}\s*(?i:{BASIS.pattern}).*)"
)
_DASHED = re.compile(r"(.*?[A-Za-z\d)])(?<!\d[eE])\s*[-+]\s*([\d.].*)")  # Ti-6Al-4V, but not C5e-05.
_BALANCE_BEFORE = re.compile(rf"(?<![a-z])(?i:{BALANCE})[\s:]*([A-Z][a-z]?)(?![a-z]|[\s:=]*[\d.]*\d)")
_BALANCE_AFTER = re.compile(rf"([A-Z][a-z]??)[\s:=-]*(?:\((?i:{BALANCE})\)|(?i:{BALANCE}))")
_TWO_CAPITALS = re.compile("|".join(f"{s.upper()}(?![a-z])" for s in sorted(SYMBOLS) if s[1:]))


def parse_formula(text: str, basis: str | None = None) -> Amounts:
    """Return the atomic fraction of each element present.

    Args:
        text: Such as `Al0.5CoCrFeNi`, `(CoCrNi)94Al3Ti3` or `Ti-6Al-4V`.
        basis: "at%", "wt%" or "ratio", for a formula that does not state its own.

    Raises:
        AmbiguityError: If a metallurgist could mean two alloys by it.
    """
    if not isinstance(text, str) or not text.strip():
        raise InputError("The formula is empty. Write one such as Al0.5CoCrFeNi.")
    if len(text) > MAX_LENGTH:
        raise InputError(f"'{text[:30]}…' is longer than the limit of {MAX_LENGTH} characters.")
    try:
        amounts = _plain_amounts(text) if basis is None and _is_plain(text) else {}
        if not amounts or not SYMBOLS.issuperset(amounts):
            amounts = _amounts(tidy(split_remark(text)[0]), basis)
        return scaled(amounts)
    except InputError as error:
        raise type(error)(f"Cannot read '{text.strip()}': {error}.") from None


def write_formula(fractions: Amounts, digits: int = 6) -> str:
    """Write atomic fractions as at%, in a form that `parse_formula` reads back."""
    return "".join(f"{s}{100 * x:.{digits}g}" for s, x in fractions.items() if x > 0)


def parse_formulas(texts: Sequence[str]) -> tuple[list[str], np.ndarray]:
    """Return the elements, and a formulas × elements array of atomic fractions.

    Plain formulas are split all at once; the others are first parsed and respelled as plain ones.
    """
    plain = [text if _is_plain(text) else _respelled(text) for text in texts]
    parts = _SYMBOL.split((";".join(plain) + ";").replace(" ", "")) if plain else [""]
    codes, symbols = pd.factorize(np.array(parts[1::2], dtype=object), sort=True)
    which, numbers = pd.factorize(np.array(parts[2::2], dtype=object))
    ends = (symbols == ";")[codes]
    rows = ends.cumsum() - ends
    amounts = np.zeros((len(texts), len(symbols)))
    np.add.at(amounts, (rows, codes), np.array([float(n or 1) for n in numbers])[which] * ~ends)
    unknown = np.array([symbol not in SYMBOLS for symbol in symbols], dtype=bool)[codes] & ~ends
    for row in (*rows[unknown], *np.flatnonzero(~amounts.any(axis=1))):
        parse_formula(texts[row])  # It raises, with the reason.
    present = amounts.any(axis=0)
    return symbols[present].tolist(), amounts[:, present] / amounts.sum(axis=1, keepdims=True)


def _is_plain(text: str) -> bool:
    return isinstance(text, str) and len(text) <= _PLAIN_LENGTH and _PLAIN.fullmatch(text) is not None


def _respelled(text: str) -> str:
    return "".join(f"{symbol}{x!r}" for symbol, x in parse_formula(text).items())


def _plain_amounts(text: str) -> Amounts:
    parts = _SYMBOL.split(text.replace(" ", ""))
    amounts = dict[str, float]()
    for symbol, number in zip(parts[1::2], parts[2::2], strict=True):
        amounts[symbol] = amounts.get(symbol, 0) + float(number or 1)
    return amounts


def _amounts(text: str, basis: str | None) -> Amounts:
    if (match := _ADDITIONS.fullmatch(text)) and not re.search(BALANCE, match[1].lower()):
        additions, stated = without_basis(match[2].replace(" and ", " "))
        return _with_balance(_amounts(match[1], basis), _leading_amounts(additions), _required(stated))
    text, stated = without_basis(text)
    basis = stated or basis
    _check_spelling(text)
    if match := _BALANCE_BEFORE.search(text) or _BALANCE_AFTER.search(text):
        others = f"{text[: match.start()]} {text[match.end() :]}".strip(" ,;-+")
        return _with_balance({element(match[1]): 1}, _percentages(others), _required(basis))
    if text[:1].isdigit():
        return _whole(_leading_amounts(text), _required(basis))
    if match := _DASHED.fullmatch(text):
        return _base_with_additions(_alloy_terms(match[1]), _leading_amounts(match[2]), basis)
    terms = _alloy_terms(text)
    if basis in ("at%", "wt%"):
        return _in_basis(terms, basis)
    if basis is None:
        doubts.check_amounts(terms)
    return combine(terms)


def _alloy_terms(text: str) -> list[Term]:
    if not (terms := read_terms(text)):
        raise InputError("it holds no element")
    doubts.check_is_alloy(terms)
    return terms


def _base_with_additions(base: list[Term], additions: Amounts, basis: str | None) -> Amounts:
    """Additions to one metal are by weight unless they say otherwise. Those to an alloy must say."""
    if additions.get("H", 0) >= 1 and len(base) > 1:
        raise AmbiguityError("H could mean hours. Remove it, or write an addition as + 2 at% H")
    if len(base) == 1 and isinstance(base[0].part, str):
        return _with_balance(combine(base), additions, "at%" if basis == "at%" else "wt%")
    basis = _required(basis)
    doubts.check_amounts(base)
    return _with_balance(
        _whole(combine(base), basis) if total(base) > 50 else combine(base), additions, basis
    )


def _in_basis(terms: list[Term], basis: str) -> Amounts:
    """Read terms that are said to be at% or wt%. Those without an amount share the balance."""
    bare = [term for term in terms if term.amount is None]
    given = [term for term in terms if term.amount is not None]
    largest = max((term.moles for term in given), default=0)
    if basis == "at%" and largest < (doubts.ADDITION if bare else doubts.PERCENT):
        return _ratios_called_percent(terms, bare, given)
    if not bare or not given or total(given) >= 98:
        return _whole(combine(terms), basis)
    if bare == terms[-1:] and isinstance(bare[0].part, str):
        raise doubts.base_or_ratios(terms)
    if len(bare) > 1 and (len(bare) == 2 or min(term.moles for term in given) < 1):
        raise doubts.percent_or_ratios(terms)
    return _with_balance(combine(bare), scaled(combine(given), total(given)), basis)


def _ratios_called_percent(terms: list[Term], bare: list[Term], given: list[Term]) -> Amounts:
    """Tables often head Al0.5CoCrFeNi with "at%". CoCrFeNiTi2 and CoCrFeNiC0.5 may really be so."""
    doubts.check_amounts(terms)
    if len(bare) > 2 and given and all(map(doubts.could_be_percent, given)):
        raise doubts.percent_or_ratios(terms)
    return combine(terms)


def _check_spelling(text: str) -> None:
    if re.search(r"[a-z\d].*BCC", text):
        repaired = re.sub(r"(?<=[NYTSPR])BCC", "b2", text).replace("BCC", "B2")
        raise InputError(f"it looks like {repaired} damaged by replacing B2 with BCC")
    if "A1" in text:
        raise InputError(f"there is no element A. Did you mean {text.replace('A1', 'Al')}")
    if match := _TWO_CAPITALS.search(text):
        raise InputError(f"write {match[0].title()} for {match[0]}, or give each of two elements an amount")
    if names := variables(text):
        raise AmbiguityError(f"{names[0]} has no value. Write the number in its place")


def _required(basis: str | None) -> str:
    if basis not in ("at%", "wt%"):
        raise AmbiguityError("the amounts could be wt% or at%. Add (wt%) or (at%)")
    return basis


def _percentages(text: str) -> Amounts:
    if text[:1].isdigit():
        return _leading_amounts(text)
    terms = read_terms(text)
    if any(term.amount is None for term in terms):
        raise InputError("every element but the balance needs an amount")
    return scaled(combine(terms), total(terms))


def _leading_amounts(text: str) -> Amounts:
    """Read `6Al-4V`, where each amount comes before its element."""
    if leftover := _LEADING_AMOUNT.sub("", text).strip(" ,;+/-"):
        raise InputError(f"'{leftover}' does not fit the form Ti-6Al-4V, one amount per element")
    return combine([Term(element(s), float(x)) for x, s in _LEADING_AMOUNT.findall(text)])


def _with_balance(base: Amounts, additions: Amounts, basis: str) -> Amounts:
    remainder = 100 - sum(additions.values())
    if remainder <= 0:
        raise InputError("the additions reach 100%, which leaves no balance")
    base = scaled(_by_mass(base, 1) if basis == "wt%" else base, remainder)
    return _whole({s: base.get(s, 0) + additions.get(s, 0) for s in base | additions}, basis)


def _whole(amounts: Amounts, basis: str) -> Amounts:
    if not is_whole(size := sum(amounts.values())):
        raise InputError(
            f"the amounts add up to {size:g} {basis}, not 100. Name the balance, as in Fe-18Cr-8Ni"
        )
    return _by_mass(amounts, -1) if basis == "wt%" else amounts


def _by_mass(amounts: Amounts, power: int) -> Amounts:
    masses = element_table().values("mass", list(amounts)).tolist()
    return {s: x * mass**power for (s, x), mass in zip(amounts.items(), masses, strict=True)}
