"""Choose a dataset, its rows, a column or a model."""

from functools import partial
from typing import Any

import streamlit as st

from heacore import reference
from heacore.builtin import BUILTIN, builtin_model
from heacore.datasets import Dataset
from heacore.labels import label
from heacore.model import Model, load_model
from heacore.model.storage import load_dataset
from heacore.workspace.runs import FINISHED, TRAINERS, Run, list_runs
from heacore.workspace.uploads import Upload, list_uploads
from pages._ui.display import input_errors, select

cached_dataset = st.cache_resource(max_entries=8, show_spinner=False)(load_dataset)
cached_model = st.cache_resource(max_entries=8, show_spinner=False)(load_model)


def select_upload(upload: Upload) -> None:
    """Make a saved dataset the one that every page offers first."""
    st.session_state["current dataset"] = st.session_state["new dataset"] = upload.folder.name


def pick_dataset(
    title: str = "Dataset", *, key: str, default: str = "", follow: bool = True
) -> tuple[Dataset, Upload | None]:
    """Offer the saved and the reference datasets. `follow` starts on the user's own latest choice."""
    uploads = {upload.folder.name: upload for upload in list_uploads()}
    names = {key: f"{u.name} ({u.rows:,} rows)" for key, u in uploads.items()}
    names |= {name: f"Reference: {name}" for name in reference.DESCRIPTIONS}
    current = st.session_state.get("current dataset", next(iter(uploads), None)) if follow else None
    followed = current in uploads or (current in names and not default)
    key = f"dataset-{key}"
    if st.session_state.get(key) not in names or (follow and st.session_state.pop("new dataset", None)):
        st.session_state[key] = current if followed else default or next(iter(names))
    choice = select(title, names, key=key)
    if follow:
        st.session_state["current dataset"] = choice
    if choice not in uploads:
        dataset = reference.reference_dataset(choice)
        st.caption(f"{len(dataset):,} rows. {reference.DESCRIPTIONS[choice]}")
        return dataset, None
    with input_errors():
        return cached_dataset(uploads[choice].folder), uploads[choice]
    st.button("Delete this dataset", on_click=uploads[choice].delete)
    st.stop()


def pick_target(
    dataset: Dataset, *, numeric: bool | None = None, title: str = "Column to predict"
) -> str | None:
    columns = [c for c in dataset.measured_columns if numeric in (None, dataset.is_numeric(c))]
    if columns:
        return st.selectbox(title, columns, format_func=lambda c: label(c) if c in BUILTIN else c)
    if numeric is not True and "phase" in dataset.table and dataset.table.phase.nunique() == 1:
        st.warning(
            "Every alloy in this dataset has the same phase class, so there is nothing to learn. Add "
            "alloys of another class."
        )
    else:
        kind = {None: "measured", True: "numeric", False: "label"}[numeric]
        st.warning(
            f"This dataset has no {kind} column with more than one value. Add one to the file, or choose "
            "another dataset."
        )
    return None


def pick_preset(default: str, as_published: str) -> str:
    """Offer the two presets, each with its caption."""
    names = {"default": "Default", "as-published": "As published"}
    captions = [default, as_published]
    return st.radio("Preset", list(names), format_func=names.__getitem__, captions=captions, horizontal=True)


def pick_seed() -> int:
    return st.number_input("Seed", 0, 2**31 - 1, width=140)


def filter_rows(dataset: Dataset) -> Dataset:
    """Let the user keep only some rows, such as the as-cast ones."""
    table = dataset.table
    columns = [c for c in table.columns[1:] if not dataset.is_numeric(c) and 1 < table[c].nunique() <= 300]
    left, right = st.columns(2)
    column = left.selectbox("Keep only rows where", columns, None, placeholder="Use every row")
    if column and (values := right.multiselect("is one of", list(table[column].value_counts().index))):
        dataset = dataset[table[column].isin(values).to_numpy()]
        st.caption(f"{len(dataset):,} of {len(table):,} rows are kept.")
    return dataset


def pick_ingot(**options: Any) -> float:
    return st.number_input("Ingot (g)", 0.01, 1e6, 20.0, 5.0, width=130, **options)


def trained_runs() -> dict[str, Run]:
    """Return the finished runs that hold a model, by name."""
    return {run.name: run for run in list_runs(*TRAINERS) if run.state == FINISHED}


def pick_trained(built_in: dict[str, str], key: str) -> str | Run:
    """Offer these built-in choices, and then every trained model."""
    runs = trained_runs()
    names = built_in | {name: run.label for name, run in runs.items()}
    if len(names) == 1:
        return next(iter(names))
    forget_run = partial(st.query_params.pop, "run", None)  # It belongs to the model chosen before.
    choice = select("Model", names, key=key, persist_state="session", on_change=forget_run)
    return runs.get(choice, choice)


def pick_model() -> tuple[Model, Run | None]:
    choice = pick_trained({name: f"Built-in {name}" for name in reversed(BUILTIN)}, "model")
    if isinstance(choice, str):
        return builtin_model(choice), None
    with input_errors():
        return cached_model(choice.folder), choice
    st.stop()
