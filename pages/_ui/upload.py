"""Take a file or pasted cells, show how they were read, and let the user correct that."""

import hashlib
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import pandas as pd
import streamlit as st

from heacore.chemistry.elements import SYMBOLS
from heacore.chemistry.phases import PHASES
from heacore.datasets import Dataset
from heacore.errors import AmbiguityError, InputError
from heacore.reading import outline, read_dataset
from heacore.reading.options import CHOICES, NONE, UNMEASURED
from pages._ui.display import input_errors, plain, table

_FILE_TYPES = ["csv", "tsv", "txt", "xlsx", "xlsm", "xls"]
_cached_outline = st.cache_data(max_entries=4, show_spinner=False)(outline)


@dataclass(frozen=True)
class Reading:
    dataset: Dataset
    original: bytes
    file_name: str
    options: dict[str, Any]


@st.cache_resource(max_entries=6, show_spinner="Reading")
def _read(data: bytes, name: str, options: dict[str, Any]) -> Dataset | InputError:
    try:
        return read_dataset(data, name=name, **options)
    except InputError as error:
        return error


def _corrections(data: bytes, key: str, *, measured: bool) -> dict[str, Any]:
    options: dict[str, Any] = {}
    cells = iter(st.columns(4) + st.columns(4) + st.columns(4))

    def automatic(option: str) -> dict[str, Any]:
        return {"placeholder": "Automatic", "key": f"{key}-{option}"}

    def choose(option: str, title: str, choices: Any) -> None:
        options[option] = next(cells).selectbox(title, choices, None, **automatic(option))

    if len(sheets := _cached_outline(data)[0]) > 1:
        choose("sheet", "Sheet", sheets)
    options["header_row"] = next(cells).number_input(
        "Header row (0: none)", 0, value=None, **automatic("row")
    )
    columns = _cached_outline(data, options.get("sheet"), options["header_row"])[1]
    choose("formula", "Formula column", [*columns, NONE])
    options["elements"] = next(cells).multiselect("Element columns", columns, **automatic("elements")) or None
    choose("basis", "Basis of the amounts", CHOICES["basis"])
    choose("balance", "Balance element", sorted(SYMBOLS))
    if measured:
        choose("hardness", "Hardness column", [*columns, NONE])
        choose("hardness_unit", "Hardness unit", CHOICES["hardness_unit"])
        choose("phase", "Phase column", [*columns, NONE])
    choose("blank_formula", "A blank formula means", CHOICES["blank_formula"])
    choose("decimal", "Decimal mark", CHOICES["decimal"])
    return {name: value for name, value in options.items() if value is not None}


def _label_corrections(labels: pd.DataFrame, key: str) -> dict[str, str]:
    config: dict[str, Any] = {"label": "As written", "structure": "Structure", "rows": "Rows"}
    config["phase"] = st.column_config.SelectboxColumn("Class (click to change)", options=PHASES)
    options: dict[str, Any] = {"disabled": ["label", "structure", "rows"], "placeholder": "unclear"}
    edited = st.data_editor(labels, hide_index=True, column_config=config, key=key, **options)
    changed = edited[edited.phase.notna() & (edited.phase != labels.phase)]
    return dict(zip(changed.label, changed.phase, strict=True))


def read_upload(key: str, *, measured: bool = True) -> Reading | None:
    left, right = st.columns(2)
    file = left.file_uploader("Upload a spreadsheet", _FILE_TYPES, key=f"file-{key}")
    pasted = right.text_area(
        "Or paste cells or formulas", key=f"paste-{key}", height=74, placeholder="CoCrFeMnNi\nAl0.5CoCrFeNi"
    )
    if not file and not pasted.strip():
        return None
    data, file_name = (file.getvalue(), file.name) if file else (pasted.encode(), "Pasted cells.txt")
    name, key = PurePath(file_name).stem, f"{key}-{hashlib.sha256(data).hexdigest()[:8]}"
    fixed = {} if measured else UNMEASURED
    message, options = st.container(), fixed
    with message, input_errors():
        _cached_outline(data)
        with st.expander("Correct the reading", expanded=isinstance(_read(data, name, fixed), InputError)):
            options = fixed | _corrections(data, key, measured=measured)
        outcome = _read(data, name, options)
        if isinstance(outcome, Dataset) and len(labels := outcome.phase_labels):
            with st.expander("Phase labels", expanded=bool(labels.phase.isna().any())):
                if corrected := _label_corrections(labels, f"{key}-labels-{outcome.fingerprint}"):
                    outcome = _read(data, name, options := options | {"phase_labels": corrected})
        if isinstance(outcome, Dataset):
            return Reading(outcome, data, file_name, options)
        (st.warning if isinstance(outcome, AmbiguityError) else st.error)(plain(outcome))
    return None


def show_reading(dataset: Dataset, *, brief: bool = False) -> None:
    """List the reader's assumptions, the rejected rows and, unless brief, everything else it noticed."""
    assumptions = dataset.notes.kind == "reading"
    for note in dataset.notes.note[assumptions]:
        st.info(plain(note))
    if len(dataset.rejected):
        st.warning(f"Rejected rows: {len(dataset.rejected):,}. Row numbers are the spreadsheet's own.")
        table(dataset.rejected, download="rejected rows")
    if len(notes := dataset.notes[~assumptions & ((dataset.notes.kind == "mismatch") | (not brief))]):
        counts = ", ".join(f"{kind} ({count})" for kind, count in notes.kind.value_counts().items())
        with st.expander(f"Worth a look: {counts}"):
            table(notes, download="reading notes")
