"""Choose which columns are conditions, and the conditions to predict at."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from heacore.data.conditions import condition_columns
from heacore.data.dataset import Dataset
from heacore.data.properties import TEMPERATURE
from heacore.data.samples import Condition
from heacore.data.target import NO_STANDARD
from heacore.files import digest
from heacore.workbench.labels import label
from pages._ui import state
from pages._ui.controls import choose, choose_many, number
from pages._ui.messages import plain

LIMITS = {"temperature": TEMPERATURE.possible}


def pick_condition_columns(dataset: Dataset, target: str) -> list[str]:
    """Return `train`'s `conditions`: the recognised columns, unless the user chooses others."""
    recognised = list(condition_columns(dataset.table, ignore=[target]).values())
    offered = [name for name in dict.fromkeys([*recognised, *dataset.measured_columns]) if name != target]
    hint = "Columns that are known before the measurement, such as test temperature, route or grain size."
    key = f"conditions-{digest(repr(offered).encode())[:6]}"
    return [NO_STANDARD, *choose_many("Conditions", offered, key, recognised, placeholder="None", help=hint)]


def distinct(conditions: Iterable[Condition]) -> list[Condition]:
    """Return one condition of each name, with the levels of all."""
    found: dict[str, Condition] = {}
    for condition in conditions:
        first = found.get(condition.name, condition)
        found[condition.name] = replace(first, levels=list(dict.fromkeys([*first.levels, *condition.levels])))
    varying = [condition for condition in found.values() if condition.varies]
    return sorted(varying, key=lambda condition: condition.name != "temperature")


def pick_conditions(conditions: Sequence[Condition], like: str | None = None) -> dict[str, Any]:
    """Show a control for each condition. They start as on the page `like`, or else within the data."""
    values: dict[str, Any] = {}
    with st.container(horizontal=True):
        for condition in conditions:
            name = condition.name
            key = f"at-{condition.name}"
            title = plain(label(f"condition:{name}"))
            earlier = state.recall_one(key, page=like) if like else ""
            if condition.levels:
                first = earlier if earlier in condition.levels else condition.default
                values[name] = choose(title, condition.levels, key, first, width=140)
            else:
                start = float(earlier or min(max(condition.default, condition.low), condition.high))
                low, high = map(float, LIMITS.get(name, (-1e12, 1e12)))
                step = (
                    50.0 if name == "temperature" else float(f"{(condition.high - condition.low) / 20:.1g}")
                )
                values[name] = number(title, key, start, low, high, step=step, format="%g", width=170)
            state.link(key, str(values[name]))
    return values
