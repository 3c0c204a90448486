"""Several runs' scores side by side."""

from collections.abc import Sequence

import pandas as pd

from heacore.learn.scoring import FOREST, headline_scores
from heacore.model import Result
from heacore.workbench.charts import basic
from heacore.workbench.charts.chart import Chart
from heacore.workbench.labels import label, with_unit


def comparison(results: Sequence[tuple[str, Result]]) -> tuple[pd.DataFrame, list[Chart]]:
    """Return one table of the named results, and a chart for each property and unit."""
    frames = [
        headline_scores(result.scores).assign(run=f"{i}. {name}", property=_property(result))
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


def _property(result: Result) -> str:
    return "hardness (HV)" if result.unit == "HV" else with_unit(result.settings["target"], result.unit)
