"""Search a space that is too large to list with AMWO, from the best alloys of a coarser grid."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import cycle, islice
from typing import Any

import numpy as np

from heacore.chemistry.alloys import Alloys
from heacore.design.goals import Goals
from heacore.design.ranking import varied
from heacore.design.sieve import Survivors, sift, sift_space
from heacore.design.space import STEPS, Space
from heacore.methods.amwo.optimizers import AdaptiveWalrus, Optimizer
from heacore.progress import Progress, Rows, silent, stage

COARSE_CANDIDATES = 700_000
RANDOM_CANDIDATES = 60_000  # In place of a coarser grid, where none fits.
HERDS, WALRUSES, ITERATIONS = 8, 60, 80
PATIENCE = 8  # Iterations without a gain, after which a herd starts elsewhere.
LEADERS, LEADER_POOL, LEADER_SPACING = 24, 5000, 15  # So many, among so many, so many at% apart.
OUTSIDE, FAILED = 1e6, 2e6  # What a candidate loses: more than any objective can make up.


def decoded(space: Space, positions: np.ndarray) -> np.ndarray:
    """Return each element's steps. A position has a coordinate for each element, and one for their count.

    The elements with the largest coordinates are present, in proportion as far as their ranges allow.
    """
    low, high = space.bounds
    least, most = space.count
    counts = least + np.minimum(positions[:, -1] * (most + 1 - least), most - least).astype(int)
    merit = positions[:, :-1] + 2 * (low > 0) - 4 * (high < 1)
    present = (np.argsort(np.argsort(-merit, kind="stable")) < counts[:, None]) & (high > 0)
    low, high = np.maximum(low, 1) * present, high * present
    amounts = (positions[:, :-1] + 1e-6) * present
    for _ in range(most):  # Elements at a limit stay there, and the others make up the rest.
        total = amounts.sum(axis=1, keepdims=True)
        free = amounts * np.where(total < space.units, amounts < high, amounts > low)
        amounts = np.clip(
            amounts + (space.units - total) * free / np.maximum(free.sum(axis=1, keepdims=True), 1e-12),
            low,
            high,
        )
    return np.diff(np.floor(amounts.cumsum(axis=1) + 0.5), prepend=0).astype(np.int16)


def encoded(space: Space, alloys: Alloys) -> np.ndarray:
    least, most = space.count
    return np.c_[
        0.8 * alloys.fractions / alloys.fractions.max(axis=1, keepdims=True),
        (alloys.components - least + 0.5) / (most + 1 - least),
    ]


@dataclass
class Visited:
    """The candidates that have been judged, each once. Those that passed are numbered in order."""

    space: Space
    goals: Goals
    evaluated: int = 0
    passed: list[np.ndarray] = field(default_factory=list)  # Steps of each element.
    found: list[Survivors] = field(default_factory=list)
    # By a candidate's steps: its gains and whether it lies within the data, or None if it failed.
    outcomes: dict[bytes, np.ndarray | None] = field(default_factory=dict)
    curve: list[dict[str, Any]] = field(default_factory=list)  # The best of the first objective so far.

    @property
    def survivors(self) -> Survivors:
        return Survivors.joined(self.found)

    @property
    def step(self) -> float:
        return self.space.step

    def take(self, numbers: np.ndarray) -> Alloys:
        return self.space.alloys(np.vstack(self.passed)[numbers])

    def record(self, steps: np.ndarray, survivors: Survivors) -> None:
        first = sum(map(len, self.passed))
        self.passed.append(steps)
        self.found.append(survivors._replace(numbers=first + np.arange(len(steps))))
        self.outcomes |= zip(
            map(np.ndarray.tobytes, steps), np.c_[survivors.gains, survivors.inside], strict=True
        )

    def judge(self, steps: np.ndarray) -> np.ndarray:
        """Return each candidate's gains and whether it lies within the data; NaN if it fails."""
        keys = list(map(np.ndarray.tobytes, steps))
        new = steps[list({key: row for row, key in enumerate(keys) if key not in self.outcomes}.values())]
        self.outcomes |= dict.fromkeys(map(np.ndarray.tobytes, new))
        new = new[self.space.holds(new)]
        self.evaluated += len(new)
        survivors = sift(self.space.alloys(new), np.arange(len(new)), self.goals)
        self.record(new[survivors.numbers], survivors)
        failed = np.full(len(self.goals.objectives) + 1, np.nan)
        return np.array([failed if (outcome := self.outcomes[key]) is None else outcome for key in keys])

    def trace(self, iteration: int, extrapolate: bool) -> Rows:
        """Add to the curve, once a candidate that can lead the shortlist has passed."""
        found = self.survivors
        gains = found.gains[found.inside | extrapolate, 0]
        name, sign = next(iter(self.goals.objectives.items()))
        rows = (
            [{"method": "AMWO", "measure": name, "iteration": iteration, "best": sign * gains.max()}]
            if len(gains)
            else []
        )
        self.curve += rows
        return rows


