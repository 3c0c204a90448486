"""Alloys under conditions: what every model takes in."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from heacore.chemistry.alloys import Alloys
from heacore.chemistry.remarks import route_of
from heacore.data.conditions import LEVELS, STANDARD, condition_columns, read_condition
from heacore.data.dataset import Dataset, find_column
from heacore.data.inputs import Input, as_alloys
from heacore.data.properties import ZERO_CELSIUS, measure
from heacore.errors import InputError
from heacore.schema import stored

Given = Mapping[str, Any]  # Conditions by name: one value each, or one for each alloy. None is not given.
SAME_TEMPERATURE = 10  # °C


@dataclass(frozen=True, eq=False)
class Samples:
    """Alloys, and a column for each of their conditions. There may be none, and cells may be blank."""

    alloys: Alloys
    conditions: Mapping[str, np.ndarray] = field(default_factory=dict)

    @classmethod
    def of(cls, source: Source, given: Given | None = None) -> Samples:
        """Accept formulas, or a table whose other columns may be conditions. `given` overrides those."""
        if isinstance(source, Alloys):
            source = cls(source)
        elif not isinstance(source, Samples):
            alloys = as_alloys(source)
            source = cls._of_table(alloys) if isinstance(alloys, Dataset) else cls._of_formulas(alloys)
        stated = {name: _column(name, v, len(source)) for name, v in (given or {}).items() if v is not None}
        return cls(source.alloys, {**source.conditions, **stated}) if stated else source

    @classmethod
    def _of_table(cls, data: Dataset) -> Samples:
        columns = {name: data.table[name].to_numpy() for name in data.table.columns.drop("formula")}
        for name, column in condition_columns(data.table).items():
            columns[name] = read_condition(name, data.table[column])
        return cls(data.alloys, columns)

    @classmethod
    def _of_formulas(cls, formulas: list[str]) -> Samples:
        alloys = Alloys.parse(formulas)
        routes = list(map(route_of, formulas))
        return cls(alloys, {"processing": np.array(routes, dtype=object)} if any(routes) else {})

    def __len__(self) -> int:
        return len(self.alloys)

    def __getitem__(self, rows: slice | np.ndarray | list[int]) -> Samples:
        return Samples(self.alloys[rows], {name: values[rows] for name, values in self.conditions.items()})

    def for_alloys(self, alloys: Alloys) -> Samples:
        """Return these alloys under the first sample's conditions."""
        return Samples(
            alloys, {name: values[:1].repeat(len(alloys)) for name, values in self.conditions.items()}
        )

    def chunks(self, size: int) -> Iterator[Samples]:
        return (self[start : start + size] for start in range(0, max(len(self), 1), size))

    @cached_property
    def computed(self) -> dict[object, Any]:
        """What has been worked out for this batch, which several models can share."""
        return {}


Source: TypeAlias = Input | Alloys | Samples


def _column(name: str, value: Any, count: int) -> np.ndarray:
    cells = pd.Series(
        [value] if np.ndim(value) == 0 else list(value), name="°C" if name == "temperature" else name
    )
    if np.ndim(value) and len(cells) != count:
        raise InputError(
            f"Give one {name} for all the alloys, or one each: there are {count}, not {len(cells)}."
        )
    return np.broadcast_to(read_condition(name, cells) if name in STANDARD else cells.to_numpy(), count)


