"""Compute the packaged energies of solutions and compounds with the SevenNet-l3i5 potential.

It takes about two hours on one core, and resumes from its scratch file. Use an environment of its own:

    pip install sevenn==0.13.0
    python scripts/build_energies.py SCRATCH.csv
"""

import sys
import warnings
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, combinations_with_replacement, permutations, product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from ase import Atoms
from ase.build import bulk
from ase.filters import UnitCellFilter
from ase.neighborlist import neighbor_list
from ase.optimize import BFGS
from ase.spacegroup import crystal
from sevenn.calculator import SevenNetCalculator

TABLES = Path(__file__).parents[1] / "heacore" / "tables"
METALS = "Al Co Cr Cu Fe Mn Ni Ti V Zr Hf Nb Ta Mo W Si Y Re Ru Mg Zn Sn Pd Pt Ag Au Sc Li Rh Ir".split()
INTERSTITIALS = ["C", "B"]
LATTICES = ("BCC", "FCC", "HCP")
LATE = "Co Fe Ni Cu Mn Ru Pd Rh".split()
EARLY = "Ti V Cr Mn Fe Zr Hf Nb Ta Mo Sc".split()

FOR_ATTRACTING_PAIRS = ["L10", "D022", "D019", "A15", "C11b", "C16", "B33"]
GROUND_STATE = "ground state"
SIGMA_LARGE = "V Cr Mn Fe Co Mo W Nb Ta Re".split()
SIGMA_SMALL = "V Cr Mn Fe Co Ni Mo W Re Ru Al Si".split()

# The zero of the formation energies, in eV/atom: the elements in the Materials Project, whose calculations
# the potential learned. Its own pure elements lie up to 0.1 eV higher. No driving force depends on the zero.
# fmt: off
ELEMENTS = {
    "Al": -3.7456, "Co": -7.1083, "Cr": -9.6530, "Cu": -4.0992, "Fe": -8.4700, "Mn": -9.1620, "Ni": -5.7801,
    "Ti": -7.8955, "V": -9.0839, "Zr": -8.5477, "Hf": -9.9572, "Nb": -10.1013, "Ta": -11.8578, "Mo": -10.8457,
    "W": -12.9581, "Si": -5.4253, "Y": -6.4665, "Re": -12.4445, "Ru": -9.2744, "Mg": -1.6003, "Zn": -1.2597,
    "Sn": -4.0096, "Pd": -5.1799, "Pt": -6.0711, "Ag": -2.8326, "Au": -3.2739, "Sc": -6.3325, "Li": -1.9089,
    "Rh": -7.3643, "Ir": -8.8384, "B": -6.6794, "C": -9.2268,
}
# fmt: on

STIFFNESS = 8  # eV/Å², the optimizer's first guess.
CONVERGED = 0.0007  # eV/atom gained in a step.
HOPELESS = 0.12  # eV/atom above the solution, beyond which a compound is not worth relaxing in full.
ATTRACTION = -0.05  # eV/atom of a pair's best simple phase, below which more structure types are tried.
SOLUTION_STEPS = 5  # Enough for misfit strain, and too few for an unstable lattice to collapse.


class Prototype(NamedTuple):
    """A structure type. Each site is the number of its sublattice, and its position."""

    group: int
    cell: Sequence[float]  # a, b and c; only their ratios matter.
    sites: Sequence[tuple[int, tuple[float, float, float]]]
    setting: int = 1


