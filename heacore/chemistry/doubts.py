"""Spellings that obey the grammar, but by which a metallurgist may mean something else."""

import re
from itertools import pairwise

from heacore.chemistry.terms import Term, is_whole, spelled, total
from heacore.errors import AmbiguityError, InputError

NONMETALS = ("H", "B", "C", "N", "O", "P", "S")
INTERSTITIALS = ("C", "N", "O")
PERCENT = (
    10  # Beside an element without an amount, one this large may not be a ratio; beside three, half of it.
)
ADDITION = 4  # Nor is this, after a base metal.
_DIN_FAMILIES = ("AlMg", "AlSi", "AlCu", "AlZn", "CuBe", "CuSn", "CuZn", "CuNi")  # Even AlMg3 is one.


def _name(term: Term) -> str:
    return term.part if isinstance(term.part, str) else f"({spelled(term.part)})"


def _explicit(terms: list[Term]) -> str:
    return "".join(f"{_name(term)}{term.moles:g}" for term in terms)


def check_is_alloy(terms: list[Term]) -> None:
    """Refuse trade names, abbreviations, sample IDs, and text that holds more than the alloy."""
    bare = [term.part for term in terms if term.amount is None and isinstance(term.part, str)]
    if len(terms) == 1 and isinstance(terms[0].part, str) and terms[0].written.strip().isdigit():
        if terms[0].amount != 100:
            raise InputError("it is a trade name or an ID, not a formula. Write the alloy's composition")
    elif bare and terms[1:] and 2 * total([term for term in terms if term.part in NONMETALS]) >= total(terms):
        raise InputError(f"it is mostly not metal. If it is a formula, write {_explicit(terms)}")
    if twice := [symbol for symbol in bare if [term.part for term in terms].count(symbol) > 1]:
        raise AmbiguityError(f"{twice[0]} stands in it twice. Write one alloy, with each element once")
    if any(isinstance(term.part, dict) and len(term.part) == 1 and not term.written for term in terms):
        raise AmbiguityError("an element in brackets may be a remark. Remove it, or give its amount")
    _check_one_alloy(terms)
    _check_last_number(terms)


def _check_one_alloy(terms: list[Term]) -> None:
    """Separators may stand between all the terms. A few of them part a formula from something else."""
    cuts = [i for i, term in enumerate(terms) if term.joint and i]
    if len(cuts) == len(terms) - 1:
        return
    for cut in cuts:
        before, after = terms[:cut], terms[cut:]
        is_percent = is_whole(total(terms)) and all(term.written for term in terms)
        if not (abs(total(before) - 100) > 0.01 if is_percent else _is_gap_in_ratios(before, after)):
            raise AmbiguityError(
                f"what follows {_explicit(before)} could be part of it, another alloy or a remark. Write "
                f"{_explicit(terms)} for one alloy; otherwise give each its own cell"
            )


def _is_gap_in_ratios(before: list[Term], after: list[Term]) -> bool:
    """Tell the gaps that subscripts leave, as in `Al0.5 CoCrFeNi`, and in `CoCrFeNi-Mo0.2`."""
    is_lone_capital = len(after) == 1 and len(_name(after[0])) == 1 and not after[0].written
    if after[0].joint.strip(" -") or is_lone_capital or is_whole(total(before)):
        return False
    if {_name(term) for term in before} & {_name(term) for term in after}:
        return False
    is_addition = all("." in term.written for term in after)
    return is_addition or (
        bool(before[-1].written) and (min(len(before), len(after)) < 3 or any(t.joint for t in after[1:]))
    )


def _check_last_number(terms: list[Term]) -> None:
    *others, last = terms
    stands_apart = re.match(r"\s|_\d+$|[:=]", last.written) and not any(term.written for term in others)
    if others and stands_apart:
        raise AmbiguityError(
            f"{last.amount:g} could be the amount of {_name(last)}, a sample number or a measurement. Write "
            f"{_explicit(terms)} if it is the amount, and otherwise give it its own cell"
        )


