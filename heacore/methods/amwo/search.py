"""One optimizer's search for an ensemble, with the transfer step and the representative set."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from heacore.data.dataset import Dataset
from heacore.methods.amwo.brdpc import brdpc
from heacore.methods.amwo.ensemble import canonical, decode, dimensions
from heacore.methods.amwo.history import History, usual_components
from heacore.methods.amwo.meta import MetaLearner
from heacore.methods.amwo.optimizers import (
    AdaptiveWalrus,
    DifferentialEvolution,
    Optimizer,
    RandomSearch,
    Walrus,
)
from heacore.methods.amwo.transfer import Clustering, Representatives, best_match, transferred, unit_scaled

PROPOSALS = 5  # Random walruses that the meta-learner ranks for each place in the first population.


@dataclass(frozen=True)
class Method:
    optimizer: type[Optimizer]
    transfer: bool = True
    cluster: Clustering = brdpc


METHODS = {
    "MTL-AMWO": Method(AdaptiveWalrus),
    "MTL-WO": Method(Walrus),
    "M-FNAS (DE)": Method(DifferentialEvolution, transfer=False),
    "Random search": Method(RandomSearch, transfer=False),
}


class Search:
    """Steps 7–18 of the paper's framework, one iteration at a time."""

    def __init__(
        self, method: Method, meta: MetaLearner, histories: Sequence[History], seed: Sequence[int]
    ) -> None:
        self.method, self.meta, self.histories = method, meta, histories
        self.pool = meta.pool
        self.settings = s = meta.pool.settings
        self.rng = np.random.default_rng(seed)  # Methods that share a seed start from one population.
        self.visited: list[tuple[np.ndarray, np.ndarray]] = []
        bounds = np.zeros(dimensions(self.pool)), np.ones(dimensions(self.pool))
        self.optimizer = method.optimizer(
            self._fitness,
            bounds,
            self.rng,
            size=s.population,
            iterations=s.iterations,
            printed=s.rules == "printed",
        )
        if s.fitness == "measured":
            proposals = self.rng.random((PROPOSALS * s.population, dimensions(self.pool)))
            self.optimizer.positions = proposals[np.argsort(-meta(proposals))[: s.population]]
        self.interval = max(1, int(np.ceil(self.rng.random() * s.iterations)))  # The paper's ⌈μT⌉.
        self.representatives: Representatives | None = None
        self.clusters: tuple[np.ndarray, ...] = ()  # Points, labels and fitness at the transfer step.
        self.transfer: dict[str, Any] = {"history": "", "similarity": np.nan, "replaced": 0}

    def _fitness(self, positions: np.ndarray) -> np.ndarray:
        is_estimated = self.settings.fitness == "estimated"
        scores = (
            self.meta(positions) if is_estimated else self.pool.measure(decode(positions, self.pool.levels))
        )
        self.visited.append((positions.copy(), scores))
        return scores

    def step(self) -> float:
        """Advance one iteration, and return the best fitness so far."""
        optimizer, s = self.optimizer, self.settings
        optimizer.step()
        finished = optimizer.iteration == s.iterations
        if optimizer.iteration == min(s.transfer_at, s.iterations) and self.method.transfer:
            self._cluster_and_transfer()
        elif self.representatives and (optimizer.iteration % self.interval == 0 or finished):
            self.representatives.update(optimizer.positions, optimizer.scores)
        return float(optimizer.leader_scores[0])

    def _cluster_and_transfer(self) -> None:
        optimizer, s = self.optimizer, self.settings
        points = self.meta.features(optimizer.positions)
        (scaled,) = unit_scaled(points)
        labels = self.method.cluster(scaled)
        self.clusters = scaled, labels, optimizer.scores.copy()
        self.representatives = Representatives(optimizer.positions, optimizer.scores, labels)
        if not self.histories:
            return
        offered = [self.meta.features(np.array(h.solutions), h.statistics) for h in self.histories]
        match = best_match(points, offered, self.method.cluster, printed=s.rules == "printed")
        history = self.histories[match.index]
        others = np.delete(np.arange(s.population), optimizer.scores.argmax())
        chosen = self.rng.choice(others, match.replacements(s.population), replace=False)
        ours = canonical(optimizer.positions[chosen], self.pool.levels)
        theirs = canonical(np.array(history.solutions)[match.nearest[chosen]], self.pool.levels)
        genes = np.s_[:, :, self.pool.lasting]
        ours[genes] = transferred(ours[genes], theirs[genes], self.rng, printed=s.rules == "printed")
        optimizer.replace(chosen, ours.reshape(len(chosen), -1))
        self.transfer = {"history": history.name, "similarity": match.similarity, "replaced": len(chosen)}

    def history(self, seen: Dataset) -> History:
        """Return what the library keeps of this search on these rows."""
        best = self.representatives.positions if self.representatives else self.optimizer.leaders[:1]
        return History(
            name=seen.name,
            problem=seen.fingerprint,
            layout=self.settings.layout,
            components=usual_components(seen),
            formulas=seen.alloys.formulas(),
            statistics=self.pool.statistics.round(5).tolist(),
            solutions=np.vstack([best, np.unique(self.optimizer.positions, axis=0)]).round(3).tolist(),
            representatives=len(best),
        )


def fittest(searches: Sequence[Search]) -> np.ndarray:
    """Return, decoded, the best distinct walruses that these searches met, by their own fitness."""
    pool = searches[0].pool
    visited = (batch for search in searches for batch in search.visited)
    positions, scores = map(np.concatenate, zip(*visited, strict=True))
    ranked = decode(
        positions[np.argsort(-scores, kind="stable")[: 100 * pool.settings.averaged]], pool.levels
    )
    _, first = np.unique(ranked, axis=0, return_index=True)
    return ranked[np.sort(first)[: pool.settings.averaged]]
