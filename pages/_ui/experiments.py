"""The design page's campaign: propose a batch, take its results as they come, and go round again."""

from dataclasses import asdict
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

import heacore
from heacore.data.dataset import Dataset
from heacore.data.properties import measure
from heacore.data.target import Target
from heacore.design.experiments import LEAST_MEASURED
from heacore.design.space import Space
from heacore.errors import InputError
from heacore.workbench.charts import basic
from heacore.workbench.export.tables import number_format
from heacore.workbench.labels import condition_in_words, label
from heacore.workbench.workspace.campaign import MEASURED, QUERIED, WAITING, Campaign, Melt, recipes
from heacore.workbench.workspace.uploads import Upload
from pages._ui import state
from pages._ui.conditions import distinct, pick_condition_columns, pick_conditions
from pages._ui.controls import choose, number, span, text
from pages._ui.display import chart, table
from pages._ui.frame import action, notify
from pages._ui.messages import input_errors, plain
from pages._ui.pickers import load, pick_ingot, pick_source, pick_target

CHOICES = {"grid": "A 5 at% grid around my best alloys", "palette": "A palette", "list": "My own list"}
EDITABLE = ("formula", "measured", "failed", "note")


def _candidates() -> Space | list[str] | None:
    choice = choose("Choose among", CHOICES, "among", look="radio", horizontal=True)
    if choice == "palette":
        palette = text("Elements", "elements", "Al, Co, Cr, Cu, Fe, Ni")
        return Space.of(palette, span("Elements per alloy", "per-alloy", (4, 6), 2, 10))
    if choice == "list":
        lines = text("Formulas, one per line", "list", lines=4).splitlines()
        return [line.strip() for line in lines if line.strip()]
    return None


def _proposal_form(source: Upload | str, melts: list[Melt]) -> None:
    dataset = load(source)
    last = melts[-1] if melts else None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        target = pick_target(dataset, "numeric", "Property to improve", last.target if last else "")
        usual = "Lower" if last and not last.maximize else "Higher"
        maximize = choose("Goal", ("Higher", "Lower"), "goal", usual, look="toggle") == "Higher"
        batch = number("Alloys in the batch", "batch", 5, 1, 20, width=150)
    columns = pick_condition_columns(dataset, target)
    known = Target.of(dataset, target, columns, least=LEAST_MEASURED)
    conditions = pick_conditions(distinct(known.conditions))
    candidates = _candidates()
    following = max((melt.round for melt in melts), default=0) + 1

    def propose() -> None:
        made = [
            melt.formula
            for melt in melts
            if melt.failed or (melt.target == target and melt.state != MEASURED)
        ]
        options = {"exclude": made, "batch": batch, "maximize": maximize, "conditions": conditions}
        proposed = heacore.suggest(known.data, target, candidates, **options)
        planned = {condition.name: condition.default for condition in known.conditions} | conditions
        upload = source if isinstance(source, Upload) else Upload.copy_of(dataset)
        upload.campaign.add_round(following, proposed, target, planned, maximize=maximize)
        state.remember("dataset", upload.id)

    looks: dict[str, Any] = {"type": "primary", "disabled": candidates == [], "key": f"propose-{following}"}
    st.button(f"Propose round {following}", on_click=action(propose), **looks)
    st.caption(
        "Chosen for expected gain over your best alloy, and to differ from each other, so an uncertain one "
        "can come before a safe one. Only your alloys are used. The batch is saved with the dataset."
    )


def _in_words(melt: Melt) -> str:
    return ", ".join(condition_in_words(name, value) for name, value in melt.conditions.items())


