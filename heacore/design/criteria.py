"""What a search can constrain or optimize. Constraint text is parsed, never evaluated."""

import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from heacore.chemistry.alloys import Alloys
from heacore.chemistry.descriptors import DESCRIPTORS
from heacore.data.dataset import find_column
from heacore.data.samples import Given, Samples
from heacore.design.summary import Basis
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

    def holds(self, columns: dict[str, np.ndarray]) -> np.ndarray:
        values = columns[self.column]
        if values.dtype == float:  # So that a VEC of 4.5 passes "vec <= 4.5" however its sum was ordered.
            return COMPARISONS[self.comparison](rounded(values), rounded(self.value))
        return COMPARISONS[self.comparison](values, self.value)


@dataclass(frozen=True)
class Criteria:
    """The columns on offer for a palette: descriptors, model outputs, stability, and each element in at%."""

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
        plain |= {name: (None, np.dtype(bool if name == "stable" else float)) for name in STABILITY}
        return plain | {
            name: (m, v.dtype) for m in self.models for name, v in m(self._example).columns().items()
        }

    @property
    def numeric(self) -> list[str]:
        names = [name for name, (_, dtype) in self._sample.items() if dtype.kind == "f"]
        return sorted(names, key=lambda name: self._sample[name][0] is None)

    def models_behind(self, names: Sequence[str]) -> list[Model]:
        return [
            model
            for model in self.models
            if any(self._sample.get(name, (None,))[0] is model for name in names)
        ]

    def effort(self, name: str) -> int:
        """Rank a column by the time that it takes, so that quick checks can thin out the candidates."""
        if name in DESCRIPTORS or name in self.elements:
            return 0
        return {ON_ENERGIES: 1, "stable_above": 3}.get(name, MODEL_EFFORT)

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
        stability = Stability(samples)
        columns |= {name: STABILITY[name](stability) for name in names if name in STABILITY}
        if ON_ENERGIES in names:
            columns[ON_ENERGIES] = passes_on_energies(alloys)
        for model in self.models_behind(names):
            columns |= model(samples).columns()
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
