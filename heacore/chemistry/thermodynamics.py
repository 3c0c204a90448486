"""The driving forces with which other phases would form from a solid solution, in meV/atom."""

from typing import NamedTuple

import numpy as np

from heacore.chemistry.alloys import Alloys
from heacore.chemistry.corrections import gap_force, steel_forces
from heacore.chemistry.energies import BOLTZMANN, COMPOUNDS, EnergyTable
from heacore.chemistry.phases import LATTICES, NAMED, OTHER
from heacore.chemistry.tangent import largest_forces

CAST = 0.6  # Share of the mean melting point below which a casting changes little as it cools.
NO_FORCE = -300.0  # Stands for any force below it.
GAP, SECOND_LATTICE = "miscibility gap", "second lattice"
COMPETITORS = (*NAMED, OTHER, GAP, SECOND_LATTICE)
# For an alloy wholly of σ formers, since the energies alone place σ badly. Set on the reference data.
SIGMA_BONUS = 150
_SIGMA = COMPETITORS.index("sigma")
FORCES = tuple(f"force_{name.replace(' ', '_')}" for name in COMPETITORS)
EVIDENCE = (*FORCES, "covered_share", *(f"formers_{name}" for name in NAMED))
_FORMERS = {
    "Laves": {"Sc Ti Zr Hf Nb Ta": 1 / 3, "Cr Mn Fe Co": 2 / 3},
    "sigma": {"V Nb Ta Cr Mo W": 1 / 2, "Mn Fe Co Ni Re": 1 / 2},
    "B2": {"Al": 1 / 2, "Fe Co Ni Ru Pd": 1 / 2},
    "L12": {"Al Ti": 1 / 4, "Co Ni": 3 / 4},
}


class Forces(NamedTuple):
    """Alloys × competitors. Elements that the table lacks are left out, and `covered` is what remains."""

    values: np.ndarray
    culprits: np.ndarray  # For each, its phase's place in the table, and those of two elements.
    covered: np.ndarray


def driving_forces(
    table: EnergyTable, alloys: Alloys, homologous: float = CAST, enough: float = np.inf
) -> Forces:
    """Work at a share of the melting point. With `enough`, find only whether any force exceeds it."""
    fractions = alloys.over(list(table.positions))
    covered = fractions.sum(axis=1)
    fractions /= np.maximum(covered, 1e-300)[:, None]
    values = np.full((len(alloys), len(COMPETITORS)), NO_FORCE if enough == np.inf else float(enough))
    culprits = np.full((*values.shape, 3), -1, dtype=np.int16)
    kts = BOLTZMANN * homologous * alloys.mean("melting_point")
    families = np.array([_FAMILIES[phase.structure] for phase in table.phases])
    bonus = SIGMA_BONUS * usual_formers(alloys, "sigma")
    values[:, _SIGMA] -= bonus
    largest_forces(fractions, kts, *table.arrays, families, float(enough), values, culprits)
    values[:, _SIGMA] += bonus
    forces = Forces(values, culprits, covered)
    if "Cr" in alloys.elements and "Cr" in table.positions:
        _correct(forces, table, alloys, kts / BOLTZMANN)
    return forces


def _correct(forces: Forces, table: EnergyTable, alloys: Alloys, kelvin: np.ndarray) -> None:
    """Raise the forces that the energies of chromium's alloys leave too low."""
    bcc, sigma = steel_forces(alloys, kelvin)
    for name, least in {SECOND_LATTICE: bcc, "sigma": sigma, GAP: gap_force(alloys, kelvin)}.items():
        column = COMPETITORS.index(name)
        raised = least > forces.values[:, column]
        forces.values[raised, column] = least[raised]
        forces.culprits[raised, column] = (
            -1 if name == "sigma" else (LATTICES.index("BCC"), table.positions["Cr"], -1)
        )


_FAMILIES = dict.fromkeys(LATTICES, COMPETITORS.index(GAP)) | {
    structure: COMPETITORS.index(name if name in NAMED else OTHER)
    for structure, (name, _) in COMPOUNDS.items()
}


def usual_formers(alloys: Alloys, name: str) -> np.ndarray:
    """Return the share of each alloy that could become a named phase, by its textbook formula.

    That of σ fades outside Tsai's window of VEC, from 6.88 to 7.84.
    """
    share = np.min(
        [alloys.over(group.split()).sum(axis=1) / part for group, part in _FORMERS[name].items()], axis=0
    )
    return share * np.exp(-(((alloys.mean("valence") - 7.36) / 0.9) ** 2)) if name == "sigma" else share


def evidence(table: EnergyTable, alloys: Alloys) -> dict[str, np.ndarray]:
    """Return the features in `EVIDENCE`, for a casting."""
    if table not in alloys.computed:
        forces = driving_forces(table, alloys)
        formers = (usual_formers(alloys, name) for name in NAMED)
        alloys.computed[table] = np.array([*forces.values.T, forces.covered, *formers])
    return dict(zip(EVIDENCE, alloys.computed[table], strict=True))


def culprit(table: EnergyTable, competitor: str, places: np.ndarray) -> tuple[str, str]:
    """Return a competitor's own name, such as Heusler, and what it is rich in, such as Ni2TiAl."""
    if places[0] < 0:
        return competitor, ""
    symbols = list(table.positions)
    phase = table.phases[places[0]]
    if phase.structure in LATTICES:
        return GAP if competitor == GAP else f"second {phase.structure}", symbols[places[1]]
    name, atoms = COMPOUNDS[phase.structure]
    members = {
        symbols[i]: count for i, count in zip([*places[1:], phase.fixed], atoms, strict=False) if count
    }
    # σ has no fixed formula, and an end member that is unstable by itself, such as ZrTi2, is no known one.
    if name == "sigma" or (len(members) > 1 and phase.ends[places[1], places[2]] >= 0):
        return name, ""
    if name not in (*NAMED, "Heusler") and len(members) > 1:
        name = next((salt for symbol, salt in _SALTS.items() if symbol in members), name)
    return name, "".join(symbol + str(count) * (count > 1) for symbol, count in members.items())


_SALTS = {"C": "carbide", "B": "boride", "Si": "silicide", "Al": "aluminide"}
