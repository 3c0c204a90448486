"""What a search can constrain or optimize. Constraint text is parsed, never evaluated."""

import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from heacore.chemistry.alloys import Alloys
from heacore.chemistry.descriptors import DESCRIPTORS, descriptor
from heacore.chemistry.features import feature
from heacore.chemistry.melt import Prices, checked_prices
from heacore.data.dataset import find_column
from heacore.data.samples import Given, Samples
from heacore.design.quantities import SPECIFIC_STRENGTH, STRENGTH, Quantity
from heacore.errors import InputError
from heacore.model.builtin import BUILTIN, builtin_model
from heacore.model.model import Model
from heacore.model.prediction import Column
from heacore.model.stability import Stability, is_covered, passes_on_energies
from heacore.stats import rounded

MODEL_EFFORT = 2
ON_ENERGIES = "passes_on_energies"
STABILITY: dict[str, Callable[[Stability], np.ndarray]] = {
    "stable": lambda found: found.single & is_covered(found.samples.alloys),
    "one_phase_chance": lambda found: _if_known(found, found.chance),
    "driving_force": lambda found: _if_known(found, found.as_cast.max(axis=1)),
    "stable_above": lambda found: _if_known(found, found.solvus.max(axis=1)),
}
COMPARISONS = {
    ">=": operator.ge,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    "<": operator.lt,
}
_CONSTRAINT = re.compile(r"([^<>=!≥≤≠]+)([<>=!]=|=[<>]|[<>=≥≤≠])([^<>=]+)")
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+|0,\d+|\d+,\d\d?)(?:e[-+]?\d\d?)?")
_SPELLINGS = {"≥": ">=", "≤": "<=", "≠": "!=", "=": "==", "=>": ">=", "=<": "<="}


@dataclass(frozen=True)
class Constraint:
    text: str
    column: str
    comparison: str
    value: float | str
    is_stated: bool = False  # Whether it is a number that the user gave.

    def holds(self, columns: dict[str, np.ndarray]) -> np.ndarray:
        values = columns[self.column]
        if values.dtype == float:  # So that a VEC of 4.5 passes "vec <= 4.5" however its sum was ordered.
            return COMPARISONS[self.comparison](rounded(values), rounded(self.value))
        return COMPARISONS[self.comparison](values, self.value)


