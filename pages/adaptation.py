"""Symbolic-regression domain adaptation."""

import streamlit as st

from heacore.chemistry.elements import SYMBOLS
from heacore.data.dataset import Dataset
from heacore.data.target import Target
from heacore.learn.result import Problem
from heacore.methods.adaptation.domains import matching_column, split_dataset
from heacore.workbench.views.adaptation import heading
from heacore.workbench.workspace.runs import list_runs
from pages import _ui as ui

PURPOSE = (
    "Carry a property from many measured alloys over to a few that differ from all of them, and see whether "
    "that helped."
)
RULES = {
    "activation": "Its reduced-activation alloys",
    "elements": "Its alloys with or without elements",
    "dataset": "Another dataset",
}


def choose_domains(source: Dataset, rule: str) -> tuple[Dataset, Dataset]:
    if rule == "dataset":
        return source, ui.load(ui.pick_source("Target dataset", "target dataset"))
    if rule == "activation":
        return split_dataset(source, reduced_activation=True)
    with st.container(horizontal=True):
        having = ui.choose_many("With all of", sorted(SYMBOLS), "with")
        lacking = ui.choose_many("With none of", sorted(SYMBOLS), "without", ["Co", "Ni"])
    return split_dataset(source, with_elements=having, without_elements=lacking)


def choose_column(wanted: Dataset, known: Target, source: Dataset) -> str | None:
    """Ask which of the target alloys' columns holds the property, unless one plainly does."""
    columns = [name for name in wanted.measured_columns if wanted.is_numeric(name)]
    if not columns or matching_column(wanted, known, source):
        return None
    question = ui.plain(f"Their column of {known.name}")
    return (
        ui.choose(question, ui.column_labels(wanted, columns), "column", "", placeholder="Not measured")
        or None
    )


def ask() -> None:
    left, right = st.columns(2, gap="large")
    with left:
        dataset = ui.load(
            ui.pick_source("Source dataset", "source", default="Hardness, any processing", own_first=False)
        )
        name = ui.pick_target(dataset, "numeric", "Property")
        conditions = ui.pick_condition_columns(dataset, name)
        dataset = ui.filter_rows(dataset)
    with right:
        source, wanted = choose_domains(dataset, ui.choose("Target alloys", RULES, "rule", look="radio"))
        known = Target.of(source, name, conditions)
        column = choose_column(wanted, known, source)
        st.caption(
            f"{len(source):,} source rows and {len(wanted):,} target rows, which need no measurements."
        )
        preset = ui.pick_preset("Under a minute", "The paper's 300 searches: slow")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            seed = ui.pick_seed()
            hint = (
                "The paper's Figure 5 and Table 3. It takes most of the time, and does not change the model."
            )
            holdouts = None if ui.check("Compare the seven regressors", "compare", True, help=hint) else 0
            if st.button("Start run", type="primary"):
                title = heading(Problem.of(known, seed), wanted.name, preset)
                options = {
                    "target_column": column,
                    "conditions": conditions,
                    "seed": seed,
                    "preset": preset,
                    "holdouts": holdouts,
                }
                ui.start_run("adapt", title, {"source": source, "target": wanted}, target=name, **options)


with ui.page("Adaptation", PURPOSE):
    with ui.input_errors():
        ask()
    ui.show_run(ui.pick_run(list_runs("adapt")), ui.result_with_predictions)
