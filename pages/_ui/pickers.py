"""Choose a dataset, its rows, a column or a model."""

from collections.abc import Sequence
from pathlib import Path

import streamlit as st

from heacore.chemistry.phases import FORMS
from heacore.data import reference
from heacore.data.dataset import Dataset
from heacore.data.filters import Wanted, span_filter
from heacore.data.properties import PROPERTIES
from heacore.data.target import could_be_classes, forms_column
from heacore.design.criteria import Criteria
from heacore.errors import InputError
from heacore.model.builtin import resolve_models
from heacore.model.model import Model
from heacore.model.storage import load_model
from heacore.workbench.labels import label
from heacore.workbench.workspace.runs import FINISHED, TRAINERS, Run, list_runs
from heacore.workbench.workspace.uploads import Upload
from pages._ui import state
from pages._ui.controls import UNLABELLED, choose, choose_many, kept_number, number, optional_number
from pages._ui.entries import pick_entry
from pages._ui.messages import plain

BUILT_IN = "built-in"
_INGOT = 20.0, 0.01, 1e6  # Grams: usual, least and most.
_RECOGNISED = {
    "phase": "Phase class (SS, IM, AM, SS+IM)",
    "structure": "Structure",
    **{name: label(name) for name in PROPERTIES},
    FORMS: "Named phases (Laves, σ, B2, L1₂)",
}

cached_model = st.cache_resource(max_entries=8, show_spinner=False)(load_model)


@st.cache_resource(max_entries=8, show_spinner=False)
def _cached_dataset(folder: Path, revision: tuple[str, ...]) -> Dataset:
    return Upload(folder).load()


def pick_source(
    title: str = "Dataset", key: str = "dataset", *, default: str = "", own_first: bool = True
) -> Upload | str:
    """Return a saved dataset, or the name of a reference one. By default, the user's newest."""
    uploads = Upload.saved()
    labels = {upload.id: upload.label for upload in uploads.values()}
    labels |= {name: f"Reference: {name}" for name in reference.DESCRIPTIONS}
    if own_first and uploads:
        default = next(
            name for name in (state.recall_one("dataset", page="Data"), *uploads) if name in uploads
        )
    choice = pick_entry(title, labels, key, default or None)
    if choice not in uploads:
        st.caption(f"{len(reference.reference_dataset(choice)):,} rows. {reference.DESCRIPTIONS[choice]}")
        return choice
    if uploads[choice].successor:
        st.caption(":orange[A file of the same name was uploaded after this one.]")
    return uploads[choice]


def load(source: Upload | str) -> Dataset:
    if isinstance(source, str):
        return reference.reference_dataset(source)
    return _cached_dataset(source.folder, source.revision)


def column_labels(dataset: Dataset, columns: Sequence[str]) -> dict[str, str]:
    """Tell the columns that the reader made from the file's own."""
    phase_column = next((name for name, role in dataset.roles.items() if role == "phase"), "")
    made = {name: words for name, words in _RECOGNISED.items() if dataset.roles.get(name) != "other"}
    return {name: made.get(name, f"{name}, as written" if name == phase_column else name) for name in columns}


def pick_target(
    dataset: Dataset, kind: str = "measured", title: str = "Column to predict", default: str = ""
) -> str:
    """Offer the "measured" columns, or only the "numeric" or the "label" ones."""
    fits = {
        "measured": lambda name: True,
        "numeric": dataset.is_numeric,
        "label": lambda name: not dataset.is_numeric(name) or could_be_classes(dataset, name),
    }
    columns = list(filter(fits[kind], dataset.measured_columns))
    if kind == "measured" and FORMS not in columns and forms_column(dataset):
        columns.append(FORMS)
    if columns:
        return choose(
            title, column_labels(dataset, columns), "target", default if default in columns else None
        )
    if kind != "numeric" and "phase" in dataset.table and dataset.table.phase.nunique() == 1:
        raise InputError(
            "Every alloy in this dataset has the same phase class, so there is nothing to learn. Add "
            "alloys of another class."
        )
    raise InputError(
        f"This dataset has no {kind} column with more than one value. Add one to the file, or choose another "
        "dataset."
    )


