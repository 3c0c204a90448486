"""The rows that the built-in phase model learns from: one set of phases for each as-cast alloy."""

from dataclasses import replace

import numpy as np
import pandas as pd

from heacore.chemistry.alloys import Alloys
from heacore.chemistry.elements import element_table
from heacore.chemistry.energies import energy_table
from heacore.chemistry.phases import LATTICES, MULTI_PHASE, NAMED, UNNAMED, PhaseSet, read_phase_label
from heacore.chemistry.terms import Amounts
from heacore.chemistry.thermodynamics import COMPETITORS, GAP, driving_forces
from heacore.data import reference
from heacore.data.dataset import Dataset
from heacore.model.casting import EVEN_ODDS

NAMING_SOURCES = ("Borg 2020", reference.MODEL_EXTRACTED)  # The others give only lattices, and "IM".
ORDERED_FORMS = {"BCC": "B2", "FCC": "L12"}
SIGMA_FORMERS = {"V", "Cr", "Mn", "Fe", "Co", "Ni", "Cu", "Mo", "W"}
ORDERING = 0.249  # Al, or half as much Si, from which BCC orders: as in Fe–Al, Fe–Si, Ti2AlNb and AlNbTiV.
MODEL_LABELLED_WEIGHT = 0.3


def _stated(phases: str, source: str) -> list[float | None]:
    reading = read_phase_label(phases)
    unseen = [] if source in NAMING_SOURCES else [ORDERED_FORMS.get(kind) for kind in reading.found]
    return [None if name in unseen and name not in reading.found else reading.forms(name) for name in NAMED]


def named_votes(data: Dataset) -> pd.DataFrame:
    """Return the share of each alloy's reports that find each named phase, among those that could tell.

    Only reports that agree on whether it holds a compound count, and sources that name phases lead.
    """
    cast = reference.cast_reports()
    table = cast.table
    own, theirs = np.split(Alloys.concat(data.alloys, cast.alloys).groups(), [len(data)])
    found = pd.DataFrame(map(_stated, table.phases, table.source), columns=list(NAMED), dtype=float)
    weights = table.source.map({NAMING_SOURCES[0]: 2, NAMING_SOURCES[1]: 0.5}).fillna(1e-6)
    keys = [theirs, table.phase.str.contains("IM")]
    votes, voters = (cells.mul(weights, axis=0).groupby(keys).sum() for cells in (found, found.notna()))
    return (votes / voters).loc[list(zip(own, data.table.phase.str.contains("IM"), strict=True))]


def _with_votes(reading: PhaseSet, votes: dict[str, float]) -> PhaseSet:
    """Keep the class that most reports give, and take the named phases from the votes."""
    named = [name for name in NAMED if votes[name] >= 0.5]
    others = [UNNAMED if kind in NAMED else kind for kind in reading.found if kind not in named]
    return PhaseSet((*others, *named), tuple(name for name in NAMED if votes[name] < 0.5))


def _with_sigma(reading: PhaseSet, amounts: Amounts) -> PhaseSet:
    """Name the compound in alloys of Cr or V with only those metals that make no other with them."""
    if (
        UNNAMED not in reading.found
        or not amounts.keys() <= SIGMA_FORMERS
        or not amounts.keys() & {"Cr", "V"}
    ):
        return reading
    found = tuple("sigma" if kind == UNNAMED else kind for kind in reading.found)
    return PhaseSet(found, tuple(name for name in reading.denied if name != "sigma"))


def _with_unseen(reading: PhaseSet, forces: dict[str, float], amounts: Amounts) -> PhaseSet:
    """X-rays miss order in BCC, and a second phase of one lattice. Add them where they must be expected."""
    orders = forces["B2"] > EVEN_ODDS or amounts.get("Al", 0) + 2 * amounts.get("Si", 0) >= ORDERING
    if reading.phase == "SS" and "BCC" in reading.found and orders:
        return PhaseSet((*reading.found, UNNAMED), tuple(name for name in reading.denied if name != "B2"))
    if reading.structure in LATTICES and forces[GAP] > EVEN_ODDS:
        return replace(reading, found=reading.found * 2)
    return reading


def _not_one_phase(known: Alloys) -> Dataset:
    """Return the alloys of which all that is reported is that they are not one phase."""
    reports = reference.reports("phases")
    data = reports[(reports.table.label == MULTI_PHASE).to_numpy() & ~reports.alloys.isin(known)]
    return replace(data, table=data.table.assign(forms=MULTI_PHASE, weight=1.0, scored=False))


def _pure_metals(symbols: list[str]) -> Dataset:
    """Return the metals in their room-temperature lattices, which anchor the dilute alloys."""
    rows = [
        (symbol, lattice, str(PhaseSet((lattice,), NAMED)))
        for lattice in LATTICES
        for symbol, has_it in zip(symbols, element_table().values(lattice.lower(), symbols), strict=True)
        if has_it
    ]
    table = pd.DataFrame(rows, columns=["formula", "structure", "forms"])
    return Dataset.of(
        table.assign(phase="SS", label=table.structure, source="Element", weight=3.0, scored=False)
    )


def castings() -> Dataset:
    """Add `forms`, a `weight`, and `scored`: whether the set is as reported, and so fit to test on."""
    data = reference.bulk_phases(model_extracted=True).measured("structure")
    table = data.table
    reported = list(
        map(_with_votes, map(read_phase_label, table.phases), named_votes(data).to_dict("records"))
    )
    reported = list(map(_with_sigma, reported, data.alloys.amounts()))
    forces = driving_forces(energy_table(), data.alloys)
    known = pd.DataFrame(forces.values * (forces.covered > 0.97)[:, None], columns=list(COMPETITORS))
    repaired = list(map(_with_unseen, reported, known.to_dict("records"), data.alloys.amounts()))
    weight = table.agreement * np.sqrt(table.reports.clip(upper=25))
    table = table.assign(
        forms=list(map(str, repaired)),
        weight=weight * np.where(reference.model_labelled(table), MODEL_LABELLED_WEIGHT, 1),
        scored=[ours == theirs for ours, theirs in zip(repaired, reported, strict=True)],
    )
    data = replace(data, table=table, name="reference phases of as-cast alloys")
    return data.joined(_not_one_phase(data.alloys)).joined(_pure_metals(list(energy_table().positions)))
