"""Symbolic-regression domain adaptation."""

import streamlit as st

from heacore.adaptation.domains import split_dataset
from heacore.chemistry.elements import SYMBOLS
from heacore.datasets import Dataset
from heacore.model.result import title
from pages import _ui as ui

EXAMPLE = "Hardness, any processing"
RULES = ("Its reduced-activation alloys", "Its alloys with or without elements", "Another dataset")


def choose_domains(source: Dataset) -> tuple[Dataset, Dataset] | None:
    rule = st.radio("Target alloys", RULES)
    if rule == RULES[2]:
        return source, ui.pick_dataset("Target dataset", key="target", follow=False)[0]
    having, lacking = [], []
    if rule == RULES[1]:
        first, second = st.columns(2)
        having = first.multiselect("With all of", sorted(SYMBOLS))
        lacking = second.multiselect("With none of", sorted(SYMBOLS), ["Co", "Ni"])
    with ui.input_errors():
        return split_dataset(
            source, reduced_activation=rule == RULES[0], with_elements=having, without_elements=lacking
        )
    return None


ui.page(
    "Adaptation",
    "Carry a property from many measured alloys over to a few that differ from all of them, and see "
    "whether that helped.",
)
left, right = st.columns(2, gap="large")
with left:
    dataset, _ = ui.pick_dataset("Source dataset", key="source", default=EXAMPLE, follow=False)
    target = ui.pick_target(dataset, numeric=True, title="Property")
    dataset = ui.filter_rows(dataset)
with right:
    if domains := choose_domains(dataset):
        sizes = f"{len(domains[0]):,} source rows and {len(domains[1]):,} target rows"
        st.caption(f"{sizes}. Target alloys need no measurements.")
    preset = ui.pick_preset("Under a minute", "The paper's 300 searches: slow")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        seed = ui.pick_seed()
        hint = "The paper's Figure 5 and Table 3. It takes most of the time, and does not change the model."
        holdouts = None if st.checkbox("Compare the seven regressors", True, help=hint) else 0
        if st.button("Start run", type="primary", disabled=not (domains and target)) and domains:
            name = title("adapt", {"target": target, "target_alloys": domains[1].name})
            inputs = {"source": domains[0], "target": domains[1]}
            ui.start_run("adapt", name, inputs, target=target, seed=seed, preset=preset, holdouts=holdouts)

ui.show_run(ui.latest_run("adapt"), ui.result_with_predictions)
