"""Several runs' scores side by side."""

from collections.abc import Sequence

import pandas as pd

from heacore.learn.result import Trained
from heacore.learn.scoring import FOREST
from heacore.workbench.charts import basic
from heacore.workbench.charts.chart import Chart
from heacore.workbench.labels import label, with_unit


def comparison(results: Sequence[tuple[str, Trained]]) -> tuple[pd.DataFrame, list[Chart]]:
    """Return one table of the named results, and a chart for each property and unit."""
    frames = [
        _headline(result.scores).assign(run=f"{i}. {name}", property=_property(result))
        for i, (name, result) in enumerate(results, 1)
    ]
    scores = pd.concat(frames, ignore_index=True)
    charts = []
    for name, rows in scores.groupby("property", sort=False):
        metric = "rmse" if "rmse" in rows.dropna(axis=1) else "balanced_accuracy"
        rows = rows.assign(model=rows.model.where(rows.model == FOREST, "The run's model"))
        wide = rows.pivot_table(metric, "run", "model", sort=False)
        axis = f"{label(metric)}, {name}"
        charts.append(basic.bars(f"{axis}, by run", wide, "", axis, horizontal=True))
    return scores[["property", *scores.columns.drop("property")]], charts


def _headline(scores: pd.DataFrame) -> pd.DataFrame:
    """Return a run's own score on its first test, and the plain forest's beside it."""
    scores = scores.assign(test=scores.get("test", "test alloys"))
    first = scores[scores.test == scores.test.iloc[0]]
    rows = first[first.model.isin([first.model.iloc[0], FOREST])]
    return rows.filter(["test", "model", "accuracy", "balanced_accuracy", "mae", "rmse", "r2"])


def _property(result: Trained) -> str:
    ((target, unit),) = result.units.items()
    return "hardness (HV)" if unit == "HV" else with_unit(target, unit)
