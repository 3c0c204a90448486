"""Charts of SHAP values. Each takes the rows of one output, and `quantity` to name its axis."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from heacore.data.properties import measure
from heacore.workbench.charts import basic
from heacore.workbench.charts.chart import BLUE, GREY, INK, RED, Axis, Chart, Series
from heacore.workbench.labels import label, unitless_label

SHOWN = 12
_LOW_TO_HIGH = ("#56B4E9", "#7A5195", "#7F0000")


def with_meanings(table: pd.DataFrame) -> pd.DataFrame:
    """Put each feature's readable name and unit before its internal name."""
    if "feature" not in table or "meaning" in table:
        return table
    named = table.copy()
    named.insert(table.columns.get_loc("feature"), "meaning", table.feature.map(label))
    return named


def ranked_features(table: pd.DataFrame) -> pd.Series:
    return table.shap.abs().groupby(table.feature).mean().sort_values(ascending=False)


def importance(table: pd.DataFrame, quantity: str) -> Chart:
    ranking = ranked_features(table).head(SHOWN).rename(unitless_label).to_frame("importance")
    return basic.bars("Feature importance", ranking, "", f"Mean |SHAP|, {quantity}", horizontal=True)


def beeswarm(table: pd.DataFrame, quantity: str) -> Chart:
    features = list(ranked_features(table).index[:SHOWN])
    rows = table[table.feature.isin(features)]
    bins = np.round(40 * rows.shap / (np.ptp(rows.shap) or 1))
    place = rows.groupby([rows.feature, bins]).cumcount()  # Crowded values spread out in turn.
    spread = np.ceil(place / 2) * (-1) ** place
    reach = spread.abs().groupby(rows.feature).transform("max").clip(lower=4)
    y = rows.feature.map(features.index) + 0.4 * spread / reach
    ranks = rows.groupby("feature").value.rank(pct=True)
    series = [
        Series("guide", [0, 0], [-0.6, len(features)], style=GREY),
        Series("points", rows.shap, y, values=ranks, text=rows.formula, size=0.7),
    ]
    axes = Axis(f"SHAP, {quantity}"), Axis.downwards("", list(map(unitless_label, features)))
    return Chart(
        "SHAP beeswarm",
        series,
        with_meanings(rows),
        *axes,
        Axis("Feature value", ("low", "high"), (0, 1)),
        _LOW_TO_HIGH,
    )


def dependence(table: pd.DataFrame, quantity: str, feature: str) -> Chart:
    chart = basic.scatter("SHAP dependence", with_meanings(table[table.feature == feature]), "value", "shap")
    return replace(chart, x=Axis(label(feature)), y=Axis(f"SHAP, {quantity}"))


def _signed_bars(values: np.ndarray, starts: np.ndarray) -> Iterator[Series]:
    for name, style, keep in (("Raises", RED, values >= 0), ("Lowers", BLUE, values < 0)):
        rows = np.flatnonzero(keep)
        text = [f"{value:+.3g}" for value in values[keep]]
        yield Series("hbars", values[rows], rows, name, style, low=starts[rows], size=0.7, text=text)


def waterfall(table: pd.DataFrame, quantity: str) -> Chart:
    """Draw one alloy's steps from a typical alloy's prediction to its own."""
    ranked = table.sort_values("shap", key=abs, ascending=False)
    top = ranked.head(SHOWN - 2)
    rest = ranked.iloc[SHOWN - 2 :]
    names = list(map(_reading, top.feature, top.value))
    steps = top.shap.to_numpy()
    if len(rest):
        names = [*names, f"{len(rest)} other features"]
        steps = np.r_[steps, rest.shap.sum()]
    base = table.base.iloc[0]
    prediction = table.prediction.iloc[0]
    ends = [-0.6, len(names) - 0.4]
    series = [
        *_signed_bars(steps, base + np.cumsum(steps) - steps),
        Series("guide", [base, base], ends, f"Typical alloy: {measure(base)}", GREY),
        Series("guide", [prediction, prediction], ends, f"This alloy: {measure(prediction)}", INK),
    ]
    axes = Axis(quantity[:1].upper() + quantity[1:]), Axis.downwards("", names)
    return Chart("SHAP waterfall", series, with_meanings(ranked), *axes, aspect=0.85)


def _reading(feature: str, value: float) -> str:
    name, _, unit = label(feature).partition(" (")
    return f"{name} = {measure(value, unit.removesuffix(')'))}"


def elements(table: pd.DataFrame, quantity: str) -> Chart:
    ranked = table.sort_values("change", ascending=False)
    series = list(_signed_bars(ranked.change.to_numpy(), np.zeros(len(ranked))))
    axes = Axis(f"Change in {quantity}"), Axis.downwards("1 at% more of", list(ranked.element))
    return Chart("Effect of each element", series, ranked, *axes)


def shift(table: pd.DataFrame, quantity: str, model: str) -> Chart:
    wide = table[table.model == model].pivot(index="feature", columns="domain", values="importance")
    wide = wide.sort_values("source", ascending=False).head(SHOWN).rename(unitless_label)
    wide["target − source"] = wide.target - wide.source
    title = f"{model}: source against target"
    return basic.bars(title, wide, "", f"Mean |SHAP|, {quantity}", horizontal=True)
