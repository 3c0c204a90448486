"""What the public functions accept as alloys: formulas, dicts of amounts, DataFrames and Datasets."""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import TypeAlias, cast

import numpy as np
import pandas as pd

from heacore.chemistry.alloys import Alloys, Formulas
from heacore.chemistry.descriptors import descriptors
from heacore.chemistry.elements import SYMBOLS
from heacore.chemistry.formulas import write_formula
from heacore.chemistry.melt import Prices, checked_prices
from heacore.chemistry.terms import scaled
from heacore.data.dataset import Dataset
from heacore.errors import InputError

Table: TypeAlias = Dataset | pd.DataFrame
Input: TypeAlias = Formulas | Table | Mapping[str, float] | Iterable[Mapping[str, float]]
_BATCH = 10_000  # Alloys at a time; larger batches fall out of the CPU's cache.


def as_dataset(data: Table, name: str = "Table") -> Dataset:
    """Accept a Dataset, or a DataFrame. One without a `formula` column is read as a file would be."""
    if isinstance(data, Mapping):
        data = pd.DataFrame(data)
    if not isinstance(data, pd.DataFrame) or "formula" in data:
        return Dataset.of(data, name)
    from heacore.data.reading import read_dataset

    dataset = read_dataset(data, name=name)
    if len(dataset) < len(data):
        reasons = [f"Row {row - 2}: {reason}" for row, _, reason in dataset.rejected.itertuples(index=False)]
        raise InputError(next(iter(reasons), "A row of the table is empty."))
    return dataset


def as_alloys(source: Input) -> Dataset | list[str]:
    """Return a table as a Dataset, and anything else as formulas."""
    if isinstance(source, pd.Series) and pd.api.types.is_numeric_dtype(source):
        source = source.to_dict()
    if isinstance(source, Mapping) and not any(map(np.ndim, source.values())):
        source = [source]
    if isinstance(source, Dataset | pd.DataFrame | Mapping):
        return as_dataset(source)
    items = [source] if isinstance(source, str) else source
    return [_written(item) if isinstance(item, dict) else cast(str, item) for item in items]


def _written(amounts: Mapping[str, float]) -> str:
    for symbol, amount in amounts.items():
        if symbol not in SYMBOLS or not isinstance(amount, Real) or not amount >= 0:
            raise InputError(f"{symbol}: {amount} is not an element with its amount, such as 'Co': 20.")
    return write_formula(scaled(dict(amounts)), 12)


def formulas_of(alloys: Dataset | list[str]) -> list[str]:
    return alloys.table.formula.tolist() if isinstance(alloys, Dataset) else alloys


def _batch(alloys: Dataset | list[str], rows: slice) -> Alloys:
    return alloys.alloys[rows] if isinstance(alloys, Dataset) else Alloys.parse(alloys[rows])


def fractions(formulas: Input) -> pd.DataFrame:
    """Return atomic fractions: one row per alloy, one column per element."""
    return _batch(as_alloys(formulas), slice(None)).to_frame()


def describe(formulas: Input, prices: Prices | None = None) -> pd.DataFrame:
    """Return each alloy's descriptors, in the order given. `prices` in USD/kg replace the listed ones."""
    prices = checked_prices(prices)
    alloys = as_alloys(formulas)
    batches = (
        _batch(alloys, slice(start, start + _BATCH)) for start in range(0, max(len(alloys), 1), _BATCH)
    )
    table = pd.concat([descriptors(batch, prices) for batch in batches], ignore_index=True)
    table.insert(0, "formula", formulas_of(alloys))
    return table
