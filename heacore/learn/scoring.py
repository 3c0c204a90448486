"""Score held-out predictions beside their baselines, and write a model's card."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from heacore.data.dataset import Dataset
from heacore.data.target import Target
from heacore.model.outputs import SET_SEPARATOR, HeldOut, Output
from heacore.stats import class_scores, numeric_scores
from heacore.workbench.labels import described, measure

OURS, FOREST, CONSTANT = "This model", "Forest on five descriptors", "Constant guess"
NEW_COMPOSITIONS, NEW_SYSTEMS = "new compositions", "new element systems"

LEAST_SYSTEMS = 10  # With fewer, a score on unseen systems is mostly luck.

LIMITS = (
    "It sees composition only: processing, grain size and impurities are unknown to it.",
    "Intervals and sets aim at 90% on alloys like the measured ones. Outside the data they can cover less.",
)


@dataclass(frozen=True)
class Trial:
    """One cross-validation. `table` has each held-out row's `fold` and its baseline predictions."""

    name: str
    held_out: HeldOut
    table: pd.DataFrame


def score_table(observed: ArrayLike, predicted: Mapping[str, ArrayLike], **keys: object) -> pd.DataFrame:
    """Return a row of scores per model, after the columns given as `keys`."""
    observed = np.asarray(observed)
    score = numeric_scores if observed.dtype.kind == "f" else class_scores
    rows = [
        {**keys, "model": name, **score(observed, np.asarray(values))} for name, values in predicted.items()
    ]
    return pd.DataFrame(rows)


def summarize(
    trials: list[Trial], output: Output, target: Target
) -> tuple[dict[str, pd.DataFrame], list[str]]:
    """Return the `scores` and `held_out` tables, and a sentence per trial."""
    scores, frames, findings = [], [], []
    for trial in trials:
        frame = _calibrated_apart(trial, trials, output)
        frame = target.data.identity.join(frame, how="right")
        predicted = {OURS: frame.predicted, FOREST: frame[FOREST], CONSTANT: frame[CONSTANT]}
        table = score_table(frame.observed, predicted, test=trial.name)
        scores.append(table.join(pd.DataFrame([_coverage(frame)])))
        frames.append(frame.assign(test=trial.name))
        findings.append(compare(table, f"On {trial.name}", target.unit))
    tables = {"scores": scores, "held_out": frames}
    return {name: pd.concat(parts, ignore_index=True) for name, parts in tables.items()}, findings


def _calibrated_apart(trial: Trial, trials: list[Trial], output: Output) -> pd.DataFrame:
    """Predict each fold with a calibration that saw none of its rows."""
    parts = []
    for fold in trial.table.fold.unique():
        inside = (trial.table.fold == fold).to_numpy()
        rows, held_out = trial.table.index[inside], trial.held_out[inside]
        calibrated = output.calibrated([t.held_out[~t.table.index.isin(rows)] for t in trials])
        columns = calibrated.columns(calibrated.values(held_out.raw), held_out.distance)
        named = {suffix.lstrip("_") or "predicted": values for suffix, values in columns.items()}
        parts.append(pd.DataFrame({"observed": output.truth(held_out.observed), **named}, rows))
    return pd.concat(parts).join(trial.table)


def _coverage(frame: pd.DataFrame) -> dict[str, float]:
    if "low" in frame:
        covered = frame.observed.between(frame.low, frame.high)
        return {"coverage": covered.mean(), "interval_width": (frame.high - frame.low).median()}
    sets = [text.split(SET_SEPARATOR) for text in frame.set]
    hits = [label in members for label, members in zip(frame.observed, sets, strict=True)]
    return {"coverage": float(np.mean(hits)), "set_size": float(np.mean([len(s) for s in sets]))}


def compare(scores: pd.DataFrame, where: str, unit: str = "", ours: str = OURS) -> str:
    """Say how the model did against the plain forest, and say so when it lost."""
    mine, plain = (scores.set_index("model").loc[name] for name in (ours, FOREST))
    if "mae" in scores:
        lost = mine.mae > plain.mae
        text = f"the mean error is {measure(mine.mae, unit)}, against {measure(plain.mae)}"
    else:
        lost = mine.balanced_accuracy < plain.balanced_accuracy
        text = (
            f"accuracy is {mine.accuracy:.2f} and balanced accuracy {mine.balanced_accuracy:.2f}, "
            f"against {plain.accuracy:.2f} and {plain.balanced_accuracy:.2f}"
        )
    return f"{where}, {text} for a plain random forest{', which did better here' if lost else ''}."


def headline_scores(scores: pd.DataFrame) -> pd.DataFrame:
    """Return a run's own score on its first test, and the plain forest's beside it."""
    scores = scores.assign(test=scores.get("test", "test alloys"))
    first = scores[scores.test == scores.test.iloc[0]]
    rows = first[first.model.isin([first.model.iloc[0], FOREST])]
    return rows.filter(["test", "model", "accuracy", "balanced_accuracy", "mae", "rmse", "r2"])


def model_card(method: str, data: Dataset, scores: pd.DataFrame) -> dict[str, Any]:
    systems, elements = len(set(data.alloys.systems())), " ".join(data.alloys.present)
    source = described(data.name, data.filters)
    summary = f"{len(data):,} rows of {source}: {systems:,} element systems of {elements}."
    return {"method": method, "data": summary, "scores": scores, "limits": list(LIMITS)}
