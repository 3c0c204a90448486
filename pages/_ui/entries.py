"""Choose, rename and delete saved datasets and runs."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from heacore.workbench.workspace.entries import MAX_NAME, Entry
from pages._ui import state
from pages._ui.controls import choose
from pages._ui.frame import action, notify
from pages._ui.messages import plain


def pick_entry(
    title: str, labels: Mapping[str, str], key: str, default: str | None = None, **more: Any
) -> str:
    """Return the chosen id, which the address holds. If that entry is gone, say so."""
    asked = state.recall_one(key)
    choice = choose(title, labels, key, default, **more)
    if asked and asked != choice:
        st.warning(
            plain(
                f"The {key} that was chosen is no longer saved here. This is {labels.get(choice, 'blank')}."
            )
        )
    state.link(key, *filter(None, [asked or choice]))
    return choice


def entry_actions(entry: Entry, key: str, consequence: str) -> None:
    """Offer Rename and Delete. Every button is bound to this entry's id, whatever is shown next."""

    def rename() -> None:
        entry.rename(st.session_state[f"name-{entry.id}"])

    def restore() -> None:
        entry.restore()
        state.remember(key, entry.id)

    def delete() -> None:
        entry.delete()
        state.forget(key)
        notify(f"Deleted {label}.", undo=restore)

    label = entry.label
    with (
        st.popover("Rename", key=f"rename-{entry.id}-{entry.name}", on_change="rerun"),
        st.form(entry.id, border=False),
    ):
        st.text_input("New name", entry.name[:MAX_NAME], MAX_NAME, key=f"name-{entry.id}", width=400)
        st.form_submit_button("Save the name", on_click=action(rename))
    with st.popover("Delete", key=f"delete-{entry.id}", on_change="rerun"):
        st.markdown(f"Delete **{plain(label)}**?")
        st.caption(f"{consequence} You can restore it from Deleted, on the Runs page.")
        st.button(f"Delete this {key}", type="primary", key=f"confirm-{entry.id}", on_click=action(delete))
