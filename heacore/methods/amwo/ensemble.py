"""UnderBagging, and the selective CART ensembles that walruses encode.

A walrus is a point in the unit cube with four coordinates per slot: bag, depth, leaf size and
feature count. Decoded, it is a slots × 4 array of level numbers.
"""

from dataclasses import dataclass, replace
from itertools import product
from typing import Self

import numpy as np
from numpy.random import Generator
from scipy.stats import poisson
from sklearn import config_context
from sklearn.tree import DecisionTreeClassifier

from heacore.chemistry.features import FIVE_DESCRIPTORS, RICH_FEATURES, feature_matrix
from heacore.data.target import Target
from heacore.methods.amwo.settings import Settings
from heacore.model.model import Fit
from heacore.model.predictors import Forest
from heacore.parallel import parallel
from heacore.progress import Progress, silent

BAG_SHARE = 0.6  # Draws per class, as a share of the largest class.
TILT = 0.25  # Repeated draws cover less ground, so a class's votes count size^−TILT.
MAX_PER_CLASS = 1000  # Rows of one class in a bag.
MAX_VALIDATION = 2000


@dataclass(frozen=True)
class Bags:
    """Class-balanced samples of some rows.

    Each row has a fixed random key per bag, so a bag keeps its character when rows are added.
    """

    inputs: Fit
    features: np.ndarray
    descriptors: np.ndarray
    classes: np.ndarray  # Class numbers.
    keys: np.ndarray  # bags × rows
    rows: np.ndarray
    settings: Settings

    @classmethod
    def draw(cls, target: Target, rows: np.ndarray, settings: Settings, rng: Generator) -> Self:
        """Draw the bags, and order them by mean δ so that nearby numbers mean similar bags."""
        inputs = Fit.on(FIVE_DESCRIPTORS if settings.inputs == "five" else RICH_FEATURES, target)
        features = inputs.featurize(target.samples).astype(np.float32)
        classes = np.unique(target.observed, return_inverse=True)[1]
        keys = rng.random((settings.bags, len(target)))
        bags = cls(
            inputs, features, feature_matrix(target.alloys, FIVE_DESCRIPTORS), classes, keys, rows, settings
        )
        return replace(bags, keys=keys[np.argsort(bags.statistics()[:, 2])])

    def members(self, bag: int) -> tuple[np.ndarray, np.ndarray]:
        """Return a bag's rows and how often each was drawn."""
        groups = [self.rows[self.classes[self.rows] == c] for c in np.unique(self.classes[self.rows])]
        sizes = [len(group) for group in groups]
        if self.settings.bagging == "undersample":
            rows = np.concatenate([g[np.argsort(self.keys[bag, g])[: min(sizes)]] for g in groups])
            return rows, np.ones(len(rows))
        per_class = min(max(sizes) * BAG_SHARE, MAX_PER_CLASS)  # Drawn with replacement.
        counts = [_draws(self.keys[bag, group], per_class / len(group)) for group in groups]
        rows, weights = np.concatenate(groups), np.concatenate(counts)
        return rows[weights > 0], weights[weights > 0]

    def statistics(self) -> np.ndarray:
        """Return each bag's means and variances of the five descriptors (the paper's SF)."""
        table = []
        for rows, weights in map(self.members, range(len(self.keys))):
            mean = np.average(self.descriptors[rows], axis=0, weights=weights)
            table.append([*mean, *np.average((self.descriptors[rows] - mean) ** 2, axis=0, weights=weights)])
        return np.array(table)

    def grow(self, bag: int, depth: int, leaf: int, features: int) -> list[DecisionTreeClassifier]:
        """Fit one slot's trees, given its level numbers."""
        s = self.settings
        rows, weights = self.members(bag)
        # One weightless row per class keeps every class in every tree's output.
        every_class = np.arange(self.classes.max() + 1)
        inputs = np.vstack([self.features[rows], self.features[rows[:1]].repeat(len(every_class), axis=0)])
        classes = np.r_[self.classes[rows], every_class]
        weights = np.r_[weights, np.zeros(len(every_class))]
        with config_context(skip_parameter_validation=True):
            return [
                DecisionTreeClassifier(
                    splitter="best" if s.inputs == "five" else "random",
                    max_depth=s.depths[depth],
                    min_samples_leaf=s.leaf_sizes[leaf],
                    max_features=s.feature_counts[features],
                    random_state=bag * s.trees + tree,
                ).fit(inputs, classes, sample_weight=weights, check_input=False)
                for tree in range(s.trees)
            ]

    def fit(self, slots: np.ndarray, rows: np.ndarray) -> Fit:
        """Fit a decoded walrus on these rows."""
        bags = replace(self, rows=rows)
        trees = [tree for slot in slots.tolist() for tree in bags.grow(*slot)]
        forest = Forest.from_trees(trees, 1 / len(trees))
        return replace(self.inputs, predictors=[replace(forest, leaves=forest.leaves * bags.vote_weights())])

    def vote_weights(self) -> np.ndarray:
        sizes = np.bincount(self.classes[self.rows], minlength=self.classes.max() + 1).clip(1)
        return (
            np.ones(len(sizes)) if self.settings.bagging == "undersample" else (sizes / sizes.max()) ** -TILT
        )


