"""Chart forms that several pages share."""

from dataclasses import replace

import numpy as np
import pandas as pd

from heacore.chemistry.names import symbol
from heacore.chemistry.phases import in_phase_order
from heacore.model.prediction import Column
from heacore.workbench.charts.chart import GREY, Axis, Chart, Series, styles
from heacore.workbench.labels import in_sentence, label

MAX_POINTS = 3000  # Per scatter plot; its table keeps every row.
_BLUES = ("#F7FBFF", "#9ECAE1", "#4292C6", "#08306B")


def short_label(name: str) -> str:
    main, subscript = ("HV", "") if name == "hardness" else symbol(name)
    return f"{main}_{{{subscript}}}" if subscript else main


def thinned(table: pd.DataFrame) -> pd.DataFrame:
    return table.sample(MAX_POINTS, random_state=0) if len(table) > MAX_POINTS else table


def _offsets(count: int) -> tuple[np.ndarray, float]:
    width = 0.8 / max(count, 1)
    return (np.arange(count) - (count - 1) / 2) * width, width


def bars(title: str, table: pd.DataFrame, category: str, value: str, *, horizontal: bool = False) -> Chart:
    """Draw one bar per row and column of a wide table, whose index holds the categories."""
    (offsets, width) = _offsets(table.shape[1])
    series = []
    for offset, (name, style) in zip(offsets, styles(list(table)).items(), strict=True):
        at = np.arange(len(table)) + offset
        legend = name if table.shape[1] > 1 else ""
        layer = Series("bars", at, table[name], legend, style, size=width, text=table.index)
        series.append(replace(layer, kind="hbars", x=layer.y, y=layer.x) if horizontal else layer)
    names = [str(name) for name in table.index]
    axes = (
        (Axis(value), Axis.downwards(category, names)) if horizontal else (Axis(category, names), Axis(value))
    )
    return Chart(
        title, series, table.rename_axis(category or "name").reset_index(allow_duplicates=True), *axes
    )


def boxes(title: str, table: pd.DataFrame, category: str, group: str, value: str, unit: str = "") -> Chart:
    categories = list(table[category].unique())
    groups = styles(list(table[group].unique()))
    (offsets, width) = _offsets(len(groups))
    series = []
    for offset, (name, style) in zip(offsets, groups.items(), strict=True):
        rows = table[table[group] == name]
        at = rows[category].map(categories.index) + offset
        series.append(Series("boxes", at, rows[value], name, style, size=0.85 * width))
    return Chart(title, series, table, Axis(label(category), categories), Axis(label(value, unit)))


def scatter(title: str, table: pd.DataFrame, x: str, y: str, group: str | None = None) -> Chart:
    shown = thinned(table)
    series = []
    names = shown[group].astype(str) if group else pd.Series("", shown.index)
    size = 1 if len(shown) < 300 else 0.75
    for name, style in styles(in_phase_order(names.dropna().unique())).items():
        rows = shown[names == name]
        layer = Series("points", rows[x], rows[y], name, style, text=rows.get("formula"))
        series.append(replace(layer, size=size, opacity=0.8))
    return Chart(title, series, table, Axis(label(x)), Axis(label(y)), aspect=0.8)


def parity(title: str, table: pd.DataFrame, quantity: str, group: str | None = None) -> Chart:
    """Draw `predicted` against `observed`, with the line on which they agree."""
    chart = scatter(title, table, "observed", "predicted", group)
    values = table[["observed", "predicted"]]
    ends = [values.min(axis=None), values.max(axis=None)]
    quantity = in_sentence(quantity)
    series = [Series("guide", ends, ends, style=GREY), *chart.series]
    return Chart(
        title, series, table, Axis(f"Measured {quantity}"), Axis(f"Predicted {quantity}"), aspect=0.9
    )


def _heatmap(title: str, matrix: pd.DataFrame, text: pd.DataFrame | None, x: str = "", y: str = "") -> Chart:
    """Colour a matrix of values between −1 and 1, and write the text in its cells."""
    cells = Series(
        "heatmap", np.arange(matrix.shape[1]), np.arange(len(matrix)), values=matrix.to_numpy(float)
    )
    series = [cells if text is None else replace(cells, text=text.to_numpy())]
    across = Axis(x, list(matrix.columns), (-0.5, matrix.shape[1] - 0.5))
    down = Axis(y, list(matrix.index), (len(matrix) - 0.5, -0.5))
    return Chart(title, series, matrix.rename_axis(y or "name").reset_index(), across, down, aspect=0.85)


def correlation(title: str, table: pd.DataFrame) -> Chart:
    matrix = table.corr().rename(index=short_label, columns=short_label)
    text = matrix.map(lambda r: "" if np.isnan(r) else f"{r:.2f}".replace("-", "−"))
    chart = _heatmap(title, matrix, text if len(matrix) <= 9 else None)
    return replace(chart, scale=Axis("Pearson correlation", limits=(-1, 1)))


def confusion(table: pd.DataFrame) -> Chart:
    classes = in_phase_order(sorted({*table.observed, *table.predicted}))
    counts = pd.crosstab(table.observed, table.predicted).reindex(
        index=classes, columns=classes, fill_value=0
    )
    shares = counts.div(counts.sum(axis=1).clip(lower=1), axis=0)
    text = counts.astype(str) if len(classes) <= 15 else None
    chart = _heatmap("Confusion matrix", shares, text, "Predicted", "Measured")
    scale = Axis("Share of the measured class", limits=(0, 1))
    return replace(chart, data=counts.reset_index(), scale=scale, colours=_BLUES)


def convergence(title: str, table: pd.DataFrame, x: str, y: str) -> Chart:
    """Draw each method's mean `best` by `iteration`, in a band from its worst repeat to its best."""
    bands, lines = [], []
    for name, style in styles(list(table.method.unique())).items():
        curve = table[table.method == name].groupby("iteration").best
        mean = curve.mean()
        bands.append(Series("band", mean.index, mean, "", style, curve.min(), curve.max(), opacity=0.15))
        lines.append(Series("line", mean.index, mean, name, style))
    return Chart(title, bands + lines, table, Axis(x), Axis(y), aspect=0.6)


def estimates(title: str, table: pd.DataFrame, category: str, value: str, axis: str) -> Chart:
    """Draw a point per row, with its interval from the `_low` and `_high` columns."""
    names, low, high = list(table[category]), *(table[Column(value, end).name] for end in ("low", "high"))
    points = Series("points", table[value], range(len(table)), low=low, high=high, text=names, size=1.2)
    return Chart(title, [points], table, Axis(axis), Axis.downwards("", names), aspect=0.8)
