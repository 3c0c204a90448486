"""The paper's pool: CART trees on UnderBagging samples, described by five descriptors."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.tree import DecisionTreeClassifier

from heacore.chemistry.features import FIVE_DESCRIPTORS
from heacore.data.target import Target
from heacore.learn.validation import Trial, cross_validate
from heacore.methods.amwo.settings import Settings
from heacore.model.model import Fit
from heacore.model.predictors import Forest
from heacore.stats import grouped_folds

DESCRIPTORS = (*FIVE_DESCRIPTORS[:-1], "omega")


class Bags:
    """Genes are bag, depth, leaf size and feature count. A quarter of the rows is kept for validation.

    Each row has a fixed random key per bag, so a bag keeps its character when rows are added.
    """

    lasting = slice(1, None)

    def __init__(self, target: Target, seen: np.ndarray, settings: Settings, seed: int) -> None:
        self.target, self.seen, self.settings, self.seed = target, seen, settings, seed
        self.levels: tuple[int, ...] = (
            settings.bags,
            len(settings.depths),
            len(settings.leaf_sizes),
            len(settings.feature_counts),
        )
        self.inputs = Fit.on(DESCRIPTORS, target)
        self.features = np.ascontiguousarray(self.inputs.featurize(target.samples), dtype=np.float32)
        self.classes = np.unique(target.observed, return_inverse=True)[1]
        self.folds = [
            (seen[train], seen[test])
            for train, test in grouped_folds(target.alloys.groups()[seen], 4, seed, target.observed[seen])
        ]
        self.train, self.validation = self.folds[0]
        self.keys = np.random.default_rng(seed).random((settings.bags, len(target)))
        samples = [
            self.features[self.members(bag, self.train), : len(DESCRIPTORS)] for bag in range(settings.bags)
        ]
        statistics = np.array(
            [[*sample.mean(axis=0), *sample.var(axis=0)] for sample in samples], dtype=float
        )
        order = np.argsort(statistics[:, 2])  # By mean δ, so that nearby numbers mean similar bags.
        self.keys, self.statistics = self.keys[order], statistics[order]

    def members(self, bag: int, rows: np.ndarray) -> np.ndarray:
        """Undersample each class to the size of the smallest."""
        groups = [rows[self.classes[rows] == number] for number in np.unique(self.classes[rows])]
        size = min(map(len, groups))
        return np.concatenate([group[np.argsort(self.keys[bag, group])[:size]] for group in groups])

    def _grow(
        self, rows: np.ndarray, bag: int, depth: int, leaf: int, features: int
    ) -> list[DecisionTreeClassifier]:
        settings = self.settings
        members = self.members(bag, rows)
        # One weightless row per class keeps every class in every tree's output.
        every_class = np.arange(self.classes.max() + 1)
        inputs = self.features[np.r_[members, members[:1].repeat(len(every_class))]]
        classes = np.r_[self.classes[members], every_class]
        weights = np.r_[np.ones(len(members)), np.zeros(len(every_class))]
        with config_context(skip_parameter_validation=True):
            return [
                DecisionTreeClassifier(
                    max_depth=settings.depths[depth],
                    min_samples_leaf=settings.leaf_sizes[leaf],
                    max_features=settings.feature_counts[features],
                    random_state=bag * settings.trees + tree,
                ).fit(inputs, classes, sample_weight=weights, check_input=False)
                for tree in range(settings.trees)
            ]

    def _fit(self, choice: np.ndarray, rows: np.ndarray) -> Fit:
        trees = [tree for slot in choice.reshape(-1, 4).tolist() for tree in self._grow(rows, *slot)]
        return replace(self.inputs, predictors=[Forest.from_trees(trees, 1 / len(trees))])

    def measure(self, slots: np.ndarray) -> np.ndarray:
        votes = [self._fit(walrus, self.train).respond(self.features[self.validation]) for walrus in slots]
        return (np.argmax(votes, axis=2) == self.classes[self.validation]).mean(axis=1)

    def meta_features(self, slots: np.ndarray, statistics: np.ndarray) -> np.ndarray:
        """Return each slot's ten bag statistics and three tree parameters."""
        return np.concatenate([statistics[slots[:, :, 0]], slots[:, :, 1:]], axis=2).reshape(len(slots), -1)

    def fits(self, choices: Sequence[np.ndarray], rows: np.ndarray) -> list[Fit]:
        return [self._fit(choice, rows) for choice in choices]

    def trial(self, choice: np.ndarray) -> Trial:
        return cross_validate(partial(self._fit, choice), self.target, {"": self.folds}, plain=None)[0]

    def described(self, choice: np.ndarray) -> pd.DataFrame:
        settings = self.settings
        return pd.DataFrame(
            {
                "bag": bag + 1,
                "trees": settings.trees,
                "depth": settings.depths[depth],
                "leaf_size": settings.leaf_sizes[leaf],
                "features_per_split": settings.feature_counts[count],
                "alloys_in_bag": len(self.members(bag, self.train)),
            }
            for bag, depth, leaf, count in choice.reshape(-1, 4).tolist()
        )
