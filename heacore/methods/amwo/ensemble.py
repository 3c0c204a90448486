"""The ensembles that walruses encode.

A walrus is a point in the unit cube with a few coordinates per slot: the first picks a member of the pool,
and the others its settings. Decoded, it is a slots × genes array of level numbers.
"""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
import pandas as pd

from heacore.learn.validation import Trial
from heacore.methods.amwo.settings import Settings
from heacore.model.model import Fit


class Pool(Protocol):
    """What ensembles are made of, on the rows that a search may see."""

    settings: Settings
    levels: tuple[int, ...]  # Of each gene.
    statistics: np.ndarray  # A row for each member: the paper's SF.
    lasting: slice  # The genes that mean the same in another problem.

    def measure(self, slots: np.ndarray) -> np.ndarray:
        """Score each of some decoded walruses on rows that its members never saw."""

    def meta_features(self, slots: np.ndarray, statistics: np.ndarray) -> np.ndarray: ...

    def fits(self, choices: Sequence[np.ndarray], rows: np.ndarray) -> list[Fit]:
        """Fit on these rows, for each choice, the mean of its decoded walruses."""

    def trial(self, choice: np.ndarray) -> Trial:
        """Return held-out responses to calibrate on."""

    def described(self, choice: np.ndarray) -> pd.DataFrame: ...


def dimensions(pool: Pool) -> int:
    return pool.settings.slots * len(pool.levels)


def canonical(positions: np.ndarray, levels: Sequence[int]) -> np.ndarray:
    """Return walruses × slots × genes, with repeated members moved on and the slots sorted by member."""
    slots = positions.reshape(len(positions), -1, len(levels)).copy()
    members = levels[0]
    walrus = np.arange(len(slots))
    used = np.zeros((len(slots), members), dtype=bool)
    for slot in range(slots.shape[1]):
        wanted = np.minimum(slots[:, slot, 0] * members, members - 1).astype(int)
        detour = (np.arange(members) - wanted[:, None]) % members + members * used
        member = detour.argmin(axis=1)
        used[walrus, member] = True
        slots[:, slot, 0] = (member + 0.5) / members
    return np.take_along_axis(slots, np.argsort(slots[:, :, :1], axis=1), axis=1)


def decode(positions: np.ndarray, levels: Sequence[int]) -> np.ndarray:
    return np.minimum(canonical(positions, levels) * levels, np.array(levels) - 1).astype(int)
