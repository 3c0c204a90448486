"""List, reopen, compare, import, delete and restore runs."""

from functools import partial
from typing import cast

import pandas as pd
import streamlit as st

from heacore.learn.result import Trained
from heacore.workbench.charts.comparison import comparison
from heacore.workbench.workspace.entries import Entry, erase
from heacore.workbench.workspace.library import load_library
from heacore.workbench.workspace.runs import Run
from heacore.workbench.workspace.uploads import Upload
from pages import _ui as ui
from pages._ui.runs import cached_result


def open_tab() -> None:
    if not (runs := Run.saved()):
        st.info("Nothing has been run yet. Start with Design, Train, Phase or Adaptation.")
        return
    rows = [(run.started, run.state, run.name) for run in runs.values()]
    st.dataframe(
        pd.DataFrame(rows, columns=["Started", "State", "Run"]),
        hide_index=True,
        height=min(35 * len(rows) + 38, 283),
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        run = runs[ui.pick_entry("Open", {run.id: run.label for run in runs.values()}, "run")]
        ui.entry_actions(run, "run", "Its model and its entry in the history library go too.")
    ui.show_run(run, ui.result_with_predictions)


def compare_tab() -> None:
    scored = {run.id: run for run in ui.trained_runs().values() if run.kind != "model"}
    labels = {run.id: run.label for run in scored.values()}
    chosen = [
        scored[name]
        for name in ui.choose_many("Runs to compare", labels, "compare", list(scored)[:2])
        if name in scored
    ]
    if chosen:
        scores, charts = comparison([(run.label, cast(Trained, cached_result(run.folder))) for run in chosen])
        ui.table(scores, download="comparison")
        ui.charts(charts, "compare")
        st.caption("Scores compare directly only between runs on the same data with the same seed.")


def import_archive() -> None:
    from heacore.workbench.export.archive import open_archive  # It loads matplotlib.

    if file := st.session_state["archive"]:
        run = Run.adopt(open_archive(file.getvalue()))
        ui.state.remember("run", run.id)
        ui.state.remember("tab", "Open")
        ui.notify(f"Opened {run.name}.")


def import_tab() -> None:
    question = "An archive from the Archive button or from `heacore export`"
    st.file_uploader(
        question, ["zip"], max_upload_size=500, key="archive", on_change=ui.action(import_archive)
    )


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


def restore(entry: Entry, label: str) -> None:
    entry.restore()
    ui.notify(f"Restored {label}.")


def deleted_tab() -> None:
    entries: list[Entry] = [*Upload.deleted().values(), *Run.deleted().values()]
    if not entries:
        st.info("Deleted datasets and runs wait here until you erase them.")
        return
    labels = {entry.id: f"{entry.SHELF[:-1].capitalize()}: {entry.label}" for entry in entries}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        choice = ui.choose("Deleted", labels, "deleted", "", placeholder=f"Choose one of {len(entries)}")
        for entry in entries:
            if entry.id == choice:
                st.button(
                    "Restore",
                    key=f"restore-{choice}",
                    on_click=ui.action(partial(restore, entry, entry.label)),
                )
    with st.popover("Erase for good"):
        st.markdown("\n".join(f"- {ui.plain(label)}" for label in labels.values()))
        st.button(
            "Erase these; it cannot be undone", type="primary", on_click=ui.action(partial(erase, entries))
        )


with ui.page("Runs", "Every run is kept on this computer until you delete it."):
    views = {"Open": open_tab, "Compare": compare_tab, "Import": import_tab}
    ui.tabs(views | {"History library": history_tab, "Deleted": deleted_tab})
