"""Whether an alloy is one solid solution: as cast, and in equilibrium at any temperature.

The forces are computed. The built-in phase model judges the casting, and where the two disagree the
forces are moved by the least that reconciles them.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from heacore.chemistry.alloys import Alloys
from heacore.chemistry.energies import BOLTZMANN, EnergyTable
from heacore.chemistry.phases import FORMS, LATTICES, NAMED
from heacore.chemistry.thermodynamics import CAST, COMPETITORS, GAP, Forces, culprit, driving_forces
from heacore.data.inputs import Input, as_alloys, formulas_of
from heacore.data.properties import ZERO_CELSIUS
from heacore.data.samples import Samples
from heacore.model.builtin import builtin_model
from heacore.model.casting import EVEN_ODDS, ODDS_SCALE, Raw
from heacore.model.model import CHUNK
from heacore.model.prediction import Prediction

TOLERANCE = 15  # meV/atom that 85% of the single-phase reference castings stay below as they freeze.
SAFE_FORCE = EVEN_ODDS - ODDS_SCALE * np.log(0.6 / 0.4)  # Six castings in ten are one phase at this force.
NODES = np.array([0.02, 0.3, 0.45, CAST, 0.8, 0.95, 1])  # Shares of the melting point; lines join them.
SUSPECT = 0.25  # Probability from which a named phase takes the blame.
FUSION_ENTROPY = 1.15 * BOLTZMANN  # Richard's rule.
UNKNOWN, LIQUID = "unknown", "liquid"
CAVEAT = "Stability is an estimate from computed energies, and not a CALPHAD assessment."
_CAST_NODE, _FREEZING_NODE = NODES.tolist().index(CAST), -2


def _table() -> EnergyTable:
    table = builtin_model("phase").fit.energies
    assert table
    return table


def lacking(alloys: Alloys) -> list[str]:
    """Return those of the alloys' elements that have no computed energies."""
    return [symbol for symbol in alloys.present if symbol not in _table().positions]


def is_covered(alloys: Alloys) -> np.ndarray:
    return alloys.over(lacking(alloys)).sum(axis=1) == 0


def passes_on_energies(alloys: Alloys) -> np.ndarray:
    """Mark the alloys that likely cast as one phase by the computed energies alone, whatever the fit says."""
    forces = driving_forces(_table(), alloys, enough=SAFE_FORCE)
    return is_covered(alloys) & (forces.values.max(axis=1) <= SAFE_FORCE + 1e-6)


