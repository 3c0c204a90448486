"""Fit forests and kernel regressions, and export them as predictors."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy.linalg import solve
from sklearn.ensemble import ExtraTreesRegressor

from heacore.chemistry.alloys import Alloys
from heacore.chemistry.features import PHYSICAL_FEATURES, RICH_FEATURES, element_features
from heacore.chemistry.thermodynamics import EVIDENCE, FORCES
from heacore.data.target import Target
from heacore.model.casting import FormsOutput
from heacore.model.model import Fit
from heacore.model.outputs import Output
from heacore.model.predictors import Forest, Kernel, Linear, Predictor, total_response, weighted
from heacore.stats import squared_distances, standardizer

PHYSICAL_COLUMNS = range(len(PHYSICAL_FEATURES))  # They lead the features of every blend.
TREES = 160
FOREST_SHARE = 0.4  # Of the blend; kernels make up the rest.
STRESS = 4  # How often a numeric condition is repeated, so as not to be lost among a hundred features.
MAX_CENTRES = 600  # Beyond this the kernel is a Nyström approximation, so its cost stays flat.


def extra_trees(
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
) -> list[Predictor]:
    """Fit kernel ridge regression, the mean of a Gaussian process, on some of the features.

    `noise` is a share of the signal's variance.
    """
    chosen = _centres(alloys, seed)
    kernel = Kernel.unfitted(features, columns, length).centred_on(features[chosen])
    similarities = kernel.similarities(features)
    offset = np.average(targets, axis=0, weights=weights)
    if len(features) <= MAX_CENTRES:
        system = similarities + np.diag(noise / weights)
        right_side = targets - offset
    else:
        scaled = similarities.T * weights
        system = scaled @ similarities + noise * similarities[chosen] + 1e-6 * np.eye(len(chosen))
        right_side = scaled @ (targets - offset)
    coefficients = solve(system, right_side, assume_a="pos")
    return [replace(kernel, weights=coefficients), Linear.constant(offset)]


def _centres(alloys: Alloys, seed: int) -> np.ndarray:
    """Choose rows to centre a kernel on; each element system is as likely to give one."""
    chances = system_weights(alloys) ** 2
    count = min(len(alloys), MAX_CENTRES)
    chosen = np.random.default_rng(seed).choice(len(alloys), count, replace=False, p=chances / chances.sum())
    return np.sort(chosen)


def fit_blend(
    known: Target,
    output: Output,
    weights: np.ndarray | None = None,
    *,
    seed: int,
    trees: int = TREES,
    forces: bool = False,
) -> Fit:
    """Average extra trees on every feature with a smooth kernel regression.

    With `forces`, they see the driving forces too.
    """
    alloys = known.alloys
    targets = output.encode(known.observed)
    weights = np.ones(len(known)) if weights is None else weights
    composition = RICH_FEATURES + element_features(alloys)
    fit = Fit.on(composition, known).with_evidence() if forces else Fit.on(composition, known)
    features = fit.featurize(known.samples)
    stated = [i for i, name in enumerate(fit.features) if name.startswith("condition:")]
    alike = np.unique(np.c_[alloys.systems(), features[:, stated]], axis=0, return_inverse=True)[1]
    pooled = _pool_neighbours(
        features[:, PHYSICAL_COLUMNS], targets, weights, alike, 0.08 if known.numeric else 0.2
    )
    emphasized = stressed(fit) + fit.columns(FORCES * 2 * forces)
    everything = [*range(len(composition)), *emphasized]
    estimators = extra_trees(features[:, everything], pooled, weights * system_weights(alloys), trees, seed)
    forest = Forest.from_trees(estimators, FOREST_SHARE / trees).reading(everything)

    smooth = partial(fit_kernel, alloys, features, targets, seed=seed, length=0.7)
    if known.numeric:
        columns = [*PHYSICAL_COLUMNS, *range(len(RICH_FEATURES), len(composition)), *emphasized]
        smooth = partial(smooth, columns=columns, noise=0.05)
        errors = (total_response(smooth(weights), features) - targets)[:, 0]
        weights = weights * huber_weights(errors)
    else:
        smooth = partial(smooth, columns=everything)
    fit = replace(fit, predictors=[forest, *(weighted(part, 1 - FOREST_SHARE) for part in smooth(weights))])
    return replace(fit.with_evidence(), passed=EVIDENCE) if isinstance(output, FormsOutput) else fit


def huber_weights(errors: np.ndarray) -> np.ndarray:
    """Weigh rows by a first fit's errors, so that an odd measurement does not bend its neighbourhood."""
    sizes = np.abs(errors) + 1e-12
    return np.clip(2 * np.median(sizes) / sizes, 0.05, 1)


def stressed(fit: Fit) -> list[int]:
    """List the columns of a fit's conditions, the numeric ones repeated."""
    return [
        fit.features.index(name)
        for condition in fit.conditions
        for name in condition.features * (1 if condition.levels else STRESS)
    ]


def _pool_neighbours(
    features: np.ndarray, targets: np.ndarray, weights: np.ndarray, systems: np.ndarray, width: float
) -> np.ndarray:
    """Average each target with those of near-identical alloys of the same elements and conditions.

    Full-grown trees would learn every conflicting report by heart, and flicker along a sweep.
    """
    mean, scale = standardizer(features)
    points = (features - mean) / scale / np.sqrt(features.shape[1]) / width
    pooled = targets.copy()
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
