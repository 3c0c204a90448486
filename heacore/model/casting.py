"""What a casting holds: the fit's votes, weighed against the computed driving forces.

Phase, structure and named phases are all read from one `Verdict`, so they cannot contradict each other.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from heacore.chemistry.phases import LATTICES, NAMED, read_phase_label
from heacore.chemistry.thermodynamics import COMPETITORS
from heacore.model.outputs import ClassOutput, HeldOut, class_sets
from heacore.model.prediction import Prediction
from heacore.schema import stored
from heacore.stats import logistic, logit, most_likely

TWO_SOLUTIONS = "other solid solutions"
SOLUTIONS = (*LATTICES, "FCC+BCC", TWO_SOLUTIONS)
KINDS = (*SOLUTIONS, "SS+IM", "IM", "AM")
SINGLE, SOLVED, COMPOUNDS, GLASS = slice(0, 3), slice(0, 5), slice(5, 7), 7  # Places among the kinds.
NO_NAMED_PHASE = "none"

# From the reference castings, in meV/atom; `python -m benchmarks.stability calibration` prints them.
EVEN_ODDS = 60  # The driving force at which half of them hold a second phase,
ODDS_SCALE = 33  # and the further force that multiplies the odds of one by e.

POSSIBLE = 0.1  # Probability from which a named phase is not ruled out.
_FLOOR = 0.002  # No kind is impossible.


class Raw(NamedTuple):
    """The parts of a fit's response."""

    votes: np.ndarray
    named: np.ndarray  # The share of each, among the compounds that reports have named.
    forces: np.ndarray
    trust: np.ndarray  # In the forces: none once 15% of the atoms are of elements that the table lacks.
    formers: np.ndarray

    @classmethod
    def of(cls, raw: np.ndarray) -> Raw:
        votes, named, any_named, forces, covered, formers = np.split(raw, _EDGES, axis=1)
        votes = np.maximum(votes, 0) + 1e-12
        trust = np.clip((covered - 0.85) / 0.12, 0, 1)
        named = (np.maximum(named, 0) + 0.03) / (np.maximum(any_named, 0) + 0.15)
        return cls(votes / votes.sum(axis=1, keepdims=True), named, forces, trust, formers)


_EDGES = np.cumsum([len(KINDS), len(NAMED), 1, len(COMPETITORS), 1])


def kind_of(label: str) -> str:
    """Return a label's kind: "SS" if it names no lattice, and nothing if it says only "not one phase"."""
    reading = read_phase_label(label)
    if reading.phase != "SS":
        return reading.phase or ""
    return TWO_SOLUTIONS if reading.structure == "other" else reading.structure or "SS"


def _encoded(label: str) -> list[float]:
    kind, reading = kind_of(label), read_phase_label(label)
    kinds = {"SS": SOLUTIONS, "": KINDS[SINGLE.stop : GLASS]}.get(kind, (kind,))
    named = [1 if name in reading.found else 0 if name in reading.denied else np.nan for name in NAMED]
    return [*((option in kinds) / len(kinds) for option in KINDS), *named]


def encode(labels: np.ndarray) -> np.ndarray:
    """Return the share of each kind, and whether each named phase is found (1), denied (0) or not stated."""
    distinct, which = np.unique(labels, return_inverse=True)
    return np.array([_encoded(label) for label in distinct])[which]


@stored("verdict", "lift weights named")
@dataclass(frozen=True)
class Verdict:
    """The odds of each kind, and of each named phase among those with a compound.

    Attributes:
        weights: The votes' sharpness, and the shifts in log odds of two solutions and of compounds.
        named: For each named phase, the weights of `_clues`.
    """

    lift: np.ndarray
    weights: np.ndarray
    named: np.ndarray

    @classmethod
    def for_labels(cls, labels: np.ndarray) -> Verdict:
        shares = encode(labels)[:, : len(KINDS)].mean(axis=0)
        lift = np.sqrt(np.clip(0.1 / np.maximum(shares, 1e-9), 1, 10))
        return cls(lift, np.array([1.0, 0, 0]), np.tile([0.7, 0.5, 0.5, 0, 0, 0], (len(NAMED), 1)))

    def kinds(self, raw: Raw) -> np.ndarray:
        sharpness, separation, compound = self.weights
        pulls = (np.clip(raw.forces, -50, 250) - EVEN_ODDS) / ODDS_SCALE
        strongest = pulls[:, :-2].max(axis=1) + compound
        shifts = np.zeros_like(raw.votes)
        shifts[:, SINGLE.stop : SOLVED.stop] = pulls[:, :-3:-1] + separation
        shifts[:, SOLVED.stop :] = strongest[:, None]
        odds = (raw.votes * self.lift + _FLOOR) ** sharpness * np.exp(raw.trust * shifts)
        return odds / odds.sum(axis=1, keepdims=True)

    def forms(self, raw: Raw) -> np.ndarray:
        """No named phase is likelier than not, unless a kind with compounds is the likeliest."""
        kinds = self.kinds(raw)
        compounds = kinds[:, COMPOUNDS]
        best, rival = compounds.max(axis=1), np.maximum(kinds[:, SOLVED].sum(axis=1), kinds[:, GLASS])
        any_compound = np.minimum(compounds.sum(axis=1), np.where(best > rival, 1, best / (best + rival)))
        return any_compound[:, None] * logistic((_clues(raw) * self.named).sum(axis=2))

    def calibrated(self, trials: Sequence[HeldOut]) -> Verdict:
        """Fit the weights by likelihood. Those of the kinds' forces stay fixed, so that they can overrule."""
        raw = Raw.of(np.vstack([trial.raw for trial in trials]))
        truth = encode(np.concatenate([trial.observed for trial in trials]))
        kinds, named = np.split(truth, [len(KINDS)], axis=1)

        def chances(weights: np.ndarray) -> np.ndarray:
            return (replace(self, weights=weights).kinds(raw) * (kinds > 0)).sum(axis=1)

        fitted = replace(self, weights=most_likely(chances, self.weights, positive=1))
        compound = fitted.kinds(raw)[:, COMPOUNDS].sum(axis=1)
        clues = _clues(raw)
        rows = [
            most_likely(
                partial(_stated, clues[known, i], compound[known], named[known, i]), start, positive=4
            )
            for i, (start, known) in enumerate(zip(self.named, ~np.isnan(named.T), strict=True))
        ]
        return replace(fitted, named=np.array(rows))


