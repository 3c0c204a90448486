"""Show predictions: a card for one alloy, and a table for many."""

from collections.abc import Mapping
from html import escape
from typing import Any

import pandas as pd
import streamlit as st

import heacore
from heacore.chemistry.alloys import Alloys
from heacore.data.dataset import Dataset, yours
from heacore.design.measured import own_measurements
from heacore.model import Model, Result
from heacore.workbench.charts.chart import PALETTE, styles
from heacore.workbench.export.tables import brief
from heacore.workbench.labels import measure, unitless_label
from heacore.workbench.workspace.runs import Run
from pages._ui.display import MAX_ROWS, table
from pages._ui.pickers import models_of
from pages._ui.runs import show_result
from pages._ui.upload import read_inbox, receive, show_reading

MAX_METERS = 5
Row = dict[str, Any]


def _meters(model: Model, row: Row) -> str:
    chances = {name: row[f"{model.target}_p_{name}"] for name in model.classes}
    likeliest, cells = sorted(chances, key=lambda name: -chances[name])[:MAX_METERS], ""
    for name, style in styles(list(model.classes)).items():
        if name in likeliest:
            bar = f"<i style='width:{chances[name]:.1%};background:{PALETTE[style]}'></i>"
            cells += f"<span>{escape(name)}</span><span>{bar}</span><span>{chances[name]:.0%}</span>"
    return f"<div class='meter'>{cells}</div>"


def _headline(model: Model, row: Row) -> str:
    return str(row[model.target]) if model.classes else measure(row[model.target], model.unit)


def _card(model: Model, alloys: Alloys, caption: str) -> str:
    """Describe the first alloy. A second one is the pinned alloy."""
    columns = model.columns(alloys)
    row, *others = ({column: values[i] for column, values in columns.items()} for i in range(len(alloys)))
    name = model.target
    if model.classes:
        lines = [f"90% set: {row[f'{name}_set'].replace(' | ', ' or ')}"]
    else:
        lines = [f"90% interval: {measure(row[f'{name}_low'])} to {measure(row[f'{name}_high'], model.unit)}"]
    for pinned in others:
        change = "" if model.classes else f" ({row[name] - pinned[name]:+.3g} from there)"
        lines.append(f"Pinned alloy: {_headline(model, pinned)}{change}")
    if row[f"{name}_in_domain"] and not model.classes:
        lines.append("Within the measured data.")
    details = "".join(f"<p>{escape(line)}</p>" for line in lines)
    details += _meters(model, row) if model.classes else ""
    if reason := row[f"{name}_domain_reason"]:
        details += _notice("Outside the data.", reason)
    title = escape(f"{unitless_label(name)} {caption}")
    return f"<div class='card'><p>{title}</p><b>{escape(_headline(model, row))}</b>{details}</div>"


def _notice(lead: str, text: str) -> str:
    return f"<div class='notice'><strong>{lead}</strong> {escape(text)}</div>"


def prediction_cards(models: Mapping[Model, str], pinned: Alloys | None, alloy: Alloys) -> str:
    """Write a card for each model, under its caption, after any measurements of the alloy."""
    measured = own_measurements(list(models), alloy)
    banner = _notice("This alloy has been measured:", "; ".join(measured)) if measured else ""
    alloys = alloy if pinned is None else Alloys.concat(alloy, pinned)
    cards = "".join(_card(model, alloys, caption) for model, caption in models.items())
    return f"{banner}<div class='cards'>{cards}</div>"


def predict_many(choice: str) -> None:
    """Predict a pasted list or an uploaded file with the chosen models, and offer the table."""
    if not (inbox := receive()).file_name:
        return
    dataset, _ = read_inbox(inbox, measured=False)
    models, predicted = models_of(choice), _predictions(dataset.fingerprint, choice, dataset)
    identity = yours(dataset.identity, predicted)
    whole = identity.join(predicted)
    shown = brief(whole.head(MAX_ROWS))
    shown["read_as"] = shown.pop("read_as")  # Last, so that the warnings stay in view.
    whole = whole.join(yours(dataset.table.drop(columns=identity.columns, errors="ignore"), whole))
    units = {model.target: model.unit for model in models}
    table(
        shown,
        units,
        download=f"{dataset.name} predictions",
        fuller=whole,
        model=choice,
        own=dataset.id_columns,
    )
    st.caption("The download adds any probabilities, and the file's other columns.")
    show_reading(dataset, brief=True)


@st.cache_resource(max_entries=2, show_spinner="Predicting")
def _predictions(fingerprint: str, choice: str, _dataset: Dataset) -> pd.DataFrame:
    predicted = heacore.predict(_dataset.table.formula.tolist(), models_of(choice))
    return predicted.drop(columns="formula").assign(read_as=_dataset.alloys.formulas(4))


def result_with_predictions(run: Run, result: Result) -> None:
    show_result(run, result)
    if result.model:
        st.subheader("Predict new alloys with this model", anchor=False, divider="gray")
        predict_many(run.id)
        st.caption("The model is also on offer in What if, Design and Explain.")
