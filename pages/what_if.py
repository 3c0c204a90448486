"""The landing page: type an alloy, move sliders, and see the evidence."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import streamlit as st

from heacore.builtin import resolve_models
from heacore.chemistry.alloys import Alloys
from heacore.chemistry.descriptors import descriptors
from heacore.chemistry.rules import empirical_rules
from heacore.design.measured import nearest_measured, own_measurements
from heacore.design.recipe import to_percent, weigh_out
from heacore.design.summary import alloy_summary
from heacore.design.sweeps import sweep, ternary
from heacore.figures.sweep import sweep as draw_sweep
from heacore.figures.ternary import ternary as draw_ternary
from heacore.labels import label
from heacore.model import Model
from heacore.model.core import predictions
from pages import _ui as ui
from pages._ui.composition import alloy_editor
from pages._ui.prediction import predict_many, prediction_cards


def choose_models() -> list[Model]:
    if not isinstance(choice := ui.pick_trained({"built-in": "Built-in, as-cast"}, "models"), str):
        with ui.input_errors():
            return [ui.cached_model(choice.folder)]
    return resolve_models(None)


def pin_control(alloy: Alloys) -> Alloys | None:
    if st.button("Pin to compare", icon=":material/push_pin:"):
        st.query_params["pin"] = alloy.formulas()[0]
    if "pin" in st.query_params:
        if st.button("Unpin"):
            del st.query_params["pin"]
            st.rerun()
        with ui.input_errors():
            return Alloys.parse(st.query_params["pin"])
    return None


def toggle(title: str, choices: Sequence[str], default: str, **options: Any) -> str:
    return st.segmented_control(title, choices, default=default, required=True, **options, **ui.UNLABELLED)


def pick_output(choices: list[Model], key: str) -> Model:
    if len(choices) == 1:
        return choices[0]
    targets = [model.target for model in choices]
    return choices[targets.index(toggle("Show", targets, targets[-1], key=key, format_func=str.capitalize))]


def sweep_tab() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("Vary", width="content")
        element = toggle("Vary", alloy.elements, alloy.elements[0])
        shown = [pick_output(models[:2], "sweep-output"), *models[2:]]
    current = to_percent(alloy, "at%")[element]
    limit = 50 if current < 45 else 100
    charts = [draw_sweep(sweep(m, alloy, element, limit), m.target, m.unit, element, current) for m in shown]
    ui.charts(charts, "sweep", live=True)


def map_tab() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        first = st.selectbox("Top corner", alloy.elements, width=120)
        second = st.selectbox("Right corner", [s for s in alloy.elements if s != first] or [first], width=120)
        model = pick_output(models, "map-output")
    corners = [first, second, "".join(s for s in alloy.present if s not in (first, second))]
    chart = draw_ternary(ternary(model, alloy, first, second), model.target, model.unit, corners)
    ui.chart(chart, "map", 520, live=True)
    st.caption("The left corner holds the other elements, in this alloy's ratios.")


def nearest_tab() -> None:
    st.caption("'Differs by' is the share of atoms that must be swapped to get from this alloy to that one.")
    for model in models[:1] + models[2:]:
        st.markdown(f"**{ui.plain(label(model.target, model.unit))}**")
        ui.table(nearest_measured(model, alloy), unit=model.unit, links=True)


def rules_tab() -> None:
    table = descriptors(compared)
    if len(table) > 1:
        table.insert(0, "alloy", ["This one", "Pinned"])
    ui.table(table)
    ui.table(empirical_rules(alloy))
    st.caption(
        "The rules use Guo's radii. They are quick screens, and the models above are more often right."
    )


def weigh_tab() -> None:
    ingot = ui.pick_ingot(key="ingot", persist_state="session")
    ui.table(weigh_out(alloy, ingot), download="weigh-out")
    st.caption("No allowance is made for evaporation, as of Mn or Mg.")


def cards_tab() -> None:
    for model in models:
        st.markdown(f"**{ui.plain(label(model.target, model.unit))}**. {ui.plain(model.card['data'])}")
        ui.table(model.card["scores"], unit=model.unit)
        st.caption(ui.plain(" ".join(model.card["limits"])))


ui.page("What if")
editor, results = st.columns([1, 2.7], gap="large")
with editor:
    alloy = alloy_editor()
    models = choose_models()
    with st.container(horizontal=True):
        pinned = pin_control(alloy)
        summary = partial(alloy_summary, alloy, models, st.session_state.get("ingot", 20.0))
        ui.report_button(summary, alloy.formulas(3)[0])
    if pinned is not None:
        st.caption(f"Pinned: {pinned.formulas(3)[0]}")

with results, ui.input_errors():
    compared = alloy if pinned is None else Alloys.concat(alloy, pinned)
    prediction_cards(models, predictions(models, compared), own_measurements(models, alloy))
    views: dict[str, Callable[[], None]] = {
        "Sweep": sweep_tab,
        "Map": map_tab,
        "Nearest measured": nearest_tab,
        "Descriptors and rules": rules_tab,
        "Weigh out": weigh_tab,
        "Many alloys": partial(predict_many, models, "many"),
        "Model cards": cards_tab,
    }
    ui.tabs(views, "view")
