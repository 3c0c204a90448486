"""What a search wants: objectives, constraints, and the checks that those imply."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from heacore.chemistry.alloys import as_list
from heacore.chemistry.phases import FORMS, LATTICES, NAMED, PHASE_WORDS, read_phase_label
from heacore.data.conditions import read_temperature
from heacore.data.properties import ZERO_CELSIUS
from heacore.data.samples import Samples
from heacore.design.criteria import ON_ENERGIES, Constraint, Criteria, under
from heacore.design.summary import Basis
from heacore.errors import InputError
from heacore.model.casting import POSSIBLE
from heacore.model.model import Model
from heacore.model.prediction import Column

MAX_OBJECTIVES = 4
_ONE_PHASE = {("phase", "SS"), ("stable", 1.0), *(("structure", lattice) for lattice in LATTICES)}
_CHANCES = {Column(target, "p", str(label)).name for target, label in _ONE_PHASE}
STABILITY_CHECK = (
    Constraint("one phase by the computed energies", ON_ENERGIES, "==", 1.0),
    Constraint("one phase as cast (P ≥ 0.7)", "one_phase_chance", ">=", 0.7),
)


@dataclass(frozen=True)
class Goals:
    criteria: Criteria
    objectives: dict[str, int]  # Column: +1 to maximize, −1 to minimize.
    constraints: list[Constraint]

    @classmethod
    def of(
        cls,
        criteria: Criteria,
        maximize: Sequence[str] = (),
        minimize: Sequence[str] = (),
        require: Sequence[str] = (),
        stable: bool | None = None,
        stable_at: float | None = None,
        forbid: Sequence[str] = (),
        seek: Sequence[str] = (),
    ) -> Self:
        """Check the user's choices; `screening.search` describes them."""
        higher = [criteria.named(name, criteria.numeric) for name in as_list(maximize)]
        lower = [criteria.named(name, criteria.numeric) for name in as_list(minimize)]
        if both := set(higher) & set(lower):
            raise InputError(f"{', '.join(both)} cannot be both maximized and minimized. Choose one.")
        objectives = dict.fromkeys(higher, 1) | dict.fromkeys(lower, -1) or {"hardness": 1}
        if len(objectives) > MAX_OBJECTIVES:
            raise InputError(f"Choose at most {MAX_OBJECTIVES} objectives, and make the others constraints.")
        constraints = [criteria.constraint(text) for text in as_list(require)]
        if stable is None:
            stable = stable_at is not None or _wants_one_phase(constraints, higher)
        if stable and seek:
            raise InputError(
                "An alloy cannot be one solid solution and also hold a named phase. Drop one of them."
            )
        constraints += [*STABILITY_CHECK * stable, *_in_service(stable_at), *_named(forbid, seek)]
        return cls(criteria, objectives, constraints)

    @property
    def models(self) -> list[Model]:
        """Those whose predictions a row holds: the phases, the user's own, and the properties in the goals.

        Hardness stands in if the goals name neither a built-in property nor the cost.
        """
        behind = [model for model in map(self.criteria.model_behind, self.columns) if model]
        has_property = "cost" in self.columns or any(m.card.builtin and not m.classes for m in behind)
        return [
            model
            for model in self.criteria.models
            if model in behind
            or model.classes
            or not model.card.builtin
            or (model.target == "hardness" and not has_property)
        ]

    @property
    def basis(self) -> Basis:
        return Basis.of(self.models, self.criteria.example)

    def reasons(self, samples: Samples) -> list[np.ndarray]:
        """Say why samples lie outside the data. Beside the user's models, only built-ins in use count."""
        own = [model for model in self.models if not model.card.builtin]
        used = [(model, name) for name in self.columns if (model := self.criteria.model_behind(name))]
        others = [(model, "") for model in own or self.models if model not in dict(used)]
        return [model.domain.assess(under(samples, name))[1] for model, name in used + others]

    def within_data(self, samples: Samples) -> np.ndarray:
        return np.all([reason == "" for reason in self.reasons(samples)], axis=0)

    @property
    def limited(self) -> list[str]:
        """The numeric columns that the user has put limits on."""
        names = [c.column for c in self.constraints if c.is_stated]
        return list(dict.fromkeys(names))

    @property
    def columns(self) -> list[str]:
        return [*self.objectives, *(constraint.column for constraint in self.constraints)]


def _wants_one_phase(constraints: Sequence[Constraint], maximized: Sequence[str]) -> bool:
    equal = {(c.column, c.value) for c in constraints if c.comparison == "=="}
    likely = {c.column for c in constraints if c.comparison in (">", ">=") and float(c.value) >= 0.5}
    duplex = ("structure", "FCC+BCC") in equal or Column("structure", "p", "FCC+BCC").name in likely
    return bool(equal & _ONE_PHASE or _CHANCES & {*likely, *maximized}) and not duplex


def _in_service(temperature: float | None) -> Iterator[Constraint]:
    if temperature is not None:
        celsius = read_temperature(temperature)
        yield Constraint(f"solid at {celsius:g} °C", "melting_point", ">", celsius + ZERO_CELSIUS)
        yield Constraint(f"one phase at {celsius:g} °C", "stable_above", "<=", celsius)


def _named(forbid: Sequence[str], seek: Sequence[str]) -> Iterator[Constraint]:
    unwanted, wanted = ([_phase(text) for text in as_list(names)] for names in (forbid, seek))
    if both := set(unwanted) & set(wanted):
        raise InputError(f"{both.pop()} cannot be both forbidden and asked for. Choose one.")
    for name in unwanted:
        yield Constraint(f"no {PHASE_WORDS[name]}", Column(FORMS, "p", name).name, "<", POSSIBLE)
    for name in wanted:
        yield Constraint(f"with {PHASE_WORDS[name]}", Column(FORMS, "p", name).name, ">", 0.5)


def _phase(text: str) -> str:
    found = read_phase_label(text).found
    if len(found) != 1 or found[0] not in NAMED:
        raise InputError(f"There is no named phase '{text}'. Choose from: {', '.join(NAMED)}.")
    return found[0]
