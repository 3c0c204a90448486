"""The model: samples in, calibrated predictions out."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from heacore.chemistry.elements import ElementTable, element_table
from heacore.chemistry.energies import EnergyTable, energy_table
from heacore.chemistry.features import feature
from heacore.chemistry.thermodynamics import EVIDENCE, evidence
from heacore.data.properties import property_named
from heacore.data.samples import Condition, Samples, Source
from heacore.data.target import Target
from heacore.errors import InputError
from heacore.files import reading, save_folder, saved_files
from heacore.model.domain import Domain
from heacore.model.expressions import Expression
from heacore.model.outputs import Output
from heacore.model.prediction import Prediction
from heacore.model.predictors import Predictor, total_response
from heacore.schema import packed, stored

PROBES = 8
CHUNK = 4096  # Alloys at a time; bounds the memory that any prediction needs.


@stored("fit", "features predictors conditions expressions elements energies passed")
@dataclass(frozen=True, eq=False)
class Fit:
    """Named features, and the predictors whose sum is the raw response to them.

    Attributes:
        features: Keys of `expressions`, features of `conditions`, or those of `chemistry.features`.
        elements: The element values that it was trained on.
        energies: Those behind any features of `EVIDENCE`.
        passed: Features that the output needs too, and that end the response.
    """

    features: Sequence[str]
    predictors: Sequence[Predictor] = ()
    conditions: Sequence[Condition] = ()
    expressions: Mapping[str, Expression] = field(default_factory=dict)
    elements: ElementTable = field(default_factory=element_table)
    energies: EnergyTable | None = None
    passed: Sequence[str] = ()

    @classmethod
    def on(
        cls, names: Sequence[str], target: Target, expressions: Mapping[str, Expression] | None = None
    ) -> Fit:
        """Return a fit without predictors, on these features and then those of the target's conditions."""
        conditions = [condition for condition in target.conditions if condition.varies]
        features = [*names, *(name for condition in conditions for name in condition.features)]
        return cls(features, (), conditions, {n: e for n, e in (expressions or {}).items() if n in names})

    def with_evidence(self) -> Fit:
        return replace(self, features=[*self.features, *EVIDENCE], energies=energy_table())

    def featurize(self, samples: Samples) -> np.ndarray:
        """Return a samples × features array."""
        alloys = samples.alloys
        if alloys.table is not self.elements:
            if unknown := set(alloys.elements) - set(self.elements.symbols):
                raise InputError(f"This model has no data for {', '.join(sorted(unknown))}. Train it again.")
            alloys = replace(alloys, table=self.elements)
        known = {name: expression(alloys) for name, expression in self.expressions.items()}
        known |= evidence(self.energies, alloys) if self.energies else {}
        for condition in self.conditions:
            known |= condition.encode(samples)
        ready = alloys.computed | known
        return np.array([ready[name] if name in ready else feature(alloys, name) for name in self.features]).T

    def respond(self, features: np.ndarray) -> np.ndarray:
        response = total_response(self.predictors, features)
        return np.hstack([response, features[:, self.columns(self.passed)]]) if self.passed else response

    def columns(self, names: Sequence[str]) -> list[int]:
        return list(map(self.features.index, names))

    def __call__(self, samples: Samples) -> np.ndarray:
        if self not in samples.computed:
            samples.computed[self] = self.respond(self.featurize(samples))
        return samples.computed[self]


@stored("card", "method data scores limits builtin")
@dataclass(frozen=True)
class Card:
    """What a user should know of a model: its method, its data, its held-out scores and its limits."""

    method: str
    data: str
    scores: pd.DataFrame
    limits: Sequence[str] = ()
    builtin: bool = False


@stored("model", "training fit output card")
@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A predictor of one target. Models that are outputs of one `fit` share its work."""

    training: Target
    fit: Fit
    output: Output
    card: Card

    def __repr__(self) -> str:
        return f"Model({self.target!r}, {self.card.method}, {len(self.training)} rows)"

    @property
    def target(self) -> str:
        return self.training.name

    @property
    def unit(self) -> str:
        return self.training.unit

    @property
    def classes(self) -> Sequence[str]:
        """The classes that it tells apart; none for a numeric target."""
        return self.output.classes

    @property
    def outputs(self) -> Sequence[str]:
        return self.classes or (self.target,)

    @property
    def conditions(self) -> Sequence[Condition]:
        """The conditions that change its predictions."""
        return self.fit.conditions

    @cached_property
    def domain(self) -> Domain:
        known = property_named(self.target)
        relevant = (
            known.conditions if known else ("processing",) if self.classes else ("temperature", "processing")
        )
        recorded = [condition.name for condition in self.training.conditions]
        unrecorded = [Condition.unrecorded(name) for name in relevant if name not in recorded]
        return Domain(self.training.alloys, [*self.training.conditions, *unrecorded])

    def respond(self, features: np.ndarray) -> np.ndarray:
        """Return a samples × outputs array of probabilities or values."""
        return self.output.values(self.fit.respond(features))

    def __call__(self, samples: Samples) -> Prediction:
        return self.output.prediction(self.target, self.fit(samples), *self.domain.assess(samples))

    def predict(self, alloys: Source) -> pd.DataFrame:
        """Return the target's columns, one row per alloy."""
        return predictions([self], Samples.of(alloys))

    def save(self, folder: str | Path) -> None:
        """Write `model.json` and `arrays.npz`, in place of an earlier model but never into another's run."""
        files = self.files()
        earlier = saved_files(folder) / "model.json"
        with reading(earlier):
            is_own_run = earlier.with_name("result.json").exists() and earlier.exists()
            if is_own_run and earlier.read_bytes() == files["model.json"]:
                return
        save_folder(Path(folder), files, check=_spare_a_run)

    def files(self) -> dict[str, bytes]:
        return packed("model", {"model": self, "probes": self.probe().tolist()})

    def probe(self) -> np.ndarray:
        """Return a few predictions, which are saved with it and replayed when it is opened."""
        return self.output.values(self.fit(self.training.samples[:: 1 + len(self.training) // PROBES]))


def _spare_a_run(folder: Path) -> None:
    if (folder / "result.json").exists():
        raise InputError(f"'{folder}' holds a run of another model. Choose another folder.")


def predictions(models: Sequence[Model], samples: Samples, **leading: Sequence[str]) -> pd.DataFrame:
    """Return several models' columns side by side, and then the conditions that they took."""
    chunks = [
        {name: values for model in models for name, values in model(chunk).columns().items()}
        for chunk in samples.chunks(CHUNK)
    ]
    columns = {name: np.concatenate([chunk[name] for chunk in chunks]) for name in chunks[0]}
    for condition in (condition for model in models for condition in model.conditions):
        columns.setdefault(condition.name, condition.values(samples).copy())
    return pd.DataFrame(leading | columns, copy=False)
