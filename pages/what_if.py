"""The landing page: type an alloy, move sliders, and see the evidence."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

import streamlit as st

from heacore.chemistry.alloys import Alloys
from heacore.chemistry.descriptors import descriptors
from heacore.chemistry.melt import melt_warnings
from heacore.chemistry.phases import FORMS
from heacore.chemistry.rules import empirical_rules
from heacore.data.samples import Samples
from heacore.design.measured import nearest_measured
from heacore.design.recipe import to_percent, weigh_out
from heacore.design.risks import force_curves, stable_window
from heacore.design.summary import alloy_summary
from heacore.design.sweeps import condition_sweep, sweep, ternary
from heacore.model.model import Model
from heacore.model.stability import CAVEAT, Stability
from heacore.workbench.charts.chart import Chart
from heacore.workbench.charts.stability import driving_force
from heacore.workbench.charts.sweep import element_sweep, with_pinned
from heacore.workbench.charts.sweep import sweep as draw_sweep
from heacore.workbench.charts.ternary import ternary as draw_ternary
from heacore.workbench.labels import label
from heacore.workbench.workspace.prices import saved_prices
from pages import _ui as ui
from pages._ui.composition import AlloyEditor
from pages._ui.prediction import predict_many, prediction_cards

T = TypeVar("T")
COMPARED = "(compared model)"


def compared_models(models: list[Model]) -> list[Model]:
    """Return the second choice's models: those of the same properties, if it has any."""
    choice = ui.pick_model("Compare with", "compared model", "")
    others = [model for model in (ui.models_of(choice) if choice else []) if model not in models]
    targets = {model.target for model in models}
    return [model for model in others if model.target in targets] or others


def pin_control() -> Alloys | None:
    st.button(
        "Pin to compare",
        icon=":material/push_pin:",
        on_click=lambda: ui.state.remember("pin", editor.draft.formula),
    )
    if formula := ui.state.recall_one("pin"):
        st.button("Unpin", on_click=ui.state.forget, args=["pin"])
        st.caption(f"Pinned: {ui.plain(formula)}")
        with ui.input_errors():
            return Alloys.parse(formula)
    return None


def at_conditions(show: Callable[..., T], *arguments: object) -> Callable[[Alloys], T]:
    """Return a view of any alloy under the conditions that are chosen now."""
    chosen = dict(conditions)
    return lambda alloy: show(*arguments, Samples.of(alloy, chosen))


def sweep_chart(model: Model, varied: str, caption: str, sample: Samples) -> Chart:
    if condition := next((c for c in model.conditions if f"at-{c.name}" == varied), None):
        table = condition_sweep(model, sample, condition)
        chart = draw_sweep(table, model.target, model.unit, condition.name, condition.values(sample)[0])
    else:
        current = to_percent(sample.alloys, "at%").get(varied, 0)
        chart = element_sweep(sweep(model, sample, varied), model.target, model.unit, varied, current)
    return replace(chart, title=f"{chart.title} {caption}".strip())


def map_chart(model: Model, first: str, second: str, sample: Samples) -> Chart:
    return draw_ternary(ternary(model, sample, first, second), model.target, model.unit)


def swept_element() -> str:
    element = ui.state.recall_one("vary")
    return element if element in elements else elements[0]


def sweep_tab() -> None:
    numeric = {
        f"at-{c.name}": c.name.capitalize() for model in captions for c in model.conditions if not c.levels
    }
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("Vary", width="content")
        varied = ui.choose("Vary", {s: s for s in elements} | numeric, "vary", look="toggle", **ui.UNLABELLED)
        moved = [m for m in captions if varied in [*elements, *(f"at-{c.name}" for c in m.conditions)]]
        classes = [model for model in models if model.classes and model in moved]
        shown = [ui.pick_output(classes, "sweep", "structure")] if classes else []
        numbers = [model for model in models if not model.classes and model in moved]
        shown += [ui.pick_output(numbers, "sweep-number")] if numbers else []
    compared = [model for model in moved if captions[model]]
    shown += [m for m in compared if m.target in {first.target for first in shown}] or compared[:1]
    for i, cell in enumerate(ui.two_to_a_row(len(shown))):
        with cell:
            editor.chart(
                f"sweep-{i}", draft, at_conditions(sweep_chart, shown[i], varied, captions[shown[i]])
            )


