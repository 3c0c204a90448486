"""From a raw response to what users read: probabilities and sets, or values and intervals."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress, product
from operator import itemgetter
from typing import Protocol, Self

import numpy as np

from heacore.chemistry.phases import in_phase_order
from heacore.model.prediction import SET_SEPARATOR, Prediction
from heacore.schema import stored
from heacore.stats import COVERAGE, conformal_quantile

RARE_SHARE = 0.1  # Rarer classes have their odds lifted, or they would hardly ever be named.
SET_REACH = 5.0  # A set's threshold halves for every 14 at% from the nearest training alloy.
STRETCH = 6.0  # The least at which intervals cover 85% of each element that is left out of Borg's table.
_SCALES: dict[str, tuple[Callable[[np.ndarray], np.ndarray], ...]] = {  # There, and back.
    "linear": (np.asarray, np.asarray),
    "root": (np.sqrt, lambda raw: np.maximum(raw, 0) ** 2),
    "log": (np.log, lambda raw: np.exp(np.minimum(raw, 700))),
}
_FLOOR = 0.002  # No class is impossible.


@dataclass(frozen=True)
class HeldOut:
    """Raw responses to rows that the predictor never saw, with what was observed."""

    raw: np.ndarray
    observed: np.ndarray
    gaps: np.ndarray  # As `Domain.gaps` gives them.

    def __getitem__(self, rows: np.ndarray) -> HeldOut:
        return HeldOut(self.raw[rows], self.observed[rows], self.gaps[rows])


class Output(Protocol):
    """Turns observations into what a fit learns, and the fit's raw response into a prediction."""

    @property
    def classes(self) -> Sequence[str]: ...
    def encode(self, observed: np.ndarray, /) -> np.ndarray: ...
    def truth(self, observed: np.ndarray, /) -> np.ndarray: ...
    def values(self, raw: np.ndarray) -> np.ndarray: ...
    def prediction(
        self, target: str, raw: np.ndarray, gaps: np.ndarray, reason: np.ndarray
    ) -> Prediction: ...
    def calibrated(self, trials: Sequence[HeldOut]) -> Self: ...


@stored("classes", "classes kinds membership lift sharpness set_threshold reach")
@dataclass(frozen=True)
class ClassOutput:
    """Probabilities of `classes`, each the sum over the learned `kinds` that belong to it.

    A set holds the classes whose probability reaches `set_threshold · exp(−reach · distance)`.
    """

    classes: Sequence[str]
    kinds: Sequence[str]
    membership: np.ndarray  # kinds × classes
    lift: np.ndarray
    sharpness: float = 1.0
    set_threshold: float = 0.1
    reach: float = 0.0

    @classmethod
    def for_labels(cls, labels: np.ndarray) -> ClassOutput:
        kinds, counts = np.unique(labels, return_counts=True)
        lift = np.sqrt(np.maximum(RARE_SHARE * len(labels) / counts, 1))
        return cls((), kinds.tolist(), np.zeros(0), lift).merged({})

    def merged(self, classes: Mapping[str, str]) -> Self:
        """Report kinds that were learned apart as one class, given as {kind: class}."""
        merged = [classes.get(kind, kind) for kind in self.kinds]
        names = in_phase_order(sorted(set(merged)))
        return replace(self, classes=names, membership=(np.array(merged)[:, None] == names).astype(float))

    def check(self) -> None:
        """Refuse names that have changed places, which a file without a checksum would not show."""
        for kind, position in zip(self.kinds, self.membership.argmax(axis=1), strict=True):
            if kind in self.classes and self.classes[position] != kind:
                raise ValueError("its class names are out of order")

    def encode(self, labels: np.ndarray) -> np.ndarray:
        return (labels[:, None] == np.array(self.kinds)).astype(float)

    def truth(self, labels: np.ndarray) -> np.ndarray:
        return np.array(self.classes)[(self.encode(labels) @ self.membership).argmax(axis=1)]

    def _kind_probabilities(self, raw: np.ndarray) -> np.ndarray:
        votes = np.maximum(raw, 1e-12)
        odds = (votes / votes.sum(axis=1, keepdims=True) * self.lift + _FLOOR) ** self.sharpness
        return odds / odds.sum(axis=1, keepdims=True)

    def values(self, raw: np.ndarray) -> np.ndarray:
        return self._kind_probabilities(raw) @ self.membership

    def _best(self, kinds: np.ndarray) -> np.ndarray:
        return (kinds @ self.membership).argmax(axis=1)

    def prediction(self, target: str, raw: np.ndarray, gaps: np.ndarray, reason: np.ndarray) -> Prediction:
        kinds = self._kind_probabilities(raw)
        values = kinds @ self.membership
        members = values >= self.set_threshold * np.exp(-self.reach * gaps[:, :1])
        best = self._best(kinds)
        members[np.arange(len(best)), best] = True
        probabilities = dict(zip(self.classes, values.T, strict=True))
        value = np.array(self.classes, dtype=object)[best]
        return Prediction(target, value, reason, (), probabilities, class_sets(self.classes, members))

    def _sharpened(self, trials: Sequence[HeldOut]) -> Self:
        raw = np.vstack([trial.raw for trial in trials])
        truth = np.vstack([self.encode(trial.observed) for trial in trials]) > 0
        options = [replace(self, sharpness=float(s)) for s in np.geomspace(0.4, 2.5, 21)]
        return max(options, key=lambda option: np.log(option._kind_probabilities(raw)[truth]).sum())

    def calibrated(self, trials: Sequence[HeldOut]) -> Self:
        """Fit the sharpness by likelihood; then take the set threshold that covers every trial."""
        best = self._sharpened(trials)
        chances = [
            (best.values(t.raw) * (self.encode(t.observed) @ self.membership)).sum(axis=1)
            * np.exp(SET_REACH * t.gaps[:, 0])
            for t in trials
        ]
        return replace(best, reach=SET_REACH, set_threshold=min(-conformal_quantile(-p) for p in chances))


