"""The default learner's result, and a model without its run."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

import heacore
from heacore.data.dataset import Dataset
from heacore.learn.result import Problem, Training
from heacore.model.result import BareModel
from heacore.workbench.charts import basic
from heacore.workbench.charts.chart import Chart
from heacore.workbench.labels import label
from heacore.workbench.views.view import Section, View, quantity, source


def heading(problem: Problem, pooled: bool) -> str:
    return f"Model of {quantity(problem)} on {source(problem)}" + ", with the reference alloys" * pooled


def _score_charts(result: Training) -> list[Chart]:
    scores, held_out = result.scores, result.held_out
    if "roc_auc" in scores:
        return [
            basic.bars(
                f"ROC AUC on {test}",
                rows.pivot_table("roc_auc", "named_phase", "model", sort=False),
                "",
                "ROC AUC",
            )
            for test, rows in scores.groupby("test", sort=False)
        ]
    unit = result.units.get(result.problem.target, "")
    metric = "mae" if "mae" in scores else "balanced_accuracy"
    wide = scores.pivot_table(metric, "test", "model", sort=False)
    first = held_out[held_out.test == held_out.test.iloc[0]]
    if pd.api.types.is_numeric_dtype(first.observed):
        predictions = basic.parity("Held-out predictions", first, label(result.problem.target, unit))
    else:
        predictions = basic.confusion(first)
    return [basic.bars("Scores beside baselines", wide, "Held out", label(metric, unit)), predictions]


def _sections(result: Training) -> Iterator[Section]:
    caption = (
        "Five-fold cross-validation, with all of an alloy's rows in one fold. 'New element systems' holds "
        "out every alloy made of the same elements, which is the harder test."
    )
    yield Section("Scores", caption, _score_charts(result), {"Scores": result.scores})
    caption = "Each alloy, predicted by a model that had not seen it."
    yield Section("Held-out alloys", caption, tables={"Held-out predictions": result.held_out})


def _methods(result: Training) -> str:
    problem = result.problem
    pooled = f", pooled with {result.pooled_rows} reference alloys [borg] [peivaste]" * bool(
        result.pooled_rows
    )
    return (
        f"A model of {quantity(problem)} was trained on {problem.rows} rows of {source(problem)}{pooled}. It "
        f"averages {result.trees} extremely randomized trees [sklearn] on {result.features} features with a "
        f"Matérn kernel regression. It was scored by {result.folds}-fold cross-validation with all rows of a "
        "composition kept together, and the held-out predictions set its 90% conformal intervals or class "
        "sets."
    )


def _work(inputs: Path, **arguments: Any) -> Training:
    return heacore.train(Dataset.load(inputs / "data"), **arguments)


def _bare_sections(result: BareModel) -> Iterator[Section]:
    yield Section(
        "Scores", "Held-out scores from when the model was trained.", tables={"Scores": result.scores}
    )


def _bare_methods(result: BareModel) -> str:
    return f"A saved model of {result.target}, trained by the {result.method} method on {result.data}"


VIEW = View(lambda result: heading(result.problem, result.pooled_rows > 0), _sections, _methods, _work)
BARE_VIEW = View(lambda result: f"Model of {result.target}", _bare_sections, _bare_methods)
