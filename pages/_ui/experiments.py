"""The design page's loop: propose a batch, take its results, and go round again."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

import heacore
from heacore.datasets import Dataset
from heacore.design.space import Space
from heacore.export.tables import csv_file
from heacore.figures import basic
from heacore.labels import label
from heacore.targets import unit_of
from heacore.workspace.uploads import Upload
from pages._ui.display import chart, input_errors, plain, table
from pages._ui.pickers import pick_dataset, pick_ingot, pick_target, select_upload

CHOICES = ("A 5 at% grid around my best alloys", "A palette", "My own list")


def _candidates() -> Space | list[str] | None:
    choice = st.radio("Choose among", CHOICES, horizontal=True)
    if choice == CHOICES[1]:
        palette = st.text_input("Elements", "Al, Co, Cr, Cu, Fe, Ni")
        return Space.of(palette, st.slider("Elements per alloy", 2, 10, (4, 6)))
    if choice == CHOICES[2]:
        return [line for line in st.text_area("Formulas, one per line").splitlines() if line.strip()]
    return None


@st.cache_data(max_entries=8, show_spinner="Planning")
def _suggest(fingerprint: str, _dataset: Dataset, target: str, **options: Any) -> pd.DataFrame:
    return heacore.suggest(_dataset, target, **options)


def _add_results(dataset: Dataset, target: str, results: dict[str, str]) -> None:
    entered = {formula: st.session_state[key] for formula, key in results.items()}
    values = {formula: value for formula, value in entered.items() if value is not None}
    with input_errors():
        if values:
            extended = dataset.with_results(list(values), target, list(values.values()))
            select_upload(Upload.save(extended, csv_file(extended.table), "results.csv", {}))


def next_experiments() -> None:
    left, right = st.columns(2, gap="large")
    with left:
        dataset, _ = pick_dataset("Your measured alloys", key="experiments", default="Hardness, as-cast")
        target = pick_target(dataset, numeric=True, title="Property to improve")
    with right:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            goal = st.segmented_control("Goal", ("Higher", "Lower"), default="Higher", required=True)
            batch = st.number_input("Alloys in the batch", 1, 20, 5, width=150)
            ingot = pick_ingot()
        candidates = _candidates()
    if target is None or candidates == []:
        return
    options = {"candidates": candidates, "batch": batch, "maximize": goal == "Higher", "ingot": ingot}
    _show_batch(dataset, target, _suggest(dataset.fingerprint, dataset, target, **options))


def _show_batch(dataset: Dataset, target: str, proposed: pd.DataFrame) -> None:
    unit = unit_of(dataset, target)
    st.caption(
        "Chosen for expected gain over your best alloy, and to differ from each other, so an uncertain one "
        "can come before a safe one. Only your alloys are used."
    )
    table(proposed, unit=unit, download="next experiments", links=True)
    figure, entry = st.columns([3, 2], gap="large")
    with figure:
        axis = f"{label(target, unit)}, 90% interval"
        chart(basic.estimates("Proposed batch", proposed, "formula", target, axis))
    with entry, st.form("results"):
        st.markdown(f"**Measured {plain(label(target, unit))}**")
        keys = {formula: f"result-{dataset.fingerprint}-{formula}" for formula in proposed.formula}
        for formula, key in keys.items():
            st.number_input(formula, value=None, key=key, placeholder="Not measured")
        add = partial(_add_results, dataset, target, keys)
        st.form_submit_button("Add results and go round again", type="primary", on_click=add)
