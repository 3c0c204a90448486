"""The model: features in, calibrated predictions out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from heacore.chemistry.alloys import Alloys, Formulas
from heacore.chemistry.elements import ElementTable, element_table
from heacore.chemistry.features import feature
from heacore.data.dataset import Dataset
from heacore.errors import InputError
from heacore.model.domain import Domain
from heacore.model.expressions import Expression
from heacore.model.outputs import ClassOutput, Output
from heacore.model.predictors import Predictor, total_response

CHUNK = 4096  # Alloys at a time; bounds the memory that any prediction needs.


def compute_features(alloys: Alloys, names: Sequence[str], expressions: dict[str, Expression]) -> np.ndarray:
    return np.array([expressions[n](alloys) if n in expressions else feature(alloys, n) for n in names]).T


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A predictor of one target, with its training alloys and its card.

    Attributes:
        features: Names of the inputs: keys of `expressions`, or features from `chemistry.features`.
        card: Method, data, held-out scores and limits.
    """

    target: str
    features: Sequence[str]
    predictors: Sequence[Predictor]
    output: Output
    training: Dataset
    unit: str = ""
    card: dict[str, Any] = field(default_factory=dict)
    expressions: dict[str, Expression] = field(default_factory=dict)
    elements: ElementTable = field(default_factory=element_table)

    def __repr__(self) -> str:
        return f"Model({self.target!r}, {self.card.get('method')}, {len(self.training)} alloys)"

    @property
    def classes(self) -> Sequence[str]:
        """The classes that it tells apart; none for a numeric target."""
        return self.output.classes if isinstance(self.output, ClassOutput) else ()

    @property
    def outputs(self) -> Sequence[str]:
        return self.classes or (self.target,)

    @cached_property
    def domain(self) -> Domain:
        return Domain(self.training.alloys)

    def featurize(self, alloys: Alloys) -> np.ndarray:
        """Return an alloys × features array, on the element values that the model was trained on."""
        if alloys.table is not self.elements:
            if unknown := set(alloys.elements) - set(self.elements.symbols):
                raise InputError(f"This model has no data for {', '.join(sorted(unknown))}. Train it again.")
            alloys = replace(alloys, table=self.elements)
        return compute_features(alloys, self.features, self.expressions)

    def respond(self, features: np.ndarray) -> np.ndarray:
        """Return an alloys × outputs array of probabilities or values."""
        return self.output.values(total_response(self.predictors, features))

    def columns(self, alloys: Alloys) -> dict[str, np.ndarray]:
        distance = self.domain.distance(alloys)
        columns = self.output.columns(self.respond(self.featurize(alloys)), distance)
        columns |= self.domain.columns(alloys, distance)
        return {self.target + suffix: values for suffix, values in columns.items()}

    def predict(self, alloys: Alloys | Formulas) -> pd.DataFrame:
        """Return the target's columns, one row per alloy."""
        return predictions([self], alloys if isinstance(alloys, Alloys) else Alloys.parse(alloys))

    def save(self, folder: str | Path) -> None:
        """Write `model.json` and `arrays.npz`, in place of an earlier model but never into another's run."""
        from heacore.model.storage import save_model

        save_model(self, Path(folder))


def predictions(models: Sequence[Model], alloys: Alloys) -> pd.DataFrame:
    """Return several models' columns side by side; they share the features of each chunk."""
    chunks = [
        {name: values for model in models for name, values in model.columns(chunk).items()}
        for chunk in alloys.chunks(CHUNK)
    ]
    return pd.DataFrame({name: np.concatenate([chunk[name] for chunk in chunks]) for name in chunks[0]})
