"""Sections of an adaptation: the paper's Figures 3–6 and Table 3, after the evidence."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from heacore.methods.adaptation.notation import plain_symbol
from heacore.model import Result
from heacore.workbench.charts import basic
from heacore.workbench.charts.chart import Axis
from heacore.workbench.labels import label
from heacore.workbench.views.section import Section, live_chart


def adapt_sections(result: Result) -> Iterator[Section]:
    quantity = label(result.settings["target"], result.unit)
    yield _evidence(result, quantity)
    yield _generated_features(result, quantity)
    yield _feature_shift(result)
    if "holdouts" in result.tables:
        yield _regressors(result, quantity)


def _evidence(result: Result, quantity: str) -> Section:
    charts = []
    if (held_out := result.tables.get("held_out")) is not None:
        scores = result.scores[result.scores.test == "target alloys"]
        axis = f"{label('rmse', result.unit)}, 95% interval"
        pairs = held_out.melt(["formula", "observed"], ["Adapted", "Source only"], "model", "predicted")
        charts.append(basic.estimates("Error on the target alloys", scores, "model", "rmse", axis))
        charts.append(basic.parity("Target alloys", pairs, quantity, "model"))
    caption = (
        "No alloy is predicted by a model that saw its measurement; models that use target alloys are "
        "scored by leaving them out in turn."
    )
    tables = {"Scores": result.scores, "Saved model's predictions": result.tables["predictions"]}
    return Section("Does it help?", caption, charts, tables)


def _generated_features(result: Result, quantity: str) -> Section:
    gpfs, values = result.tables["gpfs"].merge(result.tables["features"]), result.tables["feature_values"]
    charts = []
    for row in gpfs.head(3).itertuples():
        name, points = row.feature, values[["domain", row.feature, "observed"]]
        chart = basic.scatter(f"{name} against the property", points, name, "observed", "domain")
        in_target = f", {row.pcc_target:.2f} in target" if "pcc_target" in gpfs else ""
        note = f"PCC {row.pcc_source:.2f} in source{in_target}; MMD² {row.mmd:.2f}"
        charts.append(replace(chart, x=Axis(f"{name} (standardized)"), y=Axis(quantity), legend_title=note))
    charts.append(live_chart("adapt", result.tables["evolution"]))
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


def _feature_shift(result: Result) -> Section:
    features, values = result.tables["features"], result.tables["feature_values"]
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


def _regressors(result: Result, quantity: str) -> Section:
    holdouts, pairs = result.tables["holdouts"], result.tables["holdout_predictions"]
    source, target = (holdouts[holdouts.domain == domain] for domain in ("source", "target"))
    plots = [(f"{label(score)} on source holdouts", source, score) for score in ("r2", "nrmse", "mre")]
    charts = [
        basic.boxes(title, rows, "regressor", "features", score, result.unit)
        for title, rows, score in [*plots, ("RMSE on the target alloys", target, "rmse")]
        if len(rows)
    ]
    for name in ("NoGPF", "GPFOnly"):
        charts.append(basic.parity(f"Parity with {name}", pairs[pairs.features == name], quantity, "domain"))
    caption = (
        f"{result.settings['holdouts']} holdouts of a tenth of the source, each with its own filter, "
        "searches and tuning. The parity plots use the random forest. The holdouts share training rows, "
        "so the Wilcoxon p-values are optimistic."
    )
    tables = {"Regressors and feature sets": result.tables["regressors"]}
    return Section("Seven regressors", caption, charts, tables)
