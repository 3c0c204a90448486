"""The grammar of a formula: elements and bracketed groups, each with or without an amount."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from heacore.chemistry.elements import SYMBOLS
from heacore.chemistry.spelling import NUMBER
from heacore.errors import AmbiguityError, InputError

MAX_DEPTH = 8
TOTAL_TOLERANCE = 0.02

Amounts = dict[str, float]

_NO_DATA = frozenset("He F Ne Cl Ar Br Kr I Xe Po At Rn Fr Ra Ac Np Am Cm Bk Cf Es Fm".split())
_TOKEN = re.compile(
    r"(?P<joint>[\s,;+/·-]*)(?:(?P<opening>\()|(?:(?P<symbol>[A-Z][a-z]?)|\))"
    rf"(?:(?P<written>[\s:=_]*(?P<number>{NUMBER}))(?:/(?P<divisor>{NUMBER}))?(?:\s*%)?)?)"
)


class Term(NamedTuple):
    part: str | Amounts  # An element, or a bracketed group.
    amount: float | None
    written: str = ""  # The amount, with what parts it from its element.
    joint: str = ""  # What parts it from the term before.

    @property
    def moles(self) -> float:
        return 1 if self.amount is None else self.amount


def element(symbol: str) -> str:
    if symbol in _NO_DATA:
        raise InputError(f"there are no alloy data for the element {symbol}")
    if symbol not in SYMBOLS:
        raise InputError(f"unknown element '{symbol}'. Check the symbol")
    return symbol


def _tokens(text: str) -> Iterator[re.Match[str]]:
    position = 0
    while position < len(text):
        if not (match := _TOKEN.match(text, position)):
            raise InputError(f"'{text[position:].strip()[:20]}' is not an element or an amount")
        position = match.end()
        yield match


def _amount(token: re.Match[str]) -> float | None:
    if token["divisor"] and not float(token["divisor"]):
        raise InputError("an amount divides by zero")
    return float(token["number"]) / float(token["divisor"] or 1) if token["number"] else None


def read_terms(text: str) -> list[Term]:
    """Return the outermost terms."""
    stack: list[list[Term]] = [[]]
    for token in _tokens(text):
        if token["opening"]:
            stack.append([])
        elif token["symbol"]:
            term = Term(element(token["symbol"]), _amount(token), token["written"] or "", token["joint"])
            stack[-1].append(term)
        elif len(stack) > 1:
            group = combine(stack.pop())
            stack[-1].append(Term(group, _amount(token), token["written"] or ""))
        else:
            raise InputError("a bracket closes that was never opened")
        if len(stack) > MAX_DEPTH + 1:
            raise InputError(f"brackets are nested deeper than the limit of {MAX_DEPTH}")
    if len(stack) > 1:
        raise InputError("unclosed bracket")
    return stack[0]


def total(terms: list[Term]) -> float:
    return sum(term.moles for term in terms)


def is_whole(amount: float) -> bool:
    return any(abs(amount / whole - 1) <= TOTAL_TOLERANCE + 1e-9 for whole in (1, 100))


def combine(terms: list[Term]) -> Amounts:
    """Add up one bracket level. Groups share their amount if the level totals 100 or 1."""
    shared = is_whole(total(terms))
    amounts: Amounts = {}
    for term in terms:
        if isinstance(term.part, str):
            parts = {term.part: term.moles}
        elif len(terms) > 1 and (term.amount is None or (term.amount >= 10 and not shared)):
            parts = _unambiguous(term.part, term.moles)
        else:
            parts = scaled(term.part, term.moles * (1 if shared else sum(term.part.values())))
        for symbol, value in parts.items():
            amounts[symbol] = amounts.get(symbol, 0) + value
    return amounts


def _unambiguous(group: Amounts, amount: float) -> Amounts:
    """Accept a doubtful group only where sharing and repeating come to the same thing."""
    if abs(sum(group.values()) - 1) > TOTAL_TOLERANCE:
        shared, repeated = (spelled(scaled(group, size)) for size in (amount, amount * sum(group.values())))
        raise AmbiguityError(
            f"the bracket is ambiguous. Write {shared} in its place if its elements share the "
            f"amount, or {repeated} if each has it; or make the outer amounts add up to 100"
        )
    return scaled(group, amount)


def spelled(amounts: Amounts) -> str:
    return "".join(f"{symbol}{x:.4g}" for symbol, x in amounts.items())


def scaled(amounts: Amounts, size: float = 1) -> Amounts:
    whole = sum(amounts.values())
    if not 0 < whole < math.inf:
        raise InputError("it holds no element with a usable amount")
    return {symbol: x / whole * size for symbol, x in amounts.items() if x}