THIRD, CUBE = 1 / 3, (1, 1, 1)
ORIGIN, CENTRE, QUARTER = (0, 0, 0), (0.5, 0.5, 0.5), (0.25, 0.25, 0.25)
# fmt: off
PROTOTYPES = {
    "B2": Prototype(221, CUBE, [(0, ORIGIN), (1, CENTRE)]),
    "L12": Prototype(221, CUBE, [(0, ORIGIN), (1, (0, 0.5, 0.5))]),
    "C15": Prototype(227, CUBE, [(0, (0.375, 0.375, 0.375)), (1, ORIGIN)], 2),
    "C14": Prototype(194, (1, 1, 1.633), [
        (0, (THIRD, 2 * THIRD, 0.063)), (1, ORIGIN), (1, (0.83, 0.66, 0.25))]),
    "L10": Prototype(123, (1, 1, 1.38), [(0, ORIGIN), (1, CENTRE)]),
    "D022": Prototype(139, (1, 1, 2.12), [(0, ORIGIN), (1, (0, 0, 0.5)), (1, (0, 0.5, 0.25))]),
    "D019": Prototype(194, (1, 1, 0.81), [(0, (THIRD, 2 * THIRD, 0.75)), (1, (1 / 6, THIRD, 0.25))]),
    "A15": Prototype(223, CUBE, [(0, ORIGIN), (1, (0.25, 0, 0.5))]),
    "C11b": Prototype(139, (1, 1, 2.9), [(0, ORIGIN), (1, (0, 0, 0.338))]),
    "C16": Prototype(140, (1, 1, 0.82), [(0, (0, 0, 0.25)), (1, (0.162, 0.662, 0))]),
    "B33": Prototype(63, (0.79, 2.45, 1), [(0, (0, 0.14, 0.25)), (1, (0, 0.425, 0.25))]),
    "B20": Prototype(198, CUBE, [(0, (0.137, 0.137, 0.137)), (1, (0.842, 0.842, 0.842))]),
    "D88": Prototype(193, (1, 1, 0.692), [
        (0, (THIRD, 2 * THIRD, 0)), (0, (0.24, 0, 0.25)), (1, (0.605, 0, 0.25))]),
    "D8m": Prototype(140, (1, 1, 0.516), [
        (0, (0, 0.5, 0.25)), (0, (0.074, 0.223, 0)), (1, (0, 0, 0.25)), (1, (0.17, 0.67, 0))]),
    "D85": Prototype(166, (1, 1, 5.42), [
        (0, (0, 0, 0.167)), (0, (0, 0, 0.346)), (0, (0, 0, 0.448)), (1, ORIGIN), (1, (0.833, 0.167, 0.257))]),
    "D8b": Prototype(136, (1, 1, 0.52), [
        (0, (0.399, 0.399, 0)), (0, (0.464, 0.131, 0)), (0, (0.183, 0.183, 0.252)),
        (1, ORIGIN), (1, (0.74, 0.066, 0))]),
    "E93": Prototype(227, CUBE, [(0, ORIGIN), (0, (0.935, 0.125, 0.125)), (1, (0.215, 0.215, 0.215))], 2),
    "D2d": Prototype(191, (1, 1, 0.81), [(0, ORIGIN), (1, (THIRD, 2 * THIRD, 0)), (1, (0.5, 0, 0.5))]),
    "D513": Prototype(164, (1, 1, 1.214), [
        (0, (THIRD, 2 * THIRD, 0.149)), (1, ORIGIN), (1, (THIRD, 2 * THIRD, 0.648))]),
    "L21": Prototype(225, CUBE, [(0, QUARTER), (1, CENTRE), (2, ORIGIN)]),
    "B1": Prototype(225, CUBE, [(0, ORIGIN), (1, CENTRE)]),
    "Bh": Prototype(187, (1, 1, 0.976), [(0, ORIGIN), (1, (THIRD, 2 * THIRD, 0.5))]),
    "C32": Prototype(191, (1, 1, 1.08), [(0, ORIGIN), (1, (THIRD, 2 * THIRD, 0.5))]),
    "C6": Prototype(164, (1, 1, 1.58), [(0, (THIRD, 2 * THIRD, 0.25)), (1, ORIGIN)]),
    "D84": Prototype(225, CUBE, [
        (0, ORIGIN), (0, QUARTER), (0, (0.381, 0.381, 0.381)), (0, (0, 0.17, 0.17)), (1, (0.276, 0, 0))]),
}
GROUND_STATES = {  # Of the elements that are neither BCC, FCC nor HCP; each with its volume in Å³.
    "Si": (Prototype(227, CUBE, [(0, ORIGIN)]), 20.4),
    "Sn": (Prototype(227, CUBE, [(0, ORIGIN)]), 36.8),
    "C": (Prototype(194, (1, 1, 2.95), [(0, (0, 0, 0.25)), (0, (THIRD, 2 * THIRD, 0.25))]), 9.6),
    "B": (Prototype(166, (1, 1, 2.56), [(0, (0.1189, 0.2378, 0.8913)), (0, (0.1969, 0.3938, 0.0243))]), 7.25),
    "Mn": (Prototype(217, CUBE, [
        (0, ORIGIN), (0, (0.318, 0.318, 0.318)), (0, (0.357, 0.357, 0.035)),
        (0, (0.09, 0.09, 0.282))]), 11.2),
}
# fmt: on


def build(prototype: Prototype, elements: Sequence[str]) -> Atoms:
    hexagonal = 143 <= prototype.group <= 194
    return crystal(
        [elements[sublattice] for sublattice, _ in prototype.sites],
        [position for _, position in prototype.sites],
        spacegroup=prototype.group,
        setting=prototype.setting,
        cellpar=[*(10 * np.array(prototype.cell)), 90, 90, 120 if hexagonal else 90],
        primitive_cell=True,
    )


@cache
def shares(name: str) -> np.ndarray:
    """Return each sublattice's share of the atoms."""
    counts = np.bincount(build(PROTOTYPES[name], ["H", "He", "Li"]).numbers)[1:]
    return counts / counts.sum()


