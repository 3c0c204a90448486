"""SHAP for any model."""

from functools import partial

import numpy as np
import streamlit as st

from heacore.chemistry.alloys import Alloys
from heacore.data.samples import Given, Samples
from heacore.design.explanation import MAX_SAMPLE, SAMPLE, Explanation, explain
from heacore.model.model import Model
from heacore.model.result import Result
from heacore.workbench.charts.explanation import ranked_features
from heacore.workbench.labels import label
from heacore.workbench.views.explanation import output_charts
from heacore.workbench.workspace.runs import Run, list_runs
from pages import _ui as ui
from pages._ui.composition import AlloyEditor
from pages._ui.runs import cached_result

PURPOSE = "See what a model leans on: for one alloy, in descriptors and elements, or over its training set."


def pick_class(result: Explanation, default: int = 0) -> str:
    classes = result.classes
    return ui.choose("Class", classes, "class", classes[default], width=240) if classes else result.target


@st.cache_resource(max_entries=16, show_spinner="Explaining")
def explained(subject: str, formula: str, conditions: Given, _model: Model) -> Explanation:
    return explain(_model, [formula], conditions=conditions)


def one_alloy(choice: str, model: Model) -> None:
    formula = ui.text("Alloy", "alloy", AlloyEditor.of_session().draft.formula, width=400)
    ui.state.link("alloy", formula)
    st.caption(f"Read as {Alloys.parse(formula).formulas(3)[0]} (at%)")
    conditions = ui.pick_conditions(model.conditions, like="What if")
    prediction = model(Samples.of(formula, conditions))
    if reason := prediction.reason[0]:
        st.warning(f"**Outside the data.** {ui.plain(reason)}")
    result = explained(f"{choice} {model.target}", formula, conditions, model)
    likeliest = int(np.argmax(list(prediction.probabilities.values()))) if model.classes else 0
    ui.charts(output_charts(result, pick_class(result, likeliest)), "one")
    st.caption(result.findings[0])


def show_sample(run: Run, result: Result) -> None:
    if not isinstance(result, Explanation) or result.shap is None:
        return ui.show_result(run, result)
    ui.downloads(result)
    values = result.shap
    output = pick_class(result)
    overview = st.container()
    features = ranked_features(values[values.output == output]).index
    feature = ui.choose("Feature", {name: label(name) for name in features}, "feature", width=400)
    *summaries, dependence = output_charts(result, output, feature)
    with overview:
        ui.charts(summaries, "sample")
    ui.chart(dependence)
    st.caption(result.findings[0])


def whole_model(choice: str, model: Model) -> None:
    trained = Run.saved().get(choice)
    subject = f"{choice} {model.target}"
    name = f"Explanation of {trained.name if trained else f'the built-in {model.target} model'}"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        sample = ui.number("Training alloys to explain", "sample", SAMPLE, 5, MAX_SAMPLE, step=20, width=200)
        if st.button("Explain the model", type="primary"):
            ui.start_run("explain", name, {"model": model}, subject=subject, sample=sample)
        if trained and trained.kind == "adapt" and st.button("Compare source and target"):
            inputs = {"adaptation": cached_result(trained.folder)}
            ui.start_run("explain", f"{name}: source against target", inputs, subject=subject)
    runs = [run for run in list_runs("explain") if run.spec.get("subject") == subject]
    if ui.state.recall_one("run") in set(Run.saved()) - {run.id for run in runs}:
        ui.state.forget("run")  # It explains the model that was chosen before.
    ui.show_run(ui.pick_run(runs), show_sample)


with ui.page("Explain", PURPOSE):
    with st.container(horizontal=True, vertical_alignment="bottom"):
        choice = ui.pick_model()
        model = ui.pick_output(ui.models_of(choice), "output")
    ui.tabs(
        {"One alloy": partial(one_alloy, choice, model), "Whole model": partial(whole_model, choice, model)}
    )
