"""The packaged reference data. docs/data.md gives its origin, repairs and licences."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pandas as pd

from heacore.chemistry.elements import TABLES
from heacore.data.conditions import STANDARD
from heacore.data.dataset import Dataset
from heacore.errors import InputError

MODEL_EXTRACTED = "Chizhevskiy 2026"
VOTES = {"Borg 2020": 2.0, "Peivaste 2023": 1.0, "Pei 2020": 1.0, MODEL_EXTRACTED: 1.0}

# Rows of Peivaste 2023 that hold six earlier compilations. The paper's own D1–D6 are not public.
STAND_INS = {
    "D1 stand-in": (0, 403),
    "D2 stand-in": (2124, 2426),
    "D3 stand-in": (2453, 2794),
    "D4 stand-in": (3201, 3634),
    "D5 stand-in": (4115, 4550),
    "D6 stand-in": (10824, 11251),
}


@cache
def reports(name: str) -> Dataset:
    """Return every packaged report of "phases", or of "mechanical" properties."""
    return Dataset.of(pd.read_csv(TABLES / f"{name}.csv"), name)


def measurements(name: str) -> Dataset:
    """Return the reports of one mechanical property, without those that contradict themselves."""
    data = reports("mechanical").measured(name)
    return data[~data.table.suspect.to_numpy()] if name != "ductility" else data


def cold_by_route() -> pd.DataFrame:
    """Return one row per alloy and route: the median of its room-temperature reports."""
    table = reports("mechanical").table.query("10 <= temperature <= 35 and not suspect")
    table = table.sort_values("hardness", key=pd.isna, kind="stable")  # Cite the hardness paper.
    merged = table.groupby(["formula", "processing"], dropna=False).agg(
        {"hardness": "median", "yield_strength": "median"}
        | dict.fromkeys(["label", "source", "source_row", "doi"], "first")
    )
    return merged.reset_index()


@cache
def hardness_by_route() -> Dataset:
    return Dataset.of(cold_by_route()).measured("hardness")


def model_labelled(table: pd.DataFrame, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
    """Mark the rows that a language model read from a paper."""
    if "source" not in table:
        return np.zeros(len(table), dtype=bool)[rows]
    return np.asarray(table.source.array[rows] == MODEL_EXTRACTED, dtype=bool)


def marked_sources(table: pd.DataFrame) -> pd.DataFrame:
    if not (rows := model_labelled(table)).any():
        return table
    return table.assign(source=table.source.mask(rows, f"{MODEL_EXTRACTED}, model-labelled"))


def curated_first(dataset: Dataset) -> Dataset:
    """Keep model-labelled reports only of alloys that have no curated one."""
    curated = ~model_labelled(dataset.table)
    return dataset[curated | ~dataset.alloys.isin(dataset.alloys[curated])]


def as_cast(dataset: Dataset) -> Dataset:
    """Keep cast alloys, and those of unstated processing, which are nearly all cast."""
    return dataset[dataset.table.processing.fillna("cast").eq("cast").to_numpy()]


def consensus(dataset: Dataset) -> Dataset:
    """Return one row per composition, with the phase and structure that most reports give."""
    table = dataset.table.assign(alloy=dataset.alloys.groups(), votes=dataset.table.source.map(VOTES))
    for keys in (["alloy"], ["alloy", "phase"], ["alloy", "phase", "structure"]):
        table[f"votes_{keys[-1]}"] = table.groupby(keys).votes.transform("sum")
    table["cited"] = table.doi.notna()
    order = ["votes_phase", "votes_structure", "votes", "cited"]
    winners = table.sort_values(order, ascending=False, kind="stable").drop_duplicates("alloy").sort_index()
    chosen = dataset[winners.index.to_numpy()]
    counts = {
        "reports": table.alloy.value_counts()[winners.alloy].to_numpy(),
        "agreement": (winners.votes_phase / winners.votes_alloy).round(2).to_numpy(),
    }
    return replace(chosen, table=chosen.table.assign(**counts))


@cache
def cast_reports() -> Dataset:
    """Return the reports of as-cast alloys that have a class.

    X-rays alone often miss B2's order. So where one curated report of an alloy, or two model-labelled
    ones, resolved B2, a report of its BCC is taken to hold B2 too.
    """
    data = reports("phases").measured("phase")
    table = data.table
    evidence = table.phases.str.contains("(?<!no )B2") * np.where(model_labelled(table), 0.5, 1)
    resolved = evidence.groupby(data.alloys.groups()).transform("sum") >= 1
    missed = resolved & (evidence == 0) & table.phases.str.contains("BCC")
    ordered = {"phases": table.phases + "+B2", "phase": "SS+IM", "structure": "other"}
    return as_cast(
        replace(data, table=table.assign(**{c: table[c].mask(missed, x) for c, x in ordered.items()}))
    )


def bulk_phases(*, model_extracted: bool = False) -> Dataset:
    """Return the as-cast alloys. Model-extracted reports count only where no curated one exists."""
    cast = cast_reports()
    return consensus(curated_first(cast) if model_extracted else cast[~model_labelled(cast.table)])


def _five_to_seven(dataset: Dataset) -> Dataset:
    return dataset[np.isin(dataset.alloys.components, (5, 6, 7))]


def _stand_in(name: str) -> Dataset:
    everything = reports("phases")
    (first, last) = STAND_INS[name]
    inside = everything.table.source.eq("Peivaste 2023") & everything.table.source_row.between(first, last)
    return _five_to_seven(consensus(everything[inside.to_numpy()]))


def _with_conditions(name: str) -> Dataset:
    data = measurements(name)
    columns = [
        "formula",
        name,
        *STANDARD,
        *["stopped"] * (name == "ductility"),
        "label",
        "source",
        "source_row",
        "doi",
    ]
    return replace(data, table=data.table[columns])


_BUILDERS: dict[str, Callable[[], Dataset]] = {
    "Phases, 5–7 elements": lambda: _five_to_seven(bulk_phases()),
    "Phases, all bulk alloys": bulk_phases,
    "Hardness, as-cast": lambda: as_cast(hardness_by_route()),
    "Hardness, any processing": hardness_by_route,
    "Yield strength": partial(_with_conditions, "yield_strength"),
    "Ductility": partial(_with_conditions, "ductility"),
    **{name: partial(_stand_in, name) for name in STAND_INS},
}
DESCRIPTIONS = {
    "Phases, 5–7 elements": "Bulk alloys of five to seven elements, with the phase that most reports give.",
    "Phases, all bulk alloys": "Bulk alloys of two or more elements, one row each.",
    "Hardness, as-cast": "Room-temperature hardness of cast alloys, or of unstated processing (Borg 2020).",
    "Hardness, any processing": "Room-temperature hardness, one row per alloy and route (Borg 2020).",
    "Yield strength": "Yield strengths in MPa, by test temperature, route and test type (Borg 2020).",
    "Ductility": "Strain to fracture in %; a stopped compression test gives a lower bound (Borg 2020).",
} | dict.fromkeys(STAND_INS, "A stand-in, not the MTL-AMWO paper's own data: a compilation in Peivaste 2023.")


@cache
def reference_dataset(name: str) -> Dataset:
    """Return a packaged dataset by one of the names in `DESCRIPTIONS`."""
    if name not in _BUILDERS:
        raise InputError(f"There is no reference dataset '{name}'. Choose from: {'; '.join(_BUILDERS)}.")
    dataset = _BUILDERS[name]()
    roles = dict.fromkeys(
        ["source", "source_row", "doi", "label", "phases", "reports", "agreement", "stopped"], "provenance"
    )
    return replace(dataset, name=name, roles=roles)


def reference_pool(data: Dataset, target: str, unit: str) -> Dataset:
    """Return the reference alloys that a dataset lacks, with their values under the target's name."""
    column = "hardness" if unit == "HV" else target.lower()
    if unit != "HV" and (data.is_numeric(target) or column not in ("phase", "structure")):
        raise InputError("The reference data can be pooled only with phase, structure or hardness in HV.")
    others = reference_dataset("Hardness, as-cast" if column == "hardness" else "Phases, all bulk alloys")
    if column != "hardness" and (foreign := set(data.table[target].dropna()) - set(others.table[column])):
        missing = ", ".join(sorted(map(str, foreign)))
        raise InputError(f"The reference data have no class {missing}. Train without pooling.")
    others = others[~others.alloys.isin(data.alloys)].measured(column)
    table = others.table[["formula", column, "source", "doi"]].rename(columns={column: target})
    return Dataset("", table, others.alloys, np.zeros(len(table), dtype=int))
