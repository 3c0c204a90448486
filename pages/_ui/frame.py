"""What surrounds every page: its title, its address, and the outcome of the last action."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import streamlit as st

from heacore.errors import InputError
from pages._ui import state
from pages._ui.components import ASSETS, component
from pages._ui.messages import input_errors, plain


@dataclass
class Notice:
    """A line at the top of one page, which stays until the user dismisses it or leaves."""

    page: str = ""
    text: str = ""
    failed: bool = False
    undo: Callable[[], None] | None = None


def _notices() -> list[Notice]:
    return state.held("notices", list)


def notify(text: str, *, failed: bool = False, undo: Callable[[], None] | None = None) -> None:
    _notices()[:] = [Notice(state.current_page(), text, failed, undo)] if text else []


def action(work: Callable[[], None]) -> Callable[[], None]:
    """Make a callback whose InputError becomes the page's notice."""

    def attempt() -> None:
        notify("")
        try:
            work()
        except InputError as error:
            notify(str(error), failed=True)

    return attempt


def _show(notice: Notice) -> None:
    (st.error if notice.failed else st.success)(plain(notice.text))
    if notice.undo:
        st.button("Undo", on_click=action(notice.undo), key=f"undo-{id(notice)}")
    st.button("Dismiss", type="tertiary", on_click=notify, args=[""])


@contextmanager
def page(title: str, purpose: str = "") -> Iterator[None]:
    state.open_page(title)
    st.html(ASSETS / "style.css")
    component("address")(key="address")
    if purpose:
        st.title(title, anchor=False)
        st.caption(purpose)
    top = st.empty()
    with input_errors():
        yield
    notices = _notices()
    notices[:] = [notice for notice in notices if notice.page == title]
    for notice in notices:
        with top.container(horizontal=True, vertical_alignment="center"):
            _show(notice)
    state.write_address()
