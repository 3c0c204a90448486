"""Map phase labels as people write them to the four phase classes and to structure."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from heacore.chemistry.formulas import parse_formula
from heacore.errors import InputError

PHASES = ("SS", "IM", "AM", "SS+IM")
STRUCTURES = ("FCC", "BCC", "HCP", "FCC+BCC", "other")
_LATTICES = ("FCC", "BCC", "HCP")

_KINDS = {
    "FCC": r"fcc|a1|austenite|face centred cubic|face centered cubic",
    "BCC": r"bcc|a2|ferrite|body centred cubic|body centered cubic",
    "HCP": r"hcp|a3|dhcp",
    "SS": r"ss|solid solutions?",
    "AM": r"am|amorphous|amorph|glass|glassy|metallic glass|bmg",
    "IM": r"im|imc|intermetallics?|compounds?|ordered|laves|sigma|σ|s|mu|μ|chi|χ|eta|η|r|tcp|heusler"
    r"|(?:γ|gamma) ?(?:'|′|prime)+|(?:carb|bor|silic|nitr|alumin)ides?|m\d*[cb]\d*|b2|b32|c1[1456]b?|c36"
    r"|l[12] ?[012]|d[0o] ?\d\d?|d[28] ?[\dbm]|e9 ?3|a1[25]",
}
_KIND = {kind: re.compile(rf"(?<![\w'′])(?:{words})(?![\w'′])") for kind, words in _KINDS.items()}
_SEPARATOR = re.compile(r"[+,;&/]|\b(?:plus|and|with)\b", re.IGNORECASE)
_DOUBT = re.compile(r"\?|\b(?:or|likely|possibly|not|no|non|unknown|unk|varies)\b")
_FILLER = re.compile(r"\b(?:single|phases?|disordered|type|structure|minor|trace|matrix|precipitates?)\b")


class PhaseReading(NamedTuple):
    """A label's class and structure; None for whichever it leaves open."""

    phase: str | None
    structure: str | None


def in_phase_order(names: Iterable[str]) -> list[str]:
    """Put phase classes and structures first, in their usual order; other names keep theirs."""
    order = {name: i for i, name in enumerate(PHASES + STRUCTURES)}
    return sorted(names, key=lambda name: order.get(name, len(order)))


def read_phase_label(label: str) -> PhaseReading:
    """Read a label such as `2FCC+B2`. Ordered phases, B2 and L12 among them, are intermetallic."""
    text = unicodedata.normalize("NFKC", label[:200]).replace("_", " ")
    text = re.sub(r"\([A-Z][a-z]?(?:, ?[A-Z][a-z]?)+\)", "Ni", text)  # (Ni,Co)3Al is one compound.
    kinds = [kind for part in _SEPARATOR.split(text) if part.strip() for kind in _kinds(part)]
    found = set(kinds)
    solution = bool(found & {*_LATTICES, "SS"})
    if "AM" in found:
        return PhaseReading("AM" if found == {"AM"} else None, "other")
    if "IM" in found:
        return PhaseReading("SS+IM" if solution else None if "?" in found else "IM", "other")
    if not solution or "?" in found:
        return PhaseReading(None, None)
    if "SS" in found:
        return PhaseReading("SS", None)
    if len(kinds) == 1:
        return PhaseReading("SS", kinds[0])
    return PhaseReading("SS", "FCC+BCC" if found == {"FCC", "BCC"} else "other")


def _kinds(part: str) -> list[str]:
    """Return the kind of each phase in one term: `2FCC` has two, and "?" is an unclear one."""
    text = " ".join(_FILLER.sub(" ", re.sub(r"[-()]", " ", part.lower())).split())
    count = 1
    if match := re.fullmatch(r"([1-5]|two|dual|three) ?([a-z].*)", text):
        count = int({"two": "2", "dual": "2", "three": "3"}.get(match[1], match[1]))
        text = match[2]
    text = re.sub(r"\b(fcc|bcc|hcp) ?#?(?:[1-4]|i+)\b", r"\1", text)
    if _DOUBT.search(text):
        return ["?"]
    named = [kind for kind, pattern in _KIND.items() if pattern.search(text)]
    lattices = [kind for kind in named if kind in _LATTICES]
    if named == ["SS", "IM"]:
        return named
    if "IM" in named or (not named and _is_compound(part.strip())):
        return ["IM"]
    for kind in named:
        text = _KIND[kind].sub("", text)
    return (lattices or named) * count if named and not text.strip() else ["?"]


def _is_compound(text: str) -> bool:
    try:
        return 2 <= len(parse_formula(text)) <= 3 and text not in (text.upper(), text.lower())
    except InputError:
        return False
