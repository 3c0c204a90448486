"""Show users' text as text, and their errors as messages."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from heacore.errors import AmbiguityError, InputError


def plain(text: object) -> str:
    """Escape text for any element that renders Markdown."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(str(text).split()))
    return re.sub(r"(?i)(https?|www|\\@)", "\\1\u2060", escaped)  # Or it would become a link.


@contextmanager
def input_errors() -> Iterator[None]:
    """Show an InputError as a message, and carry on after the block."""
    try:
        yield
    except InputError as error:
        (st.warning if isinstance(error, AmbiguityError) else st.error)(plain(error))