def class_sets(classes: Sequence[str], members: np.ndarray, separator: str = SET_SEPARATOR) -> np.ndarray:
    """Spell out the classes that each row of a samples × classes array marks."""
    codes = np.packbits(members, axis=1)
    records = codes.view(f"V{codes.shape[1]}").ravel()  # Each distinct set is spelled out once.
    _, first, which = np.unique(records, return_index=True, return_inverse=True)
    return np.array([separator.join(compress(classes, row)) for row in members[first]], dtype=object)[which]


@stored("numbers", "scale floor ceiling width growth reach stretch aim")
@dataclass(frozen=True)
class NumericOutput:
    """A value with a 90% interval.

    A positive property is learned as its square root, or as its logarithm if it spans decades,
    since errors grow with the value.

    The half-width is `width · value^growth · (1 + reach · distance + stretch · excess)`, with the
    distance and the excess of `Domain.gaps`.
    """

    scale: str  # "linear", "root" or "log"
    floor: float
    ceiling: float
    width: float = 0.0
    growth: float = 0.0
    reach: float = 0.0
    stretch: float = 0.0
    aim: float = COVERAGE  # For the held-out rows.
    classes = ()

    @classmethod
    def for_values(cls, values: np.ndarray, scale: str = "") -> NumericOutput:
        """Choose the scale and the bounds. A scale that is asked for is used if the values are positive."""
        low, high = float(values.min()), float(values.max())
        floor = low / 4 if low > 0 else 0 if low == 0 else low - 2 * (high - low)
        scale = "linear" if low <= 0 else scale or ("log" if high > 100 * low else "root")
        return cls(scale, floor, high + 2 * (high - low))

    def encode(self, values: np.ndarray) -> np.ndarray:
        return _SCALES[self.scale][0](values)[:, None]

    def truth(self, values: np.ndarray) -> np.ndarray:
        return values

    def values(self, raw: np.ndarray) -> np.ndarray:
        return np.clip(_SCALES[self.scale][1](raw), self.floor, self.ceiling)

    def _spread(self, raw: np.ndarray, value: np.ndarray, gaps: np.ndarray) -> np.ndarray:
        return np.abs(value) ** self.growth * (1 + gaps @ [self.reach, self.stretch])

    def prediction(self, target: str, raw: np.ndarray, gaps: np.ndarray, reason: np.ndarray) -> Prediction:
        value = self.values(raw)[:, 0]
        half = self.width * self._spread(raw, value, gaps)
        return Prediction(target, value, reason, (np.maximum(value - half, self._least(value)), value + half))

    def _least(self, value: np.ndarray) -> np.ndarray | float:
        return self.floor if self.floor >= 0 else -np.inf

    def calibrated(self, trials: Sequence[HeldOut]) -> Self:
        """Take the width that covers every trial, in the shape with the best interval score."""
        return min((shape._covering(trials) for shape in self._shapes()), key=itemgetter(0))[1]

    def _shapes(self) -> list[Self]:
        growths = (0.0, 0.25, 0.5, 1.0) if self.floor > 0 else (0.0,)
        return [
            replace(self, growth=g, reach=r, stretch=STRETCH)
            for g, r in product(growths, (1.0, 2.0, 4.0, 8.0))
        ]

    def _covering(self, trials: Sequence[HeldOut]) -> tuple[float, Self]:
        """Return this shape's interval score, and itself at the width that covers every trial."""
        errors, spreads = [], []
        for trial in trials:
            value = self.values(trial.raw)[:, 0]
            errors.append(np.abs(trial.observed - value))
            spreads.append(self._spread(trial.raw, value, trial.gaps))
        width = max(conformal_quantile(e / s, self.aim) for e, s in zip(errors, spreads, strict=True))
        half = width * np.concatenate(spreads)
        misses = np.maximum(np.concatenate(errors) - half, 0)
        return float(np.mean(half + misses / (1 - COVERAGE))), replace(self, width=width)


def output_for(observed: np.ndarray) -> Output:
    return (
        NumericOutput.for_values(observed) if observed.dtype.kind == "f" else ClassOutput.for_labels(observed)
    )
