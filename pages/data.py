"""Upload a dataset or pick one, look at it, and correct how it was read."""

from functools import partial

import streamlit as st

from heacore.data.dataset import Dataset
from heacore.files import digest
from heacore.workbench.charts import data as figures
from heacore.workbench.charts.chart import Chart, safe_name
from heacore.workbench.export.tables import TEMPLATE
from heacore.workbench.labels import label
from heacore.workbench.workspace.uploads import Upload
from pages import _ui as ui
from pages._ui.literature import literature
from pages._ui.upload import Inbox, corrections, label_corrections, read_inbox, receive, show_reading


def save(inbox: Inbox) -> None:
    """Save what has arrived as soon as it can be read, and offer it first on every page."""
    dataset, options = read_inbox(inbox)
    upload = Upload.save(dataset, inbox.content, inbox.file_name, options)
    ui.state.forget("dataset", everywhere=True)
    ui.state.remember("dataset", upload.id)
    ui.state.forget("pasted")
    ui.state.forget_all("read-")
    ui.notify(f"Saved {upload.name}: {len(dataset):,} rows. Check below how it was read.")
    inbox.put()
    st.rerun()


def correct(upload: Upload, dataset: Dataset) -> None:
    """Save each correction at once; the original file stays as it is."""
    key = f"read-{digest(repr((upload.id, upload.options)).encode())[:8]}"
    with st.expander("Correct the reading"):
        options = corrections(upload.original.read_bytes(), key, upload.options)
    if len(dataset.phase_labels):
        with st.expander("Phase labels", expanded=bool(dataset.phase_labels.phase.isna().any())):
            if changed := label_corrections(dataset, key):
                options["phase_labels"] = options.get("phase_labels", {}) | changed
    if options != upload.options:
        upload.correct(options)
        ui.state.forget_all(key)
        ui.notify(f"Saved the correction of {upload.name}.", undo=partial(upload.correct, upload.options))
        st.rerun()


def upload_actions(upload: Upload) -> None:
    with st.container(horizontal=True), ui.input_errors():
        ui.entry_actions(upload, "dataset", "Any campaign on it goes too; runs keep their own copy.")
        original = upload.original
        ui.download_button("Original file", original.read_bytes, safe_name(upload.name) + original.suffix)


@st.cache_resource(max_entries=4, show_spinner=False)
def overview(fingerprint: str, _dataset: Dataset) -> list[Chart]:
    charts = (figures.descriptor_correlation, figures.counts_by_components, figures.element_occurrence)
    return [draw(_dataset) for draw in charts]


def charts_tab(dataset: Dataset) -> None:
    heatmap, counts, occurrence = overview(dataset.fingerprint, dataset)
    ui.charts([heatmap, counts], "overview")
    left, right = st.columns(2, gap="medium")
    with left:
        ui.chart(occurrence, height=440)
    with right:
        names = {name: label(name) for name in figures.PLOTTED}
        with st.container(horizontal=True):
            x = ui.choose("Across", names, "x", "size_mismatch")
            y = ui.choose("Up", names, "y")
        ui.chart(figures.descriptor_scatter(dataset, x, y))


def table_tab(dataset: Dataset) -> None:
    first = dataset.identity.assign(read_as=dataset.alloys.formulas(4))
    rest = dataset.table.drop(columns=first.columns, errors="ignore")
    own = [name for name, role in dataset.roles.items() if name in rest and role != "provenance"]
    own += dataset.id_columns
    units = {name: dataset.unit(name) for name in rest}
    ui.table(first.join(rest), units, download=dataset.name, model=ui.BUILT_IN, own=own)


with ui.page(
    "Data", "Bring a spreadsheet as it is, or look at the reference data. Uploads are saved on this computer."
):
    with st.container(border=True):
        if (inbox := receive()).file_name:
            with ui.input_errors():
                save(inbox)
            st.button("Leave this file unsaved", on_click=inbox.put)
        ui.download_button("Download a template", TEMPLATE.encode, "template.csv", **ui.LINK)

    source = ui.pick_source()
    if isinstance(source, Upload):
        upload_actions(source)
    dataset = ui.load(source)
    if isinstance(source, Upload):
        used = [
            f"'{name}' as {role}"
            for name, role in dataset.roles.items()
            if role not in ("other", "provenance")
        ]
        st.caption(ui.plain(f"Columns: {'; '.join(used[:20])}."))
        with st.container(), ui.input_errors():
            correct(source, dataset)
    show_reading(dataset)
    ui.tabs(
        {
            "Charts": partial(charts_tab, dataset),
            "Table": partial(table_tab, dataset),
            "Search the literature": literature,
        }
    )