def pick_preset(default: str, as_published: str) -> str:
    """Offer the two presets, each with its caption."""
    names = {"default": "Default", "as-published": "As published"}
    return choose("Preset", names, "preset", look="radio", captions=[default, as_published], horizontal=True)


def pick_seed() -> int:
    return number("Seed", "seed", 0, 0, 2**31 - 1, width=140)


def ingot() -> float:
    return kept_number("ingot", *_INGOT)


def pick_ingot() -> float:
    state.link("ingot", *state.recall("ingot") or ())
    return number("Ingot (g)", "ingot", *_INGOT, step=5.0, width=130)


def _wanted(dataset: Dataset, column: str) -> Wanted:
    if column not in dataset.table:
        raise InputError(f"This dataset has no column '{column}'. Remove that filter.")
    if not dataset.is_numeric(column):
        values = dataset.table[column].value_counts().index.astype(str)
        if chosen := choose_many(f"{plain(column)} is one of", list(values), f"is-{column}"):
            return chosen
    else:
        with st.container(horizontal=True):
            values = dataset.table[column]
            low = optional_number(f"{plain(column)} from", f"from-{column}", placeholder=f"{values.min():g}")
            high = optional_number(f"{plain(column)} to", f"to-{column}", placeholder=f"{values.max():g}")
        if (low, high) != (None, None):
            return span_filter(low, high)
    raise InputError(f"Say which values of '{column}' to keep, or remove that filter.")


def filter_rows(dataset: Dataset) -> Dataset:
    """Let the user keep only some rows, such as the as-cast ones."""
    table = dataset.table
    varied = [name for name in table.columns.drop("formula") if table[name].nunique() > 1]
    columns = [name for name in varied if dataset.is_numeric(name) or table[name].nunique() <= 300]
    labels = column_labels(dataset, columns)
    chosen = choose_many("Keep only rows where", labels, "filter", placeholder="Use every row")
    kept = dataset.where({column: _wanted(dataset, column) for column in chosen})
    if chosen:
        st.caption(f"{len(kept):,} of {len(table):,} rows are kept.")
    return kept


def trained_runs() -> dict[str, Run]:
    """Return the finished runs that hold a model, by id."""
    return {run.id: run for run in list_runs(*TRAINERS) if run.state == FINISHED}


def pick_model(title: str = "Model", key: str = "model", default: str = BUILT_IN) -> str:
    """Return a run's id, or `BUILT_IN`. A search can be linked to, as it keeps the models that it used."""
    labels = {BUILT_IN: "Built-in"} | {
        run.id: f"{run.name} · {run.started}" for run in trained_runs().values()
    }
    linked = Run.saved().get(state.recall_one(key))
    if linked and linked.kind == "screen":
        labels[linked.id] = f"The models of: {linked.label}"
    if len(labels) == 1 and state.recall_one(key, default) in (default, BUILT_IN):
        return default
    shown = labels.get(state.recall_one(key), "")  # A narrow menu cuts it off.
    return pick_entry(title, labels, key, default, placeholder="No other model", help=plain(shown))


def models_of(choice: str) -> list[Model]:
    if choice == BUILT_IN:
        return resolve_models(None)
    run = Run.saved()[choice]
    models = list(map(cached_model, run.model_folders))
    return list(Criteria.of(models, ()).models) if run.kind == "screen" else models


def pick_output(models: Sequence[Model], key: str, favourite: str = "hardness") -> Model:
    if len(models) == 1:
        return models[0]
    labels = {str(i): label(model.target, "") for i, model in enumerate(models)}
    first = next((str(i) for i, model in enumerate(models) if model.target == favourite), None)
    return models[int(choose("Show", labels, key, first, look="toggle", **UNLABELLED))]
