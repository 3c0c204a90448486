"""A ternary map around one alloy."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from heacore.data.properties import measure
from heacore.design.sweeps import MEASURED, MODEL_LABELLED
from heacore.model.prediction import Prediction
from heacore.workbench.charts.chart import GREY, INK, SEQUENTIAL, Axis, Chart, Series, styles
from heacore.workbench.labels import label, unitless_label

_CORNERS = np.array([[0.5, np.sqrt(3) / 2], [1, 0], [0, 0]])


def _layer(kind: Any, points: np.ndarray, *details: Any, **options: Any) -> Series:
    return Series(kind, points[:, 0], points[:, 1], *details, **options)


def _place(rows: pd.DataFrame) -> np.ndarray:
    return rows.iloc[:, -3:].to_numpy(float) @ _CORNERS / 100


def _cells(rows: pd.DataFrame, divisions: float) -> np.ndarray:
    """Return the outlines of small triangles, with gaps between them."""
    flips = np.where(rows.kind == "upright cell", 1, -1)[:, None, None]
    corners = _place(rows)[:, None] + flips * (_CORNERS - _CORNERS.mean(axis=0)) / divisions
    return np.concatenate([corners, np.full((len(rows), 1, 2), np.nan)], axis=1).reshape(-1, 2).round(4)


def _outline(rows: pd.DataFrame, divisions: float) -> np.ndarray:
    """Return the edges that only one of these small triangles has, with gaps between them."""
    corners = _cells(rows, divisions).reshape(-1, 4, 2)[:, :3]
    edges = np.stack([corners, np.roll(corners, 1, axis=1)], axis=2).reshape(-1, 2, 2)
    middles = np.rint(edges.mean(axis=1) * divisions * [4, 4 / np.sqrt(3)])
    _, first, counts = np.unique(middles, axis=0, return_index=True, return_counts=True)
    edges = edges[first[counts == 1]]
    return np.concatenate([edges, np.full((len(edges), 1, 2), np.nan)], axis=1).reshape(-1, 2)


def _levels(values: pd.Series) -> Iterator[tuple[str, str, pd.Series]]:
    """Split values into up to nine round bands: name, colour and members."""
    rough = max(float(np.ptp(values)), 1e-9) / 8
    step = next(s for s in 10 ** np.floor(np.log10(rough)) * np.array([1, 2, 2.5, 5, 10]) if s >= rough)
    bands = np.floor(values / step)
    for band in np.unique(bands):
        shade = round((band - bands.min()) / max(np.ptp(bands), 1) * (len(SEQUENTIAL) - 1))
        yield f"{band * step:.4g}–{(band + 1) * step:.4g}", SEQUENTIAL[shade], bands == band


def ternary(table: pd.DataFrame, target: str, unit: str) -> Chart:
    """Draw the output of `sweeps.ternary`."""
    corners = [name.removesuffix(" (at%)") for name in table.columns[-3:]]
    cells = table[table.kind.str.endswith("cell")]
    measured = table[table.kind == MEASURED]
    extracted = table[table.kind == MODEL_LABELLED]
    prediction = Prediction.from_columns(target, cells)
    divisions = np.sqrt(len(cells))
    classes = (
        list(dict.fromkeys([*prediction.probabilities, *prediction.value])) if not prediction.interval else []
    )
    by_class = [(name, style, cells[target] == name) for name, style in styles(classes).items()]
    series = [
        _layer("area", _cells(cells[rows], divisions), name, style)
        for name, style, rows in by_class or _levels(cells[target])
        if rows.any()
    ]

    def notes(rows: pd.DataFrame) -> list[str]:
        values = rows[target] if classes else [measure(value, unit) for value in rows[target]]
        return [f"{formula}: {value}" for formula, value in zip(rows.formula, values, strict=True)]

    if "stable" in cells and (stable := cells.stable.astype(bool)).any():
        series.append(_layer("line", _outline(cells[stable], divisions), "One phase as cast, within", INK))
    outside = cells[~prediction.in_domain]
    here = table[table.kind == "this alloy"]
    series += [
        _layer("points", _place(outside), "Outside the data", "#555555", size=0.45),
        *_grid(),
        _layer("hover", _place(cells).round(4), text=notes(cells)),
        _layer("points", _place(measured), "Measured", "#000000", text=notes(measured), size=0.8),
        _layer(
            "points",
            _place(extracted),
            "Model-labelled",
            "#000000",
            text=notes(extracted),
            size=0.7,
            hollow=True,
        ),
        _layer("points", _place(here), "This alloy", "#E8112D", size=1.9, hollow=True),
        Series("text", [0.5, 1.0, 0.02], [0.91, -0.1, -0.1], style=INK, text=corners),
        Series("text", [0.5], [-0.1], style=GREY, text=["at%"]),
    ]
    axes = Axis(limits=(-0.15, 1.12)), Axis(limits=(-0.14, 0.95))
    title = f"{unitless_label(target)} map"
    legend = "" if classes else label(target, unit)
    return Chart(title, series, table, *axes, aspect=1.05, bare=True, legend_title=legend)


def _grid() -> list[Series]:
    """Return the outline, and ticks that count towards each corner along its edge."""
    shares = np.array([0.2, 0.4, 0.6, 0.8])[:, None]
    series = [_layer("guide", _CORNERS[[0, 1, 2, 0]], style=GREY)]
    for corner, start, offset in ((0, 1, (0.045, 0.015)), (1, 2, (0, -0.035)), (2, 0, (-0.045, 0.015))):
        places = shares * _CORNERS[corner] + (1 - shares) * _CORNERS[start] + offset
        series.append(_layer("text", places, style=GREY, text=["20", "40", "60", "80"], size=0.85))
    return series
