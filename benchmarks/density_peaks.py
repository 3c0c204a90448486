"""Plain density peaks clustering, for the ablation of BRDPC."""

import numpy as np
from scipy.spatial.distance import cdist

from heacore.methods.amwo.brdpc import most_credible, separations


def density_peaks(points: np.ndarray, clusters: int | None = None) -> np.ndarray:
    """Cluster as Rodriguez and Laio (2014) do: the baseline that BRDPC is meant to beat."""
    distinct, inverse = np.unique(points, axis=0, return_inverse=True)
    if len(distinct) < 4:
        return np.zeros(len(points), dtype=int)
    distances = cdist(distinct, distinct)
    density = np.exp(-((distances / np.quantile(distances[distances > 0], 0.02)) ** 2)).sum(axis=1)
    order = np.argsort(-density, kind="stable")
    separation, parents = separations(distances, np.argsort(order))
    centres = most_credible(density * separation, clusters, int(np.ceil(np.sqrt(len(distinct)))))
    labels = np.zeros(len(distinct), dtype=int)
    labels[centres] = np.arange(len(centres))
    for point in order[1:][~np.isin(order[1:], centres)]:
        labels[point] = labels[parents[point]]
    return labels[inverse]
