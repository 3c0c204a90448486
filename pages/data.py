"""Upload a dataset or pick one, and look at it."""

import streamlit as st

from heacore.datasets import Dataset
from heacore.export.tables import TEMPLATE
from heacore.figures import data as figures
from heacore.figures.chart import Chart, safe_name
from heacore.labels import label
from heacore.workspace.uploads import Upload, list_uploads
from pages import _ui as ui
from pages._ui.pickers import select_upload
from pages._ui.upload import Reading, read_upload, show_reading


def keep(reading: Reading) -> None:
    """Save a reading once. A corrected one takes the place of the draft saved a moment before."""
    file, draft = (reading.file_name, hash(reading.original)), st.session_state.get("draft", {})
    if (draft.get("file"), draft.get("options")) == (file, reading.options):
        return
    before = {upload.folder for upload in list_uploads()}
    upload = Upload.save(reading.dataset, reading.original, reading.file_name, reading.options)
    if draft.get("file") == file and draft["new"] and draft["upload"].folder in before - {upload.folder}:
        draft["upload"].delete()
    new = upload.folder not in before
    st.session_state.draft = {"file": file, "options": reading.options, "upload": upload, "new": new}
    select_upload(upload)


@st.cache_resource(max_entries=4, show_spinner=False)
def overview(fingerprint: str, _dataset: Dataset) -> list[Chart]:
    charts = (figures.descriptor_correlation, figures.counts_by_components, figures.element_occurrence)
    return [draw(_dataset) for draw in charts]


def upload_actions(upload: Upload) -> None:
    with st.container(horizontal=True), ui.input_errors():
        original = upload.original
        ui.download_button("Original file", original.read_bytes, safe_name(upload.name) + original.suffix)
        with st.popover("Delete"):
            if st.button("Delete this dataset", type="primary"):
                upload.delete()
                st.rerun()


def charts_tab() -> None:
    heatmap, counts, occurrence = overview(dataset.fingerprint, dataset)
    ui.charts([heatmap, counts], "overview")
    left, right = st.columns(2, gap="medium")
    with left:
        ui.chart(occurrence, height=440)
    with right:
        across, up = st.columns(2)
        x = across.selectbox("Across", figures.PLOTTED, 2, format_func=label)
        y = up.selectbox("Up", figures.PLOTTED, 0, format_func=label)
        ui.chart(figures.descriptor_scatter(dataset, x, y))


def table_tab() -> None:
    first = dataset.table[["formula"]].assign(read_as=dataset.alloys.formulas(4))
    first.insert(0, "spreadsheet_row", dataset.rows)
    rest = dataset.table.drop(columns=first.columns, errors="ignore")
    ui.table(first.join(rest), download=dataset.name, links=True)
    if len(dataset.phase_labels):
        st.markdown("**How the phase labels were read**")
        ui.table(dataset.phase_labels)


ui.page(
    "Data", "Bring a spreadsheet as it is, or look at the reference data. Uploads are saved on this computer."
)
with st.container(border=True):
    if reading := read_upload("data"):
        with ui.input_errors():
            keep(reading)
            name, rows = ui.plain(reading.dataset.name), len(reading.dataset)
            st.success(f"Saved {name}: {rows:,} rows. Check below how it was read.")
    ui.download_button("Download a template", TEMPLATE.encode, "template.csv", **ui.LINK)

dataset, upload = ui.pick_dataset(key="data")
show_reading(dataset)
if upload:
    used = [f"'{name}' as {role}" for name, role in dataset.roles.items() if role != "other"]
    st.caption(ui.plain(f"Columns: {'; '.join(used[:20])}."))
    upload_actions(upload)

ui.tabs({"Charts": charts_tab, "Table": table_tab}, "data-view")
