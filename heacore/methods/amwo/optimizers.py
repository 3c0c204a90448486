"""The walrus optimizer (WO), its adaptive-migration form (AMWO) and differential evolution.

Each maximizes a batched fitness over a box and spends one evaluation per member per `step`, so
equal populations and iterations are equal budgets. `printed` restores the papers' own rules.
"""

from collections.abc import Callable

import numpy as np
from scipy.stats import qmc

Fitness = Callable[[np.ndarray], np.ndarray]  # members × dimensions → members
LEVY_SIGMA = 0.6966  # Mantegna's σ for an exponent of 1.5.


class Optimizer:
    """A population, its fitness, and the two best positions seen so far."""

    def __init__(
        self,
        fitness: Fitness,
        bounds: tuple[np.ndarray, np.ndarray],
        rng: np.random.Generator,
        *,
        size: int = 40,
        iterations: int = 100,
        printed: bool = False,
    ) -> None:
        self.fitness, self.rng = fitness, rng
        self.low, self.high = bounds
        self.iterations, self.printed = iterations, printed
        self.positions = rng.uniform(self.low, self.high, (size, len(self.low)))
        self.scores = np.full(size, -np.inf)
        self.leaders = self.positions[:2].copy()
        self.leader_scores = np.full(2, -np.inf)
        self.iteration = 0
        self.migrations = 0

    def step(self) -> None:
        moved = self.propose()
        self.accept(moved, self.fitness(moved))

    def propose(self) -> np.ndarray:
        """Return where the population moves to; a new one stays where it is."""
        return np.clip(self._move(), self.low, self.high) if self.iteration else self.positions

    def accept(self, moved: np.ndarray, scores: np.ndarray) -> None:
        self._select(moved, scores)
        self._update_leaders(moved, scores)
        self.iteration += 1

    def replace(self, members: np.ndarray, positions: np.ndarray) -> None:
        """Put transferred positions in place; the next step evaluates where they move to."""
        self.positions[members] = np.clip(positions, self.low, self.high)

    def _update_leaders(self, positions: np.ndarray, scores: np.ndarray) -> None:
        positions = np.vstack([self.leaders, positions])
        scores = np.r_[self.leader_scores, scores]
        best = np.argsort(-scores, kind="stable")[:2]
        self.leaders, self.leader_scores = positions[best], scores[best]

    def _move(self) -> np.ndarray:
        raise NotImplementedError

    def _select(self, moved: np.ndarray, scores: np.ndarray) -> None:
        self.positions, self.scores = moved, scores


class RandomSearch(Optimizer):
    def _move(self) -> np.ndarray:
        return self.rng.uniform(self.low, self.high, self.positions.shape)


class DifferentialEvolution(Optimizer):
    """DE/rand/1/bin, our reconstruction of the search in M-FNAS."""

    weight, crossover = 0.5, 0.9

    def _move(self) -> np.ndarray:
        size, dimensions = self.positions.shape
        order = self.rng.permutation(size)
        a, b, c = (
            self.positions[np.roll(order, shift)[np.argsort(order)]] for shift in (1, 2, 3)
        )  # Three others.
        crossed = self.rng.random((size, dimensions)) < self.crossover
        crossed[np.arange(size), self.rng.integers(dimensions, size=size)] = True
        return np.where(crossed, a + self.weight * (b - c), self.positions)

    def _select(self, moved: np.ndarray, scores: np.ndarray) -> None:
        better = scores >= self.scores
        self.positions[better], self.scores[better] = moved[better], scores[better]


