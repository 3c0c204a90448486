"""The summary of one alloy."""

from collections.abc import Iterator

from heacore.design.summary import AlloySummary
from heacore.model.stability import CAVEAT
from heacore.workbench.charts.stability import driving_force
from heacore.workbench.charts.sweep import element_sweep, sweep
from heacore.workbench.labels import label
from heacore.workbench.views.view import Section, View, at_conditions, builtin_credit


def _title(result: AlloySummary) -> str:
    return f"Alloy {result.formula}{at_conditions(result.basis.conditions)}"


def _sections(result: AlloySummary) -> Iterator[Section]:
    for target, unit in result.units.items():
        charts = []
        if target in result.sweep:
            charts.append(
                element_sweep(result.sweep[target], target, unit, result.swept_element, result.swept_at)
            )
        if target in result.heating:
            charts.append(
                sweep(
                    result.heating[target],
                    target,
                    unit,
                    "temperature",
                    result.basis.conditions["temperature"],
                )
            )
        evidence = {
            "Nearest measured alloys": result.nearest[target],
            "Held-out scores": result.scores[target],
        }
        yield Section(label(target, unit), "", charts, evidence)
    if result.forces is not None:
        yield Section("Stability", CAVEAT, [driving_force(result.forces)])
    yield Section(
        "Descriptors and rules", tables={"Descriptors": result.descriptors, "Empirical rules": result.rules}
    )
    caption = f"For {result.ingot_g:g} g, with no allowance for evaporation."
    yield Section("Weigh-out", caption, tables={"Masses": result.weigh_out})


def _methods(result: AlloySummary) -> str:
    return (
        f"{', '.join(result.units)} of {result.formula} (at%) were "
        f"predicted{at_conditions(result.basis.conditions)}, with 90% conformal intervals or "
        f"sets.{builtin_credit(result.basis)}"
    )


VIEW = View(_title, _sections, _methods)
