"""Sections of trained models."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from heacore.model import Result
from heacore.workbench.charts import basic
from heacore.workbench.charts.chart import Axis, Chart
from heacore.workbench.labels import label
from heacore.workbench.views.section import Section, live_chart


def _held_out_chart(result: Result, table: pd.DataFrame) -> Chart:
    if pd.api.types.is_numeric_dtype(table.observed):
        return basic.parity("Held-out predictions", table, label(result.settings["target"], result.unit))
    return basic.confusion(table)


def auto_sections(result: Result) -> Iterator[Section]:
    scores, held_out = result.scores, result.tables["held_out"]
    metric = "mae" if "mae" in scores else "balanced_accuracy"
    wide = scores.pivot_table(metric, "test", "model", sort=False)
    charts = [
        basic.bars("Scores beside baselines", wide, "Held out", label(metric, result.unit)),
        _held_out_chart(result, held_out[held_out.test == held_out.test.iloc[0]]),
    ]
    caption = (
        "Five-fold cross-validation. 'New element systems' holds out every alloy made of the same "
        "elements, which is the harder test."
    )
    yield Section("Scores", caption, charts, {"Scores": scores})
    caption = "Each alloy, predicted by a model that had not seen it."
    yield Section("Held-out alloys", caption, tables={"Held-out predictions": held_out})


def mtl_amwo_sections(result: Result) -> Iterator[Section]:
    tables, settings = result.tables, result.settings
    caption = (
        f"Equal budgets of {settings['population']} evaluations per iteration; the band spans "
        f"{settings['repeats']} seeds. The search sees the validation rows, so these curves run higher "
        "than the test scores."
    )
    yield Section("Convergence", caption, [live_chart(result.kind, tables["convergence"])])
    yield _test_scores(result)
    check = tables["meta_learner"].rename(columns={"measured": "observed", "estimated": "predicted"})
    chart = basic.parity("Meta-learner skill", check, "validation score")
    caption = "The recommended slots, and the meta-learner's estimates for ensembles that it had not seen."
    yield Section("Ensemble", caption, [chart], {"Recommended ensemble": tables["ensemble"]})
    yield _transfer(result)


def _test_scores(result: Result) -> Section:
    parts, charts = result.tables["by_components"], [_held_out_chart(result, result.tables["held_out"])]
    for metric in ("balanced_accuracy", "accuracy"):
        wide = parts.pivot_table(metric, "components", "model", sort=False)
        title, axis = f"{label(metric)} by number of components", f"Test {label(metric).lower()}"
        charts.append(basic.bars(title, wide, "Number of components", axis))
    caption = "A fifth of the alloys, scored once after every choice was made."
    return Section(
        "Test scores", caption, charts, {"Scores": result.scores, "By number of components": parts}
    )


def _transfer(result: Result) -> Section:
    clusters = result.tables["clusters"].sort_values("cluster", kind="stable")
    clusters["cluster"] = "Cluster " + clusters.cluster.astype(str)
    chart = basic.scatter("Clusters of walruses", clusters, "x", "y", "cluster")
    chart = replace(chart, x=Axis("First principal component"), y=Axis("Second principal component"))
    caption = (
        f"The walruses at iteration {result.settings['transfer_at']}, clustered by BRDPC and matched to the "
        "history library by MMD."
    )
    return Section("Transfer", caption, [chart], {"Transfer and migrations": result.tables["transfer"]})


def model_sections(result: Result) -> Iterator[Section]:
    caption = "Held-out scores from when the model was trained."
    yield Section("Scores", caption, tables={"Scores": result.scores})