def _results_editor(campaign: Campaign, dataset: Dataset, melts: list[Melt]) -> None:
    """Save each edited cell at once. A refused one stays on screen, with the reason below."""
    key = f"melts {campaign.folder.name} {[melt.id for melt in melts]}"
    handled: dict[tuple[str, str], tuple[Any, str]] = state.held(key, dict)  # A cell's value and its error.
    if key not in st.session_state:
        handled.clear()

    def save() -> None:
        for row, cells in st.session_state[key]["edited_rows"].items():
            for column, value in cells.items():
                cell = melts[int(row)].id, column
                if cell not in handled or handled[cell][0] != value:
                    handled[cell] = value, _record(campaign, dataset, *cell, value)

    shown = pd.DataFrame(
        [asdict(melt) | {"state": melt.state, "conditions": _in_words(melt)} for melt in melts]
    ).astype({"measured": float})
    config: dict[str, Any] = {
        "id": "Melt",
        "formula": "Alloy",
        "failed": "Failed",
        "note": "Note",
        "state": "State",
    }
    quantity = label(melts[0].target, dataset.unit(melts[0].target))
    figures = number_format(shown.predicted)
    config["measured"] = st.column_config.NumberColumn(f"Measured: {quantity}", format="%.6g", step=1e-12)
    for name, heading in {"predicted": "Predicted", "low": "90% from", "high": "90% to"}.items():
        config[name] = st.column_config.NumberColumn(heading, format=figures)
    shown = shown[
        ["id", "formula", "predicted", "low", "high", "measured", "failed", "state", "note", "conditions"]
    ]
    config["conditions"] = "To test at" if any(melt.conditions for melt in melts) else None
    looks: dict[str, Any] = {
        "hide_index": True,
        "column_config": config,
        "placeholder": "",
        "height": "content",
    }
    st.data_editor(shown, disabled=shown.columns.drop(list(EDITABLE)), key=key, on_change=save, **looks)
    for _, error in handled.values():
        if error:
            st.error(plain(error))


def _record(campaign: Campaign, dataset: Dataset, melt_id: str, column: str, value: Any) -> str:
    try:
        campaign.record(melt_id, dataset, **{column: "" if value is None and column != "measured" else value})
    except InputError as error:
        return str(error)
    return ""


def _query(campaign: Campaign, dataset: Dataset, melt: Melt) -> None:
    unit = dataset.unit(melt.target)
    value = measure(melt.measured or 0, unit)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.warning(
            plain(
                f"{value} for {melt.formula} is far from the {measure(melt.predicted, unit)} expected. Check "
                "the figure and its unit; it is not used until you correct or confirm it."
            )
        )
        confirm = partial(campaign.record, melt.id, dataset, queried=False)
        st.button(plain(f"Confirm {value}"), key=f"confirm-{melt.id}-{value}", on_click=action(confirm))


def _withdraw(campaign: Campaign, number: int) -> None:
    if withdrawn := campaign.withdraw(number):
        notify(
            f"Withdrew {len(withdrawn)} alloys of round {number}.",
            undo=partial(campaign.reinstate, withdrawn),
        )


def _show_round(campaign: Campaign, dataset: Dataset, melts: list[Melt]) -> None:
    rounds = {str(melt.round): f"Round {melt.round}" for melt in reversed(melts)}
    left, right = st.columns(2, gap="large")
    with left:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            number = int(choose("Masses and chart of", rounds, f"round-of-{len(rounds)}"))
            ingot = pick_ingot()
        batch = [melt for melt in melts if melt.round == number]
        target = batch[0].target
        sheet = recipes(batch, ingot)
        table(sheet.filter(regex=r"^(melt|formula)$|\(g\)$"), download=f"round {number}", fuller=sheet)
        if any(melt.state == WAITING for melt in batch):
            withdraw = action(partial(_withdraw, campaign, number))
            st.button(
                f"Withdraw the waiting alloys of round {number}", on_click=withdraw, key=f"withdraw-{number}"
            )
    with right:
        axis = f"{label(target, dataset.unit(target))}, 90% interval"
        chart(basic.estimates(f"Round {number}, as predicted", sheet, "formula", target, axis))


def _offer_move(upload: Upload, newer: Upload) -> None:
    def move() -> None:
        upload.campaign.move_to(newer.campaign)
        state.remember("dataset", newer.id)

    st.button("Move this campaign to the newer upload", on_click=action(move))


def next_experiments() -> None:
    active = [upload.id for upload in Upload.saved().values() if WAITING in upload.campaign.summary]
    source = pick_source(
        "Your measured alloys", default=[*active, "Hardness, as-cast"][0], own_first=not active
    )
    if isinstance(source, str) or not (melts := source.campaign.melts):
        return _proposal_form(source, [])
    if source.successor:
        _offer_move(source, source.successor)
    dataset = load(source)
    st.caption(
        "Type each result when you have it; it is saved at once, and joins the dataset on every page. If "
        "a melt came out at another composition, correct its formula."
    )
    for target in dict.fromkeys(melt.target for melt in melts):
        _results_editor(source.campaign, dataset, [melt for melt in melts if melt.target == target])
    with st.container():
        for melt in melts:
            if melt.state == QUERIED:
                _query(source.campaign, dataset, melt)
    with (
        st.expander("Propose another round", key=f"another-{melts[-1].round}", on_change="rerun"),
        input_errors(),
    ):
        _proposal_form(source, melts)
    _show_round(source.campaign, dataset, melts)