def _coarser(space: Space) -> Space | None:
    """Return the finest grid within this one that can be listed."""
    grids = (replace(space, step=step) for step in STEPS if step % space.step == 0)
    return next((grid for grid in grids if 0 < grid.size <= COARSE_CANDIDATES), None)


def _survey(visited: Visited, rng: np.random.Generator, progress: Progress) -> None:
    space = visited.space
    if grid := _coarser(space):
        survivors = sift_space(grid, visited.goals, progress)
        visited.record(
            np.rint(grid.take(survivors.numbers).fractions * space.units).astype(np.int16), survivors
        )
        visited.evaluated += grid.size
    if not grid or grid.size < RANDOM_CANDIDATES:
        visited.judge(decoded(space, rng.random((RANDOM_CANDIDATES, len(space.elements) + 1))))


def _emphases(gains: np.ndarray) -> np.ndarray:
    """Return the herds' weights: alike for all objectives, or nearly all on one, to trace the front."""
    count = gains.shape[1]
    spans = np.ptp(gains, axis=0) if len(gains) else np.ones(count)
    options = np.vstack([np.ones(count), np.eye(count) + 1e-3])[: 1 if count == 1 else None]
    return options / np.where(spans > 0, spans, 1)


def _fitness(outcomes: np.ndarray, weights: np.ndarray, extrapolate: bool) -> np.ndarray:
    outside = (outcomes[:, -1] == 0) & (not extrapolate)
    return np.nan_to_num(outcomes[:, :-1] @ weights - OUTSIDE * outside, nan=-FAILED)


def _leaders(visited: Visited, weights: np.ndarray, extrapolate: bool) -> Iterator[np.ndarray]:
    """Yield the positions of the varied best so far."""
    found = visited.survivors
    order = np.argsort(-_fitness(np.c_[found.gains, found.inside], weights, extrapolate))[:LEADER_POOL]
    yield from encoded(visited.space, visited.take(order[varied(visited, order, LEADERS, LEADER_SPACING)]))


@dataclass
class _Herd:
    """Walruses that refine one leader after another, and then roam from random places."""

    start: Callable[[], Optimizer]
    weights: np.ndarray
    leaders: Iterator[np.ndarray]
    idle: int = PATIENCE

    def propose(self) -> np.ndarray:
        if self.idle >= PATIENCE:
            self.walruses = walruses = self.start()
            if (leader := next(self.leaders, None)) is not None:
                scatter = (
                    walruses.rng.normal(size=walruses.positions.shape)
                    * np.linspace(0, 0.2, WALRUSES)[:, None]
                )
                walruses.replace(np.arange(WALRUSES), leader + scatter)
        return self.walruses.propose()

    def accept(self, moved: np.ndarray, scores: np.ndarray) -> None:
        self.idle = 0 if scores.max() > self.walruses.leader_scores[0] else self.idle + 1
        self.walruses.accept(moved, scores)


def roam(
    space: Space,
    goals: Goals,
    extrapolate: bool = False,
    progress: Progress = silent,
    *,
    optimizer: type[Optimizer] = AdaptiveWalrus,
    survey: bool = True,
    seed: int = 0,
) -> Visited:
    """Survey a coarser grid, and then let several herds refine its best alloys, all judged in one batch."""
    visited = Visited(space, goals)
    rng = np.random.default_rng(seed)
    if survey:
        _survey(visited, rng, stage(progress, 0, 0.5))
    else:
        visited.judge(decoded(space, rng.random((WALRUSES, len(space.elements) + 1))))
    box = np.zeros(len(space.elements) + 1), np.ones(len(space.elements) + 1)
    start = partial(optimizer, np.zeros_like, box, rng, size=WALRUSES, iterations=ITERATIONS)
    emphases = [
        (weights, _leaders(visited, weights, extrapolate)) for weights in _emphases(visited.survivors.gains)
    ]
    herds = [_Herd(start, *emphasis) for emphasis in islice(cycle(emphases), HERDS)]
    for iteration in range(ITERATIONS):
        moves = [herd.propose() for herd in herds]
        outcomes = np.split(visited.judge(decoded(space, np.vstack(moves))), HERDS)
        for herd, moved, outcome in zip(herds, moves, outcomes, strict=True):
            herd.accept(moved, _fitness(outcome, herd.weights, extrapolate))
        rows = visited.trace(iteration, extrapolate)
        progress(0.5 + 0.5 * iteration / ITERATIONS, f"AMWO: iteration {iteration + 1} of {ITERATIONS}", rows)
    return visited
