"""One element swept from none to half of an alloy, or all."""

import numpy as np
import pandas as pd

from heacore.design.sweeps import MODEL_LABELLED
from heacore.workbench.charts.chart import BLUE, INK, Axis, Chart, Series, styles
from heacore.workbench.labels import label, unitless_label


def classes_in(table: pd.DataFrame, target: str) -> list[str]:
    return [name.removeprefix(f"{target}_p_") for name in table if name.startswith(f"{target}_p_")]


def sweep(table: pd.DataFrame, target: str, unit: str, element: str, current: float) -> Chart:
    """Draw the output of `sweeps.sweep`: probabilities, or a value in its interval."""
    columns = {name: column.to_numpy() for name, column in table.items()}  # Quicker to slice.
    known = columns["kind"] != "predicted"
    line = {name: values[~known] for name, values in columns.items()}
    at, formulas, measured = (columns[name][known] for name in ("percent", "formula", target))
    x, series, note = line["percent"], [], ""
    if classes := classes_in(table, target):
        extracted = columns["kind"][known] == MODEL_LABELLED
        note = "Marks: measured" + "; hollow: model-labelled" * bool(extracted.any())
        axis, bottom, top = Axis("Probability", limits=(-0.02, 1.16)), 0.0, 1.0
        for name, style in styles(classes).items():
            series.append(Series("line", x, line[f"{target}_p_{name}"], name, style))
            for rows, height, hollow in ((~extracted, 1.05, False), (extracted, 1.11, True)):
                rows = rows & (measured == name)
                text = formulas[rows] + f": {name}" + ", model-labelled" * hollow
                series.append(
                    Series(
                        "points", at[rows], np.full(len(text), height), "", style, text=text, hollow=hollow
                    )
                )
    else:
        low, high = line[f"{target}_low"], line[f"{target}_high"]
        axis, bottom, top = Axis(label(target, unit)), float(low.min()), float(high.max())
        series.append(Series("band", x, line[target], "90% interval", BLUE, low, high, opacity=0.18))
        series.append(Series("line", x, line[target], "Predicted", BLUE, text=line["formula"]))
        series.append(Series("points", at, measured, "Measured", INK, text=formulas))
    series += _outside(x, ~line[f"{target}_in_domain"].astype(bool), bottom, top)
    series.append(Series("guide", [current, current], [bottom, top], "This alloy", INK))
    title = f"{unitless_label(target)} against {element}"
    return Chart(
        title, series, table, Axis(f"{element} (at%)", limits=(-1, x[-1] + 1)), axis, legend_title=note
    )


def _outside(x: np.ndarray, outside: np.ndarray, bottom: float, top: float) -> list[Series]:
    if not outside.any():
        return []
    edges = np.r_[x[0], (x[1:] + x[:-1]) / 2, x[-1]]
    spans = edges[np.flatnonzero(np.diff(np.r_[False, outside, False]))].reshape(-1, 2)
    outline = np.vstack([[(a, bottom), (b, bottom), (b, top), (a, top), (np.nan, np.nan)] for a, b in spans])
    return [Series("area", outline[:, 0], outline[:, 1], "Outside the data", "#8C8C8C", opacity=0.2)]
