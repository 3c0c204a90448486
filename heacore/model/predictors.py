"""Fitted predictors as plain arrays. A model adds up its predictors' responses.

Scikit-learn fits; these predict, so that a fresh model and a reloaded one share one path.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from heacore.compiled import sum_leaves
from heacore.schema import stored
from heacore.stats import squared_distances, standardizer

Z_LIMIT = 4  # Standardized inputs stop here, so that one odd feature cannot decide everything.


@stored("forest", "roots feature threshold right leaves")
@dataclass(frozen=True)
class Forest:
    """Trees laid end to end. A node's left child follows it; a leaf's `right` indexes `leaves`."""

    roots: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    right: np.ndarray
    leaves: np.ndarray

    @classmethod
    def from_trees(cls, estimators: Sequence[Any], weight: float) -> Forest:
        """Export depth-first scikit-learn trees, each counting for `weight`."""
        trees = [estimator.tree_ for estimator in estimators]
        roots = np.cumsum([0] + [tree.node_count for tree in trees[:-1]])
        feature = np.concatenate([tree.feature for tree in trees])
        right = np.concatenate([tree.children_right + root for tree, root in zip(trees, roots, strict=True)])
        values = np.concatenate([tree.value.reshape(tree.node_count, -1)[tree.feature < 0] for tree in trees])
        records = np.ascontiguousarray(values).view(f"V{8 * values.shape[1]}").ravel()
        _, distinct, right[feature < 0] = np.unique(records, return_index=True, return_inverse=True)
        exact = np.concatenate([tree.threshold for tree in trees])
        threshold = exact.astype(np.float32)  # Rounded down, it splits float32 inputs identically.
        threshold = np.where(threshold > exact, np.nextafter(threshold, np.float32(-np.inf)), threshold)
        return cls(
            roots.astype(np.uint32),
            feature.astype(np.int16),
            threshold,
            right.astype(np.uint32),
            weight * values[distinct],
        )

    def reading(self, columns: Sequence[int]) -> Forest:
        """Return the forest for the whole feature array, if it was fitted on these columns of it."""
        original = np.array(columns, dtype=np.int16)[self.feature]
        return replace(self, feature=np.where(self.feature < 0, self.feature, original))

    def __call__(self, features: np.ndarray) -> np.ndarray:
        out = np.zeros((len(features), self.leaves.shape[1]))
        inputs = np.ascontiguousarray(features, dtype=np.float32)
        sum_leaves(inputs, self.roots, self.feature, self.threshold, self.right, self.leaves, out)
        return out

    def check(self, width: int) -> None:
        """Refuse indices that would send the compiled walk out of bounds or round in circles."""
        count = len(self.feature)
        inner = self.feature >= 0
        if not (
            self.threshold.shape == self.right.shape == self.feature.shape == (count,)
            and (self.right.dtype, self.roots.dtype, self.leaves.ndim) == (np.uint32, np.uint32, 2)
            and self.roots.max() < count
            and self.feature.max() < width
            and (self.right[inner] > np.flatnonzero(inner)).all()
            and (self.right[inner] < count).all()
            and (self.right[~inner] < len(self.leaves)).all()
        ):
            raise ValueError("a tree points outside itself")


@dataclass(frozen=True)
class Scaled:
    """A predictor that sees some of the features, standardized."""

    columns: np.ndarray
    mean: np.ndarray
    scale: np.ndarray

    def inputs(self, features: np.ndarray) -> np.ndarray:
        return np.clip((features[:, self.columns] - self.mean) / self.scale, -Z_LIMIT, Z_LIMIT)


@stored("kernel", "columns mean scale centres weights length gaussian")
@dataclass(frozen=True)
class Kernel(Scaled):
    """A weighted sum of Matérn 3/2 or Gaussian bumps."""

    centres: np.ndarray
    weights: np.ndarray
    length: float
    gaussian: bool = False

    @classmethod
    def unfitted(cls, features: np.ndarray, columns: Sequence[int], length: float) -> Kernel:
        """Return a kernel without centres; `length` is in standard deviations per feature."""
        mean, scale = standardizer(features[:, columns])
        return cls(np.array(columns), mean, scale, np.zeros(0), np.zeros(0), length * len(columns) ** 0.5)

    def joined(self, other: Kernel) -> Kernel:
        """Return an unfitted kernel on the columns of both."""
        parts = {
            name: np.r_[getattr(self, name), getattr(other, name)] for name in ("columns", "mean", "scale")
        }
        return replace(self, **parts)

    def centred_on(self, features: np.ndarray) -> Kernel:
        return replace(self, centres=self.inputs(features))

    @cached_property
    def _scaled_centres(self) -> np.ndarray:
        return self.centres / self.length

    def similarities(self, features: np.ndarray) -> np.ndarray:
        squared = squared_distances(self.inputs(features) / self.length, self._scaled_centres)
        if self.gaussian:
            return np.exp(-squared)
        distance = np.sqrt(squared, out=squared)
        decay = np.negative(distance)
        distance += 1
        distance *= np.exp(decay, out=decay)
        return distance

    def __call__(self, features: np.ndarray) -> np.ndarray:
        blocks = range(0, max(len(features), 1), 128)  # Small enough to stay in the CPU's cache.
        return np.vstack([self.similarities(features[i : i + 128]) @ self.weights for i in blocks])


@stored("neighbours", "columns mean scale points values count")
@dataclass(frozen=True)
class Neighbours(Scaled):
    """The inverse-distance mean of the nearest training rows."""

    points: np.ndarray
    values: np.ndarray
    count: int

    def __call__(self, features: np.ndarray) -> np.ndarray:
        distances = np.sqrt(squared_distances(self.inputs(features), self.points).round(10))
        nearest = np.argsort(distances, axis=1, kind="stable")[:, : self.count]
        weights = 1 / np.maximum(np.take_along_axis(distances, nearest, axis=1), 1e-9)
        return np.average(self.values[nearest], axis=1, weights=weights)[:, None]


@stored("linear", "intercept columns slopes")
@dataclass(frozen=True)
class Linear:
    """An intercept per output, and slopes on any of the features."""

    intercept: np.ndarray
    columns: np.ndarray
    slopes: np.ndarray

    @classmethod
    def constant(cls, intercept: np.ndarray | float) -> Linear:
        intercept = np.ravel(intercept)
        return cls(intercept, np.zeros(0, dtype=int), np.zeros((0, len(intercept))))

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return self.intercept + features[:, self.columns] @ self.slopes


Predictor = Forest | Kernel | Neighbours | Linear


def total_response(predictors: Sequence[Predictor], features: np.ndarray) -> np.ndarray:
    return np.sum([predictor(features) for predictor in predictors], axis=0)


def weighted(predictor: Predictor, factors: np.ndarray | float) -> Predictor:
    """Return the predictor with its response, or each output of it, multiplied."""
    names = {Forest: ["leaves"], Kernel: ["weights"], Neighbours: ["values"], Linear: ["intercept", "slopes"]}
    return replace(predictor, **{name: factors * getattr(predictor, name) for name in names[type(predictor)]})
