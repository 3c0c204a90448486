"""Evidence from the measured target alloys on whether adaptation helps them."""

import numpy as np
import pandas as pd
from scipy.stats import bootstrap

from heacore.data.properties import measure
from heacore.data.samples import Samples
from heacore.data.target import LEAST_ALLOYS, Target
from heacore.learn.baselines import baselines
from heacore.learn.blend import fit_blend
from heacore.learn.scoring import score_table
from heacore.methods.adaptation.pipeline import QUICK_TREES, Adapter
from heacore.methods.adaptation.weight import Weight, mix
from heacore.model.outputs import NumericOutput
from heacore.parallel import parallel
from heacore.progress import Progress
from heacore.stats import grouped_folds, rmse

ADAPTED, SOURCE_ONLY = "Adapted", "Source only"
ADAPTED_POOLED, POOLED, TARGET_ONLY = "Adapted, with target alloys", "Pooled", "Target only"
MAX_LEAVE_ONE_OUT = 10  # With more measured target alloys, five folds stand in for leave-one-out.
PLAIN_MODELS = (SOURCE_ONLY, POOLED, TARGET_ONLY)


def refined_weight(adapter: Adapter, weight: Weight, target: Target, responses: np.ndarray) -> float:
    truth = adapter.output.encode(np.maximum(target.observed, adapter.output.floor))[:, 0]
    return weight.refined(responses, truth, len(set(target.alloys.groups())))


def target_predictions(
    adapter: Adapter, weight: Weight, target: Target, responses: np.ndarray, progress: Progress
) -> dict[str, np.ndarray]:
    """Predict each measured target alloy with every strategy, never from its own measurement.

    Args:
        responses: Those of `Adapter.both`, fitted on the source.
    """
    groups = target.alloys.groups()
    predicted = {
        ADAPTED: adapter.output.values(mix(responses, weight.value))[:, 0],
        SOURCE_ONLY: adapter.output.values(mix(responses, 0))[:, 0],
        **baselines(adapter.source, target.samples, seed=adapter.seed, trees=100),
    }
    if (count := len(set(groups))) < 3:
        return predicted
    folds = grouped_folds(groups, count if count <= MAX_LEAVE_ONE_OUT else 5, adapter.seed)
    tasks = [
        (
            adapter,
            refined_weight(adapter, weight, target[train], responses[train]),
            target[train],
            target.samples[test],
        )
        for train, test in folds
    ]
    outcomes = parallel(_with_targets, tasks, progress, "Leaving out target alloys in turn")
    for (_, test), outcome in zip(folds, outcomes, strict=True):
        for name, values in outcome.items():
            predicted.setdefault(name, np.zeros(len(groups)))[test] = values
    return predicted


def _with_targets(adapter: Adapter, weight: float, known: Target, new: Samples) -> dict[str, np.ndarray]:
    responses = adapter.both(adapter.source.joined(known.data), new)
    alone = NumericOutput.for_values(known.observed)
    return {
        ADAPTED_POOLED: adapter.output.values(mix(responses, weight))[:, 0],
        POOLED: adapter.output.values(mix(responses, 0))[:, 0],
        TARGET_ONLY: alone.values(fit_blend(known, alone, seed=adapter.seed, trees=QUICK_TREES)(new))[:, 0],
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


def verdict(target: Target, predicted: dict[str, np.ndarray], unit: str) -> tuple[list[str], str]:
    """Say whether adaptation helped, and return the row of the scores whose model to use.

    That is the better of the run's own and its plain twin, unless another wins by more than chance.
    """
    errors = {name: rmse(target.observed, values) for name, values in predicted.items()}
    ours, plain = (ADAPTED_POOLED, POOLED) if POOLED in errors else (ADAPTED, SOURCE_ONLY)
    figures = f"'{ours}' has an RMSE of {measure(errors[ours], unit)}, and '{plain}' {measure(errors[plain])}"
    if np.allclose(predicted[ours], predicted[plain]):
        outcome = f"Adaptation changed nothing here: {figures}."
    elif errors[ours] < errors[plain]:
        outcome = f"Adaptation helped here{_margin(target, predicted[ours], predicted[plain])}: {figures}."
    else:
        outcome = f"Adaptation did not help here: {figures}."
    alloys = len(set(target.alloys.groups()))
    choice = min((ours, plain), key=errors.__getitem__)
    best = min(errors, key=errors.__getitem__)
    margin = "" if best == choice else _margin(target, predicted[best], predicted[choice])
    lead = f"On the {alloys} measured target alloys, '{best}' has the least error{margin}."
    if best in (choice, ADAPTED) or margin or (best == TARGET_ONLY and alloys < LEAST_ALLOYS):
        return [outcome, f"{lead} Use '{choice}'."], choice
    if best in PLAIN_MODELS:
        return [outcome, f"{lead} Use '{best}'."], best
    return [outcome, f"{lead} No model here can be trusted; measure more alloys."], choice