def _draws(keys: np.ndarray, rate: float) -> np.ndarray:
    counts = np.searchsorted(poisson.cdf(np.arange(3 * rate + 12), rate), keys)
    counts[keys.argmax()] = max(counts.max(), 1)
    return counts


def canonical(positions: np.ndarray, settings: Settings) -> np.ndarray:
    """Return walruses × slots × 4, with repeated bags moved on and the slots sorted by bag."""
    slots = positions.reshape(len(positions), settings.slots, 4).copy()
    walrus = np.arange(len(slots))
    used = np.zeros((len(slots), settings.bags), dtype=bool)
    for slot in range(settings.slots):
        wanted = np.minimum(slots[:, slot, 0] * settings.bags, settings.bags - 1).astype(int)
        detour = (np.arange(settings.bags) - wanted[:, None]) % settings.bags + settings.bags * used
        bag = detour.argmin(axis=1)
        used[walrus, bag] = True
        slots[:, slot, 0] = (bag + 0.5) / settings.bags
    return np.take_along_axis(slots, np.argsort(slots[:, :, :1], axis=1), axis=1)


def decode(positions: np.ndarray, settings: Settings) -> np.ndarray:
    levels = np.array(settings.levels)
    return np.minimum(canonical(positions, settings) * levels, levels - 1).astype(int)


class Validator:
    """Measures any walrus on the validation rows without fitting a tree.

    Every possible slot is grown once, to full depth. A tree cut at a lesser depth stands in for one
    grown to that depth: it is drawn in the same way, though from other random numbers.
    """

    def __init__(self, bags: Bags, rows: np.ndarray, progress: Progress = silent) -> None:
        self.settings = bags.settings
        rows = rows[:: 1 + len(rows) // MAX_VALIDATION]
        self.classes = bags.classes[rows]
        counts = np.bincount(self.classes)
        balanced = 1 / (counts[self.classes] * np.count_nonzero(counts))
        self.weights = np.full(len(rows), 1 / len(rows)) if self.settings.fitness == "estimated" else balanced
        tasks = [(bags, bag, rows) for bag in range(self.settings.bags)]
        votes = parallel(_votes, tasks, progress, "Growing trees on each bag")
        self.votes = np.array(list(votes))  # bag × depth × leaf × features × class × row

    def __call__(self, positions: np.ndarray) -> np.ndarray:
        slots = decode(positions, self.settings)
        votes = sum(self.votes[tuple(slot.T)] for slot in slots.transpose(1, 0, 2))
        return (np.argmax(votes, axis=1) == self.classes) @ self.weights


def _votes(bags: Bags, bag: int, rows: np.ndarray) -> np.ndarray:
    _, depths, leaves, features = bags.settings.levels
    votes = np.zeros((depths, leaves, features, bags.classes.max() + 1, len(rows)), dtype=np.float32)
    inputs = np.ascontiguousarray(bags.features[rows])
    limits = np.array(bags.settings.depths)[:, None]
    for leaf, count in product(range(leaves), range(features)):
        for estimator in bags.grow(bag, depths - 1, leaf, count):
            paths = estimator.tree_.decision_path(inputs)
            nodes = paths.indices[np.minimum(paths.indptr[:-1] + limits, paths.indptr[1:] - 1)]
            votes[:, leaf, count] += estimator.tree_.value[:, 0][nodes].transpose(0, 2, 1)
    return votes * bags.vote_weights().astype(np.float32)[:, None]
