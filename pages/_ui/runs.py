"""Start a run, watch it, and show what it found."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import streamlit as st

from heacore.figures.chart import safe_name
from heacore.figures.sections import Section, live_chart, sections
from heacore.model import Result, load_result
from heacore.workspace.runs import FINISHED, RUNNING, Input, Run, list_runs
from pages._ui.display import chart, charts, download_button, input_errors, pick_size, plain, table, tabs

cached_result = st.cache_resource(max_entries=8, show_spinner=False)(load_result)


def start_run(kind: str, title: str, inputs: Mapping[str, Input], **arguments: Any) -> None:
    with input_errors():
        st.query_params["run"] = Run.start(kind, title, inputs, **arguments).name


def latest_run(kind: str, title: str = "") -> Run | None:
    """Return the run that the address names, or else the newest of this kind whose title starts so."""
    runs = list_runs(kind)
    named = [run for run in runs if run.name == st.query_params.get("run")]
    return next(iter(named or [run for run in runs if run.spec["title"].startswith(title)]), None)


@st.fragment(run_every=0.5)
def _watch(run: Run) -> None:
    if run.state != RUNNING:
        st.rerun()
    fraction, message, curves = run.progress()
    bar, button = st.columns([6, 1], vertical_alignment="bottom")
    bar.progress(min(fraction, 1.0), plain(message))
    if button.button("Cancel", key=f"cancel-{run.name}", width="stretch"):
        with input_errors():
            run.cancel()
    if len(curves):
        chart(live_chart(run.spec["kind"], curves), "live", height=440)
    st.caption("You can leave this page or close the browser; the run goes on.")


def show_run(run: Run | None, show: Callable[[Result], None] | None = None) -> None:
    if run is None:
        return
    st.subheader(plain(run.label), anchor=False, divider="gray")
    if (state := run.state) == RUNNING:
        _watch(run)
        return
    with input_errors():
        if state == FINISHED:
            (show or show_result)(cached_result(run.folder))
            return
        st.warning(plain(f"{run.problem} Its inputs are kept."))
        if st.button("Run it again", key=f"retry-{run.name}"):
            run.launch()
            st.rerun()


def _show_section(section: Section, result: Result) -> None:
    if section.caption:
        st.caption(plain(section.caption))
    for name, formula in section.formulas.items():
        st.latex(rf"\text{{{name}}} = {formula}")
    if section.formulas:  # Their symbols are explained straight after them.
        _show_tables(section, result)
    charts(section.charts, safe_name(section.title))
    if not section.formulas:
        _show_tables(section, result)


def _show_tables(section: Section, result: Result) -> None:
    for name, data in section.tables.items():
        if name != section.title:
            st.markdown(f"**{plain(name)}**")
        links = result.kind == "screen"
        table(data, unit=result.unit, download=name, fuller=section.fuller.get(name), links=links)


def show_result(result: Result) -> None:
    st.markdown("\n".join(f"- {plain(finding)}" for finding in result.findings))
    downloads(result)
    if parts := sections(result):
        tabs({part.title: partial(_show_section, part, result) for part in parts}, f"tabs-{result.kind}")


def _export(what: str, result: Result, *options: Any) -> bytes:
    from heacore.export import archive, report  # They load matplotlib.

    if what == "report":
        return report.report_html(result).encode()
    return archive.pack_archive(result) if what == "archive" else report.figure_bundle(result, *options)


def report_button(make_result: Callable[[], Result], name: str) -> None:
    hint = "One HTML file that opens offline and prints well."
    file_name, icon = f"{safe_name(name)}.html", ":material/description:"
    download_button("Report", lambda: _export("report", make_result()), file_name, icon=icon, help=hint)


def downloads(result: Result) -> None:
    name = safe_name(result.title)
    with st.container(horizontal=True):
        report_button(lambda: result, name)
        with st.popover("All figures and tables", icon=":material/folder_zip:"):
            bundle = partial(_export, "figures", result, *pick_size("bundle"))
            download_button("Download zip", bundle, f"{name}-figures.zip")
        archive = partial(_export, "archive", result)
        hint = "For a colleague's Runs page. It includes the training alloys and their measurements."
        download_button("Archive", archive, f"{name}.zip", icon=":material/archive:", help=hint)
