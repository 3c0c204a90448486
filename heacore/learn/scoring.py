"""Score held-out predictions beside their baselines, and write a model's card."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from heacore.data.properties import measure
from heacore.data.target import Target
from heacore.model.model import Card
from heacore.model.prediction import SET_SEPARATOR
from heacore.stats import class_scores, numeric_scores

OURS, FOREST, CONSTANT = "This model", "Forest on five descriptors", "Constant guess"


def score_table(observed: ArrayLike, predicted: Mapping[str, ArrayLike], **keys: object) -> pd.DataFrame:
    """Return a row of scores per model, after the columns given as `keys`."""
    observed = np.asarray(observed)
    score = numeric_scores if observed.dtype.kind == "f" else class_scores
    rows = [
        {**keys, "model": name, **score(observed, np.asarray(values))} for name, values in predicted.items()
    ]
    return pd.DataFrame(rows)


def coverage(frame: pd.DataFrame) -> dict[str, float]:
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


def model_card(method: str, target: Target, scores: pd.DataFrame, *limits: str) -> Card:
    systems = len(set(target.alloys.systems()))
    elements = " ".join(target.alloys.present)
    data = f"{len(target):,} rows of {target.data.description}: {systems:,} element systems of {elements}."
    seen = ", ".join(
        ["composition", *(condition.name for condition in target.conditions if condition.varies)]
    )
    usual = [
        f"It sees only {seen}; anything else, such as impurities, is unknown to it.",
        *(condition.extent for condition in target.conditions),
        "Intervals and sets aim at 90% on alloys like the measured ones. Outside the data they can cover "
        "less.",
    ]
    return Card(method, data, scores, [*usual, *limits])
