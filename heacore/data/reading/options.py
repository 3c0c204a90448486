"""Corrections to the reader's choices. Each is an argument, a command-line flag and a widget."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from heacore.data.dataset import find_column
from heacore.data.filters import Where
from heacore.errors import AmbiguityError, InputError

NONE = "none"  # As a column name: "the file has no such column".
UNMEASURED: dict[str, Any] = {"hardness": NONE, "phase": NONE}  # To read the compositions alone.
CHOICES = {
    "basis": ("at%", "wt%", "ratio"),
    "hardness_unit": ("HV", "GPa", "MPa"),
    "blank_formula": ("above", "reject"),
    "decimal": (".", ","),
}


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """What the reader should not work out for itself.

    Attributes:
        sheet: Workbook sheet.
        header_row: Row number of the header, as the spreadsheet shows it; 0 for no header.
        formula: Column of formulas, or "none" to use element columns.
        elements: Columns of element amounts.
        basis: "at%", "wt%" or "ratio" (molar).
        balance: Element that makes each row up to 100%.
        hardness: Column of hardness, or "none".
        hardness_unit: "HV", "GPa" or "MPa".
        phase: Column of phase labels, or "none".
        phase_labels: Readings that replace ours, such as {"BCC+Unk": "BCC+IM"}.
        blank_formula: "above" if a blank formula repeats the one above it, else "reject".
        decimal: "." or ",".
        where: Keep only rows whose column holds one of the values: {"route": ["AC"], "T": "800..1000"}.
    """

    sheet: str | None = None
    header_row: int | None = None
    formula: str | None = None
    elements: Sequence[str] | None = None
    basis: str | None = None
    balance: str | None = None
    hardness: str | None = None
    hardness_unit: str | None = None
    phase: str | None = None
    phase_labels: Mapping[str, str] = field(default_factory=dict)
    blank_formula: str | None = None
    decimal: str | None = None
    where: Where = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if (value := getattr(self, name)) not in (None, *choices):
                raise InputError(f"{name} must be one of {', '.join(choices)}, not '{value}'.")


def choose_column(
    what: str, chosen: str | None, candidates: list[str], plain: re.Pattern[str], columns: list[str]
) -> str | None:
    """Return the user's choice, or the one candidate that is named most plainly."""
    if chosen:
        return None if chosen == NONE else find_column(chosen, columns)
    stems = {name: re.sub(r" #\d+$", "", name) for name in candidates}  # A repeated heading ties.
    bare = [name for name in candidates if stems[name].lower() in ("hv", "hardness", "phase")]
    winners = [name for name in candidates if stems[name] == what] or bare
    winners = winners or [name for name in candidates if plain.fullmatch(stems[name].lower())] or candidates
    if len(winners) > 1:
        message = f"Several columns could hold the {what}: {', '.join(winners)}. Choose one."
        raise AmbiguityError(message, what, [*winners, NONE])
    return winners[0] if winners else None
