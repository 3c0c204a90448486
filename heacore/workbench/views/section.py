"""A titled group of charts and tables."""

from dataclasses import dataclass, field

import pandas as pd

from heacore.workbench.charts import basic
from heacore.workbench.charts.chart import Chart


@dataclass(frozen=True)
class Section:
    title: str
    caption: str = ""
    charts: list[Chart] = field(default_factory=list)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    fuller: dict[str, pd.DataFrame] = field(default_factory=dict)  # To download in a table's place.
    formulas: dict[str, str] = field(default_factory=dict)  # LaTeX, for the screen.


def live_chart(kind: str, curves: pd.DataFrame) -> Chart:
    """Draw a run's progress rows; a finished run shows the same chart."""
    if kind == "adapt":
        return basic.convergence("Symbolic search", curves, "Generation", "Best correlation on training rows")
    axis = f"Best {curves.measure.iloc[0]} on validation"
    return basic.convergence("Convergence", curves, "Iteration", axis)
