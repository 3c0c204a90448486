"""Sections of an explanation: one per output."""

from collections.abc import Iterator

from heacore.model import Result
from heacore.model.storage import COMPANIONS
from heacore.workbench.charts import explanation as figures
from heacore.workbench.charts.chart import Chart
from heacore.workbench.views.section import Section


def explain_sections(result: Result) -> Iterator[Section]:
    for output in result.settings["classes"] or [result.settings["target"]]:
        yield Section(output, charts=output_charts(result, output))


def output_charts(result: Result, output: str, feature: str | None = None) -> list[Chart]:
    """`feature` is that of the dependence plot; by default, the most important one."""
    quantity = figures.quantity(result, output)
    if "shift" in result.tables:
        return [figures.shift(result.tables["shift"], quantity, name) for name in COMPANIONS]
    tables = {name: table[table.output == output] for name, table in result.tables.items()}
    values = tables["shap"]
    if "elements" in tables:
        return [figures.waterfall(values, quantity), figures.elements(tables["elements"], quantity)]
    dependence = figures.dependence(values, quantity, feature or figures.ranked_features(values).index[0])
    return [figures.importance(values, quantity), figures.beeswarm(values, quantity), dependence]
