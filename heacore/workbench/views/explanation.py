"""An explanation: one section for each output of the model."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from heacore.design.explanation import Explanation, explain, explain_shift
from heacore.model.result import COMPANIONS
from heacore.results import load_result
from heacore.workbench.charts import explanation as figures
from heacore.workbench.charts.chart import Chart
from heacore.workbench.labels import with_unit
from heacore.workbench.views.view import Section, View


def output_charts(result: Explanation, output: str, feature: str | None = None) -> list[Chart]:
    """`feature` is that of the dependence plot; by default, the most important one."""
    quantity = f"probability of {output}" if result.classes else with_unit(output, result.unit)
    if result.shap is None:
        return [figures.shift(result.shift, quantity, name) for name in COMPANIONS]
    values = result.shap[result.shap.output == output]
    if result.elements is not None:
        effects = result.elements[result.elements.output == output]
        return [figures.waterfall(values, quantity), figures.elements(effects, quantity)]
    dependence = figures.dependence(values, quantity, feature or figures.ranked_features(values).index[0])
    return [figures.importance(values, quantity), figures.beeswarm(values, quantity), dependence]


def _sections(result: Explanation) -> Iterator[Section]:
    for output in result.classes or [result.target]:
        yield Section(output, charts=output_charts(result, output))


def _methods(result: Explanation) -> str:
    return (
        f"The model of {with_unit(result.target, result.unit)} was explained by Kernel SHAP [shap], with up "
        f"to {result.coalitions} coalitions per alloy and a background of {result.background} training "
        "alloys. The values were checked to add up to each prediction."
    )


def _work(inputs: Path, **arguments: Any) -> Explanation:
    if (inputs / "adaptation").exists():
        return explain_shift(load_result(inputs / "adaptation"), **arguments)
    return explain(inputs / "model", **arguments)


VIEW = View(
    lambda result: f"Explanation of {with_unit(result.target, result.unit)}", _sections, _methods, _work
)
