"""Match a problem to earlier ones and borrow their solutions (MTL-AMWO paper, Eq. 19–21)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from scipy.spatial.distance import cdist, pdist

from heacore.methods.amwo.brdpc import brdpc
from heacore.stats import median_distance, mmd

Clustering = Callable[[np.ndarray], np.ndarray]
LEAST_SHARE, MOST_SHARE = 0.1, 0.5  # The paper's γmin and γmax.


@dataclass(frozen=True)
class Match:
    """The most similar history, and the nearest of its points to each target point."""

    index: int
    similarity: float
    nearest: np.ndarray

    def replacements(self, population: int) -> int:
        return round(population * (LEAST_SHARE + (MOST_SHARE - LEAST_SHARE) * min(self.similarity, 1)))


def unit_scaled(*samples: np.ndarray) -> list[np.ndarray]:
    pooled = np.vstack(samples)
    span = np.ptp(pooled, axis=0)
    return [(sample - pooled.min(axis=0)) / np.where(span > 0, span, 1) for sample in samples]


def best_match(
    target: np.ndarray, histories: Sequence[np.ndarray], cluster: Clustering = brdpc, *, printed: bool = False
) -> Match:
    """Compare clusters by MMD. The printed similarity, 1/MMD, is unbounded; ours is exp(−4·MMD)."""
    target, *sources = unit_scaled(target, *histories)
    width = median_distance(np.vstack([target, *sources]))
    wanted = _clusters(target, cluster)
    gaps: list[float] = []
    for source in sources:
        offered = _clusters(source, cluster)
        gaps.append(fmean(min(mmd(ours, theirs, width) for theirs in offered) for ours in wanted))
    index = int(np.argmin(gaps))
    similarity = 1 / max(gaps[index], 1e-12) if printed else np.exp(-4 * gaps[index])
    return Match(index, float(similarity), cdist(target, sources[index]).argmin(axis=1))


def _clusters(points: np.ndarray, cluster: Clustering) -> list[np.ndarray]:
    labels = cluster(points)
    return [points[labels == label] for label in np.unique(labels)]


def transferred(
    ours: np.ndarray, theirs: np.ndarray, rng: np.random.Generator, *, printed: bool = False
) -> np.ndarray:
    """Draw new solutions around the borrowed ones. As printed, Eq. 21 centres them on our own."""
    steps = rng.normal(size=(len(ours),) + (1,) * (ours.ndim - 1)) * (ours - theirs)
    return ours + steps if printed else theirs + 0.5 * steps


class Representatives:
    """The set L: each cluster's best solution, kept up to date as the search goes on."""

    def __init__(self, positions: np.ndarray, scores: np.ndarray, labels: np.ndarray) -> None:
        best = [int(np.argmax(np.where(labels == label, scores, -np.inf))) for label in np.unique(labels)]
        self.positions, self.scores = positions[best], scores[best]

    def update(self, positions: np.ndarray, scores: np.ndarray) -> None:
        radius = pdist(self.positions).min(initial=np.inf)
        for position, score in zip(positions, scores, strict=True):
            distances = np.linalg.norm(self.positions - position, axis=1)
            nearest = distances.argmin()
            if score > self.scores[nearest]:
                replaced = nearest if distances[nearest] < radius else self.scores.argmin()
                self.positions[replaced], self.scores[replaced] = position, score
