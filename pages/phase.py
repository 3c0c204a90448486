"""MTL-AMWO against WO and DE."""

import streamlit as st

from heacore.data.target import Target
from heacore.learn.result import Problem
from heacore.workbench.views.amwo import heading
from heacore.workbench.workspace.runs import list_runs
from pages import _ui as ui

PURPOSE = (
    "MTL-AMWO chooses an ensemble of learners with a walrus search that learns from earlier runs. "
    "It races plain WO, DE and random search."
)


def may_skip(rare: dict[str, int]) -> bool:
    listing = ", ".join(f"{name} ({count})" for name, count in list(rare.items())[:8])
    st.warning(ui.plain(f"Too few alloys to train, validate and test on: {listing}. Add some, or skip them."))
    return ui.check("Skip rare classes", "skip-rare")


def ask() -> None:
    left, right = st.columns(2, gap="large")
    with left:
        dataset = ui.filter_rows(ui.load(ui.pick_source(default="Phases, 5–7 elements")))
    with right:
        name = ui.pick_target(dataset, "label", "Label column")
        conditions = ui.pick_condition_columns(dataset, name)
        target = Target.of(dataset, name, conditions, classes=True)
        preset = ui.pick_preset(
            "Forests and kernels, out-of-bag fitness", "The paper's settings and rules, without its leaks"
        )
        rare = target.rare_classes()
        usable = not rare or may_skip(rare)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            seed = ui.pick_seed()
            if st.button("Start run", type="primary", disabled=not usable):
                title = heading(Problem.of(target, seed), preset)
                options = {"seed": seed, "preset": preset, "classes": True, "skip_rare_classes": bool(rare)}
                ui.start_run(
                    "mtl-amwo", title, {"data": dataset}, target=name, conditions=conditions, **options
                )


with ui.page("Phase", PURPOSE):
    with ui.input_errors():
        ask()
    ui.show_run(ui.pick_run(list_runs("mtl-amwo")), ui.result_with_predictions)
