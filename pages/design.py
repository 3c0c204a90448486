"""Search a composition space, or plan the next experiments."""

from dataclasses import asdict, replace
from typing import Any

import streamlit as st

from heacore.chemistry.activation import ACTIVATION_PRESETS, ActivationRule
from heacore.chemistry.elements import SYMBOLS
from heacore.chemistry.phases import LATTICES, NAMED, PHASE_WORDS
from heacore.design.criteria import Criteria
from heacore.design.goals import Goals
from heacore.design.screening import Aims
from heacore.design.space import MAX_COMPONENTS, STEPS, Space
from heacore.errors import InputError
from heacore.model.builtin import resolve_models
from heacore.model.model import Model
from heacore.workbench.labels import column_label
from heacore.workbench.views.screening import heading, limits_in_words
from heacore.workbench.workspace.runs import list_runs
from pages import _ui as ui
from pages._ui.experiments import next_experiments

PURPOSE = (
    "Search every composition in a space for the few worth melting, or plan the next round from your own "
    "measurements."
)
ELEMENTS = sorted(SYMBOLS)
PALETTE = ["Ti", "V", "Cr", "Mn", "Fe", "Ta", "W", "Zr"]
MICROSTRUCTURES = {
    "one": "One solid solution",
    **{name: f"One {name} phase" for name in LATTICES},
    "any": "Any",
}
BOUNDS = {">=": "at least", "<=": "at most"}


def activation_rule() -> ActivationRule | None:
    names = {name: name.replace("-", " ").capitalize() for name in ACTIVATION_PRESETS}
    if not (name := ui.choose("Reduced-activation screening", names, "activation", "", placeholder="None")):
        return None
    rule = ACTIVATION_PRESETS[name]
    st.caption(f"{rule.basis} This is screening, not an activation calculation.")
    if rule.allowed:
        return replace(
            rule, allowed=tuple(ui.choose_many("Allowed elements", ELEMENTS, f"allowed-{name}", rule.allowed))
        )
    barred = ui.choose_many("Barred elements", ELEMENTS, "barred", rule.barred)
    with st.container(horizontal=True):
        caps = {
            s: ui.number(f"{s} at most (at%)", f"cap-{s}", float(cap), 0.0, 100.0, width=140)
            for s, cap in rule.caps.items()
        }
    return replace(rule, barred=tuple(barred), caps=caps)


def choose_space(palette: list[str]) -> Space:
    with st.container(horizontal=True, gap="medium"):
        count = ui.span("Elements per alloy", "count", (3, 5), 2, MAX_COMPONENTS)
        step = float(ui.choose("Step (at%)", [f"{step:g}" for step in STEPS[:7]], "step", "5"))
    required = ui.choose_many("Required elements", palette, "required", placeholder="None")
    with st.expander("Ranges per element"):
        st.caption("A minimum above zero makes the element required.")
        ranges = {
            s: ui.span(f"{s} (at%)", f"range-{s}", (0.0, 100.0), 0.0, 100.0, step=0.5, format="%g")
            for s in palette
        }
    space = Space.of(palette, count, step, ranges, required, activation_rule())
    space.check_size()
    limits = "".join(f"; {ui.plain(words)}" for words in limits_in_words(space))
    st.info(f"**{space.size:,} candidates** of {', '.join(space.searched)}{limits}")
    return space


def choose_models() -> list[Model]:
    runs = ui.trained_runs()
    if not runs and not ui.state.recall("own-models"):
        return []
    labels = {run.id: run.label for run in runs.values()}
    chosen = ui.choose_many("Your own models", labels, "own-models", placeholder="None")
    if set(chosen) - set(runs):
        raise InputError(
            "One of the chosen models has been deleted. Remove it, or restore it on the Runs page."
        )
    return resolve_models([model for choice in chosen for model in ui.models_of(choice)])


