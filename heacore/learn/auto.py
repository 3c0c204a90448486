"""The default learner for any column: extra trees averaged with a smooth kernel regression.

Its settings are fixed, so nothing is tuned on a user's rows. Cross-validation scores it, and the
same held-out predictions calibrate the final model.
"""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from heacore.chemistry.alloys import Alloys
from heacore.chemistry.features import feature_matrix
from heacore.data.reference import reference_pool
from heacore.data.target import Target
from heacore.learn.baselines import baselines
from heacore.learn.blend import TREES, fit_blend
from heacore.learn.scoring import (
    CONSTANT,
    FOREST,
    LEAST_SYSTEMS,
    NEW_COMPOSITIONS,
    NEW_SYSTEMS,
    Trial,
    model_card,
    summarize,
)
from heacore.model import Model, Result
from heacore.model.domain import Domain
from heacore.model.outputs import HeldOut, NumericOutput, Output
from heacore.model.predictors import Predictor, total_response
from heacore.parallel import parallel
from heacore.progress import Progress, silent, stage
from heacore.stats import grouped_folds

FOLDS = 5
SCORING_TREES = 60


@dataclass(frozen=True)
class Pool:
    """Rows to learn from. The first `own` are the user's, and only those are scored."""

    alloys: Alloys
    observed: np.ndarray
    weights: np.ndarray
    own: int
    output: Output

    def fit(self, rows: np.ndarray, seed: int, trees: int) -> tuple[tuple[str, ...], list[Predictor]]:
        targets = self.output.encode(self.observed[rows])
        return fit_blend(self.alloys[rows], targets, self.weights[rows], seed=seed, trees=trees)


def train_auto(
    target: Target,
    *,
    seed: int = 0,
    pool: bool = False,
    weights: np.ndarray | None = None,
    merge: dict[str, str] | None = None,
    progress: Progress = silent,
) -> Result:
    """Score the learner by cross-validation, then fit it on every row.

    Args:
        pool: Also learn from the reference alloys that the table does not hold.
        weights: How far each row is trusted.
        merge: Labels to learn apart but report together, as {label: class}.
    """
    everything = _pooled(target) if pool else target
    trust = np.ones(len(everything.data)) if weights is None else weights
    output = everything.output(merge)
    rows = Pool(everything.data.alloys, everything.observed, trust, len(target.data), output)
    trials = _cross_validate(rows, seed, stage(progress, 0, 0.9))
    progress(0.9, "Fitting on all rows")
    ((names, predictors),) = parallel(rows.fit, [(np.arange(len(trust)), seed, TREES)])
    tables, findings = summarize(trials, output, target)
    output = output.calibrated([trial.held_out for trial in trials])
    settings = target.record(seed)
    settings |= {"pooled_rows": len(trust) - rows.own, "trees": TREES, "folds": FOLDS, "features": len(names)}
    card = model_card("auto", everything.data, tables["scores"])
    model = Model(target.name, names, predictors, output, everything.training, target.unit, card)
    return Result("auto", tables, settings, findings + target.findings(), model)


def _pooled(target: Target) -> Target:
    return replace(target, data=target.data.joined(reference_pool(target.data, target.name)))


def _cross_validate(rows: Pool, seed: int, progress: Progress) -> list[Trial]:
    schemes = {NEW_COMPOSITIONS: rows.alloys.groups(), NEW_SYSTEMS: rows.alloys.systems()}
    if len(set(schemes[NEW_SYSTEMS][: rows.own])) < LEAST_SYSTEMS:
        del schemes[NEW_SYSTEMS]
    labels = None if isinstance(rows.output, NumericOutput) else rows.observed[: rows.own]
    tasks = {
        (scheme, fold): (rows, np.flatnonzero(~np.isin(groups, groups[test])), test, seed)
        for scheme, groups in schemes.items()
        for fold, (_, test) in enumerate(grouped_folds(groups[: rows.own], FOLDS, seed, labels))
    }
    progress(0, "Scoring on held-out alloys")
    outcomes = parallel(_hold_out, list(tasks.values()), progress, "Scoring on held-out alloys")
    raws, frames = defaultdict(list), defaultdict(list)
    for (scheme, fold), (raw, frame) in zip(tasks, outcomes, strict=True):
        raws[scheme].append(raw)
        frames[scheme].append(frame.assign(fold=fold))
    trials = []
    for scheme in schemes:
        table = pd.concat(frames[scheme])
        distance = table.pop("distance").to_numpy()
        held_out = HeldOut(np.vstack(raws[scheme]), rows.observed[table.index], distance)
        trials.append(Trial(scheme, held_out, table[["fold", FOREST, CONSTANT]]))
    return trials


def _hold_out(rows: Pool, train: np.ndarray, test: np.ndarray, seed: int) -> tuple[np.ndarray, pd.DataFrame]:
    names, predictors = rows.fit(train, seed, SCORING_TREES)
    known, new, truth = rows.alloys[train], rows.alloys[test], rows.output.truth(rows.observed[train])
    columns = baselines(known, truth, new, seed=seed, trees=100) | {"distance": Domain(known).distance(new)}
    return total_response(predictors, feature_matrix(new, names)), pd.DataFrame(columns, index=test)
