"""Splits, scores, and the statistics that several methods share."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

COVERAGE = 0.9
Split = tuple[np.ndarray, np.ndarray]  # Training rows, held-out rows.


def grouped_folds(groups: np.ndarray, count: int, seed: int, labels: np.ndarray | None = None) -> list[Split]:
    """Split rows into folds of like size and class mix, never splitting a group.

    Scikit-learn's StratifiedGroupKFold is some twenty times slower, and refuses very small tables.
    """
    rng = np.random.default_rng(seed)
    _, groups = np.unique(groups, return_inverse=True)
    codes = np.zeros_like(groups) if labels is None else np.unique(labels, return_inverse=True)[1]
    shares = np.zeros((groups.max() + 1, codes.max() + 1))
    np.add.at(shares, (groups, codes), 1 / np.bincount(codes)[codes])
    order = rng.permutation(len(shares))
    order = order[np.argsort(-np.ceil(np.log2(np.bincount(groups)[order]) / 2), kind="stable")]
    loads = np.zeros((count, shares.shape[1]))
    fold_of = np.zeros(len(shares), dtype=int)
    for group in order:  # Large groups first, each into the fold that most lacks its classes.
        fold_of[group] = np.argmin(loads @ shares[group] + 1e-9 * loads.sum(axis=1))
        loads[fold_of[group]] += shares[group]
    folds = fold_of[groups]
    return [(np.flatnonzero(folds != k), np.flatnonzero(folds == k)) for k in np.unique(folds)]


def class_scores(observed: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    hits = observed == predicted
    recalls = [hits[observed == label].mean() for label in np.unique(observed)]
    return {"accuracy": float(hits.mean()), "balanced_accuracy": float(np.mean(recalls))}


def rmse(observed: np.ndarray, predicted: np.ndarray) -> float:
    return float(np.sqrt(np.mean((observed - predicted) ** 2)))


def numeric_scores(observed: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    """Return MAE, RMSE, R², NRMSE (RMSE over the mean observation) and mean relative error."""
    errors = np.abs(observed - predicted)
    root = rmse(observed, predicted)
    nonzero = observed != 0
    return {
        "mae": float(errors.mean()),
        "rmse": root,
        "r2": 1 - root**2 / observed.var() if observed.var() else np.nan,
        "nrmse": root / abs(observed.mean()) if observed.mean() else np.nan,
        "mre": float(np.mean(errors[nonzero] / np.abs(observed[nonzero]))) if nonzero.any() else np.nan,
    }


def conformal_quantile(scores: np.ndarray, coverage: float = COVERAGE) -> float:
    """Return the score that a new case stays within at this rate, or the largest seen."""
    rank = min(int(np.ceil((len(scores) + 1) * coverage)), len(scores))
    return float(np.sort(scores)[rank - 1])


def logistic(log_odds: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(log_odds / 2)) / 2


def logit(chance: np.ndarray) -> np.ndarray:
    return np.log(chance / (1 - chance))


def most_likely(chances: Callable[[np.ndarray], np.ndarray], prior: np.ndarray, positive: int) -> np.ndarray:
    """Return the weights that make the observations likeliest, under a unit normal prior.

    Args:
        chances: Gives the probability of each observation, for some weights.
        positive: How many of the leading weights may not fall below zero.
    """
    from scipy.optimize import minimize

    def surprise(weights: np.ndarray) -> float:
        return float(((weights - prior) ** 2).sum() / 2 - np.log(chances(weights) + 1e-4).sum())

    bounds = [(0 if i < positive else -10, 10) for i in range(len(prior))]
    return minimize(surprise, prior, bounds=bounds, tol=1e-7).x


def pearson(matrix: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return each column's correlation with the values; zero for a constant column."""
    matrix = matrix - matrix.mean(axis=0)
    values = values - values.mean()
    norms = np.linalg.norm(matrix, axis=0) * np.linalg.norm(values)
    return np.divide(values @ matrix, norms, out=np.zeros(matrix.shape[1]), where=norms > 1e-12)


def squared_distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    distances = (-2 * first) @ second.T
    distances += (first**2).sum(axis=1)[:, None]
    distances += np.einsum("ij,ij->i", second, second)
    return np.maximum(distances, 0, out=distances)


def median_distance(points: np.ndarray) -> float:
    points = points[:: 1 + len(points) // 1000]
    distances = np.sqrt(squared_distances(points, points))
    return float(np.median(distances[distances > 1e-6])) if (distances > 1e-6).any() else 1.0


def mmd(first: np.ndarray, second: np.ndarray, width: float) -> float:
    """Return the biased squared maximum mean discrepancy, under a Gaussian kernel."""
    first, second = first[:: 1 + len(first) // 1000], second[:: 1 + len(second) // 1000]

    def similarity(a: np.ndarray, b: np.ndarray) -> float:
        return float(np.exp(-squared_distances(a, b) / (2 * width**2)).mean())

    return max(similarity(first, first) + similarity(second, second) - 2 * similarity(first, second), 0)


def standardizer(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return column means and standard deviations, with 1 for a constant column."""
    mean, spread = matrix.mean(axis=0), matrix.std(axis=0)
    return mean, np.where(spread > 1e-9 * np.maximum(np.abs(mean), 1e-3), spread, 1)


def rounded(values: ArrayLike) -> np.ndarray:
    """Round away the noise of floating-point sums: to about ten significant figures, whatever the scale."""
    mantissa, exponent = np.frexp(np.asarray(values, dtype=float))
    return np.ldexp(mantissa.round(10), exponent)
