"""Symbolic-regression domain adaptation."""

from functools import partial

import streamlit as st

from heacore.chemistry.elements import SYMBOLS
from heacore.data.dataset import Dataset
from heacore.data.target import Target
from heacore.learn.auto import train_auto
from heacore.learn.result import Problem
from heacore.methods.adaptation.domains import matching_column, split_dataset
from heacore.methods.adaptation.result import Adaptation
from heacore.methods.adaptation.settings import USUAL_HOLDOUTS
from heacore.model.result import Result
from heacore.workbench.views.adaptation import heading
from heacore.workbench.workspace.runs import Run, list_runs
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
        preset = ui.pick_preset("Seconds", "The paper's 300 searches and its comparison: most of an hour")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            seed = ui.pick_seed()
            if st.button("Start run", type="primary"):
                title = heading(Problem.of(known, seed), wanted.name, preset)
                options = {"target_column": column, "conditions": conditions, "seed": seed, "preset": preset}
                ui.start_run("adapt", title, {"source": source, "target": wanted}, target=name, **options)


def use(run: Run, result: Adaptation) -> None:
    """Open the recommended model in What if, training it first if it is a plain one."""
    if rows := result.better_rows:
        with st.spinner(f"Training '{result.recommended}'"):
            run = Run.adopt(train_auto(rows, seed=result.problem.seed))
    ui.state.remember("model", run.id)
    st.switch_page("pages/what_if.py")


def compare_regressors(run: Run) -> None:
    inputs = {name: Dataset.load(run.folder / "inputs" / name) for name in ("source", "target")}
    arguments = run.spec["arguments"] | {"holdouts": USUAL_HOLDOUTS}
    ui.start_run("adapt", f"{run.name}, with seven regressors", inputs, **arguments)


def show(run: Run, result: Result) -> None:
    if isinstance(result, Adaptation):
        with st.container(horizontal=True):
            name = f"'{result.recommended}'" if result.recommended else "its model"
            if st.button(f"Use {name} in What if", type="primary"):
                use(run, result)
            if result.regressors is None and (run.folder / "inputs").exists():
                hint = "The paper's Figure 5 and Table 3, as a second run. It does not change the model."
                st.button(
                    "Compare the seven regressors",
                    help=hint,
                    on_click=ui.action(partial(compare_regressors, run)),
                )
    ui.result_with_predictions(run, result)


with ui.page("Adaptation", PURPOSE):
    with ui.input_errors():
        ask()
    ui.show_run(ui.pick_run(list_runs("adapt")), show)
