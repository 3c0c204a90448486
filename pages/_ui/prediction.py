"""Show predictions: a card for one alloy, and a table for many."""

from collections.abc import Sequence
from html import escape

import pandas as pd
import streamlit as st

import heacore
from heacore.datasets import Dataset
from heacore.export.tables import brief
from heacore.figures.chart import PALETTE, styles
from heacore.labels import measure, unitless_label
from heacore.model import Model, Result
from pages._ui.display import MAX_ROWS, input_errors, table
from pages._ui.runs import show_result
from pages._ui.upload import read_upload, show_reading

MAX_METERS = 5


def _meters(model: Model, row: pd.Series) -> str:
    chances = {name: row[f"{model.target}_p_{name}"] for name in model.classes}
    likeliest, cells = sorted(chances, key=lambda name: -chances[name])[:MAX_METERS], ""
    for name, style in styles(list(model.classes)).items():
        if name in likeliest:
            bar = f"<i style='width:{chances[name]:.1%};background:{PALETTE[style]}'></i>"
            cells += f"<span>{escape(name)}</span><span>{bar}</span><span>{chances[name]:.0%}</span>"
    return f"<div class='meter'>{cells}</div>"


def _headline(model: Model, row: pd.Series) -> str:
    return str(row[model.target]) if model.classes else measure(row[model.target], model.unit)


def _card(model: Model, row: pd.Series, pinned: pd.Series | None) -> str:
    name = model.target
    if model.classes:
        lines = [f"90% set: {row[f'{name}_set'].replace(' | ', ' or ')}"]
    else:
        lines = [f"90% interval: {measure(row[f'{name}_low'])} to {measure(row[f'{name}_high'], model.unit)}"]
    if pinned is not None:
        change = "" if model.classes else f" ({row[name] - pinned[name]:+.3g} from there)"
        lines.append(f"Pinned alloy: {_headline(model, pinned)}{change}")
    if row[f"{name}_in_domain"] and not model.classes:
        lines.append("Within the measured data.")
    details = "".join(f"<p>{escape(line)}</p>" for line in lines)
    details += _meters(model, row) if model.classes else ""
    if reason := row[f"{name}_domain_reason"]:
        details += _notice("Outside the data.", reason)
    title, headline = escape(unitless_label(name)), escape(_headline(model, row))
    return f"<div class='card'><p>{title}</p><b>{headline}</b>{details}</div>"


def _notice(lead: str, text: str) -> str:
    return f"<div class='notice'><strong>{lead}</strong> {escape(text)}</div>"


def prediction_cards(models: Sequence[Model], predicted: pd.DataFrame, measured: Sequence[str]) -> None:
    """Show the first row, after any measurements of that alloy. A second row is the pinned alloy."""
    row, pinned = predicted.iloc[0], predicted.iloc[1] if len(predicted) > 1 else None
    banner = _notice("This alloy has been measured:", "; ".join(measured)) if measured else ""
    st.html(f"{banner}<div class='cards'>{''.join(_card(model, row, pinned) for model in models)}</div>")


def predict_many(models: Sequence[Model], key: str) -> None:
    """Predict a pasted list or an uploaded file, and offer the table."""
    reading = read_upload(key, measured=False)
    if reading is None:
        return
    with input_errors():
        predicted, _ = _predictions(
            reading.dataset.fingerprint, tuple(map(id, models)), reading.dataset, models
        )
        shown = brief(predicted.head(MAX_ROWS))
        shown["read_as"] = shown.pop("read_as")  # Last, so that the warnings stay in view.
        table(shown, unit=models[-1].unit, download=f"predictions {key}", fuller=predicted, links=True)
        if any(model.classes for model in models):
            st.caption("The download adds every probability.")
        show_reading(reading.dataset, brief=True)


@st.cache_resource(max_entries=2, show_spinner="Predicting")
def _predictions(
    fingerprint: str, identities: tuple[int, ...], _dataset: Dataset, _models: Sequence[Model]
) -> tuple[pd.DataFrame, Sequence[Model]]:
    """The models ride along so that their identities cannot be reused while this is cached."""
    predicted = heacore.predict(_dataset.table.formula.tolist(), list(_models))
    return predicted.assign(read_as=_dataset.alloys.formulas(4)), _models


def result_with_predictions(result: Result) -> None:
    show_result(result)
    if result.model:
        st.subheader("Predict new alloys with this model", anchor=False, divider="gray")
        predict_many([result.model], "new")
        st.caption("The model is also on offer in What if, Design and Explain.")