def check_amounts(terms: list[Term]) -> None:
    """Refuse amounts that could be molar ratios, or percent, or that have lost their decimal point."""
    if abs(total(terms) - 100) < 0.01 or _is_light_alloy(terms):
        return
    for term in terms:
        if re.fullmatch(r"0\d+", term.written):
            name = _name(term)
            raise AmbiguityError(
                f"{name}{term.written} may have lost a decimal point. Write {name}0.{term.written[1:]} or "
                f"{name}{term.amount:g}"
            )
    if all(term.written or isinstance(term.part, dict) for term in terms):
        return
    if total(terms) > 100:
        raise AmbiguityError("some of its amounts are percent, and some are missing. Give every element one")
    if _is_base_then_additions(terms):
        raise base_or_ratios(terms)
    if _is_din_name(terms):
        additions = "".join(f"-{term.moles:g}{_name(term)}" for term in terms[1:])
        raise _two_readings(_name(terms[0]) + additions, "a base with additions in wt%", terms)
    largest = PERCENT / 2 if sum(not term.written for term in terms) > 2 else PERCENT
    if any(term.moles >= largest or _is_interstitial_percent(term) for term in terms):
        raise percent_or_ratios(terms)


def _is_base_then_additions(terms: list[Term]) -> bool:
    """Tell Ti6Al4V, where each amount may belong to the element after it, from Ni3Al and Mo0.5Nb0.5Ti2Zr."""
    *leading, last = terms
    if last.written or not leading or not all(term.written for term in leading):
        return False
    amounts = [term.moles for term in leading]
    is_stoichiometry = set(amounts) <= {2, 3}
    are_metals = not any(term.part in NONMETALS for term in terms)
    starts_as_ratios = (len(terms) > 3 and amounts[0] < 1) or (len(terms) > 4 and max(amounts) < 2)
    are_small_ratios = are_metals and starts_as_ratios and max(amounts) < ADDITION
    return not (is_stoichiometry or are_small_ratios)


def _is_din_name(terms: list[Term]) -> bool:
    """Tell CuZn37 and AlMg1SiCu from TiFe2 and CoCr2FeNi."""
    if len(terms) < 2 or terms[0].written or not terms[1].written or terms[1].moles < 1:
        return False
    is_likely = _name(terms[0]) + _name(terms[1]) in _DIN_FAMILIES or terms[1].written == "1"
    return (is_likely and len(terms) <= 4) or max(term.moles for term in terms) >= ADDITION


def _is_light_alloy(terms: list[Term]) -> bool:
    """Tell Al16CuLiMgZn, which is 80 at% Al, from Al16CoCrFeNi, which may be 16."""
    names = list(map(_name, terms))
    return names[0] == "Al" and "Li" in names and total(terms) == 20


def _is_interstitial_percent(term: Term) -> bool:
    return term.part in INTERSTITIALS and term.written.isdigit() and term.moles >= 1


def could_be_percent(term: Term) -> bool:
    return term.part in INTERSTITIALS or term.moles == 2 or term.moles >= 3


def base_or_ratios(terms: list[Term]) -> AmbiguityError:
    additions = "".join(f"-{first.amount:g}{_name(second)}" for first, second in pairwise(terms))
    return _two_readings(_name(terms[0]) + additions, "a base with additions in wt%", terms)


def percent_or_ratios(terms: list[Term]) -> AmbiguityError:
    added = [term for term in terms if term.written and could_be_percent(term)]
    base = "".join(_name(term) + term.written for term in terms if term not in added)
    additions = "".join(f" + {term.amount:g} at% {_name(term)}" for term in added)
    return _two_readings(base + additions, "additions in at%", terms)


def _two_readings(other: str, meaning: str, terms: list[Term]) -> AmbiguityError:
    return AmbiguityError(
        f"it is ambiguous. Write {other} for {meaning}, or {_explicit(terms)} for molar ratios"
    )
