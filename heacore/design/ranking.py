"""Rank candidates, find their Pareto front, and pick a varied shortlist."""

from typing import Protocol

import numpy as np
from moocore import is_nondominated

from heacore.chemistry.alloys import Alloys
from heacore.model.domain import distances

SHORTLIST_POOL = 50_000  # The shortlist is drawn from this many of the best candidates.


class Numbered(Protocol):
    """Candidates on a grid of `step` at%, known by their numbers."""

    @property
    def step(self) -> float: ...

    def take(self, numbers: np.ndarray) -> Alloys: ...


def rank(gains: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the order, best first, and the front. The front leads; then the mean scaled gain decides."""
    front = is_nondominated(gains, maximise=True, keep_weakly=True)
    span = np.ptp(gains, axis=0)
    return np.lexsort((-(gains @ (1 / np.where(span > 0, span, 1))), ~front)), front


def varied(space: Numbered, numbers: np.ndarray, count: int, spacing: float) -> np.ndarray:
    """Walk down a ranking, skipping candidates within `spacing` at% of one already chosen.

    If that leaves too few, the spacing is halved. Returns places in the ranking, in order.
    """
    if count >= len(numbers) or spacing <= space.step:
        return np.arange(min(count, len(numbers)))
    pool = space.take(numbers[: max(SHORTLIST_POOL, count)])
    nearest = np.full(len(pool), 100.0)
    chosen = np.zeros(len(pool), dtype=bool)
    while chosen.sum() < count:
        if not (open_places := (nearest >= spacing - 1e-6) & ~chosen).any():
            spacing /= 2
            continue
        chosen[place := int(open_places.argmax())] = True
        nearest = np.minimum(nearest, 100 * distances(pool[[place]], pool))
    return np.flatnonzero(chosen)