@dataclass(frozen=True)
class Criteria:
    """The columns on offer for a palette: descriptors, model outputs, stability, and elements in at%.

    A model's output can have conditions of its own, and elements can be summed, as in `Cr+Mn`.
    """

    models: Sequence[Model]
    elements: Sequence[str]
    conditions: Given = field(default_factory=dict)
    prices: Prices = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        models: Sequence[Model],
        elements: Sequence[str],
        conditions: Given | None = None,
        prices: Prices | None = None,
    ) -> Self:
        """Let the built-in models stand in for the targets that these models lack."""
        lacking = [name for name in BUILTIN if name not in {model.target for model in models}]
        return cls(
            [*models, *map(builtin_model, lacking)], elements, conditions or {}, checked_prices(prices)
        )

    def samples(self, alloys: Alloys) -> Samples:
        return Samples.of(alloys, self.conditions)

    @cached_property
    def example(self) -> Samples:
        return self.samples(Alloys.from_amounts([dict.fromkeys(self.elements, 1.0)]))

    @cached_property
    def _sample(self) -> dict[str, tuple[Model | None, np.dtype]]:
        plain = dict.fromkeys([*DESCRIPTORS, *self.elements], (None, np.dtype(float)))
        plain |= {name: (None, np.dtype(bool if name == "stable" else float)) for name in STABILITY}
        return plain | {
            name: (model, values.dtype)
            for model in self.models
            for name, values in outputs(model, self.example).items()
        }

    @property
    def numeric(self) -> list[str]:
        names = [name for name, (_, dtype) in self._sample.items() if dtype.kind == "f"]
        return sorted(names, key=lambda name: self._sample[name][0] is None)

    def model_behind(self, name: str) -> Model | None:
        return self._sample.get(Quantity.split(name).column, (None,))[0]

    def varies_with(self, name: str, condition: str) -> bool:
        model = self.model_behind(name)
        return bool(model and any(own.name == condition for own in model.conditions))

    def effort(self, name: str) -> int:
        """Rank a column by the time that it takes, so that quick checks can thin out the candidates."""
        if not self.model_behind(name) and (name in DESCRIPTORS or self._summed(name)):
            return 0
        return {ON_ENERGIES: 1, "stable_above": 3}.get(name, MODEL_EFFORT)

    def _summed(self, name: str) -> list[str]:
        symbols = name.split("+")
        return symbols if set(symbols) <= set(self.elements) else []

    def named(self, text: str, offered: Sequence[str]) -> str:
        """Return the one spelling of a column that the user means."""
        if text.strip() in offered:
            return text.strip()
        if re.fullmatch(r"\s*[A-Za-z]{1,2}(?:\s*\+\s*[A-Za-z]{1,2})+\s*", text):
            return "+".join(
                dict.fromkeys(find_column(symbol.strip(), self.elements) for symbol in text.split("+"))
            )
        quantity = Quantity.parse(text)
        column = find_column(quantity.column, offered)
        if idle := [name for name in quantity.conditions if not self.varies_with(column, name)]:
            raise InputError(
                f"{column} does not depend on {idle[0]} here, so '{text.strip()}' cannot be judged. Drop "
                "the @."
            )
        return quantity._replace(column=column).name

    def constraint(self, text: str) -> Constraint:
        if not (match := _CONSTRAINT.fullmatch(text.strip()[:300])):
            examples = "phase_p_SS>=0.6, structure==BCC, Cr+Mn<=35 or yield_strength@800>=400"
            raise InputError(f"Cannot read the constraint '{text}'. Write one like {examples}.")
        parts = {name: Column.parse(name, [model.target for model in self.models]) for name in self._sample}
        comparable = [
            name for name, part in parts.items() if not part or part.part not in ("set", "domain_reason")
        ]
        name = self.named(match[1], comparable)
        column = Quantity.split(name).column
        comparison = _SPELLINGS.get(match[2], match[2])
        value = match[3].strip().strip("'\"")
        model, dtype = self._sample.get(column, (None, np.dtype(float)))
        if dtype.kind == "f":
            return Constraint(text, name, comparison, _number(value, column, parts.get(column)), True)
        classes = {label.lower(): label for label in model.classes} if model else {}
        choices = {"true": 1.0, "false": 0.0} if dtype.kind == "b" else classes
        if comparison not in ("==", "!=") or value.lower() not in choices:
            raise InputError(f"In '{text}', compare {column} by == or != with one of: {', '.join(choices)}.")
        return Constraint(text, name, comparison, choices[value.lower()])

    def compute(self, samples: Samples, names: Sequence[str]) -> dict[str, np.ndarray]:
        """Return the named columns, with the other columns of the models behind them."""
        alloys = samples.alloys
        columns = {name: descriptor(alloys, name, self.prices) for name in names if name in DESCRIPTORS}
        columns |= {
            name: 100 * alloys.over(summed).sum(axis=1) for name in names if (summed := self._summed(name))
        }
        stability = Stability(samples)
        columns |= {name: STABILITY[name](stability) for name in names if name in STABILITY}
        if ON_ENERGIES in names:
            columns[ON_ENERGIES] = passes_on_energies(alloys)
        for name in names:
            if model := self.model_behind(name):
                found = outputs(model, under(samples, name))
                columns |= {Quantity(column, Quantity.split(name).at).name: x for column, x in found.items()}
        return columns


def under(samples: Samples, name: str) -> Samples:
    """Return the samples under a column's own conditions."""
    return Samples.of(samples, Quantity.split(name).conditions)


def outputs(model: Model, samples: Samples) -> dict[str, np.ndarray]:
    """Return a model's columns; for yield strength, also that over the density."""
    prediction = model(samples)
    columns = prediction.columns()
    if model.target == STRENGTH and model.unit == "MPa":
        for part, values in zip(("", "low", "high"), (prediction.value, *prediction.interval), strict=True):
            columns[Column(SPECIFIC_STRENGTH, part).name] = values / feature(samples.alloys, "density")
    return columns


def _if_known(stability: Stability, values: np.ndarray) -> np.ndarray:
    return np.where(is_covered(stability.samples.alloys), values, np.nan)


def _number(text: str, column: str, part: Column | None) -> float:
    if not _NUMBER.fullmatch(text := text.replace("−", "-")):
        raise InputError(f"{column} must be compared with a plain number, not '{text}'.")
    value = float(text.replace(",", "."))
    if part and part.part == "p" and not 0 <= value <= 1:
        raise InputError(f"{column} is a probability from 0 to 1, so {value:g} makes no sense.")
    return value
