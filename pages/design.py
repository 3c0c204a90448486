"""Search a composition space, or plan the next experiments."""

from dataclasses import asdict, replace
from typing import Any

import streamlit as st

from heacore.builtin import resolve_models
from heacore.chemistry.activation import ACTIVATION_PRESETS, ActivationRule
from heacore.chemistry.elements import SYMBOLS
from heacore.design.criteria import Criteria, Goals
from heacore.design.space import MAX_COMPONENTS, STEPS, Space
from heacore.labels import label
from heacore.model import Model
from heacore.model.result import title
from pages import _ui as ui
from pages._ui.experiments import next_experiments

ELEMENTS = sorted(SYMBOLS)
PALETTE = ["Ti", "V", "Cr", "Mn", "Fe", "Ta", "W", "Zr"]
BOUNDS = {">=": "at least", "<=": "at most"}


def activation_rule() -> ActivationRule | None:
    names = {name: name.replace("-", " ").capitalize() for name in ACTIVATION_PRESETS}
    name = ui.select("Reduced-activation screening", names, index=None, placeholder="None")
    if name is None:
        return None
    rule = ACTIVATION_PRESETS[name]
    st.caption(f"{rule.basis} This is screening, not an activation calculation.")
    if rule.allowed:
        return replace(rule, allowed=tuple(st.multiselect("Allowed elements", ELEMENTS, rule.allowed)))
    barred = st.multiselect("Barred elements", ELEMENTS, rule.barred)
    caps = {
        s: cell.number_input(f"{s} at most (at%)", 0.0, 100.0, None)
        for s, cell in zip(rule.caps, st.columns(3) + st.columns(3), strict=False)
    }
    return replace(rule, barred=tuple(barred), caps=caps)


def choose_space() -> Space:
    palette = st.multiselect("Palette", ELEMENTS, PALETTE, key="palette", persist_state="session")
    first, second = st.columns(2)
    count = first.slider(
        "Elements per alloy", 2, MAX_COMPONENTS, (3, 5), key="count", persist_state="session"
    )
    step = second.selectbox("Step (at%)", STEPS[:7], 5, key="step", persist_state="session")
    required = st.multiselect("Required elements", palette, placeholder="None")
    with st.expander("Ranges per element"):
        st.caption("A minimum above zero makes the element required.")
        ranges = {
            s: st.slider(f"{s} (at%)", 0.0, 100.0, (0.0, 100.0), 0.5, "%g", key=f"range-{s}") for s in palette
        }
    space = Space.of(palette, count, step, ranges, required, activation_rule())
    space.check_size()
    dropped = [symbol for symbol, (_, most) in space.ranges.items() if most < step]
    st.info(f"**{space.size:,} candidates**" + (f", without {', '.join(dropped)}" if dropped else ""))
    return space


def pick_columns(title: str, criteria: Criteria, default: str) -> list[str]:
    first = [default] if default in criteria.numeric else []
    return st.multiselect(title, criteria.numeric, first, format_func=label, placeholder="Nothing")


def constraint_row(name: str) -> str:
    words, sign, value = st.columns([2, 1, 1.3], vertical_alignment="center")
    words.markdown(ui.plain(label(name) + " (at%)" * (name in SYMBOLS)))
    with sign:
        comparison = ui.select(name, BOUNDS, key=f"sign-{name}", **ui.UNLABELLED)
    looks = {"format": "%g", "placeholder": "Limit", **ui.UNLABELLED}
    limit = value.number_input(name, value=0.6 if "_p_" in name else None, key=f"limit-{name}", **looks)
    return "" if limit is None else f"{name} {comparison} {limit:g}"


def choose_constraints(criteria: Criteria) -> list[str]:
    texts = [constraint_row(name) for name in pick_columns("Constrain", criteria, "phase_p_SS")]
    example = "structure == BCC; vec <= 5.5"
    texts += st.text_input("More constraints, separated by semicolons", placeholder=example).split(";")
    return [text.strip() for text in texts if text.strip()]


def choose_models() -> list[Model]:
    if not (runs := ui.trained_runs()):
        return []
    labels = {name: run.label for name, run in runs.items()}
    chosen = st.multiselect("Your own models", list(runs), format_func=labels.__getitem__, placeholder="None")
    return resolve_models([ui.cached_model(runs[name].folder) for name in chosen])


def choose_goals(space: Space) -> None:
    own = choose_models()
    criteria, (first, second) = Criteria.of(own, space.elements), st.columns(2)
    favourite = next((model.target for model in own if not model.classes), "hardness")
    with first:
        maximize = pick_columns("Maximize", criteria, favourite)
    with second:
        minimize = pick_columns("Minimize", criteria, "density")
    goals: dict[str, Any] = {
        "maximize": maximize,
        "minimize": minimize,
        "require": choose_constraints(criteria),
    }
    Goals.of(criteria, **goals)  # Shows a faulty goal before any run starts.
    with st.container(horizontal=True, vertical_alignment="bottom"):
        goals |= {"top": st.number_input("Shortlist length", 1, 500, 20, width=130), "ingot": ui.pick_ingot()}
        hint = "By default they are ranked after every candidate that the measured alloys support."
        goals["extrapolate"] = st.checkbox("Bring in alloys outside the data", help=hint)
        if st.button("Search", type="primary"):
            models = {f"model-{i}": model for i, model in enumerate(own)}
            ui.start_run("screen", title("screen", asdict(space)), models, space=asdict(space), **goals)


def search_tab() -> None:
    left, right = st.columns(2, gap="large")
    space = None
    with left, ui.input_errors():
        space = choose_space()
    with right, ui.input_errors():
        if space:
            choose_goals(space)
    ui.show_run(ui.latest_run("screen"))


ui.page(
    "Design",
    "Search every composition in a space for the few worth melting, or plan the next round from your own "
    "measurements.",
)
views = {"Search a space": search_tab, "Next experiments": next_experiments}
ui.tabs(views, "design-view")
