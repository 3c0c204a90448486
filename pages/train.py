"""Train a model of any measured column."""

import streamlit as st

from heacore.data.reference import reference_pool
from heacore.data.target import Target, could_be_classes
from heacore.errors import InputError
from heacore.learn.result import Problem
from heacore.workbench.views.training import heading
from heacore.workbench.workspace.runs import list_runs
from pages import _ui as ui


def can_pool(target: Target) -> bool:
    try:
        return len(reference_pool(target.data, target.name, target.unit)) > 0
    except InputError:
        return False


def ask() -> None:
    left, right = st.columns(2, gap="large")
    with left:
        dataset = ui.filter_rows(ui.load(ui.pick_source(default="Hardness, as-cast")))
    with right:
        name = ui.pick_target(dataset)
        classes = False
        if name in dataset.table and could_be_classes(dataset, name):
            yes_or_no = set(dataset.table[name].dropna()) == {0, 1}
            classes = ui.check("Its numbers are classes", f"classes-{name}", yes_or_no)
        conditions = ui.pick_condition_columns(dataset, name)
        target = Target.of(dataset, name, conditions, classes=classes)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            seed = ui.pick_seed()
            hint = "Only your own alloys are scored."
            pool = can_pool(target) and ui.check("Also learn from the reference alloys", "pool", help=hint)
            if st.button("Train", type="primary"):
                options = {"conditions": conditions, "seed": seed, "pool": pool, "classes": classes}
                ui.start_run(
                    "auto", heading(Problem.of(target, seed), pool), {"data": dataset}, target=name, **options
                )


with ui.page(
    "Train", "Learn any measured column of a dataset, and see it scored on alloys that the model never saw."
):
    with ui.input_errors():
        ask()
    ui.show_run(ui.pick_run(list_runs("auto")), ui.result_with_predictions)