class Walrus(Optimizer):
    """The walrus optimizer (Han et al. 2024).

    The printed juvenile and fleeing rules contract towards the origin, which only helps when the
    optimum lies there, so by default they are anchored on the best walrus.
    """

    _halton: qmc.Halton | None = None

    def _move(self) -> np.ndarray:
        progress = (self.iteration - 1) / self.iterations
        alpha = 1 - progress
        beta = 1 / (1 + np.exp(10 * (progress - 0.5)))
        swing = self.rng.uniform(-1, 1)
        safety = self.rng.random()
        danger = abs(2 * alpha * swing)
        if self._stagnant() or danger >= 1:
            return self._migrate(beta)
        if safety >= 0.5:
            return self._roost(alpha)
        return self._flee(swing) if danger >= 0.5 else self._gather(beta)

    def _stagnant(self) -> bool:
        return False

    @property
    def _anchor(self) -> np.ndarray | float:
        return 0.0 if self.printed else self.leaders[0]

    def _migrate(self, beta: float) -> np.ndarray:
        self.migrations += 1
        x = self.positions
        return x + beta * self.rng.random() ** 2 * (self.rng.permutation(x) - self.rng.permutation(x))

    def _roost(self, alpha: float) -> np.ndarray:
        pairs = round(0.45 * len(self.positions))
        best = self.leaders[0]
        self._halton = self._halton or qmc.Halton(len(best), rng=self.rng)
        males = self.low + (self.high - self.low) * self._halton.random(pairs)
        females = self.positions[pairs : 2 * pairs]
        young = self.positions[2 * pairs :]
        females = females + alpha * (males - females) + (1 - alpha) * (best - females)
        u, v = self.rng.normal(size=(2, *young.shape))
        levy = 0.05 * LEVY_SIGMA * u / np.abs(v) ** (2 / 3)
        distress = self.rng.random((len(young), 1))
        anchor = self._anchor
        young = anchor + distress * (best - anchor + (young - anchor) * (levy - 1))
        return np.vstack([males, females, young])

    def _flee(self, swing: float) -> np.ndarray:
        x, anchor = self.positions, self._anchor
        return anchor + swing * (x - anchor) - self.rng.random((len(x), 1)) ** 2 * np.abs(self.leaders[0] - x)

    def _gather(self, beta: float) -> np.ndarray:
        leaders = self.leaders[:, None, :]
        pull, angle = self.rng.random((2, 2, *self.positions.shape))
        steps = beta * (pull - 1) * np.tan(np.pi * angle) * np.abs(leaders - self.positions)
        return (leaders - steps).mean(axis=0)


class AdaptiveWalrus(Walrus):
    """AMWO: migrate when the mean fitness stalls.

    As printed, that holds in the first half of the search, and one stall forces migration until then. By
    default the herd migrates to the best walrus, each changing a few of its coordinates, and goes on doing
    so for as long as that finds a better one.
    """

    least_gain, stagnation_limit = 0.01, 5  # The paper's η − 1 and ε.
    patience = 3  # Fruitless migrations after which the herd goes back to its other moves.
    _stalled = 0
    _last_mean = _last_best = -np.inf

    def _stagnant(self) -> bool:
        mean, best = float(self.scores.mean()), float(self.leader_scores[0])
        last = self._last_mean
        gained = np.isinf(last) or mean - last > self.least_gain * max(abs(last), 1e-12)
        improved = best > self._last_best
        self._last_mean, self._last_best = mean, best
        if self.printed:
            self._stalled = 0 if gained else self._stalled + 1
            return self._stalled > self.stagnation_limit and self.iteration <= self.iterations / 2
        is_migrating = self._stalled > 0
        self._stalled = (
            int(is_migrating or not gained) if improved else (self._stalled + 1) % (self.patience + 1)
        )
        return self._stalled > 0

    def _migrate(self, beta: float) -> np.ndarray:
        if self.printed or not self._stalled:
            return super()._migrate(beta)
        self.migrations += 1
        shape = self.positions.shape
        changed = self.rng.random(shape) < 2 / shape[1]
        changed[np.arange(shape[0]), self.rng.integers(shape[1], size=shape[0])] = True
        reach = (self.high - self.low) * 0.5 * self.rng.random((shape[0], 1)) ** (3 - 2 * beta)
        return self.leaders[0] + changed * reach * self.rng.normal(size=shape)
