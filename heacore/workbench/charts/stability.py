"""Driving forces against temperature."""

import numpy as np
import pandas as pd

from heacore.workbench.charts.chart import GREEN, INK, Axis, Chart, Series, styles


def driving_force(table: pd.DataFrame) -> Chart:
    """Draw the output of `risks.force_curves`, and shade the window in which none is positive."""
    forces = table.pivot_table("driving_force", "temperature", "competing_phase", sort=False)
    x = forces.index.to_numpy()
    bottom, top = -100, float(np.clip(forces.max(axis=None) * 1.1, 50, 400))
    series = []
    if (stable := forces.max(axis=1).to_numpy() <= 1e-6).any():
        edges = [x[stable][0], x[-1], x[-1], x[stable][0]]
        series.append(Series("area", edges, [bottom, bottom, top, top], "One phase", GREEN, opacity=0.12))
    series += [Series("line", x, forces[name], name, style) for name, style in styles(list(forces)).items()]
    series.append(Series("guide", x[[0, -1]], [0, 0], style=INK))
    across = Axis("Temperature (°C), up to the mean melting point", limits=(x[0], x[-1]))
    up = Axis("Driving force (meV/atom)", limits=(bottom, top))
    return Chart("Driving force against temperature", series, table, across, up, aspect=0.65)
