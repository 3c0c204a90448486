"""List, reopen, compare, delete and import runs."""

import pandas as pd
import streamlit as st

from heacore.figures import basic
from heacore.labels import label
from heacore.model import load_result
from heacore.phase.history import load_library
from heacore.scoring import FOREST, headline_scores
from heacore.workspace.runs import RUNNING, Run, list_runs, new_run_folder
from pages import _ui as ui


def open_tab() -> None:
    if not runs:
        st.info("Nothing has been run yet. Start with Design, Train, Phase or Adaptation.")
        return
    labels, linked = {name: run.label for name, run in runs.items()}, st.query_params.get("run")
    ui.table(pd.DataFrame({"run": labels.values(), "state": [run.state for run in runs.values()]}))
    choose, remove = st.columns([6, 1], vertical_alignment="bottom")
    with choose:
        run = runs[ui.select("Open", labels, index=list(runs).index(linked) if linked in runs else 0)]
    st.query_params["run"] = run.name
    with remove.popover("Delete", width="stretch", disabled=run.state == RUNNING):
        st.caption("Its model and its entry in the history library go too.")
        if st.button("Delete this run", type="primary"):
            with ui.input_errors():
                run.delete()
                st.rerun()
    ui.show_run(run, ui.result_with_predictions)


def compare_tab() -> None:
    scored = [name for name, run in ui.trained_runs().items() if run.spec["kind"] != "model"]
    chosen = st.multiselect("Runs to compare", scored, scored[:2], format_func=lambda name: runs[name].label)
    if not chosen:
        return
    tables = {
        runs[name].label: headline_scores(load_result(runs[name].folder, with_models=False).scores)
        for name in chosen
    }
    scores = pd.concat(tables, names=["run", None]).reset_index("run").reset_index(drop=True)
    ui.table(scores, download="comparison")
    scores["model"] = scores.model.where(scores.model == FOREST, "The run's model")
    charts = []
    for metric in scores.filter(["balanced_accuracy", "rmse"]):
        wide = scores.pivot_table(metric, "run", "model", sort=False)
        charts.append(basic.bars(f"{label(metric)} by run", wide, "", label(metric), horizontal=True))
    ui.charts(charts, "compare")
    st.caption("Scores compare directly only between runs on the same data with the same seed.")


def import_tab() -> None:
    file = st.file_uploader(
        "An archive from the Archive button or from `heacore export`", ["zip"], max_upload_size=500
    )
    if file and st.button("Open the archive", type="primary"):
        from heacore.export.archive import unpack_archive

        run = Run.adopt(folder := new_run_folder(), unpack_archive(file.getvalue(), folder))
        st.query_params["run"] = run.name
        st.success(f"Opened {ui.plain(run.spec['title'])}. It is now first in the list.")


def history_tab() -> None:
    entries, problems = load_library()
    for problem in problems:
        st.warning(ui.plain(problem))
    st.caption("Problems that MTL-AMWO has solved and can borrow from. Each finished phase run adds one.")
    rows = [
        (e.name, len(e.formulas), e.components, e.layout.split(" (")[0], e.representatives) for e in entries
    ]
    columns = ["problem", "alloys", "components", "ensemble", "representatives"]
    ui.table(pd.DataFrame(rows[::-1], columns=columns))


ui.page("Runs", "Every run is kept on this computer until you delete it.")
runs = {run.name: run for run in list_runs()}
views = {"Open": open_tab, "Compare": compare_tab, "Import": import_tab, "History library": history_tab}
ui.tabs(views, "runs-view")