@dataclass(frozen=True, eq=False)
class Stability:
    """Forces are alloys × `COMPETITORS`, in meV/atom beyond what is tolerated."""

    samples: Samples

    @cached_property
    def single(self) -> np.ndarray:
        """Whether each alloy casts as one solid solution."""
        return np.isin(self._structure.value, LATTICES)

    @property
    def chance(self) -> np.ndarray:
        """The probability of that."""
        return np.sum([self._structure.probabilities[lattice] for lattice in LATTICES], axis=0)

    @cached_property
    def _structure(self) -> Prediction:
        return builtin_model("structure")(self.samples)

    @cached_property
    def _named(self) -> np.ndarray:
        model = builtin_model(FORMS)
        return model.output.values(model.fit(self.samples))

    @cached_property
    def melting_point(self) -> np.ndarray:
        return self.samples.alloys.mean("melting_point")

    @cached_property
    def _computed(self) -> np.ndarray:
        return Raw.of(builtin_model("phase").fit(self.samples)).forces

    @cached_property
    def _suspect(self) -> np.ndarray:
        """The competitor that a casting holds, if it is not one phase."""
        compound = np.where(
            self._named.max(axis=1) >= SUSPECT,
            self._named.argmax(axis=1),
            self._computed[:, :-2].argmax(axis=1),
        )
        solution = COMPETITORS.index(GAP) + (self._structure.value == "FCC+BCC")
        return np.where(builtin_model("phase")(self.samples).value == "SS", solution, compound)

    def _reconciling(self, cast: np.ndarray, freezing: np.ndarray) -> np.ndarray:
        """Return the least shifts after which only what a casting holds has a force."""
        held = np.arange(len(COMPETITORS)) == self._suspect[:, None]
        held[:, : len(NAMED)] |= self._named > 0.5
        return np.where(self.single[:, None], np.minimum(-1 - freezing, 0), held * np.maximum(1 - cast, 0))

    @cached_property
    def as_cast(self) -> np.ndarray:
        forces = self._computed - EVEN_ODDS
        return forces + self._reconciling(forces, forces)

    @cached_property
    def _at_nodes(self) -> list[Forces]:
        return [driving_forces(_table(), self.samples.alloys, share) for share in NODES]

    @cached_property
    def curves(self) -> np.ndarray:
        """The forces in equilibrium at each of `NODES`. None may grow with heat."""
        forces = np.array([node.values for node in self._at_nodes]) - TOLERANCE
        forces[_CAST_NODE:] = np.minimum.accumulate(forces[_CAST_NODE:])
        forces[_CAST_NODE::-1] = np.maximum.accumulate(forces[_CAST_NODE::-1])
        return forces + self._reconciling(forces[_CAST_NODE], forces[_FREEZING_NODE])

    def at(self, celsius: np.ndarray) -> np.ndarray:
        place = np.interp((celsius + ZERO_CELSIUS) / self.melting_point, NODES, np.arange(len(NODES)))
        weights = np.maximum(1 - np.abs(place - np.arange(len(NODES))[:, None]), 0)
        return (weights[:, :, None] * self.curves).sum(axis=0)

    @cached_property
    def solvus(self) -> np.ndarray:
        """°C below which each competitor forms: absolute zero if never, and infinite if always."""
        colder, hotter = self.curves[:-1], self.curves[1:]
        unstable = np.clip(colder / np.maximum(colder - hotter, 1e-12), 0, 1)
        share = NODES[0] * (colder[0] > 0) + np.tensordot(np.diff(NODES), unstable, 1)
        return np.where(hotter[-1] > 0, np.inf, share * self.melting_point[:, None] - ZERO_CELSIUS)

    def competitor(self, forces: np.ndarray) -> np.ndarray:
        """Return the likeliest competitor that has a force; failing that, the first to form on cooling."""
        rows = np.arange(len(forces))
        first = (self.solvus.clip(max=1e4) + 1e-3 * self.curves[0]).argmax(axis=1)
        strongest = np.where(forces.max(axis=1) > 0, forces.argmax(axis=1), first)
        return np.where(~self.single & (forces[rows, self._suspect] > 0), self._suspect, strongest)

    def describe(self, row: int, competitor: int) -> tuple[str, str]:
        """Return a competitor's name and what it is rich in, as they are when it starts to form."""
        node = min(max(int((self.curves[:, row, competitor] > 0).sum()) - 1, 1), _CAST_NODE)
        return culprit(_table(), COMPETITORS[competitor], self._at_nodes[node].culprits[row, competitor])

    def table(self, celsius: np.ndarray | None = None) -> pd.DataFrame:
        """Judge each alloy at its temperature, or as cast where that is missing."""
        celsius = np.full(len(self.samples), np.nan) if celsius is None else celsius
        forces = np.where(np.isnan(celsius)[:, None], self.as_cast, self.at(np.nan_to_num(celsius)))
        names = [self.describe(row, competitor) for row, competitor in enumerate(self.competitor(forces))]
        table = pd.DataFrame(names, columns=["competing_phase", "rich_in"], dtype="str")
        superheat = celsius + ZERO_CELSIUS - self.melting_point
        table[superheat > 0] = LIQUID, ""
        force = np.where(
            superheat > 0, np.maximum(FUSION_ENTROPY * superheat, forces.max(axis=1)), forces.max(axis=1)
        )
        table = table.assign(driving_force=force, stable_above=self.solvus.max(axis=1))
        table.insert(0, "stable", pd.array(force <= 0, dtype="boolean"))
        table[~is_covered(self.samples.alloys)] = pd.NA, UNKNOWN, "", np.nan, np.nan
        return table


def stability(formulas: Input, temperature: Any = None) -> pd.DataFrame:
    """Say whether each alloy is one solid solution, and what would form in it.

    Args:
        temperature: In °C, one value or one per formula, for equilibrium there. None judges the casting.

    Returns:
        `formula`, `stable`, `competing_phase`, `rich_in`, `driving_force` (meV/atom; positive is unstable)
        and `stable_above` (°C; infinite if the alloy melts first).
    """
    source = as_alloys(formulas)
    samples = Samples.of(Samples.of(source).alloys, {"temperature": temperature})
    parts = [Stability(chunk).table(chunk.conditions.get("temperature")) for chunk in samples.chunks(CHUNK)]
    table = pd.concat(parts, ignore_index=True)
    table.insert(0, "formula", formulas_of(source))
    return table
