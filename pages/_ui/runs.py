"""Start a run, watch it, and show what it found."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import streamlit as st

from heacore.data.samples import Samples
from heacore.design.quantities import Quantity
from heacore.design.screening import Screening
from heacore.design.summary import Basis
from heacore.model.builtin import resolve_models
from heacore.model.result import Result
from heacore.results import load_result
from heacore.workbench.charts.chart import safe_name
from heacore.workbench.views import VIEWS, Section, sections, title
from heacore.workbench.workspace.runs import FINISHED, RUNNING, Input, Run
from pages._ui import state
from pages._ui.controls import tabs
from pages._ui.display import chart, charts, download_button, pick_size, table
from pages._ui.entries import pick_entry
from pages._ui.frame import action
from pages._ui.messages import input_errors, plain
from pages._ui.pickers import BUILT_IN

cached_result = st.cache_resource(max_entries=8, show_spinner=False)(load_result)
_NOT_SETTINGS = ("run", "section", "pasted", "read-")


def start_run(kind: str, name: str, inputs: Mapping[str, Input], **arguments: Any) -> None:
    state.remember("run", Run.start(kind, name, inputs, state.form(_NOT_SETTINGS), **arguments).id)


def pick_run(runs: Sequence[Run]) -> Run | None:
    """Offer this page's runs, newest first, and to bring back the choices that started one."""
    if not runs:
        state.link("run")
        if state.recall("run"):
            st.warning("The run that was chosen is no longer saved here.")
        return None
    st.divider()
    by_id = {run.id: run for run in runs}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        run = by_id[pick_entry("Run", {run.id: run.label for run in runs}, "run")]
        if (form := run.spec.get("form", {})) != state.form(_NOT_SETTINGS) and "form" in run.spec:
            st.button("Bring back its settings", on_click=state.fill_in, args=[form | {"run": [run.id]}])
    return run


@st.fragment(run_every=0.5)
def _watch(run: Run) -> None:
    if run.state != RUNNING:
        st.rerun()
    fraction, message, curves = run.progress()
    bar, button = st.columns([6, 1], vertical_alignment="bottom")
    bar.progress(min(fraction, 1.0), plain(message))
    if button.button("Cancel", key=f"cancel-{run.id}", width="stretch"):
        with input_errors():
            run.cancel()
    if len(curves) and (draw := VIEWS[run.kind].curves):
        chart(draw(curves), "live", height=440)
    st.caption("You can leave this page or close the browser; the run goes on.")


def show_run(run: Run | None, show: Callable[[Run, Result], None] | None = None) -> None:
    if run is None:
        return
    st.markdown(f"#### {plain(run.name)}")
    if run.state == RUNNING:
        _watch(run)
    elif run.state == FINISHED:
        with input_errors():
            (show or show_result)(run, cached_result(run.folder))
    else:
        st.warning(plain(f"{run.problem} Its inputs are kept."))
        st.button("Run it again", key=f"retry-{run.id}", on_click=action(run.launch))


def _links(run: Run, result: Result) -> dict[str, Any]:
    """Return what opens a search's rows with its own numbers; nothing if its models did not come with it."""
    if not isinstance(result, Screening):
        return {}
    is_builtin = (
        result.basis.models.items() <= Basis.of(resolve_models(None), Samples.of("Fe")).models.items()
    )
    model = run.id if run.model_folders else BUILT_IN if is_builtin else ""
    leading = Quantity.split(next(iter(result.aims.objectives)))
    return {"model": model, "conditions": result.basis.conditions | leading.conditions}


def _show_section(section: Section, run: Run, result: Result) -> None:
    if section.caption:
        st.caption(plain(section.caption))
    for name, formula in section.formulas.items():
        st.latex(rf"\text{{{name}}} = {formula}")
    above = st.container()
    charts(section.charts, safe_name(section.title))
    with above if section.formulas else st.container():  # Symbols are explained straight after formulas.
        for name, data in section.tables.items():
            if name != section.title:
                st.markdown(f"**{plain(name)}**")
            table(data, result.units, download=name, fuller=section.fuller.get(name), **_links(run, result))


def show_result(run: Run, result: Result) -> None:
    st.markdown("\n".join(f"- {plain(finding)}" for finding in result.findings))
    downloads(result)
    if parts := sections(result):
        tabs({part.title: partial(_show_section, part, run, result) for part in parts}, "section")


def _export(what: str, result: Result, *options: Any) -> bytes:
    from heacore.workbench.export import archive, report  # They load matplotlib.

    if what == "report":
        return report.report_html(result).encode()
    return archive.pack_archive(result) if what == "archive" else report.figure_bundle(result, *options)


def report_button(make_result: Callable[[], Result], name: str) -> None:
    hint = "One HTML file that opens offline and prints well."
    file_name = f"{safe_name(name)}.html"
    icon = ":material/description:"
    download_button("Report", lambda: _export("report", make_result()), file_name, icon=icon, help=hint)


def downloads(result: Result) -> None:
    name = safe_name(title(result))
    with st.container(horizontal=True):
        report_button(lambda: result, name)
        with st.popover("All figures and tables", icon=":material/folder_zip:"):
            bundle = partial(_export, "figures", result, *pick_size("bundle"))
            download_button("Download zip", bundle, f"{name}-figures.zip")
        archive = partial(_export, "archive", result)
        hint = "For a colleague's Runs page. It includes the training alloys and their measurements."
        download_button("Archive", archive, f"{name}.zip", icon=":material/archive:", help=hint)