def constraint_row(name: str, title: str) -> str | None:
    words, sign, value = st.columns([2, 1.2, 1.3], vertical_alignment="center")
    words.markdown(ui.plain(title))
    with sign:
        comparison = ui.choose(f"Kind of limit on {name}", BOUNDS, f"sign-{name}", **ui.UNLABELLED)
    with value:
        usual = 0.6 if title.startswith("P(") else None
        limit = ui.optional_number(
            f"Limit on {name}", f"limit-{name}", usual, placeholder="Limit", **ui.UNLABELLED
        )
    return None if limit is None else f"{name} {comparison} {limit:.12g}"


def choose_constraints(offered: dict[str, str]) -> list[str]:
    names = ui.choose_many("Constrain", offered, "constrain", placeholder="Nothing")
    rows = {name: constraint_row(name, offered.get(name, name)) for name in names}
    example = "hardness_low >= 400; vec <= 5.5"
    more = ui.text("More constraints, separated by semicolons", "more", placeholder=example).split(";")
    if blank := [offered.get(name, name) for name, row in rows.items() if row is None]:
        raise InputError(f"Give a limit for {' and '.join(blank)}, or remove it from Constrain.")
    return [text.strip() for text in [*filter(None, rows.values()), *more] if text.strip()]


def choose_phases() -> dict[str, Any]:
    named = {name: PHASE_WORDS[name] for name in NAMED}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        wanted = ui.choose(
            "Microstructure", MICROSTRUCTURES | {n: f"With {w}" for n, w in named.items()}, "phases"
        )
        forbid = ui.choose_many("Forbid", named, "forbid", placeholder="Nothing")
        goals: dict[str, Any] = {"forbid": forbid, "require": [], "seek": [wanted] * (wanted in named)}
        if wanted in ("one", *LATTICES):
            hint = "Leave it blank to judge only the casting."
            goals["stable_at"] = ui.optional_number(
                "Still so at (°C)", "service", help=hint, placeholder="As cast"
            )
            goals["require"] = [f"structure == {wanted}"] * (wanted in LATTICES)
            goals["stable"] = True
    return goals


def choose_goals(criteria: Criteria, own: list[Model]) -> dict[str, Any]:
    units = criteria.basis.units | dict.fromkeys(criteria.elements, "at%")
    offered = {name: column_label(name, units) for name in criteria.numeric}
    favourite = next((model.target for model in own if not model.classes), "hardness")
    with st.container(horizontal=True):
        maximize = ui.choose_many("Maximize", offered, "maximize", [favourite], placeholder="Nothing")
        lighter = ["density"] * (favourite != "density")
        minimize = ui.choose_many("Minimize", offered, "minimize", lighter, placeholder="Nothing")
    phases = choose_phases()
    phases["require"] += choose_constraints(offered)
    if not maximize and not minimize:
        raise InputError("Choose something to maximize or to minimize.")
    return {"maximize": maximize, "minimize": minimize, **phases}


def offer_search(space: Space | None, palette: list[str]) -> None:
    own = choose_models()
    conditions = ui.pick_conditions(ui.distinct(c for model in own for c in model.conditions))
    criteria = Criteria.of(own, [symbol for symbol in palette if symbol in SYMBOLS] or PALETTE, conditions)
    goals = choose_goals(criteria, own)
    aims = Aims.of(Goals.of(criteria, **goals))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        goals |= {
            "top": ui.number("Shortlist length", "top", 20, 1, 500, width=130),
            "ingot": ui.pick_ingot(),
        }
        hint = "By default they are ranked after every candidate that the measured alloys support."
        goals["extrapolate"] = ui.check("Bring in alloys outside the data", "extrapolate", help=hint)
        if st.button("Search", type="primary", disabled=space is None) and space:
            models = {f"model-{i}": model for i, model in enumerate(own)}
            title = heading(space, aims, criteria.basis)
            ui.start_run("screen", title, models, space=asdict(space), conditions=conditions, **goals)


def search_tab() -> None:
    left, right = st.columns(2, gap="large")
    space = None
    with left, ui.input_errors():
        palette = ui.choose_many("Palette", ELEMENTS, "palette", PALETTE)
        space = choose_space(palette)
    with right, ui.input_errors():
        offer_search(space, palette)
    ui.show_run(ui.pick_run(list_runs("screen")))


with ui.page("Design", PURPOSE):
    ui.tabs({"Search a space": search_tab, "Next experiments": next_experiments})
