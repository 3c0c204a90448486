"""A prediction along one element's amount, or along a condition."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from heacore.design.sweeps import MODEL_LABELLED, OTHERWISE
from heacore.model.prediction import Prediction
from heacore.workbench.charts.chart import BLUE, INK, RED, Axis, Chart, Series, styles
from heacore.workbench.labels import in_sentence, label, unitless_label

Columns = dict[str, np.ndarray]


def element_sweep(table: pd.DataFrame, target: str, unit: str, element: str, current: float) -> Chart:
    chart = sweep(table, target, unit, "percent", current)
    return replace(
        chart,
        title=f"{unitless_label(target)} against {element}",
        x=replace(chart.x, label=f"{element} (at%)"),
    )


def sweep(table: pd.DataFrame, target: str, unit: str, along: str, current: float) -> Chart:
    """Draw a sweep along one of its columns: probabilities, or a value in its interval."""
    columns = {name: column.to_numpy() for name, column in table.items()}  # Quicker to slice.
    known = columns["kind"] != "predicted"
    line = {name: values[~known] for name, values in columns.items()}
    marks = {name: values[known] for name, values in columns.items()}
    prediction = Prediction.from_columns(target, line)
    x = line[along]
    note = ""
    if not prediction.interval:
        note = "Marks: measured" + "; hollow: model-labelled" * (MODEL_LABELLED in marks["kind"])
        series = list(_probabilities(prediction, x, marks, along))
        axis = Axis("Probability", limits=(-0.07, 1.16))
        extent = (0.0, 1.0)
    else:
        low, high = prediction.interval
        series = [
            Series("band", x, prediction.value, "90% interval", BLUE, low, high, opacity=0.18),
            Series("line", x, prediction.value, "Predicted", BLUE, text=line["formula"]),
            *_measured(marks, along, target),
        ]
        axis = Axis(label(target, unit))
        extent = (float(low.min()), float(high.max()))
    series += _shaded(x, ~prediction.in_domain, *extent, "Outside the data", "#8C8C8C", 0.2)
    if "stable" in line and along == "percent":
        bottom = extent[0] - 0.06 * np.ptp(extent)
        series += _shaded(x, line["stable"].astype(bool), bottom, extent[0], "One phase as cast", INK, 0.55)
    series.append(Series("guide", [current, current], extent, "This alloy", INK))
    margin = 0.02 * np.ptp(x)
    across = label(f"condition:{along}")
    title = f"{unitless_label(target)} against {in_sentence(across.split(' (')[0])}"
    return Chart(
        title, series, table, Axis(across, limits=(x[0] - margin, x[-1] + margin)), axis, legend_title=note
    )


def _measured(marks: Columns, along: str, target: str) -> Iterator[Series]:
    for name, hollow in (("Measured", False), ("Measured, other route or test", True)):
        if (rows := (marks["kind"] == OTHERWISE) == hollow).any():
            x, y, text = (marks[column][rows] for column in (along, target, "formula"))
            yield Series("points", x, y, name, INK, text=text, hollow=hollow)


def with_pinned(chart: Chart, table: pd.DataFrame, target: str, along: str) -> Chart:
    """Add a second alloy's line to a sweep."""
    line = table[table.kind == "predicted"].assign(kind="pinned alloy")
    series = [
        *chart.series,
        Series("line", line[along], line[target], "Pinned alloy", RED, text=line.formula),
    ]
    return replace(chart, series=series, data=pd.concat([chart.data, line], ignore_index=True))


def _probabilities(prediction: Prediction, x: np.ndarray, marks: Columns, along: str) -> Iterator[Series]:
    for name, style in styles(list(prediction.probabilities)).items():
        yield Series("line", x, prediction.probabilities[name], name, style)
        for hollow, height in ((False, 1.05), (True, 1.11)):
            rows = (marks[prediction.target] == name) & ((marks["kind"] == MODEL_LABELLED) == hollow)
            text = marks["formula"][rows] + f": {name}" + ", model-labelled" * hollow
            yield Series(
                "points", marks[along][rows], np.full(len(text), height), "", style, text=text, hollow=hollow
            )


def _shaded(
    x: np.ndarray, marked: np.ndarray, bottom: float, top: float, name: str, style: int | str, opacity: float
) -> list[Series]:
    if not marked.any():
        return []
    edges = np.r_[x[0], (x[1:] + x[:-1]) / 2, x[-1]]
    spans = edges[np.flatnonzero(np.diff(np.r_[False, marked, False]))].reshape(-1, 2)
    outline = np.vstack([[(a, bottom), (b, bottom), (b, top), (a, top), (np.nan, np.nan)] for a, b in spans])
    return [Series("area", outline[:, 0], outline[:, 1], name, style, opacity=opacity)]
