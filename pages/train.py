"""Train a model of any measured column."""

import streamlit as st

from heacore.model.result import title
from heacore.targets import Target
from pages import _ui as ui

ui.page(
    "Train", "Learn any measured column of a dataset, and see it scored on alloys that the model never saw."
)
left, right = st.columns(2, gap="large")
with left:
    dataset, _ = ui.pick_dataset(key="train", default="Hardness, as-cast")
    dataset = ui.filter_rows(dataset)
with right:
    target = ui.pick_target(dataset)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        seed = ui.pick_seed()
        hint = "For phase, structure and hardness. Only your own alloys are scored."
        pool = st.checkbox("Also learn from the reference alloys", help=hint)
        if st.button("Train", type="primary", disabled=target is None) and target:
            with ui.input_errors():
                Target.of(dataset, target)
                name = title("auto", {"target": target, "dataset": dataset.name})
                ui.start_run("auto", name, {"data": dataset}, target=target, seed=seed, pool=pool)

ui.show_run(ui.latest_run("auto"), ui.result_with_predictions)