@cache
def element_values(name: str) -> pd.Series:
    table = pd.read_csv(TABLES / "elements.csv")
    return table[table.property == name].set_index("element").value


@cache
def quasirandom(lattice: str) -> tuple[Atoms, np.ndarray]:
    """Return 16 sites, and which half of them to fill so that the first shells are nearest to random."""
    cells = {
        "BCC": bulk("X", "bcc", a=2 / 3**0.5, cubic=True) * (2, 2, 2),
        "FCC": bulk("X", "fcc", a=2**0.5) * (2, 2, 4),
        "HCP": bulk("X", "hcp", a=1, covera=1.633) * (2, 2, 2),
    }
    first, second, distance = neighbor_list("ijd", cells[lattice], 1.8)
    spins = np.ones((12870, 16))
    for row, half in zip(spins, combinations(range(16), 8), strict=True):
        row[list(half)] = -1
    order = sum(
        np.abs((spins[:, first[shell]] * spins[:, second[shell]]).mean(axis=1)) / radius**6
        for radius in np.unique(distance.round(2))
        for shell in [distance.round(2) == radius]
    )
    return cells[lattice], spins[np.argmin(order)] > 0


class Energies:
    """Relaxed energies and volumes per atom, kept in a scratch file as they are found."""

    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.calculator = SevenNetCalculator("7net-l3i5", device="cpu")
        rows = [line.split(",") for line in scratch.read_text().splitlines()] if scratch.exists() else []
        self.found = {(row[0], row[1]): (float(row[2]), float(row[3])) for row in rows}

    def relax(
        self,
        name: str,
        elements: Sequence[str],
        atoms: Atoms,
        volume: float,
        *,
        steps: int = 25,
        limit: float = np.inf,
    ) -> float:
        """Return eV/atom. Relaxation ends early once the energy cannot come down to `limit`."""
        if (key := (name, " ".join(elements))) in self.found:
            return self.found[key][0]
        atoms.set_cell(atoms.cell * (volume * len(atoms) / atoms.get_volume()) ** THIRD, scale_atoms=True)
        atoms.calc = self.calculator
        scale = (2.5 * atoms.get_volume() / STIFFNESS) ** 0.5
        cell = UnitCellFilter(atoms, cell_factor=scale, hydrostatic_strain=name in LATTICES)
        energies = []
        for _ in BFGS(cell, alpha=STIFFNESS, maxstep=0.3, logfile=None).irun(fmax=0.01, steps=steps):
            energies.append(atoms.get_potential_energy() / len(atoms))
            gain = abs(energies[-2] - energies[-1]) if energies[1:] else np.inf
            if (gain < CONVERGED and energies[2:]) or min(energies) - 4 * gain > limit:
                break
        self.found[key] = min(energies), atoms.get_volume() / len(atoms)
        with self.scratch.open("a") as file:
            print(*key, *self.found[key], len(energies), sep=",", file=file)
        return min(energies)

    def pure(self, lattice: str, element: str) -> float:
        volume = 5.657e-6 * element_values("radius")[element] ** 3 * (1.1 if element == "Si" else 1)
        return self.relax(lattice, [element], bulk(element, lattice.lower(), a=3, covera=1.633), volume)

    @cache  # noqa: B019
    def ground_state(self, element: str) -> float:
        energies = [self.pure(lattice, element) for lattice in LATTICES if element in METALS]
        if element in GROUND_STATES:
            prototype, volume = GROUND_STATES[element]
            energies.append(self.relax(GROUND_STATE, [element], build(prototype, [element]), volume))
        return min(energies)

    def volume(self, atoms: Atoms) -> float:
        small = {"C": 5.5, "B": 6.0, "Si": 12.5}
        return float(np.mean([small.get(s) or self.found["BCC", s][1] for s in atoms.symbols]))

    def reference(self, atoms: Atoms) -> float:
        return float(np.mean([self.ground_state(symbol) for symbol in atoms.symbols]))

    @cache  # noqa: B019
    def solution(self, lattice: str, first: str, second: str) -> float:
        """Return the formation energy of the equiatomic solution."""
        sites, half = quasirandom(lattice)
        atoms = Atoms(np.where(half, first, second).tolist(), sites.positions, cell=sites.cell, pbc=True)
        energy = self.relax(lattice, [first, second], atoms, 0.985 * self.volume(atoms), steps=SOLUTION_STEPS)
        return energy - self.reference(atoms)

    def interstitial(self, lattice: str, metal: str, element: str) -> None:
        """Relax one atom of the element in an octahedral hole of the metal."""
        sites, _ = quasirandom(lattice)
        holes = {"BCC": (3**-0.5, 0, 0), "FCC": (2**-0.5, 0, 0), "HCP": (0.5, 3**0.5 / 6, 1.633 / 4)}
        positions = [*sites.positions, holes[lattice]]
        atoms = Atoms([metal] * 16 + [element], positions, cell=sites.cell, pbc=True)
        self.relax(lattice, [metal, element], atoms, self.volume(atoms), steps=2 * SOLUTION_STEPS)

    def mixing(self, first: str, second: str) -> float:
        pair = sorted([first, second], key=METALS.index)
        return 0 if first == second else min(self.solution(lattice, *pair) for lattice in LATTICES)

    @cache  # noqa: B019
    def compound(self, name: str, elements: tuple[str, ...]) -> float:
        atoms = build(PROTOTYPES[name], elements)
        solution = self.mixing(*elements[-2:]) if set(elements) <= set(METALS) else 0
        limit = self.reference(atoms) + min(solution, 0) + HOPELESS
        volume = self.volume(atoms) * (0.95 if solution < -0.1 else 1)
        return self.relax(name, elements, atoms, volume, limit=limit) - self.reference(atoms)


