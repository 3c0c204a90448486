"""Keep the rows whose cell equals a value or lies in a range."""

import operator
import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from heacore.errors import InputError

Wanted = str | float | Sequence[str | float]
Where = Mapping[str, Wanted]

_COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt, "": operator.eq}
_NUMBER = r"[-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:e[-+]?\d+)?"
_BOUND = re.compile(rf"([<>]=?|)\s*({_NUMBER})")
_RANGE = re.compile(rf"({_NUMBER})\s*(?:\.\.|to|-|–)\s*({_NUMBER})")


def _texts(wanted: Wanted) -> list[str]:
    return [str(value).strip() for value in np.atleast_1d(np.array(wanted, dtype=object))]


def matching(cells: pd.Series, numbers: pd.Series, wanted: Wanted) -> np.ndarray:
    """Mark the cells that fit any wanted value: a text, a number, "800..1000" or ">=800".

    `numbers` holds the same cells as floats, where they are numbers.
    """
    texts = [text.casefold() for text in _texts(wanted)]
    keep = cells.astype("str").str.strip().str.casefold().isin(texts).to_numpy(copy=True)
    for text in texts:
        keep |= _within(numbers.to_numpy(float, na_value=np.nan), text.replace("−", "-"))
    if not keep.any():
        common = ", ".join(map(str, cells.value_counts().index[:10]))
        raise InputError(f"No row has {' or '.join(texts)} in '{cells.name}'. It holds: {common}.")
    return keep


def _within(numbers: np.ndarray, text: str) -> np.ndarray:
    if bound := _BOUND.fullmatch(text):
        return _COMPARISONS[bound[1]](numbers, float(bound[2]))
    if span := _RANGE.fullmatch(text):
        return (float(span[1]) <= numbers) & (numbers <= float(span[2]))
    return np.zeros(len(numbers), dtype=bool)


def span_filter(low: float | None, high: float | None) -> str:
    """Write a range that may be open at one end."""
    if low is None or high is None:
        return f"<={high:.12g}" if low is None else f">={low:.12g}"
    return f"{low:.12g}" if low == high else f"{low:.12g}..{high:.12g}"


def in_words(where: Where) -> list[str]:
    """Say each filter as titles and reports do, such as "processing is cast or annealed"."""
    return [
        f"{column} is {' or '.join(text.replace('..', ' to ') for text in _texts(wanted))}"
        for column, wanted in where.items()
    ]


def described(name: str, filters: Sequence[str]) -> str:
    """Name a dataset with its row filters."""
    return f"{name}, where {' and '.join(filters)}" if filters else name
