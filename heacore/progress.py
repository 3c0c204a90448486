"""How long work reports on itself."""

from collections.abc import Sequence
from typing import Any, Protocol

Rows = Sequence[dict[str, Any]]


class Progress(Protocol):
    """Receives the share done, a message, and any new rows for a live chart."""

    def __call__(self, fraction: float, message: str, rows: Rows = ()) -> None: ...


def silent(fraction: float, message: str, rows: Rows = ()) -> None:
    """Report nothing."""


def stage(progress: Progress, start: float, end: float) -> Progress:
    """Return a reporter whose 0 to 1 covers only part of the whole job."""
    return lambda fraction, message, rows=(): progress(start + (end - start) * fraction, message, rows)
