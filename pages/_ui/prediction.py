"""Show predictions: a card for one alloy, and a table for many."""

from collections.abc import Mapping
from html import escape

import numpy as np
import pandas as pd
import streamlit as st

import heacore
from heacore.chemistry.alloys import Alloys
from heacore.chemistry.melt import melt_warnings
from heacore.chemistry.phases import PHASE_WORDS
from heacore.data.dataset import Dataset, yours
from heacore.data.properties import measure
from heacore.data.samples import Given, Samples
from heacore.design.risks import main_risk
from heacore.model.mechanical import UNBROKEN, DuctilityOutput
from heacore.model.model import Model
from heacore.model.prediction import SET_SEPARATOR, Prediction
from heacore.model.result import Result
from heacore.workbench.charts.chart import PALETTE, styles
from heacore.workbench.export.tables import brief
from heacore.workbench.labels import condition_in_words, unitless_label
from heacore.workbench.reports import reports_in_words
from heacore.workbench.workspace.runs import Run
from pages._ui.conditions import pick_conditions
from pages._ui.display import MAX_ROWS, table
from pages._ui.pickers import models_of
from pages._ui.runs import show_result
from pages._ui.upload import read_inbox, receive, show_reading

MAX_METERS = 5
MAX_REPORTS = 3  # Of each model, in the banner; of each built-in property, one.
FIRST_CARDS = ("phase", "yield_strength", "hardness")


def _meters(prediction: Prediction) -> str:
    chances = {name: values[0] for name, values in prediction.probabilities.items()}
    likeliest = sorted(chances, key=lambda name: -chances[name])[:MAX_METERS]
    cells = ""
    for name, style in styles(list(chances)).items():
        if name in likeliest:
            bar = f"<i style='width:{chances[name]:.1%};background:{PALETTE[style]}'></i>"
            words = escape(PHASE_WORDS.get(name, name))
            cells += f"<span>{words}</span><span>{bar}</span><span>{chances[name]:.0%}</span>"
    return f"<div class='meter'>{cells}</div>"


def _card(model: Model, samples: Samples, caption: str) -> str:
    """Describe the first alloy. A second one is the pinned alloy."""
    prediction = model(samples)
    headline, *pinned = (str(x) if model.classes else measure(x, model.unit) for x in prediction.value)
    if prediction.sets is not None:
        lines = [f"90% set: {prediction.sets[0].replace(SET_SEPARATOR, ' or ')}"]
        if model.training.is_forms:
            headline = " + ".join(PHASE_WORDS.get(name, "None likely") for name in headline.split(" + "))
            lines = []
        lines += [f"Pinned alloy: {text}" for text in pinned]
    else:
        if isinstance(model.output, DuctilityOutput) and prediction.value[0] == UNBROKEN:
            headline += " or more"
        low, high = (end[0] for end in prediction.interval)
        lines = [f"90% interval: {measure(low)} to {measure(high, model.unit)}"]
        lines += [
            f"Pinned alloy: {text} ({np.subtract(*prediction.value):+.3g} from there)" for text in pinned
        ]
        lines += [
            f"Chance of {name.replace('_', ' ')}%: {p[0]:.0%}" for name, p in prediction.probabilities.items()
        ]
        lines += ["Within the measured data."] * bool(prediction.in_domain[0])
    details = "".join(f"<p>{escape(line)}</p>" for line in lines)
    details += _meters(prediction) if model.classes else ""
    if reason := prediction.reason[0]:
        details += _notice("Outside the data.", reason)
    taken = ", ".join(condition_in_words(c.name, c.values(samples)[0]) for c in model.conditions)
    title = escape(f"{unitless_label(model.target)} {caption}" + f" · {taken}" * bool(taken))
    return f"<div class='card'><p>{title}</p><b>{escape(headline)}</b>{details}</div>"


def _notice(lead: str, text: str, kind: str = "") -> str:
    return f"<div class='notice {kind}'><strong>{lead}</strong> {escape(text)}</div>"


def prediction_cards(models: Mapping[Model, str], pinned: Alloys | None, sample: Samples) -> str:
    """Write a card for each model, under its caption, after any measurements of the alloy."""
    measured = dict.fromkeys(
        text
        for model in models
        if not model.training.is_forms
        for text in reports_in_words(model, sample)[
            : 1 if model.card.builtin and not model.classes else MAX_REPORTS
        ]
    )
    banner = _notice("This alloy has been measured:", "; ".join(measured)) if measured else ""
    if builtin := [model for model in models if model.card.builtin]:
        warnings = [
            main_risk(sample, builtin),
            *(f"In melting, {text}" for text in melt_warnings(sample.alloys) if text),
        ]
        banner = _notice("Main risk:", ". ".join(warnings) + ".", "risk") + banner
    samples = sample if pinned is None else sample.for_alloys(Alloys.concat(sample.alloys, pinned))
    order = sorted(
        models, key=lambda m: FIRST_CARDS.index(m.target) if m.target in FIRST_CARDS else len(FIRST_CARDS)
    )
    cards = "".join(_card(model, samples, models[model]) for model in order)
    return f"{banner}<div class='cards'>{cards}</div>"


def predict_many(choice: str, conditions: Given) -> None:
    """Predict a pasted list or an uploaded file. Its own columns of conditions win over `conditions`."""
    if not (inbox := receive()).file_name:
        return
    dataset, _ = read_inbox(inbox, measured=False)
    models = models_of(choice)
    own = Samples.of(dataset).conditions
    predicted = _predictions(
        dataset.fingerprint, choice, {n: x for n, x in conditions.items() if n not in own}, dataset
    )
    identity = yours(dataset.identity, predicted)
    whole = identity.join(predicted)
    units = {model.target: model.unit for model in models}
    shown = brief(whole.head(MAX_ROWS), units)
    shown["read_as"] = shown.pop("read_as")  # Last, so that the warnings stay in view.
    whole = whole.join(yours(dataset.table.drop(columns=identity.columns, errors="ignore"), whole))
    taken = {condition.name: shown[condition.name] for model in models for condition in model.conditions}
    name = f"{dataset.name} predictions"
    table(shown, units, download=name, fuller=whole, model=choice, conditions=taken, own=dataset.id_columns)
    st.caption("The download adds any probabilities, and the file's other columns.")
    show_reading(dataset, brief=True)


@st.cache_resource(max_entries=2, show_spinner="Predicting")
def _predictions(fingerprint: str, choice: str, conditions: Given, _dataset: Dataset) -> pd.DataFrame:
    predicted = heacore.predict(_dataset, models_of(choice), conditions=conditions)
    return predicted.drop(columns="formula").assign(read_as=_dataset.alloys.formulas(4))


def result_with_predictions(run: Run, result: Result) -> None:
    show_result(run, result)
    if result.model:
        st.subheader("Predict new alloys with this model", anchor=False, divider="gray")
        predict_many(run.id, pick_conditions(result.model.conditions))
        st.caption("The model is also on offer in What if, Design and Explain.")
