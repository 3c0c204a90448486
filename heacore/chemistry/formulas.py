"""Read a formula as atomic fractions, or say why it has no single reading."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from heacore.chemistry.elements import SYMBOLS, element_table
from heacore.chemistry.spelling import BALANCE, NUMBER, tidy
from heacore.errors import InputError

MAX_LENGTH = 500
MAX_DEPTH = 8
TOTAL_TOLERANCE = 0.02

Amounts = dict[str, float]

_NO_DATA = frozenset("He F Ne Cl Ar Br Kr I Xe Po At Rn Fr Ra Ac Np Am Cm Bk Cf Es Fm".split())
# Spellings with nothing to doubt: every element has an amount, or all amounts are below 10 and
# no two lone capitals meet.
_PLAIN = re.compile(
    r"(?:[A-Z][a-z]?+[0-9]++(?:\.[0-9]++)?+ ?+)++"
    r"|(?:[A-Z](?:[a-z]|(?![A-Z](?![a-z])))(?:[0-9](?:\.[0-9]++)?+)?+ ?+)++"
)
_PLAIN_LENGTH = 150  # Too short for an amount to overflow.
_SYMBOL = re.compile("([A-Z;][a-z]?)")  # In a batch, a semicolon ends each formula.
_TOKEN = re.compile(rf"[\s,;+/·-]*(?:(\()|(?:([A-Z][a-z]?)|(\)))(?:[\s:=]*({NUMBER})(?:/({NUMBER}))?\s*%?)?)")
_LEADING_AMOUNT = re.compile(rf"({NUMBER})\s*%?\s*([A-Z][a-z]?)")
_BALANCE_BEFORE = re.compile(rf"(?<![a-z])(?i:{BALANCE})[\s:]*([A-Z][a-z]?)(?![a-z]|[\s:=]*[\d.]*\d)")
_BALANCE_AFTER = re.compile(rf"([A-Z][a-z]??)[\s:=-]*(?:\((?i:{BALANCE})\)|(?i:{BALANCE}))")
_TWO_CAPITALS = re.compile("|".join(f"{s.upper()}(?![a-z])" for s in sorted(SYMBOLS) if s[1:]))


class _Term(NamedTuple):
    part: str | Amounts  # An element, or a bracketed group.
    amount: float | None


def parse_formula(text: str, basis: str | None = None) -> Amounts:
    """Return the atomic fraction of each element present.

    Args:
        text: Such as `Al0.5CoCrFeNi`, `(CoCrNi)94Al3Ti3` or `Ti-6Al-4V`.
        basis: "at%" or "wt%", for a formula that does not state its own.
    """
    if not isinstance(text, str) or not text.strip():
        raise InputError("The formula is empty. Write one such as Al0.5CoCrFeNi.")
    if len(text) > MAX_LENGTH:
        raise InputError(f"'{text[:30]}…' is longer than the limit of {MAX_LENGTH} characters.")
    try:
        amounts = _plain_amounts(text) if basis is None and _is_plain(text) else {}
        return _normalized(amounts if amounts and SYMBOLS.issuperset(amounts) else _amounts(text, basis))
    except InputError as error:
        raise InputError(f"Cannot read '{text.strip()}': {error}.") from None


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
    unknown = ~np.isin(symbols, [*SYMBOLS, ";"])[codes]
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
    text, stated = tidy(text)
    basis = stated or basis
    _check_spelling(text)
    if match := _BALANCE_BEFORE.search(text) or _BALANCE_AFTER.search(text):
        others = f"{text[: match.start()]} {text[match.end() :]}".strip(" ,;-")
        base = _element(match[1])
        return _with_balance({base: 1}, _percentages(others), _required(basis))
    if text[:1].isdigit():
        return _whole(_leading_amounts(text), _required(basis))
    match = re.fullmatch(r"(.*?[A-Za-z)])\s*-\s*([\d.].*)", text)
    if match and not re.search(r"\d[eE]$", match[1]):  # Ti-6Al-4V, but not C5e-05.
        return _with_balance(_combine(_terms(match[1])), _leading_amounts(match[2]), basis or "wt%")
    return _in_basis(_terms(text), basis) if basis else _combine(_terms(text))


def _in_basis(terms: list[_Term], basis: str) -> Amounts:
    """Read terms that are said to be at% or wt%. One element without an amount is the balance."""
    bare = [term.part for term in terms if term.amount is None]
    given = [term for term in terms if term.amount is not None]
    amounts = [term.amount or 0.0 for term in given]
    if basis == "at%" and max(amounts, default=0) < 10:  # Al0.5CoCrFeNi under an "at%" header.
        return _combine(terms)
    if len(bare) == 1 and isinstance(bare[0], str) and given and sum(amounts) < 98:
        return _with_balance({bare[0]: 1}, _scaled(_combine(given), sum(amounts)), basis)
    return _combine(terms) if bare and basis == "at%" else _whole(_combine(terms), basis)


def _check_spelling(text: str) -> None:
    if "BCC" in text and text != "BCC":
        repaired = re.sub(r"(?<=[NYTSPR])BCC", "b2", text).replace("BCC", "B2")
        raise InputError(f"it looks like {repaired} damaged by replacing B2 with BCC")
    if "A1" in text:
        raise InputError(f"there is no element A. Did you mean {text.replace('A1', 'Al')}")
    if match := _TWO_CAPITALS.search(text):
        raise InputError(f"write {match[0].title()} for {match[0]}, or give each of two elements an amount")
    for symbol, name in re.findall(r"([A-Z][a-z]??|[\d)-])([xyz])(?![a-z])", text):
        if (symbol in SYMBOLS or not symbol.isalpha()) and symbol + name not in SYMBOLS:
            raise InputError(f"{name} has no value. Write the number in its place")


def _element(symbol: str) -> str:
    if symbol in _NO_DATA:
        raise InputError(f"there are no alloy data for the element {symbol}")
    if symbol not in SYMBOLS:
        raise InputError(f"unknown element '{symbol}'. Check the symbol")
    return symbol


def _required(basis: str | None) -> str:
    if basis is None:
        raise InputError("the amounts could be wt% or at%. Add (wt%) or (at%)")
    return basis


def _percentages(text: str) -> Amounts:
    if text[:1].isdigit():
        return _leading_amounts(text)
    terms = _terms(text)
    if any(term.amount is None for term in terms):
        raise InputError("every element but the balance needs an amount")
    return _scaled(_combine(terms), sum(term.amount or 0 for term in terms))


def _leading_amounts(text: str) -> Amounts:
    """Read `6Al-4V`, where each amount comes before its element."""
    if leftover := _LEADING_AMOUNT.sub("", text).strip(" ,;+/-"):
        raise InputError(f"'{leftover}' does not fit the form Ti-6Al-4V, one amount per element")
    return _combine([_Term(_element(s), float(x)) for x, s in _LEADING_AMOUNT.findall(text)])


def _with_balance(base: Amounts, additions: Amounts, basis: str) -> Amounts:
    remainder = 100 - sum(additions.values())
    if remainder <= 0:
        raise InputError("the additions reach 100%, which leaves no balance")
    base = _scaled(_by_mass(base, 1) if basis == "wt%" else base, remainder)
    return _whole({s: base.get(s, 0) + additions.get(s, 0) for s in base | additions}, basis)


def _whole(amounts: Amounts, basis: str) -> Amounts:
    total = sum(amounts.values())
    if not _is_whole(total):
        remedy = "Name the balance, as in Fe-18Cr-8Ni"
        raise InputError(f"the amounts add up to {total:g} {basis}, not 100. {remedy}")
    return _by_mass(amounts, -1) if basis == "wt%" else amounts


def _by_mass(amounts: Amounts, power: int) -> Amounts:
    masses = element_table().values("mass", list(amounts)).tolist()
    return {s: x * mass**power for (s, x), mass in zip(amounts.items(), masses, strict=True)}


def _is_whole(total: float) -> bool:
    return any(abs(total / whole - 1) <= TOTAL_TOLERANCE + 1e-9 for whole in (1, 100))


def _tokens(text: str) -> Iterator[re.Match[str]]:
    position = 0
    while position < len(text):
        if not (match := _TOKEN.match(text, position)):
            raise InputError(f"'{text[position:].strip()[:20]}' is not an element or an amount")
        position = match.end()
        yield match


def _terms(text: str) -> list[_Term]:
    stack: list[list[_Term]] = [[]]
    for match in _tokens(text):
        opening, symbol, _, numerator, denominator = match.groups()
        if denominator and not float(denominator):
            raise InputError("an amount divides by zero")
        amount = float(numerator) / float(denominator or 1) if numerator else None
        if opening:
            stack.append([])
        elif symbol:
            stack[-1].append(_Term(_element(symbol), amount))
        elif len(stack) > 1:
            group = _combine(stack.pop())
            stack[-1].append(_Term(group, amount))
        else:
            raise InputError("a bracket closes that was never opened")
        if len(stack) > MAX_DEPTH + 1:
            raise InputError(f"brackets are nested deeper than the limit of {MAX_DEPTH}")
    if len(stack) > 1:
        raise InputError("unclosed bracket")
    return stack[0]


def _combine(terms: list[_Term]) -> Amounts:
    """Add up one bracket level. Groups share their amount if the level totals 100 or 1."""
    total = sum(1 if term.amount is None else term.amount for term in terms)
    shared = _is_whole(total)
    # Al16CuLiMgZn makes round percentages as a ratio; NbTaTi30Zr probably means 30 at%.
    if not shared and sum(term.amount is None for term in terms) >= 3 and 100 % total:
        _refuse_percent_among_ratios(terms)
    amounts: Amounts = {}
    for term in terms:
        amount = 1 if term.amount is None else term.amount
        if isinstance(term.part, str):
            parts = {term.part: amount}
        elif len(terms) > 1 and (term.amount is None or (amount >= 10 and not shared)):
            parts = _unambiguous(term.part, amount)
        else:
            parts = _scaled(term.part, amount * (1 if shared else sum(term.part.values())))
        for symbol, value in parts.items():
            amounts[symbol] = amounts.get(symbol, 0) + value
    return amounts


def _refuse_percent_among_ratios(terms: list[_Term]) -> None:
    for part, amount in terms:
        if isinstance(part, str) and amount and amount >= 10:
            raise InputError(
                f"{part}{amount:g} is ambiguous beside elements without amounts: it could be "
                f"{amount:g} at% or {amount:g} parts. Give every element an amount"
            )


def _unambiguous(group: Amounts, amount: float) -> Amounts:
    """Accept a doubtful group only where sharing and repeating come to the same thing."""
    if abs(sum(group.values()) - 1) > TOTAL_TOLERANCE:
        shared, repeated = (
            "".join(f"{s}{x:.4g}" for s, x in _scaled(group, total).items())
            for total in (amount, amount * sum(group.values()))
        )
        raise InputError(
            f"the bracket is ambiguous. Write {shared} in its place if its elements share the "
            f"amount, or {repeated} if each has it; or make the outer amounts add up to 100"
        )
    return _scaled(group, amount)


def _scaled(amounts: Amounts, total: float) -> Amounts:
    return {symbol: x * total for symbol, x in _normalized(amounts).items()}


def _normalized(amounts: Amounts) -> Amounts:
    total = sum(amounts.values())
    if not 0 < total < math.inf:
        raise InputError("it holds no element with a usable amount")
    return {symbol: x / total for symbol, x in amounts.items() if x}
