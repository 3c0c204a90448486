"""What a search can constrain or optimize. Constraint text is parsed, never evaluated."""

import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from heacore.chemistry.alloys import Alloys, as_list
from heacore.chemistry.descriptors import DESCRIPTORS
from heacore.data.dataset import find_column
from heacore.data.samples import Given, Samples
from heacore.design.summary import Basis
from heacore.errors import InputError
from heacore.model.builtin import BUILTIN, builtin_model
from heacore.model.model import Model
from heacore.model.prediction import Column
from heacore.stats import rounded

MAX_OBJECTIVES = 4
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

    def holds(self, columns: dict[str, np.ndarray]) -> np.ndarray:
        values = columns[self.column]
        if values.dtype == float:  # So that a VEC of 4.5 passes "vec <= 4.5" however its sum was ordered.
            return COMPARISONS[self.comparison](rounded(values), rounded(self.value))
        return COMPARISONS[self.comparison](values, self.value)


@dataclass(frozen=True)
class Criteria:
    """The columns on offer for a palette: descriptors, model outputs, and each element in at%."""

    models: Sequence[Model]
    elements: Sequence[str]
    conditions: Given = field(default_factory=dict)

    @classmethod
    def of(cls, models: Sequence[Model], elements: Sequence[str], conditions: Given | None = None) -> Self:
        """Let the built-in models stand in for the targets that these models lack."""
        lacking = [name for name in BUILTIN if name not in {model.target for model in models}]
        return cls([*models, *map(builtin_model, lacking)], elements, conditions or {})

    def samples(self, alloys: Alloys) -> Samples:
        return Samples.of(alloys, self.conditions)

    @cached_property
    def _example(self) -> Samples:
        return self.samples(Alloys.from_amounts([dict.fromkeys(self.elements, 1.0)]))

    @property
    def basis(self) -> Basis:
        return Basis.of(self.models, self._example)

    @cached_property
    def _sample(self) -> dict[str, tuple[Model | None, np.dtype]]:
        plain = dict.fromkeys([*DESCRIPTORS, *self.elements], (None, np.dtype(float)))
        return plain | {
            name: (m, v.dtype) for m in self.models for name, v in m(self._example).columns().items()
        }

    @property
    def numeric(self) -> list[str]:
        names = [name for name, (_, dtype) in self._sample.items() if dtype.kind == "f"]
        return sorted(names, key=lambda name: self._sample[name][0] is None)

    def models_behind(self, names: Sequence[str]) -> list[Model]:
        return [model for model in self.models if any(self._sample[name][0] is model for name in names)]

    def constraint(self, text: str) -> Constraint:
        if not (match := _CONSTRAINT.fullmatch(text.strip()[:300])):
            examples = "phase_p_SS>=0.6 or structure==BCC"
            raise InputError(f"Cannot read the constraint '{text}'. Write one like {examples}.")
        parts = {name: Column.parse(name, [model.target for model in self.models]) for name in self._sample}
        comparable = [
            name for name, part in parts.items() if not part or part.part not in ("set", "domain_reason")
        ]
        column = find_column(match[1].strip(), comparable)
        comparison = _SPELLINGS.get(match[2], match[2])
        value = match[3].strip().strip("'\"")
        model, dtype = self._sample[column]
        if dtype.kind == "f":
            return Constraint(text, column, comparison, _number(value, column, parts[column]))
        classes = {name.lower(): name for name in model.classes} if model else {}
        choices = {"true": 1.0, "false": 0.0} if dtype.kind == "b" else classes
        if comparison not in ("==", "!=") or value.lower() not in choices:
            raise InputError(f"In '{text}', compare {column} by == or != with one of: {', '.join(choices)}.")
        return Constraint(text, column, comparison, choices[value.lower()])

    def compute(self, samples: Samples, names: Sequence[str]) -> dict[str, np.ndarray]:
        """Return the named columns, with the other columns of the models behind them."""
        alloys = samples.alloys
        columns = {name: DESCRIPTORS[name](alloys) for name in names if name in DESCRIPTORS}
        columns |= {name: 100 * alloys.over([name])[:, 0] for name in names if name in self.elements}
        for model in self.models_behind(names):
            columns |= model(samples).columns()
        return columns


def _number(text: str, column: str, part: Column | None) -> float:
    if not _NUMBER.fullmatch(text := text.replace("−", "-")):
        raise InputError(f"{column} must be compared with a plain number, not '{text}'.")
    value = float(text.replace(",", "."))
    if part and part.part == "p" and not 0 <= value <= 1:
        raise InputError(f"{column} is a probability from 0 to 1, so {value:g} makes no sense.")
    return value


@dataclass(frozen=True)
class Goals:
    criteria: Criteria
    objectives: dict[str, int]  # Column: +1 to maximize, −1 to minimize.
    constraints: list[Constraint]

    @classmethod
    def of(
        cls, criteria: Criteria, maximize: Sequence[str], minimize: Sequence[str], require: Sequence[str]
    ) -> Self:
        higher = [find_column(name, criteria.numeric) for name in as_list(maximize)]
        lower = [find_column(name, criteria.numeric) for name in as_list(minimize)]
        if both := set(higher) & set(lower):
            raise InputError(f"{', '.join(both)} cannot be both maximized and minimized. Choose one.")
        objectives = dict.fromkeys(higher, 1) | dict.fromkeys(lower, -1) or {"hardness": 1}
        if len(objectives) > MAX_OBJECTIVES:
            raise InputError(f"Choose at most {MAX_OBJECTIVES} objectives, and make the others constraints.")
        return cls(criteria, objectives, [criteria.constraint(text) for text in as_list(require)])

    @property
    def models(self) -> list[Model]:
        """Those whose data a candidate should lie within: beside the user's own, only built-ins in use."""
        own = [model for model in self.criteria.models if not model.card.builtin]
        needed = [*own, *self.criteria.models_behind(self.columns)]
        return [model for model in self.criteria.models if model in needed or not own]

    @property
    def columns(self) -> list[str]:
        return [*self.objectives, *(constraint.column for constraint in self.constraints)]