@stored("condition", "name default levels low high")
@dataclass(frozen=True)
class Condition:
    """A condition as one model knows it: its `levels` if it is a category, or else its range.

    One that was never recorded stands for the usual value, so that any other can be flagged.
    """

    name: str
    default: Any
    levels: Sequence[str] = ()
    low: float = 0
    high: float = 0
    recorded: bool = True

    @classmethod
    def of(cls, name: str, values: pd.Series) -> Condition:
        """The default is the standard one, unless the data leave no doubt that another is meant."""
        if not pd.api.types.is_numeric_dtype(values):
            levels = values.value_counts().index.tolist()
            return cls(name, STANDARD[name] if STANDARD.get(name) in levels else levels[0], levels)
        condition = cls(name, float(values.median()), (), float(values.min()), float(values.max()))
        if name == "temperature" and (condition.varies or not condition.excludes(np.array(STANDARD[name]))):
            return cls(name, STANDARD[name], (), condition.low, condition.high)
        return condition

    @classmethod
    def unrecorded(cls, name: str) -> Condition:
        usual = STANDARD[name]
        return (
            cls(name, usual, (usual,), recorded=False)
            if name in LEVELS
            else cls(name, usual, (), usual, usual, False)
        )

    @property
    def unit(self) -> str:
        return "°C" if self.name == "temperature" else ""

    @property
    def tolerance(self) -> float:
        return SAME_TEMPERATURE if self.name == "temperature" else 0.02 * (self.high - self.low)

    @property
    def varies(self) -> bool:
        return len(self.levels) > 1 or self.high - self.low > self.tolerance

    def values(self, samples: Samples) -> np.ndarray:
        """Return each sample's value, or the default where it has none."""
        if (values := samples.conditions.get(self.name)) is None:
            return np.full(len(samples), self.default, dtype=object if self.levels else float)
        values = np.where(pd.isna(values), self.default, values.astype(object) if self.levels else values)
        if self.levels:
            return values if self.name in STANDARD else np.char.strip(values.astype(str)).astype(object)
        try:
            return values.astype(float)
        except ValueError:
            raise InputError(f"The condition '{self.name}' takes numbers.") from None

    @property
    def features(self) -> list[str]:
        if not self.varies:
            return []
        if self.name == "temperature":
            return ["condition:temperature", "homologous_temperature"]
        return [f"condition:{self.name}={level}" for level in self.levels] or [f"condition:{self.name}"]

    def encode(self, samples: Samples) -> dict[str, np.ndarray]:
        values = self.values(samples)
        columns = [(values == level).astype(float) for level in self.levels] or [values]
        if self.name == "temperature":
            columns.append((values + ZERO_CELSIUS) / samples.alloys.mean("melting_point"))
        return dict(zip(self.features, columns, strict=False))

    def matches(self, values: np.ndarray, value: Any) -> np.ndarray:
        return values == value if self.levels else np.abs(values - value) <= self.tolerance

    def excludes(self, values: np.ndarray) -> np.ndarray:
        if self.levels:
            return ~np.any([values == level for level in self.levels], axis=0)
        return (values < self.low - self.tolerance) | (values > self.high + self.tolerance)

    @property
    def extent(self) -> str:
        """What was measured, as a sentence."""
        name = "test type" if self.name == "test" else self.name
        if not self.recorded:
            return f"The model knows nothing of {name}."
        span = f"{measure(self.low)} to " * self.varies + measure(self.high, self.unit)
        return f"The measured {name} is {' or '.join(self.levels) or span}."


def given_conditions(known: Sequence[Condition], conditions: Given | None, standard: Given) -> Given:
    """Join a function's `conditions` and its keywords, and refuse a name or a level that means nothing."""
    if strangers := standard.keys() - STANDARD.keys():
        raise TypeError(f"Unexpected keyword argument '{strangers.pop()}'.")
    levels = {condition.name: condition.levels for condition in known}
    given = {}
    for name, value in {**(conditions or {}), **standard}.items():
        if value is None:
            continue
        name = find_column(name, [*levels, *STANDARD])
        given[name] = value
        if name in LEVELS:
            offered = list(dict.fromkeys([*LEVELS[name], *levels.get(name, ())]))
            if unknown := set(read_condition(name, pd.Series(np.atleast_1d(value)))) - {None, *offered}:
                raise InputError(f"There is no {name} '{unknown.pop()}'. Choose from: {', '.join(offered)}.")
    return given