def heat_chart(model: Model, pinned: Alloys | None, sample: Samples) -> Chart:
    chart = sweep_chart(model, "at-temperature", captions[model], sample)
    if pinned is None:
        return chart
    (condition,) = (c for c in model.conditions if c.name == "temperature")
    return with_pinned(
        chart, condition_sweep(model, sample.for_alloys(pinned), condition), model.target, "temperature"
    )


def temperature_tab() -> None:
    for i, cell in enumerate(ui.two_to_a_row(len(heated))):
        with cell:
            editor.chart(f"heat-{i}", draft, at_conditions(heat_chart, heated[i], pinned))
    st.caption("Marks are measurements within 2 at% of this alloy.")


def stability_tab() -> None:
    editor.chart("forces", draft, lambda alloy: driving_force(force_curves(Stability(Samples(alloy)))), 400)
    st.markdown(stable_window(Stability(sample)))
    st.caption(
        f"{CAVEAT} A phase can form where its line is above zero, given time. Castings cool too fast for "
        "weak forces to act. Expect errors of a few hundred degrees."
    )


def map_tab() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        first = ui.choose("Top corner", elements, "top", width=120)
        second = ui.choose("Right corner", [s for s in elements if s != first] or [first], "right", width=120)
        model = ui.pick_output(models, "map")
    editor.chart("map", draft, at_conditions(map_chart, model, first, second), 520)
    st.caption("The left corner holds the other elements, in this alloy's ratios.")


def nearest_tab() -> None:
    st.caption("'Differs by' is the share of atoms that must be swapped to get from this alloy to that one.")
    for model in captions:
        if not (model.target in ("structure", FORMS) and model.card.builtin):  # The phase reports say it.
            st.markdown(f"**{ui.plain(label(model.target, model.unit))}** {captions[model]}")
            ui.table(
                nearest_measured(model, alloy),
                {model.target: model.unit},
                model=choice,
                conditions=conditions,
            )


def rules_tab() -> None:
    table = descriptors(alloy if pinned is None else Alloys.concat(alloy, pinned), saved_prices())
    if len(table) > 1:
        table.insert(0, "alloy", ["This one", "Pinned"])
    ui.table(table)
    ui.table(empirical_rules(alloy))
    st.caption(
        "The rules use Guo's radii. They are quick screens, and the models above are more often right."
    )


def weigh_tab() -> None:
    ui.table(weigh_out(alloy, ui.pick_ingot()), download="weigh-out")
    if warning := melt_warnings(alloy)[0]:
        st.warning(
            f"{warning}. Melt the refractory elements together first, and add the volatile ones in excess."
        )
    st.caption("No allowance is made for evaporation, as of Mn or Mg.")


def cards_tab() -> None:
    for model, caption in captions.items():
        st.markdown(f"**{ui.plain(label(model.target, model.unit))}** {caption}: {ui.plain(model.card.data)}")
        ui.table(model.card.scores, {model.target: model.unit})
        st.caption(ui.plain(" ".join(model.card.limits)))


with ui.page("What if"):
    editor = AlloyEditor.of_session()
    left, right = st.columns([1, 2.7], gap="large")
    with left:
        draft = editor.show()
        alloy = draft.alloy
        elements = list(draft.mixture.atomic)
        choice = ui.pick_model()
        models = ui.models_of(choice)
        captions = dict.fromkeys(models, "") | dict.fromkeys(compared_models(models), COMPARED)
        conditions = ui.pick_conditions(ui.distinct(c for model in captions for c in model.conditions))
        sample = Samples.of(alloy, conditions)
        heated = [m for m in captions if not m.classes and any(c.name == "temperature" for c in m.conditions)]
        with st.container(horizontal=True):
            ui.report_button(
                partial(alloy_summary, sample, models, ui.ingot(), swept_element(), saved_prices()),
                draft.formula,
            )
            pinned = pin_control()
    with right:
        editor.html("cards", draft, at_conditions(prediction_cards, captions, pinned))
        ui.tabs(
            {
                "Sweep": sweep_tab,
                **({"Against temperature": temperature_tab} if heated else {}),
                "Stability": stability_tab,
                "Map": map_tab,
                "Nearest measured": nearest_tab,
                "Descriptors and rules": rules_tab,
                "Weigh out": weigh_tab,
                "Many alloys": partial(predict_many, choice, conditions),
                "Model cards": cards_tab,
            }
        )
