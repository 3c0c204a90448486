"""The one memory of what the user has typed, chosen, locked or pinned.

Choices are kept for the session as text, by page and key, whether or not their control is on screen. A
page's choices are also its address. The address is read only when a session starts, since the browser's
copy of it lags behind quick input.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st

T = TypeVar("T")
Form = dict[str, list[str]]

SHARED = {"model", "ingot", "size", "dpi"}  # One choice for every page.
MAX_LINKED = 1500  # Characters; a longer text is kept, but not in the address.


@dataclass
class _Memory:
    page: str
    choices: dict[str, Form] = field(default_factory=dict)  # By page; the shared ones are under "".
    shown: dict[str, Form] = field(default_factory=dict)  # By page: defaults that a link must hold.
    objects: dict[str, Any] = field(default_factory=dict)
    address: Form = field(default_factory=dict)


def _memory() -> _Memory:
    return st.session_state["memory"]


def _choices(key: str, page: str | None = None) -> Form:
    return _memory().choices.setdefault("" if key in SHARED else page or current_page(), {})


def current_page() -> str:
    return _memory().page


def open_page(page: str) -> None:
    if "memory" not in st.session_state:
        st.session_state["memory"] = _Memory(page)
        fill_in({key: st.query_params.get_all(key) for key in st.query_params})
    _memory().page = page


def recall(key: str, page: str | None = None) -> list[str] | None:
    """Return a choice, or None if the user has not made it. An empty list is a cleared control."""
    texts = _choices(key, page).get(key)
    return None if texts is None else [text for text in texts if text]


def recall_one(key: str, default: str = "", page: str | None = None) -> str:
    texts = recall(key, page)
    return default if texts is None else "".join(texts[:1])


def remember(key: str, *texts: str) -> None:
    _choices(key)[key] = list(texts) or [""]


def forget(key: str, *, everywhere: bool = False) -> None:
    for choices in _memory().choices.values() if everywhere else [_choices(key)]:
        choices.pop(key, None)


def forget_all(prefix: str) -> None:
    for key in [key for key in _choices(prefix) if key.startswith(prefix)]:
        forget(key)


def link(key: str, *texts: str) -> None:
    """Put what is shown into the address, as a default may be another one tomorrow."""
    _memory().shown.setdefault(current_page(), {})[key] = list(texts)


def form(without: Sequence[str] = ()) -> Form:
    """Return this page's choices."""
    memory = _memory()
    choices = memory.choices.get(memory.page, {}) | memory.shown.get(memory.page, {})
    return {key: texts for key, texts in choices.items() if texts and not key.startswith(tuple(without))}


def fill_in(choices: Form) -> None:
    """Replace this page's choices."""
    _memory().choices[current_page()] = {}
    for key, texts in choices.items():
        remember(key, *texts)


def write_address() -> None:
    address = {key: texts for key, texts in form().items() if sum(map(len, texts)) <= MAX_LINKED}
    in_browser = {key: st.query_params.get_all(key) for key in st.query_params}
    if not address == _memory().address == in_browser:
        st.query_params.from_dict(address)
        _memory().address = address


def held(key: str, make: Callable[[], T]) -> T:
    """Return an object that lasts for the session, for what is not text, such as an uploaded file."""
    objects = _memory().objects
    if key not in objects:
        objects[key] = make()
    return objects[key]
