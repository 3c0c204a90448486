"""Search the packaged reports by element, phase, property and condition."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from heacore.chemistry.alloys import as_list
from heacore.chemistry.elements import element_symbols
from heacore.chemistry.phases import PHASES, read_phase_label
from heacore.data.conditions import STANDARD
from heacore.data.dataset import Dataset, find_column
from heacore.data.filters import Wanted, matching
from heacore.data.properties import PROPERTIES
from heacore.data.reference import marked_sources, reports
from heacore.errors import InputError

_COLUMNS = [
    "formula",
    "label",
    "phase",
    *PROPERTIES,
    "temperature",
    "processing",
    "test",
    "stopped",
    "suspect",
    "doi",
    "source",
]


@cache
def _everything() -> Dataset:
    """Return Borg's measurements, and then each report of phases that those do not repeat."""
    data = reports("mechanical").joined(reports("phases"))
    table = data.table
    repeats = table.duplicated(["formula", "label", "processing", "doi", "source"]) & table[
        list(PROPERTIES)
    ].isna().all(axis=1)
    phases = table.phases.fillna(table.label).fillna("")
    classes = table.phase.fillna(phases.map(lambda text: read_phase_label(text).phase))
    table = marked_sources(table.assign(phase=classes, phases=phases))
    return Dataset("Literature", table, data.alloys, data.rows)[~repeats.to_numpy()]


def _with_phase(table: pd.DataFrame, name: str) -> np.ndarray:
    if name.upper() in PHASES:
        return (table.phase == name.upper()).to_numpy()
    if len(found := read_phase_label(name).found) != 1 or not read_phase_label(name).phase:
        raise InputError(
            f"There is no phase '{name}'. Give a class such as SS, or one phase such as BCC or Laves."
        )
    return table.phases.map(lambda text: found[0] in read_phase_label(text).found).to_numpy(bool)


def find_reports(
    elements: str | Sequence[str] = (),
    *,
    within: str | Sequence[str] = (),
    phases: Sequence[str] = (),
    properties: Sequence[str] = (),
    **conditions: Wanted | None,
) -> Dataset:
    """Return the reports that fit every choice.

    Args:
        elements: The alloy holds all of these,
        within: and none but these.
        phases: Classes such as "SS", or phases such as "BCC" and "Laves".
        properties: Those that were measured.
        **conditions: `temperature`, `processing` and `test`, each as a row filter such as "800..1000".
    """
    data = _everything()
    keep = np.asarray((data.alloys.over(element_symbols(elements)) > 0).all(axis=1))
    if within:
        keep &= data.alloys.over(element_symbols(within)).sum(axis=1) > 1 - 1e-9
    for name in as_list(phases):
        keep &= _with_phase(data.table, name)
    for name in as_list(properties):
        keep &= data.table[find_column(name, PROPERTIES)].notna().to_numpy()
    for name, wanted in conditions.items():
        if wanted is not None:
            cells = data.table[find_column(name, STANDARD)]
            keep &= matching(cells, pd.to_numeric(cells, errors="coerce"), wanted)
    found = data[keep]
    return replace(found, table=found.table[_COLUMNS])