def candidates() -> Iterator[tuple[str, tuple[str, ...]]]:
    """List a few structure types for every pair, and others where their chemistry fits."""
    yield from product(["L12", "C15", "C14"], product(METALS, METALS))
    yield from product(["B2"], combinations_with_replacement(sorted(METALS), 2))
    yield from product(["B1", "Bh", "C6"], product(METALS, "C"))
    yield from product(["D84"], product("Cr Mn Fe Co Ni Mo W V".split(), "C"))
    yield from product(["C32", "B33"], product(METALS, "B"))
    yield from product(["C16"], product("B", METALS))
    yield from product(["B20"], product(METALS, ["Si"]))
    yield from product(["D513"], product(METALS, ["Al"]))
    yield from product(["D88"], product([*EARLY, "W", "Y"], ["Si", "Sn", "Al"]))
    yield from product(["D8m"], product("V Cr Nb Ta Mo W".split(), ["Si"]))
    yield from product(["D85"], product(["Mo", "W", "Nb", "Ta"], ["Co", "Fe", "Ni", "Mn"]))
    yield from product(["D8b"], product(SIGMA_LARGE, SIGMA_SMALL))
    yield from product(["E93"], product(["Ti", "Zr", "Hf", "Sc"], ["Co", "Fe", "Ni", "Mn"]))
    yield from product(["D2d"], product("Y", ["Co", "Fe", "Ni", "Cu", "Zn"]))
    yield from (("L21", trio) for trio in product(LATE, EARLY, ["Al", "Si", "Sn"]) if trio[0] != trio[1])


def attract(energies: Energies, first: str, second: str) -> bool:
    pair = tuple(sorted([first, second]))
    simple = product(["L12", "C15", "C14"], [pair, pair[::-1]])
    found = [energies.compound(name, order) for name, order in [("B2", pair), *simple]]
    return min(*found, energies.mixing(first, second)) < ATTRACTION


def compute(energies: Energies) -> None:
    for element in ELEMENTS:
        energies.ground_state(element)
    for lattice, pair in product(LATTICES, combinations(METALS, 2)):
        energies.solution(lattice, *pair)
    for lattice, metal, element in product(LATTICES, METALS, INTERSTITIALS):
        energies.interstitial(lattice, metal, element)
    for name, elements in candidates():
        energies.compound(name, elements)
    for name, (first, second) in product(FOR_ATTRACTING_PAIRS, permutations(METALS, 2)):
        if attract(energies, first, second) and (name != "L10" or first < second):
            energies.compound(name, (first, second))


def formation_energy(energies: Energies, name: str, elements: Sequence[str]) -> float:
    """Return eV/atom; for an interstitial in a lattice, eV per interstitial."""
    energy, _ = energies.found[name, " ".join(elements)]
    if name not in LATTICES:
        return energy - np.dot(shares(name), [ELEMENTS[symbol] for symbol in elements])
    if elements[-1] in INTERSTITIALS:
        return 17 * energy - 16 * energies.found[name, elements[0]][0] - ELEMENTS[elements[-1]]
    return energy - np.mean([ELEMENTS[symbol] for symbol in elements])


def became_b2(energies: Energies, elements: str) -> bool:
    return abs(energies.found["L10", elements][0] - energies.found["B2", elements][0]) < 0.01


def write(energies: Energies) -> None:
    rows = [
        (name, elements, round(1000 * formation_energy(energies, name, elements.split())))
        for name, elements in energies.found
        if name != GROUND_STATE and not (name == "L10" and became_b2(energies, elements))
    ]
    rows += [("A4", f"{element} {element}", 0) for element in ("Si", "Sn")]
    table = pd.DataFrame(sorted(rows), columns=["structure", "elements", "energy"])
    table.to_csv(TABLES / "energies.csv", index=False)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    found = Energies(Path(sys.argv[1]))
    compute(found)
    write(found)
