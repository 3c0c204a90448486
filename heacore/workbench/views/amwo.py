"""MTL-AMWO's result."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

import heacore
from heacore.data.dataset import Dataset
from heacore.learn.result import Problem
from heacore.methods.amwo.result import EnsembleSearch
from heacore.methods.amwo.settings import Settings
from heacore.workbench.charts import basic
from heacore.workbench.charts.chart import Axis, Chart
from heacore.workbench.labels import label
from heacore.workbench.views.view import Section, View, preset_mark, quantity, source

_RULES = {
    "printed": "The published rules were used: five descriptors, undersampled bags, and the meta-learner's "
    "estimate as fitness.",
    "anchored": "Departing from the paper, the inputs were a wider set of descriptors, fitness was measured, "
    "and the moves were anchored on the best walrus.",
}


def heading(problem: Problem, preset: str) -> str:
    return f"MTL-AMWO{preset_mark(preset)} for {quantity(problem)} on {source(problem)}"


def curves(rows: pd.DataFrame) -> Chart:
    return basic.convergence("Convergence", rows, "Iteration", f"Best {rows.measure.iloc[0]}")


def _sections(result: EnsembleSearch) -> Iterator[Section]:
    caption = (
        f"Equal budgets of {result.search.population} evaluations per iteration; the band spans "
        f"{result.search.repeats} seeds. Fitness is what the search sees, and is no test score."
    )
    yield Section("Convergence", caption, [curves(result.convergence)])
    yield _test_scores(result)
    check = result.meta_learner.rename(columns={"measured": "observed", "estimated": "predicted"})
    chart = basic.parity("Meta-learner skill", check, "validation score")
    caption = "The recommended slots, and the meta-learner's estimates for ensembles that it had not seen."
    yield Section("Ensemble", caption, [chart], {"Recommended ensemble": result.ensemble})
    yield _transfer(result)


def _test_scores(result: EnsembleSearch) -> Section:
    charts = [basic.confusion(result.held_out)]
    for metric in ("balanced_accuracy", "accuracy"):
        wide = result.by_components.pivot_table(metric, "components", "model", sort=False)
        title = f"{label(metric)} by number of components"
        charts.append(basic.bars(title, wide, "Number of components", f"Test {label(metric).lower()}"))
    caption = "A fifth of the alloys, scored once after every choice was made."
    tables = {"Scores": result.scores, "By number of components": result.by_components}
    return Section("Test scores", caption, charts, tables)


def _transfer(result: EnsembleSearch) -> Section:
    clusters = result.clusters.sort_values("cluster", kind="stable")
    clusters["cluster"] = "Cluster " + clusters.cluster.astype(str)
    chart = basic.scatter("Clusters of walruses", clusters, "x", "y", "cluster")
    chart = replace(chart, x=Axis("First principal component"), y=Axis("Second principal component"))
    caption = (
        f"The walruses at iteration {result.search.transfer_at}, clustered by BRDPC and matched to the "
        "history library by MMD."
    )
    return Section("Transfer", caption, [chart], {"Transfer and migrations": result.transfer})


def _ensembles(search: Settings) -> str:
    if search.pool == "learners":
        return (
            f"The model averages the {search.averaged} best ensembles of {search.slots} forests [sklearn] "
            "and kernel regressions, with their weights and class tilts, chosen on out-of-bag votes"
        )
    return (
        f"Ensembles of {search.slots} slots of {search.trees} CART trees [sklearn] were chosen among "
        f"{search.bags} class-balanced bags, with a fifth of the rows for validation,"
    )


def _methods(result: EnsembleSearch) -> str:
    problem, search = result.problem, result.search
    return (
        f"{quantity(problem)} was predicted by MTL-AMWO [amwo], with the {search.preset} preset, on "
        f"{problem.rows} rows of {source(problem)}, a fifth of them kept for testing. {_ensembles(search)} "
        f"by {search.population} walruses over {search.iterations} "
        f"iterations and {search.repeats} seeds, with {len(result.histories)} earlier problems eligible for "
        f"transfer. {_RULES[search.rules]} The test rows were scored once, and the model was then refitted "
        "on all rows."
    )


def _work(inputs: Path, **arguments: Any) -> EnsembleSearch:
    return heacore.train(Dataset.load(inputs / "data"), method="mtl-amwo", **arguments)


VIEW = View(lambda result: heading(result.problem, result.search.preset), _sections, _methods, _work, curves)
