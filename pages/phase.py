"""MTL-AMWO against WO and DE."""

import streamlit as st

from heacore.model.result import title
from heacore.targets import Target, rare_classes
from pages import _ui as ui

ui.page(
    "Phase",
    "MTL-AMWO chooses an ensemble of decision trees with a walrus search that learns from earlier runs. "
    "It races plain WO and DE.",
)
left, right = st.columns(2, gap="large")
with left:
    dataset, _ = ui.pick_dataset(key="phase", default="Phases, 5–7 elements")
    dataset = ui.filter_rows(dataset)
with right:
    target = ui.pick_target(dataset, numeric=False, title="Label column")
    preset = ui.pick_preset(
        "Rich descriptors, large bags, measured fitness", "The paper's settings and rules, without its leaks"
    )
    rare, usable = {}, False
    with ui.input_errors():
        if target:
            rare, usable = rare_classes(Target.of(dataset, target)), True
    if rare:
        listing = ", ".join(f"{name} ({count})" for name, count in list(rare.items())[:8])
        st.warning(
            ui.plain(f"Too few alloys to train, validate and test on: {listing}. Add some, or skip them.")
        )
        usable = st.checkbox("Skip rare classes")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        seed = ui.pick_seed()
        if st.button("Start run", type="primary", disabled=not usable):
            name = title("mtl-amwo", {"target": target, "dataset": dataset.name})
            name += "" if preset == "default" else " (as published)"
            options = {"target": target, "seed": seed, "preset": preset, "skip_rare_classes": bool(rare)}
            ui.start_run("mtl-amwo", name, {"data": dataset}, **options)

ui.show_run(ui.latest_run("mtl-amwo"), ui.result_with_predictions)
