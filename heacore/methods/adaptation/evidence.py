"""Evidence from the measured target alloys on whether adaptation helps them."""

import numpy as np
import pandas as pd
from scipy.stats import bootstrap

from heacore.data.properties import measure
from heacore.data.samples import Samples
from heacore.data.target import Target
from heacore.learn.baselines import baselines
from heacore.learn.scoring import score_table
from heacore.methods.adaptation.pipeline import Adapter, unadapted
from heacore.parallel import parallel
from heacore.progress import Progress
from heacore.stats import grouped_folds, rmse

ADAPTED, SOURCE_ONLY = "Adapted", "Source only"
ADAPTED_POOLED, POOLED, TARGET_ONLY = "Adapted, with target alloys", "Pooled", "Target only"
_ADVICE = {
    ADAPTED: "Use this run's model.",
    ADAPTED_POOLED: "Use this run's model.",
    SOURCE_ONLY: "Use a model of the source alloys from the Train page.",
    POOLED: "Use a model of the source and target alloys together from the Train page.",
    TARGET_ONLY: "Use a model of the target alloys alone from the Train page, once you have ten.",
}
MAX_LEAVE_ONE_OUT = 20  # With more measured target alloys, ten folds stand in for leave-one-out.


def target_predictions(adapter: Adapter, target: Target, progress: Progress) -> dict[str, np.ndarray]:
    """Predict each measured target alloy with every strategy, never from its own measurement."""
    source = adapter.source
    groups = target.alloys.groups()
    predicted = {
        ADAPTED: adapter.predict(source, target.samples),
        SOURCE_ONLY: unadapted(source, target.samples, adapter.seed),
        **baselines(source, target.samples, seed=adapter.seed),
    }
    if (count := len(set(groups))) < 3:
        return predicted
    folds = grouped_folds(groups, count if count <= MAX_LEAVE_ONE_OUT else 10, adapter.seed)
    tasks = [(adapter, target[train], target.samples[test]) for train, test in folds]
    outcomes = parallel(_with_targets, tasks, progress, "Leaving out target alloys in turn")
    for (_, test), outcome in zip(folds, outcomes, strict=True):
        for name, values in outcome.items():
            predicted.setdefault(name, np.zeros(len(groups)))[test] = values
    return predicted


def _with_targets(adapter: Adapter, known: Target, new: Samples) -> dict[str, np.ndarray]:
    both = adapter.source.joined(known.data)
    return {
        ADAPTED_POOLED: adapter.predict(both, new),
        POOLED: unadapted(both, new, adapter.seed),
        TARGET_ONLY: unadapted(known, new, adapter.seed),
    }


def _interval(target: Target, predicted: np.ndarray, rival: np.ndarray) -> tuple[float, float]:
    """Return the 95% interval of one RMSE less a rival's. Alloys are resampled, not their repeats."""
    groups = target.alloys.groups()
    if not groups.any():  # One alloy: every resample is the same.
        gap = rmse(target.observed, predicted) - rmse(target.observed, rival)
        return gap, gap

    def difference(rows: np.ndarray, ours: np.ndarray, theirs: np.ndarray, axis: int) -> np.ndarray:
        return (np.sqrt(ours.sum(axis)) - np.sqrt(theirs.sum(axis))) / np.sqrt(rows.sum(axis))

    sums = [np.bincount(groups, (target.observed - values) ** 2) for values in (predicted, rival)]
    options = {"paired": True, "n_resamples": 1000, "method": "percentile", "rng": 0}
    return bootstrap([np.bincount(groups), *sums], difference, **options).confidence_interval


def target_scores(target: Target, predicted: dict[str, np.ndarray]) -> pd.DataFrame:
    scores = score_table(target.observed, predicted, test="target alloys")
    scores[["rmse_low", "rmse_high"]] = [_interval(target, p, target.observed) for p in predicted.values()]
    return scores


def _margin(target: Target, better: np.ndarray, worse: np.ndarray) -> str:
    """Return a caution unless the gap in RMSE survives resampling the alloys."""
    sure = len(set(target.alloys.groups())) >= 5 and _interval(target, worse, better)[0] > 0
    return "" if sure else ", by a margin that could be chance"


def verdict(target: Target, predicted: dict[str, np.ndarray], unit: str) -> list[str]:
    """Say whether adaptation helped, and which model to use."""
    errors = {name: rmse(target.observed, values) for name, values in predicted.items()}
    ours, plain = (ADAPTED_POOLED, POOLED) if POOLED in errors else (ADAPTED, SOURCE_ONLY)
    figures = f"RMSE {measure(errors[ours])} against {measure(errors[plain], unit)} without it"
    if errors[ours] < errors[plain]:
        outcome = f"Adaptation helped here{_margin(target, predicted[ours], predicted[plain])}: {figures}."
    else:
        outcome = f"Adaptation did not help here: {figures}."
    best = min(errors, key=lambda name: errors[name])
    lead = f"On the {len(set(target.alloys.groups()))} measured target alloys, '{best}' had the least error"
    margin = "" if best in (ADAPTED, ADAPTED_POOLED) else _margin(target, predicted[best], predicted[ours])
    advice = _ADVICE.get(best, "No model here can be trusted; measure more alloys.")
    return [outcome, f"{lead}{margin}. {advice}"]
