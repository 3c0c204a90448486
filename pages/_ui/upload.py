"""Take a file or pasted cells, show how they were read, and let the user correct that."""

from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import streamlit as st

from heacore.chemistry.elements import SYMBOLS
from heacore.chemistry.phases import PHASES
from heacore.data.dataset import Dataset
from heacore.data.reading import outline, read_dataset
from heacore.data.reading.options import CHOICES, NONE, UNMEASURED
from heacore.data.reading.sheet import NOT_READ, READING
from heacore.errors import InputError
from heacore.files import digest
from heacore.workbench.workspace.uploads import PASTED, Options
from pages._ui import state
from pages._ui.controls import choose, choose_many, text
from pages._ui.display import table
from pages._ui.messages import plain

_FILE_TYPES = ["csv", "tsv", "txt", "xlsx", "xlsm", "xls"]
_cached_outline = st.cache_data(max_entries=4, show_spinner=False)(outline)


@dataclass
class Inbox:
    """The latest file or pasted text that a page was given."""

    content: bytes = b""
    file_name: str = ""
    pasted: str = ""
    files_taken: int = 0

    def put(self, content: bytes = b"", file_name: str = "") -> None:
        self.content = content
        self.file_name = file_name


def receive() -> Inbox:
    """Offer an uploader and a paste box. The uploader empties itself, so the same file can come twice."""
    inbox = state.held(f"inbox of {state.current_page()}", Inbox)
    key = f"file {state.current_page()} {inbox.files_taken}"

    def take_file() -> None:
        if file := st.session_state[key]:
            inbox.put(file.getvalue(), file.name)
            inbox.files_taken += 1

    left, right = st.columns(2)
    left.file_uploader("Upload a spreadsheet", _FILE_TYPES, key=key, on_change=take_file)
    with right:
        pasted = text(
            "Or paste cells or formulas", "pasted", lines=2, placeholder="CoCrFeMnNi\nAl0.5CoCrFeNi"
        )
    if pasted != inbox.pasted and (pasted.strip() or inbox.file_name == PASTED):
        inbox.put(pasted.encode(), PASTED if pasted.strip() else "")
    inbox.pasted = pasted
    return inbox


@st.cache_resource(max_entries=6, show_spinner="Reading")
def _read(data: bytes, name: str, options: Options) -> Dataset | InputError:
    try:
        return read_dataset(data, name=name, **options)
    except InputError as error:
        return error


def corrections(data: bytes, key: str, saved: Options, *, measured: bool = True) -> Options:
    """Offer every correction of the reader, starting from the saved ones."""
    options = dict(saved)
    cells = iter(st.columns(4) + st.columns(4) + st.columns(4))

    def offer(option: str, title: str, choices: Any) -> None:
        with next(cells):
            first = str(saved.get(option, "auto"))
            labels = {"auto": "Automatic"} | {str(c): str(c) for c in [*choices, first] if c != "auto"}
            choice = choose(title, labels, f"{key}-{option}", first)
        options[option] = None if choice == "auto" else int(choice) if option == "header_row" else choice

    if len(sheets := _cached_outline(data)[0]) > 1:
        offer("sheet", "Sheet", sheets)
    offer("header_row", "Header row (0: none)", range(201))
    columns = _cached_outline(data, options.get("sheet"), options["header_row"])[1]
    offer("formula", "Formula column", [*columns, NONE])
    with next(cells):
        first = saved.get("elements", ())
        chosen = choose_many("Element columns", columns, f"{key}-elements", first, placeholder="Automatic")
    options["elements"] = chosen or None
    offer("basis", "Basis of the amounts", CHOICES["basis"])
    offer("balance", "Balance element", sorted(SYMBOLS))
    if measured:
        offer("hardness", "Hardness column", [*columns, NONE])
        offer("hardness_unit", "Hardness unit", CHOICES["hardness_unit"])
        offer("phase", "Phase column", [*columns, NONE])
    offer("blank_formula", "A blank formula means", CHOICES["blank_formula"])
    offer("decimal", "Decimal mark", CHOICES["decimal"])
    return {name: value for name, value in options.items() if value is not None}


def label_corrections(dataset: Dataset, key: str) -> dict[str, str]:
    """Show how each phase label was read, and return the readings that the user has just changed."""
    labels = dataset.phase_labels
    config: dict[str, Any] = {"label": "As written", "structure": "Structure", "rows": "Rows"}
    config["phase"] = st.column_config.SelectboxColumn("Class (click to change)", options=PHASES)
    config["phases"] = "Read as"
    order = ["label", "phase", "phases", "structure", "rows"]
    edited = st.data_editor(
        labels,
        hide_index=True,
        column_config=config,
        column_order=order,
        disabled=labels.columns.drop("phase"),
        placeholder="unclear",
        key=key,
    )
    changed = edited[edited.phase.notna() & (edited.phase != labels.phase)]
    return dict(zip(changed.label, changed.phase, strict=True))


def read_inbox(inbox: Inbox, *, measured: bool = True) -> tuple[Dataset, Options]:
    """Return the reading, and the corrections behind it. They are on offer above any error."""
    name = PurePath(inbox.file_name).stem
    fixed = {} if measured else UNMEASURED
    _cached_outline(inbox.content)  # No correction helps a file that cannot be opened.
    failed = isinstance(_read(inbox.content, name, fixed), InputError)
    with st.expander(plain(f"Correct the reading of {name}"), expanded=failed):
        options = corrections(inbox.content, f"read-{digest(inbox.content)[:8]}", fixed, measured=measured)
    if isinstance(outcome := _read(inbox.content, name, options), InputError):
        raise outcome
    return outcome, options


def show_reading(dataset: Dataset, *, brief: bool = False) -> None:
    """List the reader's assumptions, the rejected rows and, unless brief, everything else it noticed."""
    assumptions = dataset.notes.kind == READING
    for note in dataset.notes.note[assumptions]:
        st.info(plain(note))
    if len(dataset.rejected):
        st.warning(f"Rejected rows: {len(dataset.rejected):,}. Row numbers are the spreadsheet's own.")
        table(dataset.rejected, download="rejected rows")
    if (unread := dataset.notes.kind == NOT_READ).any() and not brief:
        st.warning(f"Cells and rows that were not read: {unread.sum():,}. The rest of each row was kept.")
        table(dataset.notes.loc[unread, ["row", "note"]], download="cells not read")
    if len(
        notes := dataset.notes[~assumptions & ~unread & ((dataset.notes.kind == "mismatch") | (not brief))]
    ):
        counts = ", ".join(f"{kind} ({count})" for kind, count in notes.kind.value_counts().items())
        with st.expander(f"Worth a look: {counts}"):
            table(notes, download="reading notes")
