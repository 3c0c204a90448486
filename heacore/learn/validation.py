"""The one path that cross-validates a learner, and calibrates its output on what it never saw."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from heacore.data.dataset import yours
from heacore.data.samples import Samples
from heacore.data.target import Target
from heacore.learn.scoring import CONSTANT, FOREST, OURS, compare, coverage, score_table
from heacore.model.domain import Domain
from heacore.model.outputs import HeldOut, Output
from heacore.parallel import parallel
from heacore.progress import Progress, silent
from heacore.stats import Split, grouped_folds

NEW_COMPOSITIONS, NEW_SYSTEMS = "new compositions", "new element systems"
LEAST_SYSTEMS = 10  # With fewer, a score on unseen systems is mostly luck.

Response = Callable[[Samples], np.ndarray]  # Such as a Fit.
Learner = Callable[[np.ndarray], Response]  # It learns from these rows of the target.
Baselines = Callable[[Target, Samples], dict[str, np.ndarray]]  # They learn from one, and predict the other.


@dataclass(frozen=True)
class Trial:
    """One cross-validation: for each held-out row, its number, its fold and the baselines' predictions."""

    name: str
    held_out: HeldOut
    rows: np.ndarray
    folds: np.ndarray
    baselines: pd.DataFrame


def schemes(target: Target, count: int, seed: int, scored: int | None = None) -> dict[str, list[Split]]:
    """Return folds that hold out whole alloys, and folds that hold out whole element systems.

    Only the first `scored` rows are held out; the others leave the training rows along with them.
    """
    groupings = {NEW_COMPOSITIONS: target.alloys.groups(), NEW_SYSTEMS: target.alloys.systems()}
    if len(set(groupings[NEW_SYSTEMS][:scored])) < LEAST_SYSTEMS:
        del groupings[NEW_SYSTEMS]
    labels = None if target.numeric else target.observed[:scored]
    return {
        name: [
            (np.flatnonzero(~np.isin(groups, groups[test])), test)
            for _, test in grouped_folds(groups[:scored], count, seed, labels)
        ]
        for name, groups in groupings.items()
    }


def cross_validate(
    learner: Learner,
    target: Target,
    splits: Mapping[str, Sequence[Split]],
    *,
    plain: Baselines | None,
    progress: Progress = silent,
    threads: bool = True,
) -> list[Trial]:
    """Run a trial for each set of splits."""
    tasks = [(learner, target, *split, plain) for folds in splits.values() for split in folds]
    outcomes = iter(list(parallel(_hold_out, tasks, progress, "Scoring on held-out alloys", threads=threads)))
    trials = []
    for name, folds in splits.items():
        raws, gaps, guesses = zip(*(next(outcomes) for _ in folds), strict=True)
        rows = np.concatenate([test for _, test in folds])
        numbers = np.repeat(np.arange(len(folds)), [len(test) for _, test in folds])
        held_out = HeldOut(np.vstack(raws), target.observed[rows], np.concatenate(gaps))
        trials.append(Trial(name, held_out, rows, numbers, pd.concat(guesses)))
    return trials


def _hold_out(
    learner: Learner, target: Target, train: np.ndarray, test: np.ndarray, plain: Baselines | None
) -> tuple[np.ndarray, np.ndarray, pd.DataFrame]:
    known = target[train]
    new = target.samples[test]
    guesses = plain(known, new) if plain else {}
    return learner(train)(new), Domain(known.alloys).gaps(new.alloys), pd.DataFrame(guesses, index=test)


def calibrated(output: Output, trials: Sequence[Trial]) -> Output:
    return output.calibrated([trial.held_out for trial in trials])


def summarize(
    trials: Sequence[Trial], output: Output, target: Target, ours: str = OURS
) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """Return the scores, the held-out predictions, and a sentence for each trial."""
    scores, frames, findings = [], [], []
    conditions = [condition.name for condition in target.conditions if condition.varies]
    for trial in trials:
        frame = calibrated_apart(trial, trials, output)
        plain = trial.baselines.filter([FOREST, CONSTANT]).apply(
            lambda guesses: output.truth(guesses.to_numpy())
        )
        table = score_table(frame.observed, {ours: frame.predicted, **plain}, test=trial.name)
        scores.append(table.join(pd.DataFrame([coverage(frame)])))
        findings.append(compare(table, f"On {trial.name}", target.unit, ours))
        about = target.data.identity.join(target.data.table[conditions]).loc[frame.index]
        frames.append(
            pd.concat(
                [yours(about.rename(columns={"test": "test_type"}), frame), frame, plain], axis=1
            ).assign(test=trial.name)
        )
    return pd.concat(scores, ignore_index=True), pd.concat(frames, ignore_index=True), findings


def calibrated_apart(trial: Trial, trials: Sequence[Trial], output: Output) -> pd.DataFrame:
    """Predict each fold with a calibration that saw none of its rows."""
    parts = []
    for fold in np.unique(trial.folds):
        rows, held_out = trial.rows[trial.folds == fold], trial.held_out[trial.folds == fold]
        apart = output.calibrated([other.held_out[~np.isin(other.rows, rows)] for other in trials])
        prediction = apart.prediction("", held_out.raw, held_out.gaps, np.full(len(rows), ""))
        columns = {
            column.name or "predicted": x
            for column, x in prediction.parts().items()
            if "domain" not in column.part
        }
        parts.append(
            pd.DataFrame({"observed": output.truth(held_out.observed), **columns, "fold": fold}, rows)
        )
    return pd.concat(parts)
