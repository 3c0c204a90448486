"""Reduce the ways that people write a formula to one plain spelling."""

import re
import unicodedata
from functools import cache

from heacore.chemistry.elements import SYMBOLS
from heacore.errors import AmbiguityError, InputError

NUMBER = r"(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d{1,2})?"
_PERCENT = r"\.?[ _-]*(?:%|pct|percent|per cent|frac\w*)"
_WEIGHT = rf"(?:wt|wgt|weight|mass|gew|masse){_PERCENT}|%\s*(?:by )?(?:wt|weight|mass)\b\.?|(?:%\s*)?w/w"
_ATOMIC = rf"(?:at|atom|atomic|mol|mole|molar){_PERCENT}|%\s*(?:at|mol)\b\.?"
BASIS = re.compile(rf"(?<![a-z])(?:in +)?(?:(?P<wt>{_WEIGHT})|{_ATOMIC})", re.IGNORECASE)
BALANCE = r"(?:balance|bal|remainder|rem|rest|base)\b\.?"

_CITATION = re.compile(
    r"(?:\s*(?:\[\s*(?:refs?\.?)?[\d\s,;–-]+\]|\(refs?\b[^()]*\)|\([^()]*et al\b[^()]*\)"
    r"|[*†‡]|[⁰¹²³⁴-⁹]|\b(?:alloy|[RE]?[HM]EA)\b))+$",
    re.IGNORECASE,
)
_MARKUP = re.compile(r"\\(?:mathrm|text|ce)\b|\\(?=%)|</?sub>|\$|[\u200b-\u200d\ufeff]")
_VARIABLE = re.compile(
    rf"[,;(]?\s*\b(?P<name>[xyz])\s*=\s*(?P<value>\d*\.?\d+)\s*(?P<unit>(?i:{_WEIGHT}|{_ATOMIC}))?\s*\)?"
)
_BRACKETS = str.maketrans("[{]}–—−‐‑‒⁄", "(())------/")
_USUAL = frozenset(
    "Ag Al B Be C Co Cr Cu Fe Hf Li Mg Mn Mo N Nb Ni Pd Re Ru Sc Si Sn Ta Ti V W Y Zn Zr".split()
)


def stated_basis(text: str) -> str | None:
    """Return "wt%" or "at%" if the text names exactly one of them."""
    found = {"wt%" if match["wt"] else "at%" for match in BASIS.finditer(text)}
    return found.pop() if len(found) == 1 else None


def tidy(text: str) -> str:
    """Return the formula in plain characters, without citations, and with its variables filled in."""
    if "^" in text:
        raise AmbiguityError("a superscript could be a footnote or an amount. Remove it, or lower it")
    text = _CITATION.sub("", text.strip())
    text = _MARKUP.sub("", unicodedata.normalize("NFKC", text))
    text = re.sub(r"_\{([^{}]*)\}", r"\1", text).translate(_BRACKETS)
    text = re.sub(r"_(?!\d+$)", "", text)  # The last may set off a sample number.
    text = re.sub(r"(?<=\d)[,·⋅∙](?=\d)", ".", text)
    return _substitute(" ".join(text.split()))


def without_basis(text: str) -> tuple[str, str | None]:
    """Return a tidy formula's elements and amounts, and the basis that it states."""
    basis = stated_basis(text)
    if basis is None and BASIS.search(text):
        raise InputError("it mixes at% and wt%. Use one of them")
    text = re.sub(r"\(\s*\)", "", BASIS.sub(" ", text))
    text = re.sub(rf"(?<=[A-Za-z])\(({NUMBER})\)(?=.*[A-Za-z]|(?<=\.\d\))|(?<=\.\d\d\)))", r"\1", text)
    return _restore_case(" ".join(text.split()).strip(" ,;:.")), basis


def variables(text: str) -> list[str]:
    """Name the letters that stand for amounts, such as the x of AlxCoCrFeNi."""
    found = re.findall(r"([A-Z][a-z]??|[\d)-])([xyz])(?![a-z])", text)
    return [
        name
        for before, name in found
        if (before in SYMBOLS or not before.isalpha()) and before + name not in SYMBOLS
    ]


def _substitute(text: str) -> str:
    """Fill in `AlxCoCrFeNi (x = 0.3)` and `(CoCrNi)100-xAlx, x = 5`. With a unit, x is an addition."""
    given = _VARIABLE.findall(text)
    text, additions = _VARIABLE.sub("", text).strip(), ""
    for name, value, unit in given:
        if unit and f"-{name}" not in text.replace(" ", ""):
            adding = re.compile(rf"([A-Z][a-z]??){name}(?![a-z])")
            additions += "".join(f" + {value} {unit} {symbol}" for symbol in adding.findall(text))
            text, unit = adding.sub("", text), ""
        while match := re.search(rf"({NUMBER})\s*-\s*{name}", text):
            text = text.replace(match[0], f"{float(match[1]) - float(value):g}", 1)
        text = re.sub(rf"(?<![\d.])(?<!D(?=y)){name}", f"{float(value)}", text) + f" ({unit})" * bool(unit)
    return text + additions


def _restore_case(text: str) -> str:
    """Read `cocrfeni` or `COCRFENI`, where three or more elements leave one likely reading."""
    if not (text.islower() or text.isupper()) or len(text) > 80:
        return text
    words = re.findall("[A-Za-z]+", text)
    if set("".join(words)) <= SYMBOLS:
        return text
    readings = [_fewest_symbols(word.lower()) for word in words]
    if any(len(options) != 1 for options in readings):
        return text
    symbols = [symbol for options in readings for symbol in options[0]]
    usual = _USUAL.issuperset(symbols) or all(len(word) <= 2 for word in words)
    if not usual or len(set(symbols)) < max(3, len(symbols)):  # Or "state" would be S, Ta and Te.
        return text
    restored = iter("".join(options[0]) for options in readings)
    return re.sub("[A-Za-z]+", lambda _: next(restored), text)


def _fewest_symbols(word: str) -> list[tuple[str, ...]]:
    @cache
    def split(rest: str) -> list[tuple[str, ...]]:
        if not rest:
            return [()]
        heads = {rest[:size].title() for size in (1, 2)} & SYMBOLS
        options = [(head, *tail) for head in heads for tail in split(rest[len(head) :])]
        return [option for option in options if len(option) == min(map(len, options))][:2]

    return split(word)
