"""Fit forests and kernel regressions, and export them as predictors."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy.linalg import solve
from sklearn.ensemble import ExtraTreesRegressor

from heacore.chemistry.alloys import Alloys
from heacore.chemistry.features import PHYSICAL_FEATURES, RICH_FEATURES, element_features, feature_matrix
from heacore.model.predictors import Forest, Kernel, Linear, Predictor, total_response
from heacore.stats import squared_distances, standardizer

PHYSICAL_COLUMNS = range(len(PHYSICAL_FEATURES))  # They lead the features of every blend.
TREES = 160
FOREST_SHARE = 0.4  # Of the blend; kernels make up the rest.
MAX_CENTRES = 600  # Beyond this the kernel is a Nyström approximation, so its cost stays flat.


def _extra_trees(
    features: np.ndarray, targets: np.ndarray, weights: np.ndarray, trees: int, seed: int
) -> list[Any]:
    """Fit extra trees to rows × outputs targets; one-hot targets give class probabilities."""
    leaf = 1 + len(features) // 20_000
    forest = ExtraTreesRegressor(trees, max_features=0.3, min_samples_leaf=leaf, random_state=seed)
    return forest.fit(features, targets.squeeze(), sample_weight=weights).estimators_


def fit_kernel(
    alloys: Alloys,
    features: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    *,
    columns: Sequence[int],
    seed: int,
    length: float = 0.5,
    noise: float = 0.1,
    share: float = 1,
) -> list[Predictor]:
    """Fit kernel ridge regression, the mean of a Gaussian process, on some of the features.

    `noise` is a share of the signal's variance.
    """
    chosen = _centres(alloys, seed)
    kernel = Kernel.unfitted(features, columns, length).centred_on(features[chosen])
    similarities, offset = kernel.similarities(features), np.average(targets, axis=0, weights=weights)
    if len(features) <= MAX_CENTRES:
        system, right_side = similarities + np.diag(noise / weights), targets - offset
    else:
        weighted = similarities.T * weights
        system = weighted @ similarities + noise * similarities[chosen] + 1e-6 * np.eye(len(chosen))
        right_side = weighted @ (targets - offset)
    coefficients = solve(system, right_side, assume_a="pos")
    return [replace(kernel, weights=share * coefficients), Linear.constant(share * offset)]


def _centres(alloys: Alloys, seed: int) -> np.ndarray:
    """Choose rows to centre a kernel on; each element system is as likely to give one."""
    chances, count = system_weights(alloys) ** 2, min(len(alloys), MAX_CENTRES)
    chosen = np.random.default_rng(seed).choice(len(alloys), count, replace=False, p=chances / chances.sum())
    return np.sort(chosen)


def fit_blend(
    alloys: Alloys,
    targets: np.ndarray,
    weights: np.ndarray | None = None,
    *,
    seed: int,
    trees: int = TREES,
    share: float = 1,
) -> tuple[tuple[str, ...], list[Predictor]]:
    """Average extra trees on every feature with a smooth kernel regression.

    Returns the feature names and the predictors, whose sum counts for `share` of a model.
    """
    weights = np.ones(len(alloys)) if weights is None else weights
    names = RICH_FEATURES + element_features(alloys)
    features, numeric = feature_matrix(alloys, names), targets.shape[1] == 1
    width = 0.08 if numeric else 0.2
    pooled = _pool_neighbours(features[:, PHYSICAL_COLUMNS], targets, weights, alloys.systems(), width)
    estimators = _extra_trees(features, pooled, weights * system_weights(alloys), trees, seed)
    forest = Forest.from_trees(estimators, share * FOREST_SHARE / trees)

    smooth = partial(fit_kernel, alloys, features, targets, seed=seed, length=0.7)
    if numeric:
        columns = [*PHYSICAL_COLUMNS, *range(len(RICH_FEATURES), len(names))]
        smooth = partial(smooth, columns=columns, noise=0.05)
        # Huber weights from a first fit keep an odd measurement from bending its neighbourhood.
        errors = np.abs(total_response(smooth(weights), features) - targets)[:, 0] + 1e-12
        weights = weights * np.clip(2 * np.median(errors) / errors, 0.05, 1)
    else:
        smooth = partial(smooth, columns=range(len(names)))
    return names, [forest, *smooth(weights, share=share * (1 - FOREST_SHARE))]


def _pool_neighbours(
    features: np.ndarray, targets: np.ndarray, weights: np.ndarray, systems: np.ndarray, width: float
) -> np.ndarray:
    """Average each target with those of near-identical alloys of the same elements.

    Full-grown trees would learn every conflicting report by heart, and flicker along a sweep.
    """
    mean, scale = standardizer(features)
    points, pooled = (features - mean) / scale / np.sqrt(features.shape[1]) / width, targets.copy()
    order = np.lexsort((points[:, 0], systems))
    for members in np.split(order, np.flatnonzero(np.diff(systems[order])) + 1):
        for rows in np.array_split(members, 1 + len(members) // 1000) if len(members) > 1 else ():
            squared = squared_distances(points[rows], points[rows])
            # Where alloys lie densely, the width shrinks to the fifth-nearest one's distance.
            reach = np.partition(squared, 5, axis=1)[:, [5]].clip(0.1, 1) if len(rows) > 5 else 1
            closeness = np.exp(-squared / reach / 2) * weights[rows]
            pooled[rows] = closeness @ targets[rows] / closeness.sum(axis=1, keepdims=True)
    return pooled


def system_weights(alloys: Alloys) -> np.ndarray:
    """Weigh rows so that one heavily studied element system does not drown the others."""
    systems = alloys.systems()
    weights = 1 / np.sqrt(np.bincount(systems)[systems])
    return weights / weights.mean()
