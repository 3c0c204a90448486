"""Read a phase label as a set of phases, and derive its class and structure from that."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

from heacore.chemistry.terms import combine, read_terms, scaled
from heacore.errors import InputError

PHASES = ("SS", "IM", "AM", "SS+IM")
LATTICES = ("FCC", "BCC", "HCP")
STRUCTURES = (*LATTICES, "FCC+BCC", "other")
FORMS = "forms"  # The target whose outputs are the named phases.
ALL_PHASES = "all phases"  # The column that joins a main phase and its secondary ones.
NAMED = ("Laves", "sigma", "B2", "L12")
PHASE_WORDS = {"Laves": "Laves", "sigma": "σ", "B2": "B2", "L12": "L1₂", "mu": "μ", "L10": "L1₀"}
SOLUTION, GLASS, UNCLEAR, MULTI_PHASE = "SS", "AM", "?", "multi-phase"
UNNAMED, OTHER = "IM", "other compound"  # The first could be any of the named ones; the second is none.

_WORDS = {
    "Laves": r"laves|c1[45]b?|c36",
    "sigma": r"sigma|σ|s|d8 ?b",
    "B2": r"b2|cscl|ordered bcc|bcc ordered",
    "L12": r"l1 ?2|(?:γ|gamma) ?(?:'|prime)|ordered fcc|fcc ordered",
    OTHER: r"other compound|mu|μ|chi|χ|eta|η|r|heusler|(?:γ|gamma) ?(?:''|double prime)"
    r"|(?:carb|bor|silic|nitr|ox)ides?"
    r"|m\d*[cb]\d*|m5si3|b32|c11b?|c16|l1 ?0|l2 ?1|d[0o] ?\d\d?|d[28] ?[\dm]|e9 ?3|a1[25]",
    UNNAMED: r"im|imc|intermetallics?|compounds?|ordered|tcp|aluminides?",
    "FCC": r"fcc|a1|austenite|γ|gamma|face cent(?:red|ered) cubic",
    "BCC": r"bcc|a2|ferrite|body cent(?:red|ered) cubic",
    "HCP": r"hcp|a3|dhcp|hexagonal close packed",
    SOLUTION: r"ss|solid solutions?",
    GLASS: r"am|amorphous|amorph|glass|glassy|metallic glass|bmg",
}
_PATTERNS = {kind: re.compile(rf"(?<![\w'])(?:{words})(?![\w'])") for kind, words in _WORDS.items()}
# A lattice beside one of these describes it, as in "BCC (B2)" and "HCP Laves".
_DESCRIBES = {
    "BCC": {"B2", OTHER, UNNAMED},
    "FCC": {"L12", "Laves", OTHER, UNNAMED},
    "HCP": {"Laves", OTHER, UNNAMED},
}
_SEPARATOR = re.compile(
    r"(?i)[+,;&/]|\b(?:plus|and|with|in|within)\b|(?=\b(?:without|no|free (?:of|from))\b)"
    r"|\((?=minor|trace|[^()]*(?:absent|free|not ))"
)
_DENIAL = re.compile(
    r"^(?:without|no|free of|free from) (.+)|^(.+?) (?:free|absent|not (?:observed|detected|found))\b(.*)"
)
_DOUBT = re.compile(
    r"\?|\b(?:or|likely|possibly|not|non|unknown|unk|varies|absence|nil|suppressed|dissolved)\b"
)
_SHARE = re.compile(r"[~≈<>]?\s*\d+(?:\.\d+)?\s*(?:vol|wt|at)?\.?\s*%")
_RICH = re.compile(r"(?:\([^()]*\)|(?:[A-Z][a-z]?[-,/]?)+)[- ](?:rich|lean|poor|depleted)\b")
_FILLER = re.compile(
    r"\b(?:single|phases?|disordered|type|structured?|minor|major|main(?:ly)?|traces?|some|small|amounts?|of|an?|the"
    r"|only|matrix|(?:nano)?(?:precipitates?|particles?)|(?:inter)?dendrit(?:es?|ic)|eutectic|primary)\b"
)
_LARGE, _SMALL = {"Ti", "Zr", "Hf", "Nb", "Ta"}, {"V", "Cr", "Mn", "Fe", "Co", "Mo", "W"}


@dataclass(frozen=True)
class PhaseSet:
    """The phases that a label names, a lattice once for each phase, and those that it rules out."""

    found: tuple[str, ...] = ()
    denied: tuple[str, ...] = ()

    def __str__(self) -> str:
        """Write a label that reads back as this set."""
        return "+".join([*self.found, *(f"no {name}" for name in self.denied)])

    @property
    def _solutions(self) -> list[str]:
        return [kind for kind in self.found if kind in (*LATTICES, SOLUTION)]

    @property
    def phase(self) -> str | None:
        """SS, IM, AM or SS+IM; None if the label leaves it open. Ordered phases are intermetallic."""
        kinds = set(self.found)
        if GLASS in kinds:
            return "AM" if kinds == {GLASS} else None
        if kinds & {*NAMED, OTHER, UNNAMED}:
            return "SS+IM" if self._solutions else None if UNCLEAR in kinds else "IM"
        return "SS" if self._solutions and UNCLEAR not in kinds else None

    @property
    def structure(self) -> str | None:
        if set(self.found) & {*NAMED, OTHER, UNNAMED, GLASS}:
            return "other"
        if self.phase is None or SOLUTION in self.found:
            return None
        return (
            self.found[0]
            if len(self.found) == 1
            else "FCC+BCC"
            if set(self.found) == {"FCC", "BCC"}
            else "other"
        )

    def forms(self, name: str) -> bool | None:
        """Tell whether a named phase is present. None is "not stated": an unnamed phase could be it."""
        if name in self.found or name in self.denied:
            return name in self.found
        return None if not self.found or {UNNAMED, UNCLEAR} & set(self.found) else False

    def explicit(self, unseen: Collection[str] = ()) -> "PhaseSet":
        """Deny each named phase that is known to be absent, but those that the source could not see."""
        return replace(self, denied=tuple(n for n in NAMED if self.forms(n) is False and n not in unseen))


def phase_in_words(name: str, rich_in: str = "") -> str:
    """Such as "Laves (TiFe2)", or "Cu-rich FCC"."""
    if name.startswith(("second", "miscibility")):
        return f"{rich_in}-rich {name.removeprefix('second ').replace('miscibility gap', 'regions')}"
    return PHASE_WORDS.get(name, name) + f" ({rich_in})" * bool(rich_in)


def in_phase_order(names: Iterable[str]) -> list[str]:
    """Put phase classes and structures first, in their usual order; other names keep theirs."""
    order = {name: i for i, name in enumerate(PHASES + STRUCTURES)}
    return sorted(names, key=lambda name: order.get(name, len(order)))


@lru_cache(4096)
def read_phase_label(label: str) -> PhaseSet:
    """Read a label such as `2FCC+B2`, `γ + γ′` or `FCC (80%) without Laves`."""
    text = re.sub('[″”"]', "''", re.sub("[′’`]", "'", label[:200]))
    text = re.sub(r"(?<![\d.])0(?:\.0+)? ?(?:vol\.?|wt\.?)? ?%", " ? ", text.replace("w/o", "without"))
    text = _RICH.sub(" ", _SHARE.sub(" ", unicodedata.normalize("NFKC", text).replace("_", " ")))
    text = re.sub(r"(?i)\bs\.\s?s\b\.?", "SS", text)
    text = re.sub(r"\(([A-Z][a-z]?)(?:, ?[A-Z][a-z]?)+\)", r"\1", text)  # (Ni,Co)3Al is one compound.
    text = re.sub(r"(?i)\b(fcc|bcc)-(?!type|based|structure|ss|solid|phase|[\di]+\b|a[12]\b)", r"\1+", text)
    found, denied = [], []
    for part in filter(str.strip, _SEPARATOR.split(text)):
        words = " ".join(re.sub(r"[-()\[\]]", " ", part.lower()).split())
        if denial := _DENIAL.match(words):
            denied += _kinds(denial[1] or denial[2], "")
            found += _kinds(denial[3], "") if denial[3] else []
        else:
            found += _kinds(words, part)
    return PhaseSet(tuple(found), tuple(denied))


def _kinds(words: str, written: str) -> list[str]:
    """Return the kind of each phase in one term: `2FCC` has two."""
    text, count = " ".join(_FILLER.sub(" ", words).split()), 1
    if match := re.fullmatch(r"([1-5]|two|dual|three) ?([a-z].*)", text):
        count = int({"two": "2", "dual": "2", "three": "3"}.get(match[1], match[1]))
        text = match[2]
    text = re.sub(r"\b(fcc|bcc|hcp) ?#?(?:[1-4]|i+)\b", r"\1", text)
    if _DOUBT.search(text):
        return [UNCLEAR]
    kinds = []
    for kind, pattern in _PATTERNS.items():
        text, found = pattern.subn(" ", text)
        kinds += [kind] * bool(found)
    compounds = [kind for kind in kinds if kind in (*NAMED, OTHER)] or _formula_kinds(written)
    compounds = compounds or [UNNAMED] * (UNNAMED in kinds)
    lattices = [kind for kind in kinds if kind in LATTICES]
    solutions = [kind for kind in lattices if not _DESCRIBES[kind] & set(compounds)]
    solutions += [SOLUTION] * (SOLUTION in kinds and not lattices) + [GLASS] * (GLASS in kinds)
    return solutions * count + compounds if compounds or (solutions and not text.strip()) else [UNCLEAR]


def _formula_kinds(written: str) -> list[str]:
    """Recognise compounds that are given by formula, such as NiAl, Ni3Al and Cr2Ta."""
    kinds = []
    for word in re.findall(r"\b(?=\w*[a-z])(?:[A-Z][a-z]?[\d.]*){2,3}(?!\w)", written):
        try:
            minor, *_, major = sorted((amounts := scaled(combine(read_terms(word)))), key=amounts.__getitem__)
        except (InputError, ValueError):
            continue
        ratio = round(amounts[major] / amounts[minor], 1) if len(amounts) == 2 else 0
        if ratio == 1 and "Al" in amounts and amounts.keys() & {"Ni", "Co", "Fe"}:
            kinds.append("B2")
        elif ratio == 3 and (major, minor) == ("Ni", "Al"):
            kinds.append("L12")
        else:
            kinds.append("Laves" if ratio == 2 and minor in _LARGE and major in _SMALL else UNNAMED)
    return kinds
