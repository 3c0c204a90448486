"""Recognise the columns of phase labels, and read each row's set of phases."""

import re
from dataclasses import dataclass

import pandas as pd

from heacore.chemistry.phases import LATTICES, NAMED, read_phase_label
from heacore.data.reading.numbers import is_missing, is_number
from heacore.data.reading.options import ReadOptions, choose_column
from heacore.errors import InputError

_YES, _NO = ("yes", "y", "1", "true", "x", "present"), ("no", "n", "0", "false", "", "-", "absent")
_PLAIN_PHASE = re.compile(r"phase(?:s|\(s\))?")
_SECONDARY = re.compile(
    r"(?i)(?:second(?:ary)?|2nd|third|minor|other|additional|extra)[ _]phase\S*|phases?[ _#]*[2-9]"
    r"|secondary|precipitat\w*(?: phases?)?|intermetallic\w*(?: phases?)?"
)


@dataclass(frozen=True)
class Phases:
    column: str
    secondary: list[str]
    readings: pd.DataFrame  # Per row: label, phases, phase, structure.
    refined: int  # Rows where a second column told "IM" from "SS+IM".


def read_phases(cells: pd.DataFrame, options: ReadOptions) -> Phases | None:
    corrections = {label.strip().casefold(): text for label, text in options.phase_labels.items()}
    for text in corrections.values():
        if read_phase_label(text).phase is None:
            raise InputError(f"'{text}' is not a clear reading. Write SS, IM, AM, SS+IM or, say, BCC+IM.")
    secondary = [name for name in cells if _SECONDARY.fullmatch(name) and name != options.phase]
    secondary = [name for name in secondary if not any(map(is_number, cells[name].head(50)))]
    ticked = [name for name in cells if _is_a_tick_list(cells[name])]
    others = cells.columns.difference([*secondary, *ticked], sort=False)
    candidates = [name for name in others if _holds_phases(cells[name], corrections)]
    column = choose_column("phase", options.phase, candidates, _PLAIN_PHASE, list(cells))
    if column is None:
        return None
    labels = cells[column]
    for name in secondary:
        labels = _joined(labels, cells[name])
    for name in ticked:
        labels = _joined(
            labels, cells[name].str.lower().isin(_YES).map({True: name, False: ""}).astype("str")
        )
    readings = _readings(labels, corrections)
    # Some compilations write "IM" for anything that holds one, and the detail beside it.
    vague = (cells[column].str.lower() == "im") & ("im" not in corrections)
    refined = pd.Series(False, cells.index)
    for other in candidates:
        refined |= vague & (_readings(cells[other], {}).phase == "SS+IM")
    readings.loc[refined, "phase"] = "SS+IM"
    return Phases(column, secondary + ticked, readings, int(refined.sum()))


def _is_a_tick_list(cells: pd.Series) -> bool:
    """Tell a column such as "Laves" that holds yes or no."""
    found = read_phase_label(str(cells.name)).found if len(str(cells.name)) > 1 else ()
    return len(found) == 1 and found[0] in NAMED and bool(cells.str.lower().isin([*_YES, *_NO]).all())


def _joined(labels: pd.Series, secondary: pd.Series) -> pd.Series:
    """Add the secondary phases, but no compound that the main label names already."""
    absent = (is_missing(secondary) & (secondary != "?")) | secondary.str.lower().isin(_NO)
    named = [
        set(read_phase_label(more).found) <= set(read_phase_label(label).found).difference(LATTICES)
        for label, more in zip(labels.tolist(), secondary.tolist(), strict=True)
    ]
    return labels.where(
        absent | is_missing(labels) | pd.Series(named, labels.index), labels + " + " + secondary
    )


def _readings(labels: pd.Series, corrections: dict[str, str]) -> pd.DataFrame:
    codes, distinct = pd.factorize(labels)
    sets = [read_phase_label(corrections.get(label.casefold(), label)) for label in distinct]
    rows = [(found.phase, found.structure, str(found)) for found in sets]
    readings = pd.DataFrame(rows, columns=["phase", "structure", "phases"]).iloc[codes].set_axis(labels.index)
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
