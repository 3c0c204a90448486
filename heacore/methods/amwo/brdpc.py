"""Balanced-relative density peaks clustering (MTL-AMWO paper, Eq. 12–18)."""

import heapq

import numpy as np
from scipy.spatial.distance import cdist


def brdpc(points: np.ndarray, clusters: int | None = None) -> np.ndarray:
    """Return a cluster number for each point; the count is found unless it is given."""
    distinct, inverse = np.unique(points, axis=0, return_inverse=True)
    if len(distinct) < 4:
        return np.zeros(len(points), dtype=int)
    distances = cdist(distinct, distinct)
    k = min(len(distinct) - 1, max(3, int(np.ceil(np.sqrt(len(distinct))))))
    near = np.zeros(distances.shape, dtype=bool)
    np.put_along_axis(near, np.argsort(distances, kind="stable")[:, 1 : k + 1], True, axis=1)
    mutual = near & near.T
    density = (mutual * (distances.max() - distances)).sum(axis=1)
    rank = np.argsort(np.argsort(-density, kind="stable"))
    candidates = np.flatnonzero((density > 0) & ~(mutual & (rank < rank[:, None])).any(axis=1))
    if not len(candidates):
        return np.zeros(len(points), dtype=int)
    separation, _ = separations(distances[np.ix_(candidates, candidates)], rank[candidates])
    credibility = _balanced_density(density, near, mutual)[candidates] * separation
    centres = candidates[most_credible(credibility, clusters, k)]
    return _grow(centres, distances, near, mutual)[inverse]


def _balanced_density(density: np.ndarray, near: np.ndarray, mutual: np.ndarray) -> np.ndarray:
    dense_neighbours = near & (density > 0)
    inverse = np.divide(1, density, out=np.zeros_like(density), where=density > 0)
    counts = dense_neighbours.sum(axis=1)
    relative = density * (dense_neighbours @ inverse) / np.maximum(counts, 1)
    return np.where(counts > 0, relative + mutual.sum(axis=1), 0)


def separations(distances: np.ndarray, rank: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each point's distance to its nearest denser point, and that point (Eq. 17)."""
    to_denser = np.where(rank < rank[:, None], distances, np.inf)
    separation = to_denser.min(axis=1)
    others = separation[np.isfinite(separation)]
    separation[np.isinf(separation)] = others.max() if len(others) else 1
    return separation, to_denser.argmin(axis=1)


def most_credible(credibility: np.ndarray, clusters: int | None, limit: int) -> np.ndarray:
    count = clusters or min(limit, int((credibility >= credibility.max() / 2).sum()))
    return np.argsort(-credibility, kind="stable")[:count]


def _grow(centres: np.ndarray, distances: np.ndarray, near: np.ndarray, mutual: np.ndarray) -> np.ndarray:
    """Spread labels along mutual-neighbour edges, strongest first; then attach what is left."""
    strength = (1 + near.astype(int) @ near.T) / np.maximum(distances, 1e-300)
    labels = np.full(len(distances), -1)
    edges = [(-np.inf, int(centre), label) for label, centre in enumerate(centres)]
    heapq.heapify(edges)
    while edges:
        _, point, label = heapq.heappop(edges)
        if labels[point] < 0:
            labels[point] = label
            for other in np.flatnonzero(mutual[point] & (labels < 0)):
                heapq.heappush(edges, (-strength[point, other], int(other), label))
    while len(left := np.flatnonzero(labels < 0)):
        gaps = np.where(labels >= 0, distances[left], np.inf)
        row, nearest = np.unravel_index(gaps.argmin(), gaps.shape)
        labels[left[row]] = labels[nearest]
    return labels
