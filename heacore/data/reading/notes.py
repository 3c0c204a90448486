"""What a reader should be told about a file: assumptions, unclear labels, repeats and conflicts."""

import pandas as pd

from heacore.chemistry.alloys import Alloys
from heacore.data.reading.phase_columns import Phases
from heacore.data.reading.sheet import READING, Note

HARDNESS_CONFLICT = 1.2  # Largest over smallest report of one alloy.


def label_counts(phases: Phases | None, rows: pd.Index) -> pd.DataFrame:
    columns = ["label", "phases", "phase", "structure"]
    readings = phases.readings.loc[rows].dropna(subset="label") if phases else pd.DataFrame(columns=columns)
    counts = readings[columns].value_counts(dropna=False).reset_index(name="rows")
    return counts.sort_values("phase", key=pd.notna, kind="stable", ignore_index=True)  # Unclear ones first.


def phase_notes(phases: Phases | None) -> list[Note]:
    if not phases:
        return []
    notes: list[Note] = [
        (row, "unclear phase", f"'{label}' has no clear class, so the phase is empty.")
        for row, label in phases.readings.label[phases.readings.phase.isna()].dropna().items()
    ]
    if phases.refined:
        text = f"{phases.refined} rows labelled IM were read as SS+IM, as another column lists both."
        notes.append((None, READING, text))
    return notes


def repeats(table: pd.DataFrame, alloys: Alloys) -> list[Note]:
    """List each alloy that appears more than once, and whether its measurements conflict."""
    groups = pd.Series(alloys.groups(), table.index)
    groups = groups[groups.duplicated(keep=False)]
    conflicts: dict[int, str] = {}
    if "hardness" in table and table.hardness.dtype == float:
        spans = table.hardness.groupby(groups).agg(["min", "max"])
        for group, low, high in spans[spans["max"] > HARDNESS_CONFLICT * spans["min"]].itertuples():
            conflicts[group] = f" Hardness runs from {low:.0f} to {high:.0f} HV."
    if "phase" in table:
        for group in table.phase.groupby(groups).nunique().loc[lambda counts: counts > 1].index:
            conflicts[group] = conflicts.get(group, "") + " The phases differ."
    members: dict[int, list[int]] = {}
    for row, group in groups.items():
        members.setdefault(group, []).append(row)
    formulas = table.formula[groups.index].to_dict()
    notes = list[Note]()
    for group, rows in members.items():
        listing = ", ".join(map(str, rows[:20])) + (" and more" if rows[20:] else "")
        text = f"{formulas[rows[0]]} is in rows {listing}.{conflicts.get(group, '')}"
        notes.append((rows[0], "conflict" if group in conflicts else "duplicate", text))
    return notes
