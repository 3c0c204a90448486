"""Recognise the hardness and phase columns of a sheet."""

import re
from dataclasses import dataclass

import pandas as pd

from heacore.chemistry.phases import read_phase_label
from heacore.data.dataset import find_column
from heacore.data.properties import HARDNESS
from heacore.data.reading.header import Sheet
from heacore.data.reading.numbers import NumberReader, cell_unit, is_missing, is_number
from heacore.data.reading.options import CHOICES, NONE, ReadOptions
from heacore.errors import AmbiguityError, InputError

MAX_HARDNESS = 5000  # HV; beyond any alloy, so a sign of the wrong unit.

_HARDNESS = re.compile(r"hardness|härte|dureté|硬度|vickers|(?<![a-z])(?:hv|vhn)(?![a-z])")
_NOT_VICKERS = re.compile(
    r"(?<![a-z])(?:err|error|std|stdev|sd|dev|deviation|uncertainty|load|pred|predicted|calc|calculated"
    r"|low|high|domain|hr[a-f]|hbw?|hk|brinell|rockwell|knoop|mohs|shore)(?![a-z])|^±"
)
_PLAIN_HARDNESS = re.compile(r"(?:hv|hardness)[\s,_(\[]*(?:hv|gpa|mpa)?[)\]]?")
_PLAIN_PHASE = re.compile(r"phase(?:s|\(s\))?")


@dataclass(frozen=True)
class Hardness:
    column: str
    unit: str
    values: pd.Series  # HV
    reasons: dict[int, str]
    assumed: bool  # Whether only the size of the values gave the unit.


@dataclass(frozen=True)
class Phases:
    column: str
    readings: pd.DataFrame  # Per row: label, phase, structure.
    refined: int  # Rows where a second column told "IM" from "SS+IM".


def read_hardness(sheet: Sheet, numbers: NumberReader, options: ReadOptions) -> Hardness | None:
    cells = sheet.cells
    candidates = [name for name in cells if _holds_hardness(cells[name])]
    column = _choose("hardness", options.hardness, candidates, _PLAIN_HARDNESS, list(cells))
    if column is None:
        return None
    texts = cells[column]
    values = numbers.read(cells[column])
    lettered = texts[texts.str.contains("[A-Za-z]")].unique().tolist()
    in_cells = texts.map({text: _unit_in(cell_unit(text)) for text in lettered}).astype(object)
    stated = options.hardness_unit or _unit_in(column)
    if not stated and (units := sheet.unit_column("(?i)hv|gpa|mpa")) is not None:
        in_cells = in_cells.fillna(units.map(_unit_in))
    unit = stated or _unit_from_size(column, values[in_cells.isna()])
    hardness = values * in_cells.fillna(unit).map(
        {name: factor for name, (factor, _) in HARDNESS.units.items()}
    ).astype(float)
    if not options.hardness_unit and not (10 <= hardness.median() <= MAX_HARDNESS or hardness.isna().all()):
        raise _ask_unit(f"The values in column '{column}' do not look like {unit}.")
    assumed = not stated and bool((in_cells.isna() & values.notna()).any())
    return Hardness(column, unit, hardness, _implausible(texts, hardness), assumed)


def _holds_hardness(cells: pd.Series) -> bool:
    name = str(cells.name).lower()
    return bool(_HARDNESS.search(name)) and not _NOT_VICKERS.search(name) and any(map(is_number, cells))


def _implausible(texts: pd.Series, hardness: pd.Series) -> dict[int, str]:
    bad = ~is_missing(texts) & ~hardness.between(0, MAX_HARDNESS, inclusive="right")
    faults = {
        f"is not one hardness between 0 and {MAX_HARDNESS} HV.": bad,
        "is far below the rest. If it is in GPa, write '{} GPa'.": ~bad
        & (hardness < min(15, hardness.median() / 20)),
    }
    return {
        row: f"'{text}' in column '{texts.name}' {fault.format(text)}"
        for fault, rows in faults.items()
        for row, text in texts[rows].items()
    }


def _unit_in(text: str) -> str | None:
    return HARDNESS.unit_in(text) or None


def _unit_from_size(column: str, values: pd.Series) -> str:
    """Accept HV only where GPa, MPa and the Rockwell scales all make no sense."""
    if values.isna().all() or (100 <= values.median() <= 900 and values.max() <= 2000):
        return "HV"
    raise _ask_unit(f"Column '{column}' states no unit.")


def _ask_unit(cause: str) -> AmbiguityError:
    message = f"{cause} Say whether the hardness is in HV, GPa or MPa."
    return AmbiguityError(message, "hardness_unit", CHOICES["hardness_unit"])


def read_phases(cells: pd.DataFrame, options: ReadOptions) -> Phases | None:
    corrections = {label.strip().casefold(): text for label, text in options.phase_labels.items()}
    for text in corrections.values():
        if read_phase_label(text).phase is None:
            raise InputError(f"'{text}' is not a clear reading. Write SS, IM, AM, SS+IM or, say, BCC+IM.")
    candidates = [name for name in cells if _holds_phases(cells[name], corrections)]
    column = _choose("phase", options.phase, candidates, _PLAIN_PHASE, list(cells))
    if column is None:
        return None
    readings = _readings(cells[column], corrections)
    # Some compilations write "IM" for anything that holds one, and the detail beside it.
    vague = (cells[column].str.lower() == "im") & ("im" not in corrections)
    refined = pd.Series(False, cells.index)
    for other in candidates:
        refined |= vague & (_readings(cells[other], {}).phase == "SS+IM")
    readings.loc[refined, "phase"] = "SS+IM"
    return Phases(column, readings, int(refined.sum()))


def _readings(labels: pd.Series, corrections: dict[str, str]) -> pd.DataFrame:
    read = {label: read_phase_label(corrections.get(label.casefold(), label)) for label in labels.unique()}
    rows = [(read[label].phase, read[label].structure, str(read[label])) for label in labels.tolist()]
    readings = pd.DataFrame(rows, labels.index, ["phase", "structure", "phases"])
    return readings.assign(label=labels.mask(is_missing(labels)))


def _holds_phases(cells: pd.Series, corrections: dict[str, str]) -> bool:
    """Look at the labels, since "AM" under Processing and "A1" under Sample are no phases."""
    sample = cells.head(300)
    labels = sample[~is_missing(sample)]
    if labels.empty or is_number(labels.iloc[0]):
        return False
    clear = _readings(labels, corrections).phase.notna().mean()
    plain = labels.str.contains(r"(?i)fcc|bcc|hcp|\bss\b|\bim\b|amorph").mean()
    if _PLAIN_PHASE.fullmatch(str(cells.name).lower()):
        return bool(clear > 0.2)
    return bool(clear >= 0.5 and (plain >= 0.5 or "phase" in str(cells.name).lower()))


def _choose(
    what: str, chosen: str | None, candidates: list[str], plain: re.Pattern[str], columns: list[str]
) -> str | None:
    if chosen:
        return None if chosen == NONE else find_column(chosen, columns)
    bare = [name for name in candidates if name.lower() in ("hv", "hardness", "phase")]
    winners = [name for name in candidates if name == what] or bare
    winners = winners or [name for name in candidates if plain.fullmatch(name.lower())] or candidates
    if len(winners) > 1:
        message = f"Several columns could hold the {what}: {', '.join(winners)}. Choose one."
        raise AmbiguityError(message, what, [*winners, NONE])
    return winners[0] if winners else None
