"""How far to adapt: judged on families of source alloys that differ from the rest as the target does."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from heacore.chemistry.alloys import Alloys
from heacore.chemistry.features import PHYSICAL_FEATURES, feature_matrix
from heacore.data.target import Target
from heacore.learn.baselines import baselines
from heacore.learn.validation import Response, Trial, cross_validate, schemes
from heacore.methods.adaptation.domains import Virtual, virtual_samples
from heacore.methods.adaptation.pipeline import Adapter
from heacore.methods.adaptation.settings import Settings
from heacore.progress import Progress
from heacore.stats import Split, rmse, standardizer

FAMILIES = 4
LEAST_FAMILY, LEAST_REST = 8, 0.35  # Rows in a family, and the share of rows outside it.
MOST = 0.6  # The guided model's largest weight on the source's evidence alone.
WORTH = 10  # Measured target alloys that the source's evidence counts as.
REACH = 0.12  # Adaptation moves the target's predictions by at most this share of their expected error.


def families(source: Alloys, target: Alloys) -> list[Split]:
    """Hold out the alloys with or without an element, for those whose shift is most like the target's."""
    features = feature_matrix(source, PHYSICAL_FEATURES)
    mean, scale = standardizer(features)
    shift = ((feature_matrix(target, PHYSICAL_FEATURES) - mean) / scale).clip(-4, 4).mean(axis=0)

    def likeness(members: np.ndarray) -> float:
        own = (features[members].mean(axis=0) - mean) / scale
        return float(own @ shift / (np.linalg.norm(own) + 1e-9))

    holds = source.fractions.T > 0
    usable = [
        rows for rows in (*holds, *~holds) if rows.sum() >= LEAST_FAMILY and rows.mean() <= 1 - LEAST_REST
    ]
    splits: list[Split] = []
    tested = np.zeros(len(source), dtype=bool)
    for members in sorted(usable, key=likeness, reverse=True):
        if (members & ~tested).sum() >= LEAST_FAMILY and len(splits) < FAMILIES:
            splits.append((np.flatnonzero(~members), np.flatnonzero(members & ~tested)))
            tested |= members
    return splits


def source_trial(adapter: Adapter, virtual: Virtual, progress: Progress) -> Trial:
    """Redo the method, with shorter searches, without each family. Responses are as in `Adapter.both`."""
    source = adapter.source
    name, splits = "families like the target", families(source.alloys, virtual.alloys)
    if len(splits) < 2:
        name, splits = schemes(source, FAMILIES, adapter.seed).popitem()
    settings = replace(adapter.settings, generators=1, generations=max(adapter.settings.generations // 2, 1))
    plain = partial(baselines, seed=adapter.seed, trees=50)
    learner = partial(_refit, source, settings, adapter.seed)
    return cross_validate(
        learner, source, {f"source: {name}": splits}, plain=plain, progress=progress, threads=False
    )[0]


def _refit(source: Target, settings: Settings, seed: int, rows: np.ndarray) -> Response:
    others = virtual_samples(
        source.alloys[np.setdiff1d(np.arange(len(source)), rows)], np.random.default_rng(seed)
    )
    return partial(Adapter.find(source[rows], others, settings, seed).both, source[rows])


def mix(responses: np.ndarray, weight: float) -> np.ndarray:
    return responses @ np.array([[1 - weight], [weight]])


def _best_weight(responses: np.ndarray, truth: np.ndarray) -> float:
    move = responses[:, 1] - responses[:, 0]
    return float(move @ (truth - responses[:, 0]) / (move @ move + 1e-12))


@dataclass(frozen=True)
class Weight:
    """The guided model's weight by the source's evidence, and whether measurements may change it."""

    value: float
    is_fixed: bool = False

    @classmethod
    def of(cls, adapter: Adapter, trial: Trial, on_target: np.ndarray) -> Self:
        """Take the weight that suits the families best, but never move the target's responses far."""
        if adapter.settings.learner == "regressor":
            return cls(1, is_fixed=True)
        responses = trial.held_out.raw
        truth = adapter.output.encode(trial.held_out.observed)[:, 0]
        folds = [trial.folds == fold for fold in np.unique(trial.folds)]
        best = _best_weight(responses, truth)
        error = np.median([rmse(truth[rows], responses[rows, 0]) for rows in folds])
        move = rmse(*on_target.T) + 1e-12
        return cls(float(np.clip(best, 0, min(MOST, REACH * error / move))))

    def refined(self, responses: np.ndarray, truth: np.ndarray, alloys: int) -> float:
        """Return the weight once these target alloys are measured, given the responses made without them."""
        if self.is_fixed or not alloys:
            return self.value
        best = np.clip(_best_weight(responses, truth), -0.5, 1.5)
        return float(np.clip((WORTH * self.value + alloys * best) / (WORTH + alloys), 0, 1))
