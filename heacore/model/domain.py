"""How far an alloy lies from the measured ones, and whether that is too far."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from heacore.chemistry.alloys import SAME_ALLOY, Alloys
from heacore.compiled import largest_overlap
from heacore.data.samples import Condition, Samples

FARTHEST = 0.35  # Share of atoms that may differ from the nearest measured alloy.
MARGIN = 0.03  # Atomic fraction by which an element may exceed what the data support.
TRACE = 0.002  # And that passes of an element which no measured alloy holds.
SUPPORT = 3  # Measured alloys needed to support an amount of an element.
_PARTS = 60_000  # Fractions as whole numbers, for the compiled search.


def distances(alloy: Alloys, known: Alloys) -> np.ndarray:
    """Return the share of one alloy's atoms that must be swapped to make each known alloy."""
    return np.maximum(1 - np.minimum(known.over(alloy.elements), alloy.fractions[0]).sum(axis=1), 0)


@dataclass(frozen=True, eq=False)
class Domain:
    known: Alloys
    conditions: Sequence[Condition] = ()

    @cached_property
    def _distinct(self) -> Alloys:
        return self.known[np.unique(self.known.groups(), return_index=True)[1]]

    @cached_property
    def _parts(self) -> dict[str, np.ndarray]:
        parts = np.rint(self._distinct.fractions.T * _PARTS).astype(np.uint16)
        return dict(zip(self.known.elements, parts, strict=True))

    @cached_property
    def supported(self) -> dict[str, float]:
        """The largest fraction of each element that several measured alloys reach.

        Among multi-element alloys, a few binaries say little about an element and do not count.
        """
        components = self._distinct.components
        held = self.known.present
        ranked = np.sort(self._distinct.over(held)[components >= min(3, np.median(components))], axis=0)
        return dict(zip(held, ranked[-min(SUPPORT, len(ranked))].tolist(), strict=True))

    def distance(self, alloys: Alloys) -> np.ndarray:
        """Return the share of atoms by which each alloy differs from the nearest measured one."""
        overlap = np.zeros(len(alloys))
        if shared := [symbol for symbol in alloys.elements if symbol in self._parts]:
            queries = np.rint(alloys.over(shared) * _PARTS).astype(np.uint16, order="C")
            largest_overlap(queries, np.array([self._parts[symbol] for symbol in shared]), overlap)
        return np.maximum(1 - overlap / _PARTS, 0)

    def gaps(self, alloys: Alloys) -> np.ndarray:
        """Return each alloy's distance, and its share of atoms beyond what the data support."""
        distance = self.distance(alloys)
        limits = np.array([self.supported.get(symbol, 0) for symbol in alloys.elements])
        return np.c_[distance, np.minimum(np.maximum(alloys.fractions - limits, 0).sum(axis=1), distance)]

    def assess(self, samples: Samples) -> tuple[np.ndarray, np.ndarray]:
        """Return each sample's gaps, and why it lies outside the data; an empty text if it does not."""
        alloys = samples.alloys
        if self.known not in alloys.computed:
            gaps = self.gaps(alloys)
            alloys.computed[self.known] = gaps, self._reasons(alloys, gaps[:, 0])
        gaps, reason = alloys.computed[self.known]
        for condition in reversed(self.conditions):
            if condition.name in samples.conditions or condition.varies:
                reason = np.where(condition.excludes(condition.values(samples)), condition.extent, reason)
        return gaps, reason

    def _reasons(self, alloys: Alloys, distance: np.ndarray) -> np.ndarray:
        limits = [self.supported[s] + MARGIN if s in self.supported else TRACE for s in alloys.elements]
        excess = np.column_stack([np.full(len(alloys), 1e-9), alloys.fractions - limits])
        cause = np.where(distance < 2 * SAME_ALLOY, 0, excess.argmax(axis=1))
        cause[(cause == 0) & (distance > FARTHEST + 1e-4)] = -1
        reasons = [
            "",
            *(_too_much(symbol, self.supported.get(symbol)) for symbol in alloys.elements),
            f"Over {FARTHEST:.0%} of its atoms differ from the nearest measured alloy.",
        ]
        return np.array(reasons, dtype=object)[cause]


def _too_much(symbol: str, limit: float | None) -> str:
    if limit is None:
        return f"No measured alloy holds {symbol}."
    if limit == 0:
        return f"Fewer than {SUPPORT} comparable measured alloys hold {symbol}."
    return f"The measured alloys support up to {100 * limit:.0f} at% {symbol}."
