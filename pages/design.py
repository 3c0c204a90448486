"""Search a composition space, or plan the next experiments."""

from dataclasses import asdict, replace

import streamlit as st

from heacore.chemistry.activation import ACTIVATION_PRESETS, ActivationRule
from heacore.chemistry.elements import SYMBOLS
from heacore.design.criteria import Criteria
from heacore.design.goals import Goals
from heacore.design.screening import Aims
from heacore.design.space import MAX_COMPONENTS, STEPS, Space
from heacore.errors import InputError
from heacore.model.builtin import resolve_models
from heacore.model.model import Model
from heacore.workbench.views.screening import heading, limits_in_words
from heacore.workbench.workspace.runs import list_runs
from pages import _ui as ui
from pages._ui.experiments import next_experiments
from pages._ui.goals import choose_goals, edit_prices

PURPOSE = (
    "Search every composition in a space for the few worth melting, or plan the next round from your own "
    "measurements."
)
ELEMENTS = sorted(SYMBOLS)
PALETTE = ["Ti", "V", "Cr", "Mn", "Fe", "Ta", "W", "Zr"]
EXAMPLES: dict[str, dict[str, str]] = {  # Each is the page's choices, with lists spaced out.
    "W-rich fusion alloy, strong at 800 °C": {
        "palette": "Ti V Cr Fe Ta W Zr",  # Manganese would boil away.
        "activation": "strict",
        "phases": "BCC",
        "service": "800",
        "maximize": "yield_strength",
        "goal-at-yield_strength": "800",
        "minimize": "",
        "constrain": "W",
        "limit-W": "30",
    },
    "Light refractory alloy for 1000 °C": {
        "palette": "Al Ti V Cr Zr Nb Mo Hf Ta",
        "maximize": "yield_strength",
        "goal-at-yield_strength": "1000",
        "minimize": "",
        "phases": "BCC",
        "service": "1000",
        "constrain": "density ductility_p_over_10",
        "sign-density": "<=",
        "limit-density": "9",
        "limit-ductility_p_over_10": "0.6",
    },
    "Cheapest Co-free FCC alloy for 700 °C": {
        "palette": "Cr Mn Fe Ni Cu Al",
        "step": "2.5",
        "maximize": "",
        "minimize": "cost",
        "phases": "FCC",
        "service": "700",
        "forbid": "sigma",
        "constrain": "Cr",
        "limit-Cr": "15",
        "sum": "Cr Mn",
        "sign-sum": "<=",
        "limit-sum": "35",
    },
}


def offer_examples() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Start from an example:", width="content")
        for name, choices in EXAMPLES.items():
            form = {key: texts.split() for key, texts in choices.items()}
            st.button(name, on_click=ui.state.fill_in, args=[form])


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
    limits = "".join(f"; {ui.plain(words)}" for words in limits_in_words(space))
    st.info(f"**{space.size:,} candidates** of {', '.join(space.searched)}{limits}")
    if not space.is_listable:
        st.caption("That is too many to try them all, so AMWO will search among them.")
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


def offer_search(space: Space | None, palette: list[str], prices: dict[str, float]) -> None:
    own = choose_models()
    others = [c for model in resolve_models(None) for c in model.conditions if c.name != "temperature"]
    conditions = ui.pick_conditions(ui.distinct([*(c for model in own for c in model.conditions), *others]))
    criteria = Criteria.of(own, palette or PALETTE, conditions, prices)
    goals = choose_goals(criteria, own)
    checked = Goals.of(criteria, **goals)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        goals |= {
            "top": ui.number("Shortlist length", "top", 20, 1, 500, width=130),
            "ingot": ui.pick_ingot(),
        }
        hint = "By default they are ranked after every candidate that the measured alloys support."
        goals["extrapolate"] = ui.check("Bring in alloys outside the data", "extrapolate", help=hint)
        if st.button("Search", type="primary", disabled=space is None) and space:
            models = {f"model-{i}": model for i, model in enumerate(own)}
            title = heading(space, Aims.of(checked), checked.basis)
            ui.start_run(
                "screen", title, models, space=asdict(space), conditions=conditions, prices=prices, **goals
            )


def search_tab() -> None:
    offer_examples()
    left, right = st.columns(2, gap="large")
    space = None
    with left:
        palette = ui.choose_many("Palette", ELEMENTS, "palette", PALETTE)
        known = [symbol for symbol in palette if symbol in SYMBOLS]
        with ui.input_errors():
            space = choose_space(palette)
        prices = edit_prices(known)
    with right, ui.input_errors():
        offer_search(space, known, prices)
    ui.show_run(ui.pick_run(list_runs("screen")))


with ui.page("Design", PURPOSE):
    ui.tabs({"Search a space": search_tab, "Next experiments": next_experiments})
