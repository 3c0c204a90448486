"""What the two paper reproductions share."""

import argparse
from pathlib import Path

import pandas as pd
from scipy import stats

from heacore.files import write_files
from heacore.workbench.charts.chart import Chart, safe_name
from heacore.workbench.charts.paper import export_figure
from heacore.workbench.export.tables import csv_file


def options(description: str, **counts: int) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--preset", choices=("as-published", "default"), default="as-published")
    for name, default in counts.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    return parser.parse_args()


def interval(values: pd.Series, form: str) -> str:
    """Return the mean ± the half-width of its 95% t interval."""
    return f"{values.mean():{form}} ± {stats.t.ppf(0.975, len(values) - 1) * values.sem():{form}}"


def save(folder: Path, tables: dict[str, pd.DataFrame], charts: dict[str, Chart]) -> None:
    write_files(folder, {f"{safe_name(name)}.csv": csv_file(table) for name, table in tables.items()})
    write_files(folder, {f"{safe_name(name)}.pdf": export_figure(chart) for name, chart in charts.items()})
