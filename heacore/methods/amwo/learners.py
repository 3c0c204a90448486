"""Our pool: three kinds of learner on five groups of features, each with out-of-bag votes on every row."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from heacore.chemistry.features import PHYSICAL_FEATURES, RICH_FEATURES, element_features
from heacore.chemistry.thermodynamics import EVIDENCE
from heacore.data.target import Target
from heacore.learn.blend import extra_trees, fit_kernel, stressed
from heacore.learn.validation import Trial
from heacore.methods.amwo.settings import Settings
from heacore.model.domain import Domain
from heacore.model.model import Fit
from heacore.model.outputs import HeldOut
from heacore.model.predictors import Forest, Predictor, total_response, weighted
from heacore.parallel import parallel
from heacore.progress import Progress, silent
from heacore.stats import class_scores, grouped_folds

GROUPS = ("elements", "physical", "physical and forces", "all but forces", "all")
KERNELS = {"kernel": (0.7, 0.1), "smooth kernel": (1.5, 0.01)}  # Length and noise.
MEMBERS = list(product(GROUPS, ["extra trees", *KERNELS]))
TILTS = np.linspace(0, 1, 9)  # A class's votes count its share of the rows to the power −tilt.
WEIGHTS = np.array([1, 2, 3, 4])
FOLDS = 5
BALANCE = 0.4  # The share of balanced accuracy in the fitness; plain accuracy is the rest.
SHARPNESS = 6  # A near miss earns part of a hit, so that no single row can steer the search.
MAX_SCORED = 1500


class Learners:
    """Genes are learner, class tilt and weight. Each of five bags leaves out a fifth of the alloys."""

    levels: tuple[int, ...] = len(MEMBERS), len(TILTS), len(WEIGHTS)
    lasting = slice(None)

    def __init__(
        self, target: Target, seen: np.ndarray, settings: Settings, seed: int, progress: Progress = silent
    ) -> None:
        self.target, self.settings, self.seed = target, settings, seed
        elements = element_features(target.alloys[seen], least=1)
        self.inputs = Fit.on(RICH_FEATURES + elements, target).with_evidence()
        self.features = self.inputs.featurize(target.samples)
        names = [
            elements,
            PHYSICAL_FEATURES,
            PHYSICAL_FEATURES + 2 * EVIDENCE,
            RICH_FEATURES + elements,
            RICH_FEATURES + elements + 3 * EVIDENCE,
        ]
        self.columns = {
            group: self.inputs.columns(chosen) + stressed(self.inputs)
            for group, chosen in zip(GROUPS, names, strict=True)
        }
        self.classes = np.unique(target.observed, return_inverse=True)[1]
        self.shares = np.bincount(self.classes[seen], minlength=self.classes.max() + 1).clip(1) / len(seen)

        folds = grouped_folds(target.alloys.groups()[seen], FOLDS, seed, target.observed[seen])
        folds = [
            (seen[train], seen[test]) for train, test in folds[: int(np.ceil(FOLDS * MAX_SCORED / len(seen)))]
        ]
        outcomes = list(parallel(self._out_of_bag, folds, progress, "Growing learners on each bag"))
        self.rows = np.concatenate([test for _, test in folds])
        self.votes = np.concatenate([votes for votes, _ in outcomes], axis=1)  # member × row × class
        self.gaps = np.vstack([gaps for _, gaps in outcomes])
        truth = self.classes[self.rows]
        self.statistics = np.array(
            [list(class_scores(truth, votes.argmax(axis=1)).values()) for votes in self.votes]
        )

    def _grow(self, member: int, rows: np.ndarray) -> list[Predictor]:
        group, kind = MEMBERS[member]
        columns = self.columns[group]
        features, ones = self.features[rows], np.ones(len(rows))
        targets = np.eye(len(self.shares))[self.classes[rows]]
        if kind in KERNELS:
            length, noise = KERNELS[kind]
            return fit_kernel(
                self.target.alloys[rows],
                features,
                targets,
                ones,
                columns=columns,
                seed=self.seed,
                length=length,
                noise=noise,
            )
        trees = extra_trees(features[:, columns], targets, ones, self.settings.trees, self.seed)
        return [Forest.from_trees(trees, 1 / len(trees)).reading(columns)]

    def _out_of_bag(self, train: np.ndarray, test: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        votes = [
            total_response(self._grow(member, train), self.features[test]) for member in range(len(MEMBERS))
        ]
        return np.array(votes), Domain(self.target.alloys[train]).gaps(self.target.alloys[test])

    def _factors(self, slots: np.ndarray) -> np.ndarray:
        """Return walruses × members × classes: what each member's votes for each class count."""
        members, tilts, weights = slots.transpose(2, 0, 1)
        lifts = self.shares ** -TILTS[tilts, None]
        lifts *= (WEIGHTS[weights] / WEIGHTS[weights].sum(axis=1, keepdims=True) / (lifts @ self.shares))[
            :, :, None
        ]
        factors = np.zeros((len(slots), len(MEMBERS), len(self.shares)))
        factors[np.arange(len(slots))[:, None], members] = lifts
        return factors

    def _tally(self, factors: np.ndarray) -> np.ndarray:
        """Return classes × walruses × rows."""
        return factors.transpose(2, 0, 1) @ self.votes.transpose(2, 0, 1)

    def measure(self, slots: np.ndarray) -> np.ndarray:
        truth = self.classes[self.rows]
        odds = np.maximum(self._tally(self._factors(slots)), 1e-3).astype(np.float32) ** SHARPNESS
        credit = odds[truth, :, np.arange(len(truth))].T / odds.sum(axis=0)
        counts = np.bincount(truth)
        return credit @ (BALANCE / counts[truth] / np.count_nonzero(counts) + (1 - BALANCE) / len(truth))

    def meta_features(self, slots: np.ndarray, statistics: np.ndarray) -> np.ndarray:
        """Return each member's share, and the weighted means of their scores and their tilts."""
        members, tilts, weights = slots.transpose(2, 0, 1)
        parts = WEIGHTS[weights] / WEIGHTS[weights].sum(axis=1, keepdims=True)
        shares = np.zeros((len(slots), len(MEMBERS)))
        np.put_along_axis(shares, members, parts, axis=1)
        tilt = (parts * TILTS[tilts]).sum(axis=1)
        return np.c_[
            shares,
            shares @ (statistics - statistics.mean(axis=0)),
            tilt,
            tilt**2,
            (parts * TILTS[tilts] ** 2).sum(axis=1),
        ]

    def fits(self, choices: Sequence[np.ndarray], rows: np.ndarray) -> list[Fit]:
        factors = [self._factors(choice).mean(axis=0) for choice in choices]
        needed = np.flatnonzero(np.any(factors, axis=(0, 2))).tolist()
        grown = dict(zip(needed, parallel(self._grow, [(member, rows) for member in needed]), strict=True))
        return [
            replace(
                self.inputs,
                predictors=[weighted(part, own[m]) for m in needed if own[m].any() for part in grown[m]],
            )
            for own in factors
        ]

    def trial(self, choice: np.ndarray) -> Trial:
        raw = self._tally(self._factors(choice).mean(axis=0, keepdims=True))[:, 0].T
        held_out = HeldOut(raw, self.target.observed[self.rows], self.gaps)
        return Trial("", held_out, self.rows, np.zeros(len(raw)), pd.DataFrame())

    def described(self, choice: np.ndarray) -> pd.DataFrame:
        table = pd.DataFrame(MEMBERS, columns=["features", "learner"])
        table["share"] = self._factors(choice).mean(axis=0) @ self.shares
        table["class_tilt"] = (
            pd.Series(TILTS[choice[:, :, 1]].ravel()).groupby(choice[:, :, 0].ravel()).mean()
        )
        table[["out_of_bag_accuracy", "out_of_bag_balanced_accuracy"]] = self.statistics
        return table.dropna().sort_values("share", ascending=False, ignore_index=True)
