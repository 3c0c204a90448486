"""Search the packaged reports, and plot what was found."""

import streamlit as st

from heacore.chemistry.descriptors import DESCRIPTORS, descriptors
from heacore.chemistry.elements import SYMBOLS
from heacore.chemistry.phases import LATTICES, NAMED, PHASE_WORDS, PHASES
from heacore.data.conditions import LEVELS
from heacore.data.dataset import Dataset
from heacore.data.filters import span_filter
from heacore.data.literature import find_reports
from heacore.data.properties import PROPERTIES
from heacore.workbench.charts.basic import scatter
from heacore.workbench.labels import label
from heacore.workbench.workspace.prices import saved_prices
from pages._ui.controls import choose, choose_many, optional_number
from pages._ui.display import chart, table
from pages._ui.pickers import BUILT_IN


def _found() -> Dataset:
    phases = {name: PHASE_WORDS.get(name, name) for name in (*LATTICES, *NAMED, *PHASES)}
    properties = {name: label(name) for name in PROPERTIES}
    with st.container(horizontal=True):
        holds = choose_many("Holds all of", sorted(SYMBOLS), "holds", placeholder="Any elements")
        within = choose_many("Holds none but", sorted(SYMBOLS), "within", placeholder="Any elements")
        named = choose_many("Phases", phases, "with-phases", placeholder="Any")
        measured = choose_many("Measured", properties, "measured", placeholder="Anything")
    with st.container(horizontal=True):
        levels = {
            name: choose_many(label(name), list(LEVELS[name]), f"by-{name}", placeholder="Any") or None
            for name in LEVELS
        }
        low, high = (
            optional_number("Tested from (°C)", "coldest"),
            optional_number("Tested up to (°C)", "hottest"),
        )
    temperature = None if (low, high) == (None, None) else span_filter(low, high)
    return find_reports(
        holds, within=within, phases=named, properties=measured, temperature=temperature, **levels
    )


def literature() -> None:
    if not len(found := _found()):
        st.info("No report fits all of these choices.")
        return
    axes = {name: label(name) for name in (*PROPERTIES, "temperature", *DESCRIPTORS)}
    with st.container(horizontal=True):
        x = choose("Across", axes, "report-x", "temperature")
        y = choose("Up", axes, "report-y", "yield_strength")
        group = choose("Colour by", {name: label(name) for name in ("phase", *LEVELS)}, "report-colour")
    points = found.table.join(descriptors(found.alloys, saved_prices())).dropna(subset=[x, y])
    points = points[list(dict.fromkeys(["formula", x, y, group, "doi", "source"]))].fillna(
        {group: "not stated"}
    )
    st.caption(
        f"{len(found):,} reports, of which {len(points):,} give both. Model-labelled ones say so under "
        "Source."
    )
    if len(points):
        chart(scatter("Reports", points, x, y, group), "literature", 420)
    table(found.table, download="literature", model=BUILT_IN)
