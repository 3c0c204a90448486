"""The outputs of the built-in strength and ductility models."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Self

import numpy as np

from heacore.chemistry.strengthening import ROOM, solution_strength
from heacore.data.properties import ZERO_CELSIUS
from heacore.model.outputs import HeldOut, NumericOutput
from heacore.model.prediction import Prediction
from heacore.schema import stored
from heacore.stats import logistic, most_likely

NODES = np.array([-0.2, -0.1, 0, 0.12, 0.25, 0.37, 0.49, 0.61, 0.8])  # Of `warmth`.
CURVE_INPUTS = ("condition:temperature", "mean_melting_point", "solution_stress", "solution_barrier")
WORKED = ("condition:processing=wrought", "condition:processing=powder")
PHYSICS_SHARE = 0.5  # Of the logarithm: the kernel corrects the physical curve, and the trees do without it.
SOFTENING = 5.0  # The usual fall of the logarithm with `creep`, to which both learners return.
_CURVE = slice(len(NODES), len(NODES) + len(CURVE_INPUTS))
_ROOM_NODE = NODES.tolist().index(0)

COMPRESSED = "condition:test=compression"
UNBROKEN = 50  # Percent strain at which compression tests are stopped.
THRESHOLDS = (5, 10, 20)  # Percent


def span(melting: np.ndarray) -> np.ndarray:
    return np.maximum(melting - ROOM, 100)


def warmth(kelvin: np.ndarray, melting: np.ndarray) -> np.ndarray:
    """Return temperatures on a scale from 0 at room temperature to 1 at the melting point."""
    return (kelvin - ROOM) / span(melting)


def node_temperatures(melting: np.ndarray) -> np.ndarray:
    return np.maximum(ROOM + NODES * span(melting)[:, None], 0)


def solid_share(kelvin: np.ndarray, melting: np.ndarray) -> np.ndarray:
    """Return the factor that takes any strength to nothing at the melting point."""
    return np.maximum(1 - (kelvin / melting) ** 6, 0)


def creep(at: np.ndarray) -> np.ndarray:
    """Return the warmth beyond that at which diffusion starts to soften an alloy."""
    return 0.05 * np.logaddexp(0, (at - 0.4) / 0.05)


def _falling(levels: np.ndarray) -> np.ndarray:
    """Let no node be stronger than a colder one. That at room temperature is the best known, and stays."""
    colder = np.maximum.accumulate(levels[:, _ROOM_NODE::-1], axis=1)
    return np.hstack([colder[:, :0:-1], np.minimum.accumulate(levels[:, _ROOM_NODE:], axis=1)])


def _interpolated(levels: np.ndarray, at: np.ndarray) -> np.ndarray:
    """Evaluate each row's monotone cubic at its own point, which SciPy's PCHIP cannot do."""
    widths = np.diff(NODES)
    chords = np.minimum(np.diff(levels) / widths, -1e-12)
    slopes = np.c_[chords[:, 0], 2 / (1 / chords[:, :-1] + 1 / chords[:, 1:]), chords[:, -1]]
    rows, left = np.arange(len(at)), np.clip(np.searchsorted(NODES, at) - 1, 0, len(widths) - 1)
    inside = np.clip(at, NODES[0], NODES[-1])
    t = (inside - NODES[left]) / widths[left]
    chord, start, end = chords[rows, left], slopes[rows, left], slopes[rows, left + 1]
    rise = t * (start + t * (3 * chord - 2 * start - end + t * (start + end - 2 * chord)))
    return levels[rows, left] + widths[left] * rise + chord * (at - inside)


@stored("strength", "scale floor ceiling width growth reach stretch aim worked heat")
@dataclass(frozen=True)
class StrengthOutput(NumericOutput):
    """A smooth curve that falls with heat.

    The response is a logarithm at each node, and then `CURVE_INPUTS` and `WORKED`.

    Attributes:
        worked: How much wider the interval is for those routes, whose grain sizes vary most.
        heat: How fast it narrows with warmth.
    """

    worked: float = 1.0
    heat: float = 0.0

    def values(self, raw: np.ndarray) -> np.ndarray:
        celsius, melting, stress, barrier = raw[:, _CURVE].T
        kelvin = celsius + ZERO_CELSIUS
        physics = solution_strength(stress[:, None], barrier[:, None], node_temperatures(melting))
        levels = _falling(raw[:, : len(NODES)] + PHYSICS_SHARE * np.log(physics) - SOFTENING * creep(NODES))
        strength = np.exp(_interpolated(levels, warmth(kelvin, melting))) * solid_share(kelvin, melting)
        return np.minimum(strength, self.ceiling)[:, None]

    def _spread(self, raw: np.ndarray, value: np.ndarray, gaps: np.ndarray) -> np.ndarray:
        celsius, melting, *_ = raw[:, _CURVE].T
        narrowing = np.exp(-self.heat * np.clip(warmth(celsius + ZERO_CELSIUS, melting), 0, 1))
        return (
            super()._spread(raw, value, gaps) * self.worked ** raw[:, _CURVE.stop :].sum(axis=1) * narrowing
        )

    def _shapes(self) -> list[Self]:
        options = product(super()._shapes(), (1.0, 1.5, 2.0), (0.0, 1.0))
        return [replace(shape, worked=worked, heat=heat) for shape, worked, heat in options if shape.growth]

    def _least(self, value: np.ndarray) -> np.ndarray:
        return value / 10


@stored("ductility", "scale floor ceiling width growth reach stretch aim odds")
@dataclass(frozen=True)
class DuctilityOutput(NumericOutput):
    """Strain to fracture, and the chance of passing each threshold. The response ends with `COMPRESSED`.

    Attributes:
        odds: The slopes of the log odds in tension and in compression, and their shift.
    """

    odds: Sequence[float] = (1, 1, 0)

    def values(self, raw: np.ndarray) -> np.ndarray:
        return np.minimum(super().values(raw[:, :1]), np.where(raw[:, 1:] > 0.5, UNBROKEN, np.inf))

    def _chances(self, raw: np.ndarray, gaps: np.ndarray, odds: np.ndarray) -> np.ndarray:
        slope = np.where(raw[:, 1] > 0.5, odds[1], odds[0]) / (1 + gaps @ [self.reach, self.stretch])
        return logistic(slope[:, None] * (raw[:, :1] - np.sqrt(THRESHOLDS) + odds[2]))

    def prediction(self, target: str, raw: np.ndarray, gaps: np.ndarray, reason: np.ndarray) -> Prediction:
        chances = self._chances(raw, gaps, np.array(self.odds))
        probabilities = {f"over_{percent}": p for percent, p in zip(THRESHOLDS, chances.T, strict=True)}
        return replace(super().prediction(target, raw, gaps, reason), probabilities=probabilities)

    def calibrated(self, trials: Sequence[HeldOut]) -> Self:
        covering = super().calibrated(trials)
        hardest = trials[-1]

        def likelihoods(odds: np.ndarray) -> np.ndarray:
            chances = covering._chances(hardest.raw, hardest.gaps, odds)
            return np.where(hardest.observed[:, None] > THRESHOLDS, chances, 1 - chances)

        return replace(covering, odds=most_likely(likelihoods, np.array(self.odds, dtype=float), 2).tolist())
