"""Evaluate candidates against goals: the quick constraints first, and the slower ones on what is left."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from heacore.chemistry.alloys import Alloys
from heacore.design.criteria import MODEL_EFFORT
from heacore.design.goals import Goals
from heacore.design.space import Space
from heacore.model.model import CHUNK
from heacore.parallel import parallel
from heacore.progress import Progress
from heacore.stats import rounded

TASK_SIZE = 4 * CHUNK
WORST = 1e4  # Stands for an unknown or infinite stability, where that is an objective.


class Survivors(NamedTuple):
    """The candidates that meet every constraint."""

    numbers: np.ndarray  # In the Space.
    gains: np.ndarray  # Candidates × objectives, signed so that more is better.
    inside: np.ndarray  # Whether each lies within the data.
    removed: np.ndarray  # Batches × constraints: how many of those that reached it each removed.

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def sift_space(space: Space, goals: Goals, progress: Progress) -> Survivors:
    tasks = [(space, goals, start) for start in range(0, space.size, TASK_SIZE)]
    return Survivors.joined(
        parallel(_sift_slice, tasks, progress, f"Searching {space.size:,} candidates in batches")
    )


def _sift_slice(space: Space, goals: Goals, start: int) -> Survivors:
    numbers = np.arange(start, min(start + TASK_SIZE, space.size), dtype=np.int32)
    return sift(space.take(numbers), numbers, goals)


def sift(alloys: Alloys, numbers: np.ndarray, goals: Goals) -> Survivors:
    gains = np.zeros((len(numbers), len(goals.objectives)))
    inside = np.ones(len(numbers), dtype=bool)
    removed = np.zeros((1, len(goals.constraints)), dtype=int)
    for effort in sorted({MODEL_EFFORT, *map(goals.criteria.effort, goals.columns)}):
        if not len(numbers):
            break
        step = Survivors.joined(_sift_once(chunk, goals, effort) for chunk in alloys.chunks(CHUNK))
        keep = step.numbers
        alloys, numbers = alloys[keep], numbers[keep]
        gains = (gains + step.gains)[keep]
        inside = (inside & step.inside)[keep]
        removed += step.removed.sum(axis=0)
    return Survivors(numbers, gains, inside, removed)


def _sift_once(alloys: Alloys, goals: Goals, effort: int) -> Survivors:
    """Judge every alloy on the columns of one effort. In place of its number stands whether it passes."""
    samples = goals.criteria.samples(alloys)
    names = [name for name in goals.columns if goals.criteria.effort(name) == effort]
    columns = goals.criteria.compute(samples, names)
    everyone = np.ones(len(alloys), dtype=bool)
    holds = np.array(
        [everyone, *(c.holds(columns) if c.column in names else everyone for c in goals.constraints)]
    )
    gains = np.column_stack(
        [
            sign * rounded(columns[name]) if name in names else ~everyone
            for name, sign in goals.objectives.items()
        ]
    )
    return Survivors(
        np.logical_and.reduce(holds),
        np.nan_to_num(gains, nan=-WORST, neginf=-WORST, posinf=WORST),
        goals.within_data(samples) if effort == MODEL_EFFORT else everyone,
        (~holds[1:]).sum(axis=1)[None],
    )
