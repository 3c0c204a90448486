"""SHAP for any model."""

import streamlit as st

from heacore.chemistry.alloys import Alloys
from heacore.explanation import MAX_SAMPLE, SAMPLE, explain
from heacore.figures.explanation import ranked_features
from heacore.figures.sections.explanation import output_charts
from heacore.labels import label
from heacore.model import Result
from heacore.model.result import title
from pages import _ui as ui
from pages._ui.runs import cached_result


def pick_output(result: Result, default: int = 0) -> str:
    classes = result.settings["classes"]
    return st.selectbox("Class", classes, default, width=240) if classes else result.settings["target"]


@st.cache_resource(max_entries=16, show_spinner="Explaining")
def explained(model_name: str, formula: str) -> Result:
    return explain(model, [formula])


def one_alloy() -> None:
    formula = st.text_input("Alloy", st.session_state.get("formula_text", "Al0.5CoCrFeNi"), width=400)
    st.caption(f"Read as {Alloys.parse(formula).formulas(3)[0]} (at%)")
    if reason := model.predict(formula)[f"{model.target}_domain_reason"].iloc[0]:
        st.warning(f"**Outside the data.** {ui.plain(reason)}")
    result = explained(run.name if run else model.target, formula)
    likeliest = int(result.tables["shap"].prediction.head(len(model.outputs)).argmax())
    ui.charts(output_charts(result, pick_output(result, likeliest)), "one")
    st.caption(result.findings[0])


def show_sample(result: Result) -> None:
    if "shap" not in result.tables:
        return ui.show_result(result)
    ui.downloads(result)
    values, output = result.tables["shap"], pick_output(result)
    overview, features = st.container(), ranked_features(values[values.output == output]).index
    feature = st.selectbox("Feature", features, format_func=label, width=400)
    *summaries, dependence = output_charts(result, output, feature)
    with overview:
        ui.charts(summaries, "sample")
    ui.chart(dependence)
    st.caption(result.findings[0])


def whole_model() -> None:
    name = title("explain", {"target": f"({run.label})" if run else f"the built-in {model.target} model"})
    with st.container(horizontal=True, vertical_alignment="bottom"):
        sample = st.number_input("Training alloys to explain", 5, MAX_SAMPLE, SAMPLE, 20, width=200)
        if st.button("Explain the model", type="primary"):
            ui.start_run("explain", name, {"model": model}, sample=sample)
        if run and run.spec["kind"] == "adapt" and st.button("Compare source and target"):
            inputs = {"adaptation": cached_result(run.folder)}
            ui.start_run("explain", f"{name}: source against target", inputs)
    ui.show_run(ui.latest_run("explain", name), show_sample)


ui.page(
    "Explain",
    "See what a model leans on: for one alloy, in descriptors and in elements, or over its whole training "
    "set.",
)
model, run = ui.pick_model()
views = {"One alloy": one_alloy, "Whole model": whole_model}
first = "Whole model" if "run" in st.query_params and "explain-view" not in st.session_state else None
ui.tabs(views, "explain-view", first)
