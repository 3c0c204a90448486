"""What a heading, a unit cell or a title says."""

import re
from functools import lru_cache

from heacore.chemistry.elements import SYMBOLS
from heacore.chemistry.formulas import parse_formula
from heacore.chemistry.spelling import BASIS
from heacore.data.properties import HARDNESS, TEMPERATURE, property_named
from heacore.data.reading.numbers import UNITS
from heacore.errors import AmbiguityError, InputError

_NAMES = {
    name: symbol
    for symbol, name in re.findall(
        r"(\w+) (\w+)",
        "Al aluminium Al aluminum B boron C carbon Co cobalt Cr chromium Cu copper Fe iron "
        "Hf hafnium Li lithium Mg magnesium Mn manganese Mo molybdenum N nitrogen Nb niobium "
        "Ni nickel O oxygen P phosphorus Pd palladium Re rhenium Ru ruthenium S sulfur S sulphur "
        "Sc scandium Si silicon Sn tin Ta tantalum Ti titanium V vanadium W tungsten Y yttrium "
        "Zn zinc Zr zirconium Ag silver Au gold Be beryllium Pt platinum",
    )
}
_BASES = {
    "ratio": r"(?:(?:molar|mol|mole|atomic|atom)[ ._]*)?ratios?|摩尔比",
    "wt%": r"wt|wgt|weight|mass|masse|massen\w*|gew\w*|w/w|w ?%|^w(?=[_(](?-i:[A-Z]))"
    r"|poids|peso|质量\w*|重量\w*|мас\w*",
    "at%": r"at(?=\.? ?(?:[-_%)\]]|pct|per|frac|$))|atom|atomic|mol|mole|molar|原子\w*|摩尔\w*",
}
_BASIS_WORD = re.compile(
    "|".join(rf"(?<![a-z])({words})(?![a-z])" for words in _BASES.values()), re.IGNORECASE
)
_AMOUNT_WORD = re.compile(
    r"\b(?:content|fractions?|frac|amount|conc\w*|comp|percent|pct|by|in(?= .)|[wa]?ppm[wa]?)\b|^[xcw] (?=\w)"
    r"|[-%.*†‡¹²³]|\^\w|含量",
    re.IGNORECASE,
)
_SOME_AMOUNT = re.compile(rf"\d\s*(?:{BASIS.pattern})", re.IGNORECASE)  # As in "99.9 wt% pure".
_HINT = re.compile(
    rf"{BASIS.pattern}|(?<![a-z])wt\b|by (?:weight|mass)|\((?:weight|mass)\)|molar ratio|[质重]量[分百]",
    re.IGNORECASE,
)
_FORMULA_HEADING = re.compile(
    r"(?:(?:chemical|alloy|nominal|measured|actual) )?"
    r"(?:formula|composition|alloy|material|hea|candidate)e?s?(?: name)?"
    r"|legierung|alliage|zusammensetzung|合金|成分|化学式"
)
_SCALE = r"H[RBK][A-Z\d]*|BHN|KHN|Rockwell.*|Brinell|Knoop|Shore.*|Vickers"


def _words(heading: str) -> str:
    return " ".join(re.sub(r"[_()\[\],/:]", " ", heading).split())


def bases_in(heading: str) -> set[str]:
    """Return those of "at%", "wt%" and "ratio" that the heading of a composition or an amount states."""
    matches = _BASIS_WORD.finditer(_SOME_AMOUNT.sub("", heading))
    return {list(_BASES)[(match.lastindex or 1) - 1] for match in matches}


def basis_hints(title: str) -> set[str]:
    """Return the bases that a title or a note may mean. "Ingot mass" and "99.9 wt% pure" mean none."""
    return bases_in(" ".join(match[0] for match in _HINT.finditer(_SOME_AMOUNT.sub("", title))))


def is_basis(cell: str) -> bool:
    return bool(bases_in(cell)) and not _AMOUNT_WORD.sub("", _words(_BASIS_WORD.sub(" ", cell))).strip()


def is_unit(cell: str) -> bool:
    return is_basis(cell) or bool(re.fullmatch(rf"(?i:{UNITS})|{_SCALE}|-|°?[CK]|°F|g/cm.+", cell))


@lru_cache(4096)
def element_of(heading: str) -> str | None:
    """Return the element that `Hf(at%)`, `x_Al`, `Cr*`, `NI` or `Cobalt` could stand for."""
    word = _AMOUNT_WORD.sub(" ", _words(_BASIS_WORD.sub(" ", heading))).strip()
    return word.title() if word.title() in SYMBOLS else _NAMES.get(word.lower())


def resembles_element(heading: str) -> bool:
    """Tell a heading that may name part of an alloy: `Nb+Ta`, `Mo max`, `Y2O3`, `Gallium` or `Others`."""
    word = re.split(r"\W", heading)[0]
    symbols = re.findall("[A-Z][a-z]?", word)
    if re.fullmatch(r"(?:[A-Z][a-z]?\d*)+", word) and SYMBOLS.issuperset(symbols):
        return (
            not word.isupper() or word in SYMBOLS - {"H", "K", "U", "Y"} or bool(re.search(r"\d[A-Z]", word))
        )
    is_a_name = word.lower()[:5] in {name[:5] for name in _NAMES}
    return is_a_name or bool(re.fullmatch(r"(?i)\w{3,}ium|others?|impurit\w+", word))


def is_formula_heading(heading: str) -> bool:
    words = re.sub(r"[(\[].*[)\]]|[%.]|\bin\b", " ", _BASIS_WORD.sub(" ", heading).lower())
    return bool(_FORMULA_HEADING.fullmatch(_words(words)))


def names_a_quantity(heading: str) -> bool:
    return (
        bool(property_named(heading) or re.match(r"(?i)phases?\b", heading))
        or HARDNESS.unit_in(heading) == "HV"
    )


def is_known(heading: str) -> bool:
    return bool(
        is_formula_heading(heading)
        or element_of(heading)
        or names_a_quantity(heading)
        or TEMPERATURE.names(heading)
    )


@lru_cache(4096)
def is_alloy(text: str) -> bool:
    """Tell a formula, even an ambiguous one, from a heading or a label that happens to parse."""
    if not text[:1] or not re.search("[A-Za-z]", text):
        return False
    try:
        elements = list(parse_formula(text))
    except AmbiguityError:
        elements = [symbol for symbol in re.findall("[A-Z][a-z]?", text) if symbol in SYMBOLS]
    except InputError:
        return False
    return len(elements) > 1 and any(len(symbol) == 2 for symbol in elements)


def resembles_alloy(text: str) -> bool:
    """Also accept a pure metal, and a formula with a typing error."""
    return text in SYMBOLS or len(SYMBOLS.intersection(re.findall("[A-Z][a-z](?![a-z])", text))) > 1