def _clues(raw: Raw) -> np.ndarray:
    """For each alloy and named phase: its votes, its force, its lead, its usual formers, trust, and one."""
    force = raw.trust * np.clip(raw.forces[:, : len(NAMED)], -200, 200) / 100
    lead = (
        raw.trust
        * np.maximum(raw.forces[:, : len(NAMED)] - raw.forces[:, :-2].max(axis=1, keepdims=True), -200)
        / 100
    )
    return np.stack(
        np.broadcast_arrays(
            logit(np.clip(raw.named, 0.02, 0.98)), force, lead, 3 * raw.formers, raw.trust, 1
        ),
        axis=2,
    )


def _stated(clues: np.ndarray, compound: np.ndarray, found: np.ndarray, weights: np.ndarray) -> np.ndarray:
    chance = compound * logistic(clues @ weights)
    return np.where(found > 0, chance, 1 - chance)


@stored("casting classes", "classes kinds membership lift sharpness set_threshold reach verdict")
@dataclass(frozen=True)
class CastingOutput(ClassOutput):
    """The phase class or the structure of a verdict. A solid solution takes its likeliest structure."""

    verdict: Verdict = None  # type: ignore[assignment]

    @classmethod
    def of(cls, verdict: Verdict, classes: dict[str, str]) -> CastingOutput:
        return cls((), KINDS, np.zeros(0), verdict.lift, verdict=verdict).merged(classes)

    def encode(self, labels: np.ndarray) -> np.ndarray:
        return encode(labels)[:, : len(KINDS)]

    def _kind_probabilities(self, raw: np.ndarray) -> np.ndarray:
        return self.verdict.kinds(Raw.of(raw))

    def _best(self, kinds: np.ndarray) -> np.ndarray:
        solved = kinds[:, SOLVED].sum(axis=1) >= kinds[:, SOLVED.stop :].max(axis=1)
        eligible = solved[:, None] == (np.arange(len(KINDS)) < SOLVED.stop)
        return self.membership.argmax(axis=1)[(kinds * eligible).argmax(axis=1)]

    def _sharpened(self, trials: Sequence[HeldOut]) -> CastingOutput:
        return replace(self, verdict=self.verdict.calibrated(trials))


@stored("named phases", "verdict")
@dataclass(frozen=True)
class FormsOutput:
    """The probability of each named phase. Several can form, or none, so they need not add up to one."""

    verdict: Verdict
    classes = NAMED

    def encode(self, labels: np.ndarray) -> np.ndarray:
        """A fit learns the kinds, each named phase, and whether a label names its compounds at all."""
        kinds, named = np.split(encode(labels), [len(KINDS)], axis=1)
        found = named == 1
        all_stated = ~np.isnan(named).any(axis=1) & (kinds[:, COMPOUNDS].sum(axis=1) == 1)
        return np.c_[kinds, found, found.any(axis=1) | all_stated]

    def truth(self, labels: np.ndarray) -> np.ndarray:
        return _listed(encode(labels)[:, len(KINDS) :] == 1, " + ")

    def values(self, raw: np.ndarray) -> np.ndarray:
        return self.verdict.forms(Raw.of(raw))

    def prediction(self, target: str, raw: np.ndarray, gaps: np.ndarray, reason: np.ndarray) -> Prediction:
        values = self.values(raw)
        probabilities = dict(zip(NAMED, values.T, strict=True))
        return Prediction(
            target, _listed(values > 0.5, " + "), reason, (), probabilities, _listed(values >= POSSIBLE)
        )

    def calibrated(self, trials: Sequence[HeldOut]) -> FormsOutput:
        return FormsOutput(self.verdict.calibrated(trials))


def _listed(members: np.ndarray, *separator: str) -> np.ndarray:
    return class_sets([*NAMED, NO_NAMED_PHASE], np.c_[members, ~members.any(axis=1)], *separator)
