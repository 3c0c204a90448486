"""An adaptation's result: the paper's Figures 3–6 and Table 3, after the evidence."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

import heacore
from heacore.data.dataset import Dataset
from heacore.data.filters import described
from heacore.learn.result import Problem
from heacore.methods.adaptation.notation import plain_symbol
from heacore.methods.adaptation.result import Adaptation
from heacore.workbench.charts import basic
from heacore.workbench.charts.chart import Axis, Chart
from heacore.workbench.labels import label
from heacore.workbench.views.view import Section, View, preset_mark, quantity, source

_DEPARTURES = (
    "Departing from the paper, physical features were added to the inputs, expressions were bounded to the "
    "source range, and a kernel regression on the generated features was averaged with an unadapted model "
    "[sklearn]"
)


def heading(problem: Problem, target: str, preset: str) -> str:
    return f"Adaptation{preset_mark(preset)} of {quantity(problem)} to {target}, from {source(problem)}"


def _title(result: Adaptation) -> str:
    return heading(
        result.problem, described(result.target_alloys, result.target_filters), result.search.preset
    )


def _curves(rows: pd.DataFrame) -> Chart:
    return basic.convergence("Symbolic search", rows, "Generation", "Best correlation on training rows")


def _sections(result: Adaptation) -> Iterator[Section]:
    axis_label = label(result.problem.target, result.problem.unit)
    yield _evidence(result, axis_label)
    yield _generated_features(result, axis_label)
    yield _feature_shift(result)
    if (
        result.holdouts is not None
        and result.holdout_predictions is not None
        and result.regressors is not None
    ):
        yield _regressors(result, axis_label, result.holdouts, result.holdout_predictions, result.regressors)


def _evidence(result: Adaptation, axis_label: str) -> Section:
    charts = []
    if (held_out := result.held_out) is not None:
        scores = result.scores[result.scores.test == "target alloys"]
        axis = f"{label('rmse', result.problem.unit)}, 95% interval"
        pairs = held_out.melt(["formula", "observed"], ["Adapted", "Source only"], "model", "predicted")
        charts.append(basic.estimates("Error on the target alloys", scores, "model", "rmse", axis))
        charts.append(basic.parity("Target alloys", pairs, axis_label, "model"))
    caption = (
        "No alloy is predicted by a model that saw its measurement; models that use target alloys are "
        "scored by leaving them out in turn."
    )
    tables = {"Scores": result.scores, "Saved model's predictions": result.predictions}
    return Section("Does it help?", caption, charts, tables)


def _generated_features(result: Adaptation, axis_label: str) -> Section:
    gpfs = result.gpfs.merge(result.features)
    values = result.feature_values
    charts = []
    for row in gpfs.head(3).itertuples():
        name = row.feature
        points = values[["domain", row.feature, "observed"]]
        chart = basic.scatter(f"{name} against the property", points, name, "observed", "domain")
        in_target = f", {row.pcc_target:.2f} in target" if "pcc_target" in gpfs else ""
        note = f"PCC {row.pcc_source:.2f} in source{in_target}; MMD² {row.mmd:.2f}"
        charts.append(replace(chart, x=Axis(f"{name} (standardized)"), y=Axis(axis_label), legend_title=note))
    charts.append(_curves(result.evolution))
    names = dict.fromkeys(" ".join(gpfs.inputs).split())
    symbols = pd.DataFrame({"symbol": map(plain_symbol, names), "meaning": map(label, names)})
    caption = (
        "Each symbol is a z-score over the source alloys, and each GPF is signed to rise with the "
        "property. Within 0.001 of zero, division gives 1, and logarithm and inverse give 0. A domain "
        "accuracy of 0.5 means that source and target look alike."
    )
    tables = {"Symbols": symbols, "Generated features": gpfs.drop(columns=["latex", "inputs"])}
    formulas = dict(zip(gpfs.feature, gpfs.latex, strict=True))
    return Section("Generated features", caption, charts, tables, formulas=formulas)


def _feature_shift(result: Adaptation) -> Section:
    features, values = result.features, result.feature_values
    indexed = features.set_index(features.feature.map(basic.short_label))
    correlations = indexed.filter(like="pcc_").rename(columns=lambda name: name.removeprefix("pcc_"))
    charts = [
        basic.correlation("Correlation of features", values.loc[values.domain == "source", features.feature]),
        basic.bars("Correlation with the property", correlations, "", "Pearson correlation", horizontal=True),
        basic.bars("Shift between the domains", indexed[["mmd"]], "", "MMD²", horizontal=True),
    ]
    named = features.assign(feature=features.feature.map(plain_symbol), meaning=features.feature.map(label))
    caption = "A feature transfers well if its MMD² is low and its correlation holds in both domains."
    return Section("Feature shift", caption, charts, {"Features": named})


def _regressors(
    result: Adaptation, axis_label: str, holdouts: pd.DataFrame, pairs: pd.DataFrame, summary: pd.DataFrame
) -> Section:
    in_source, target = (holdouts[holdouts.domain == domain] for domain in ("source", "target"))
    plots = [(f"{label(score)} on source holdouts", in_source, score) for score in ("r2", "nrmse", "mre")]
    charts = [
        basic.boxes(title, rows, "regressor", "features", score, result.problem.unit)
        for title, rows, score in [*plots, ("RMSE on the target alloys", target, "rmse")]
        if len(rows)
    ]
    for name in ("NoGPF", "GPFOnly"):
        charts.append(
            basic.parity(f"Parity with {name}", pairs[pairs.features == name], axis_label, "domain")
        )
    caption = (
        f"{result.search.holdouts} holdouts of a tenth of the source, each with its own filter, "
        "searches and tuning. The parity plots use the random forest. The holdouts share training rows, "
        "so the Wilcoxon p-values are optimistic."
    )
    tables = {"Regressors and feature sets": summary}
    return Section("Seven regressors", caption, charts, tables)


def _methods(result: Adaptation) -> str:
    problem, search = result.problem, result.search
    final = {
        "blend": f"{_DEPARTURES}, at a weight of {result.weight:.2f} that held-out data set.",
        "trend": f"{_DEPARTURES}.",
        "regressor": f"The model is {result.regressor} on the generated features.",
    }[search.learner]
    if search.holdouts:
        final += f" Seven regressors were compared on {search.holdouts} holdouts, each with its own choices."
    return (
        f"{quantity(problem)} was adapted from {problem.rows} rows of {source(problem)} to "
        f"{result.target_rows} target rows ({described(result.target_alloys, result.target_filters)}) by "
        f"symbolic regression [pan], with the {search.preset} preset. For each of three operator sets, "
        f"{search.generators} searches of {search.population} expressions ran for {search.generations} "
        f"generations to a depth of {search.max_depth}, and a logistic discriminator picked the most "
        f"domain-invariant feature. Target measurements played no part in the features. {final}"
    )


def _work(inputs: Path, **arguments: Any) -> Adaptation:
    return heacore.adapt(Dataset.load(inputs / "source"), Dataset.load(inputs / "target"), **arguments)


VIEW = View(_title, _sections, _methods, _work, _curves)
