"""Ask what a search should aim for."""

from typing import Any

import pandas as pd
import streamlit as st

from heacore.chemistry.melt import PRICE_SOURCE, list_prices
from heacore.chemistry.phases import LATTICES, NAMED, PHASE_WORDS
from heacore.data.conditions import STANDARD
from heacore.data.properties import TEMPERATURE
from heacore.design.criteria import Criteria
from heacore.errors import InputError
from heacore.model.model import Model
from heacore.workbench.labels import column_label
from heacore.workbench.workspace.prices import save_prices, saved_prices
from pages._ui.controls import UNLABELLED, choose, choose_many, number, optional_number, text
from pages._ui.messages import plain

MICROSTRUCTURES = {
    "one": "One solid solution",
    **{name: f"One {name} phase" for name in LATTICES},
    "any": "Any",
}
BOUNDS = {">=": "at least", "<=": "at most"}
_ROW = [2, 1.2, 1.1, 1.1]


def _at_its_temperature(criteria: Criteria, name: str, title: str, key: str) -> str:
    """Ask for the temperature of a column that depends on one."""
    if not criteria.varies_with(name, "temperature"):
        return name
    low, high = map(float, TEMPERATURE.possible)
    usual = criteria.conditions.get("temperature", STANDARD["temperature"])
    celsius = number(title, key, float(usual), low, high, step=100.0, format="%g", width=230)
    return name if celsius == usual else f"{name}@{celsius:g}"


def _limit(name: str, title: str, cells: list[Any]) -> str:
    with cells[0]:
        comparison = choose(f"Kind of limit on {name}", BOUNDS, f"sign-{name}", **UNLABELLED)
    with cells[1]:
        usual = 0.6 if title.startswith("P(") else None
        limit = optional_number(f"Limit on {name}", f"limit-{name}", usual, placeholder="Limit", **UNLABELLED)
    return "" if limit is None else f"{comparison} {limit:.12g}"


def _constraint(criteria: Criteria, name: str, title: str) -> str:
    words, *cells, warmth = st.columns(_ROW, vertical_alignment="bottom")
    words.markdown(plain(title))
    limit = _limit(name, title, cells)
    with warmth:
        column = _at_its_temperature(criteria, name, "At (°C)", f"limit-at-{name}")
    return limit and f"{column} {limit}"


def _sum_of_elements(criteria: Criteria) -> dict[str, str]:
    first, *cells = st.columns([_ROW[0] + _ROW[3], *_ROW[1:3]], vertical_alignment="bottom")
    with first:
        summed = "+".join(
            choose_many("Limit a sum of elements (at%)", criteria.elements, "sum", placeholder="None")
        )
    return {summed: (limit := _limit("sum", summed, cells)) and f"{summed} {limit}"} if summed else {}


def _constraints(criteria: Criteria, offered: dict[str, str]) -> list[str]:
    names = choose_many("Constrain", offered, "constrain", placeholder="Nothing")
    rows = {offered.get(name, name): _constraint(criteria, name, offered.get(name, name)) for name in names}
    rows |= _sum_of_elements(criteria)
    example = "Ti+Zr >= 30; ductility@25@tension >= 5"
    more = text("More constraints, separated by semicolons", "more", placeholder=example).split(";")
    if blank := [title for title, row in rows.items() if not row]:
        raise InputError(f"Give a limit for {' and '.join(blank)}, or remove it.")
    return [constraint.strip() for constraint in [*rows.values(), *more] if constraint.strip()]


def _phases() -> dict[str, Any]:
    named = {name: PHASE_WORDS[name] for name in NAMED}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        wanted = choose(
            "Microstructure", MICROSTRUCTURES | {n: f"With {w}" for n, w in named.items()}, "phases"
        )
        forbid = choose_many("Forbid", named, "forbid", placeholder="Nothing")
        goals: dict[str, Any] = {"forbid": forbid, "require": [], "seek": [wanted] * (wanted in named)}
        if wanted in ("one", *LATTICES):
            hint = "Leave it blank to judge only the casting."
            goals["stable_at"] = optional_number(
                "Still so at (°C)", "service", help=hint, placeholder="As cast"
            )
            goals["require"] = [f"structure == {wanted}"] * (wanted in LATTICES)
            goals["stable"] = True
    return goals


def choose_goals(criteria: Criteria, own: list[Model]) -> dict[str, Any]:
    """Return the arguments of `Goals.of`."""
    units = {model.target: model.unit for model in criteria.models} | dict.fromkeys(criteria.elements, "at%")
    offered = {name: column_label(name, units) for name in criteria.numeric}
    favourite = next((model.target for model in own if not model.classes), "hardness")
    with st.container(horizontal=True):
        maximize = choose_many("Maximize", offered, "maximize", [favourite], placeholder="Nothing")
        lighter = ["density"] * (favourite != "density")
        minimize = choose_many("Minimize", offered, "minimize", lighter, placeholder="Nothing")
    with st.container(horizontal=True):
        heated = {
            name: _at_its_temperature(
                criteria, name, plain(f"{offered.get(name, name).split(' (')[0]} at (°C)"), f"goal-at-{name}"
            )
            for name in dict.fromkeys(maximize + minimize)
        }
    phases = _phases()
    phases["require"] += _constraints(criteria, offered)
    if not heated:
        raise InputError("Choose something to maximize or to minimize.")
    return {
        "maximize": [heated[name] for name in maximize],
        "minimize": [heated[name] for name in minimize],
        **phases,
    }


def edit_prices(elements: list[str]) -> dict[str, float]:
    """Let the user change prices for every page, and return their own of these elements."""
    with st.expander("Prices"):
        st.caption(
            f"From {PRICE_SOURCE}. Type in your supplier's; clear a cell to bring back the listed price."
        )
        listed = pd.Series(list_prices())[elements]
        shown = pd.DataFrame(
            {
                "Listed (USD/kg)": listed,
                "Yours (USD/kg)": pd.Series(saved_prices(), dtype=float).reindex(elements),
            }
        )
        config = {"Yours (USD/kg)": st.column_config.NumberColumn(min_value=0)}
        edited = st.data_editor(
            shown,
            disabled=["_index", "Listed (USD/kg)"],
            column_config=config,
            placeholder="",
            key=f"prices {shown.to_json()}",
        )
    if not edited.equals(shown):
        save_prices(edited["Yours (USD/kg)"].fillna(listed).to_dict())
        st.rerun()
    return shown["Yours (USD/kg)"].dropna().to_dict()
