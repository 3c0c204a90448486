"""Learn yield strength as a curve against temperature, and ductility from tests that may stop early."""

from dataclasses import replace

import numpy as np
from scipy.linalg import solve

from heacore.chemistry.features import PHYSICAL_FEATURES, RICH_FEATURES, element_features
from heacore.chemistry.strengthening import solution_strength
from heacore.data.properties import ZERO_CELSIUS
from heacore.data.target import Target
from heacore.learn.blend import extra_trees, fit_blend, huber_weights, stressed, system_weights
from heacore.model.mechanical import (
    COMPRESSED,
    CURVE_INPUTS,
    NODES,
    PHYSICS_SHARE,
    SOFTENING,
    WORKED,
    creep,
    node_temperatures,
    solid_share,
    warmth,
)
from heacore.model.model import Fit
from heacore.model.outputs import Output
from heacore.model.predictors import Forest, Kernel, Linear, Predictor

CONVERTED = "converted"  # The column that marks a strength worked out from a hardness.
BEYOND_THE_STOP = 1.0  # In √%: the mean of a half-normal as wide as the held-out errors.

# The Gaussian process, in natural logarithms. Its settings are near the likeliest on Borg's table.
LENGTH, NOISE = 3.1, 0.05
ELEMENT_WEIGHT, LEVEL_WEIGHT = 0.55, 2.0
TRENDS = {"log_solution_strength": 6.7, "fcc_window": 0.5}  # Each with its usual value.


def _alike_in_heat(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the covariances of two warmths: for the residuals of like alloys, and for the trends."""
    distance = 3.3 * np.abs(first[:, None] - second)
    near = (1 + distance) * np.exp(-distance)
    hot = np.outer(creep(first), creep(second))
    return 0.1 + near * (0.08 + 25 * hot), 0.3 + 0.03 * near + 2.7 * hot


def _residuals(
    fit: Fit, features: np.ndarray, logs: np.ndarray, converted: np.ndarray
) -> tuple[list[Predictor], np.ndarray]:
    """Fit a Gaussian process to what the physical curve leaves.

    Returns its mean at each node, and a weight for each row that is low where it is an outlier.
    """
    celsius, melting, stress, barrier = features[:, fit.columns(CURVE_INPUTS)].T
    at = warmth(celsius + ZERO_CELSIUS, melting)
    rest = logs - np.log(solution_strength(stress, barrier, celsius + ZERO_CELSIUS))
    levels = [name for name in fit.features if "=" in name]
    kernel = _kernel(fit, features, levels)
    columns = fit.columns([*TRENDS, *levels])
    usual = np.array([*TRENDS.values(), *[0] * len(levels)])
    trends = np.c_[features[:, columns] - usual, np.ones(len(at))]

    local, overall = _alike_in_heat(at, at)
    covariance = kernel.centred_on(features).similarities(features) * (
        local + 0.02 * (converted[:, None] == converted)
    )
    covariance += trends @ trends.T * overall + 0.3 * np.outer(converted, converted)
    noise = np.full(len(at), NOISE)
    for _ in range(3):
        pulls = solve(covariance + np.diag(noise), rest, assume_a="pos")
        noise = NOISE / huber_weights(pulls * noise)

    local, overall = _alike_in_heat(at, NODES)
    _, first, state = np.unique(kernel.inputs(features), axis=0, return_index=True, return_inverse=True)
    weights = np.zeros((len(first), len(NODES)))
    np.add.at(weights, state, PHYSICS_SHARE * pulls[:, None] * (local + 0.02 * ~converted[:, None]))
    slopes = PHYSICS_SHARE * trends.T @ (pulls[:, None] * overall)
    line = Linear(slopes[-1] - usual @ slopes[:-1], np.array(columns), slopes[:-1])
    return [replace(kernel.centred_on(features[first]), weights=weights), line], NOISE / noise


def _kernel(fit: Fit, features: np.ndarray, levels: list[str]) -> Kernel:
    elements = [name for name in fit.features if name.startswith("fraction_")]
    kernel = Kernel.unfitted(features, fit.columns([*PHYSICAL_FEATURES, *elements, *levels]), 1)
    scale = kernel.scale.copy()
    scale[len(PHYSICAL_FEATURES) :] /= ELEMENT_WEIGHT
    scale[len(scale) - len(levels) :] = 1 / LEVEL_WEIGHT
    return replace(kernel, scale=scale, length=LENGTH)


def _forest(
    fit: Fit,
    features: np.ndarray,
    logs: np.ndarray,
    converted: np.ndarray,
    weights: np.ndarray,
    seed: int,
    trees: int,
) -> Forest:
    """Grow trees on the rows, and then others on their curves, so that one walk gives every node."""
    hot, homologous, melting = fit.columns([CURVE_INPUTS[0], "homologous_temperature", CURVE_INPUTS[1]])
    state = [i for i in range(len(fit.features)) if i not in (hot, homologous)]
    columns = [*state, *stressed(fit)]
    teachers = extra_trees(np.c_[features[:, columns], converted], np.exp(logs / 2), weights, 2 * trees, seed)
    teacher = Forest.from_trees(teachers, 1 / len(teachers))

    _, first = np.unique(features[:, state], axis=0, return_index=True)
    probes = features[first]
    curves = []
    for kelvin in node_temperatures(probes[:, melting]).T:
        probes[:, hot], probes[:, homologous] = kelvin - ZERO_CELSIUS, kelvin / probes[:, melting]
        curves.append(2 * np.log(teacher(np.c_[probes[:, columns], np.zeros(len(first))])))
    pupils = extra_trees(probes[:, state], np.hstack(curves), weights[first], trees, seed)
    return Forest.from_trees(pupils, (1 - PHYSICS_SHARE) / trees).reading(state)


def fit_strength(known: Target, output: Output, weights: np.ndarray, *, seed: int, trees: int) -> Fit:
    """Average, in logarithms, extra trees and the physical curve with its learned residuals."""
    physical = ["log_solution_strength", "solution_stress", "solution_barrier"]
    fit = Fit.on([*RICH_FEATURES, *physical, *element_features(known.alloys)], known)
    features = fit.featurize(known.samples)
    celsius, melting = features[:, fit.columns(CURVE_INPUTS[:2])].T
    logs = np.log(known.observed / np.maximum(solid_share(celsius + ZERO_CELSIUS, melting), 0.1))
    logs += SOFTENING * creep(warmth(celsius + ZERO_CELSIUS, melting))
    converted = known.data.table[CONVERTED].to_numpy(bool)
    residuals, trust = _residuals(fit, features, logs, converted)
    weights = trust**2 * system_weights(known.alloys)
    forest = _forest(fit, features, logs, converted, weights, seed, trees // 2)
    return replace(fit, predictors=[forest, *residuals], passed=CURVE_INPUTS + WORKED)


def fit_ductility(known: Target, output: Output, weights: np.ndarray, *, seed: int, trees: int) -> Fit:
    """A stopped test gives a lower bound, so it counts as the strain to be expected beyond that."""
    table = known.data.table
    strain = (np.sqrt(known.observed) + BEYOND_THE_STOP * table.stopped.to_numpy(float)) ** 2
    imputed = replace(known, data=replace(known.data, table=table.assign(**{known.name: strain})))
    fit = fit_blend(imputed, output, weights, seed=seed, trees=trees // 2, forces=True)
    return replace(fit, passed=[COMPRESSED])
