"""Computed energies of solutions and compounds, arranged as sublattice phases. Energies are in meV/atom."""

import csv
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from heacore.chemistry.elements import TABLES
from heacore.chemistry.phases import LATTICES
from heacore.schema import stored

BOLTZMANN = 0.08617  # meV/K
INTERSTITIALS = ("B", "C")
UNTRIED = 300  # Of an end member that was not computed, since its chemistry does not fit the structure.
OFFSETS = {"D8b": 20}  # Goes with `thermodynamics.SIGMA_BONUS`.
HEUSLER = "L21"  # X2YZ. Each Z makes a phase of its own, with mixing on X and Y.
SUPERLATTICES = {"B2": "BCC", "L12": "FCC"}

# Structure type: its usual name, and the atoms on each sublattice.
COMPOUNDS = {
    "C14": ("Laves", (1, 2)),
    "C15": ("Laves", (1, 2)),
    "D8b": ("sigma", (2, 1)),
    "B2": ("B2", (1, 1)),
    "L12": ("L12", (1, 3)),
    HEUSLER: ("Heusler", (2, 1, 1)),
    "D85": ("mu", (6, 7)),
    "L10": ("L10", (1, 1)),
    "D022": ("D022", (1, 3)),
    "D019": ("D019", (1, 3)),
    "A15": ("A15", (1, 3)),
    "C11b": ("C11b", (1, 2)),
    "C16": ("C16", (1, 2)),
    "B33": ("B33", (1, 1)),
    "E93": ("E93", (2, 1)),
    "D2d": ("D2d", (1, 5)),
    "D513": ("D513", (2, 3)),
    "D88": ("D88", (5, 3)),
    "D8m": ("silicide", (5, 3)),
    "B20": ("silicide", (1, 1)),
    "B1": ("carbide", (1, 1)),
    "Bh": ("carbide", (1, 1)),
    "C6": ("carbide", (2, 1)),
    "D84": ("carbide", (23, 6)),
    "C32": ("boride", (1, 2)),
    "A4": ("diamond cubic", (1, 0)),
}


class Phase(NamedTuple):
    """Two sublattices, and perhaps a third that one `fixed` element fills. A solution's second is empty."""

    structure: str
    shares: tuple[float, float]
    ends: np.ndarray  # Element on the first × element on the second.
    mixing: np.ndarray  # Sublattice × element × element: the regular-solution parameter.
    fixed: int = -1


@stored("energies", "structures members energies")
@dataclass(frozen=True, eq=False)
class EnergyTable:
    """Formation energies, each of a structure type with one element on each sublattice.

    In a lattice, two metals are their equiatomic solution; with an interstitial, the energy is that of
    one such atom in the metal.
    """

    structures: np.ndarray
    members: np.ndarray
    energies: np.ndarray

    @cached_property
    def positions(self) -> dict[str, int]:
        return {symbol: i for i, symbol in enumerate(sorted(set(" ".join(self.members).split())))}

    def _of(self, structure: str) -> list[tuple[tuple[int, ...], float]]:
        rows = self.structures == structure
        places = [
            tuple(map(self.positions.__getitem__, text.split())) for text in self.members[rows].tolist()
        ]
        return list(zip(places, self.energies[rows].tolist(), strict=True))

    @cached_property
    def _interstitial(self) -> np.ndarray:
        return np.isin(list(self.positions), INTERSTITIALS)

    def _solution(self, lattice: str) -> Phase:
        count = len(self.positions)
        pure = np.zeros(count)
        mixing = np.zeros((2, count, count))
        for places, energy in sorted(self._of(lattice), key=lambda row: len(row[0])):
            if len(places) == 1:
                pure[places] = energy
                continue
            omega = energy if self._interstitial[places[1]] else 4 * energy - 2 * pure[list(places)].sum()
            mixing[0][places] = mixing[0][places[::-1]] = omega
        return Phase(lattice, (1.0, 0.0), np.tile(pure[:, None], count), mixing)

    def _compounds(self, structure: str, solutions: dict[str, Phase]) -> list[Phase]:
        _, atoms = COMPOUNDS[structure]
        shares = np.array(atoms[:2]) / sum(atoms)
        count = len(self.positions)
        ends: dict[int, np.ndarray] = {}
        for (first, second, *third), energy in self._of(structure):
            table = ends.setdefault(third[0] if third else -1, np.full((count, count), float(UNTRIED)))
            table[first, second if atoms[1] else slice(None)] = energy + OFFSETS.get(structure, 0)
            if structure in ("B2", "L10"):  # Their sublattices are alike.
                table[second, first] = energy
        # Atoms on one sublattice mix as they do in solution, over the bonds that stay within it.
        parent = solutions[SUPERLATTICES.get(structure, "BCC")]
        within, weights = parent.mixing[0], shares**2
        if structure in SUPERLATTICES:  # Disordered, it must be its parent solution.
            pure = parent.ends[:, 0]
            np.fill_diagonal(ends[-1], np.where(self._interstitial, UNTRIED, pure))
            within = within - (ends[-1] + ends[-1].T - pure - pure[:, None])
            weights /= weights.sum()
        mixing = weights[:, None, None] * within
        return [Phase(structure, tuple(shares), table, mixing, fixed) for fixed, table in ends.items()]

    @cached_property
    def phases(self) -> list[Phase]:
        """The three solutions, and then the compounds."""
        solutions = {lattice: self._solution(lattice) for lattice in LATTICES}
        compounds = [phase for structure in COMPOUNDS for phase in self._compounds(structure, solutions)]
        return [*solutions.values(), *compounds]

    def binaries(self, first: str, second: str) -> dict[float, float]:
        """Return the lowest energy of two elements' compounds at each share of the first."""
        i, j = self.positions[first], self.positions[second]
        lowest: dict[float, float] = {}
        for phase in self.phases:
            if phase.shares[1] and phase.fixed < 0:
                for share, energy in zip(phase.shares, (phase.ends[i, j], phase.ends[j, i]), strict=True):
                    lowest[share] = min(energy, lowest.get(share, np.inf))
        return lowest

    @cached_property
    def arrays(self) -> tuple[np.ndarray, ...]:
        """The matrix's interactions in each lattice, and each field of the phases but the first.

        An interstitial's energy holds only while it is dilute, so no rival solution may grow rich in one.
        """
        _, shares, ends, mixing, fixed = map(np.array, zip(*self.phases, strict=True))
        matrix = mixing[: len(LATTICES), 0].copy()
        return matrix, shares, ends, mixing * np.outer(~self._interstitial, ~self._interstitial), fixed


@cache
def energy_table() -> EnergyTable:
    """Return the packaged table, which `scripts/build_energies.py` computes."""
    with (TABLES / "energies.csv").open(encoding="utf-8", newline="") as file:
        structures, members, energies = zip(*list(csv.reader(file))[1:], strict=True)
    return EnergyTable(np.array(structures), np.array(members), np.array(list(map(int, energies))))
