"""The default learner for any column: extra trees averaged with a smooth kernel regression.

Its settings are fixed, so nothing is tuned on a user's rows. Cross-validation scores it, and the
same held-out predictions calibrate the final model.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from heacore.data.reference import reference_pool
from heacore.data.target import Target
from heacore.learn.baselines import baselines
from heacore.learn.blend import TREES, fit_blend
from heacore.learn.forms import forms_baselines, summarize_forms
from heacore.learn.result import Problem, Training
from heacore.learn.scoring import model_card
from heacore.learn.validation import Trial, calibrated, cross_validate, schemes, summarize
from heacore.model.casting import FormsOutput, Verdict
from heacore.model.model import Fit, Model
from heacore.model.outputs import Output, output_for
from heacore.parallel import parallel
from heacore.progress import Progress, silent, stage

FOLDS = 5
SCORING_TREES = 60


def _learn(
    learner: Callable[..., Fit],
    target: Target,
    output: Output,
    weights: np.ndarray,
    seed: int,
    trees: int,
    rows: np.ndarray,
) -> Fit:
    return learner(target[rows], output, weights[rows], seed=seed, trees=trees)


def fit_and_try(
    target: Target,
    output: Output,
    weights: np.ndarray,
    seed: int,
    scored: int | None = None,
    progress: Progress = silent,
    learner: Callable[..., Fit] = fit_blend,
) -> tuple[Fit, list[Trial]]:
    """Cross-validate the learner on the first `scored` rows, then fit it on every row."""
    learn = partial(_learn, learner, target, output, weights, seed)
    progress(0, "Scoring on held-out alloys")
    splits = schemes(target, FOLDS, seed, scored)
    plain = partial(forms_baselines if target.is_forms else baselines, seed=seed, trees=100)
    trials = cross_validate(
        partial(learn, SCORING_TREES), target, splits, plain=plain, progress=stage(progress, 0, 0.9)
    )
    progress(0.9, "Fitting on all rows")
    (fit,) = parallel(learn, [(TREES, np.arange(len(target)))])
    return fit, trials


def train_auto(target: Target, *, seed: int = 0, pool: bool = False, progress: Progress = silent) -> Training:
    """With `pool`, also learn from the reference alloys that the table does not hold."""
    everything = target.joined(reference_pool(target.data, target.name, target.unit)) if pool else target
    labels = everything.observed
    output = FormsOutput(Verdict.for_labels(labels)) if target.is_forms else output_for(labels)
    fit, trials = fit_and_try(everything, output, np.ones(len(everything)), seed, len(target), progress)
    scores, held_out, findings = (summarize_forms if target.is_forms else summarize)(trials, output, target)
    return Training(
        problem=Problem.of(target, seed),
        pooled_rows=len(everything) - len(target),
        trees=TREES,
        folds=FOLDS,
        features=len(fit.features),
        scores=scores,
        held_out=held_out,
        findings=[*findings, *target.notes],
        model=Model(everything, fit, calibrated(output, trials), model_card("auto", everything, scores)),
    )
