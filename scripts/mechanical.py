"""The recipes of the built-in hardness, strength and ductility models."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from heacore.data import reference
from heacore.data.dataset import Dataset
from heacore.data.target import Target
from heacore.learn.auto import fit_and_try
from heacore.learn.blend import fit_blend
from heacore.learn.mechanical import CONVERTED, fit_ductility, fit_strength
from heacore.learn.scoring import model_card
from heacore.learn.validation import calibrated, summarize
from heacore.model.mechanical import DuctilityOutput, StrengthOutput
from heacore.model.model import Fit, Model
from heacore.model.outputs import NumericOutput
from heacore.stats import COVERAGE

CONVERTED_WEIGHT = 0.1
BULK = "It is for bulk alloys. Grain size and the details of a route are unknown to it."


@dataclass(frozen=True)
class Recipe:
    """The measured rows, and after them any that are converted from another property."""

    rows: Target
    output: NumericOutput
    learner: Callable[..., Fit]
    limit: str
    other_routes: float = 1.0  # Their weight beside castings.

    @property
    def converted(self) -> np.ndarray:
        return self.rows.data.table[CONVERTED].to_numpy(bool)

    @property
    def weights(self) -> np.ndarray:
        cast = (self.rows.data.table.processing == "cast").to_numpy()
        return np.where(self.converted, CONVERTED_WEIGHT, 1) * np.where(cast, 1, self.other_routes)

    def train(self) -> Model:
        measured = self.rows[~self.converted]
        fit, trials = fit_and_try(
            self.rows, self.output, self.weights, 0, len(measured), learner=self.learner
        )
        output = replace(self.output, aim=_assured(len(set(measured.alloys.systems()))))
        scores, _, _ = summarize(trials, output, measured)
        card = replace(model_card("auto", measured, scores, BULK, self.limit), builtin=True)
        return Model(measured, fit, calibrated(output, trials), card)


def _assured(systems: int) -> float:
    """Return the held-out coverage that assures 90% with 95% confidence, if each system is one draw."""
    return COVERAGE + 1.645 * (COVERAGE * (1 - COVERAGE) / systems) ** 0.5


def _rows(data: Dataset, name: str, converted: pd.DataFrame | None = None) -> Target:
    target = Target.of(data, name)
    marks = {CONVERTED: False} | {column: data.table[column] for column in data.table.filter(["stopped"])}
    target = replace(target, data=replace(target.data, table=target.data.table.assign(**marks)))
    return target if converted is None else target.joined(Dataset.of(converted.assign(**{CONVERTED: True})))


def _converted(cold: pd.DataFrame, name: str, into: str) -> pd.DataFrame:
    """Return one property from the other, by the power law that the alloys with both follow."""
    pairs = np.log(cold[[name, into]].dropna())
    slope = pairs[into].std() / pairs[name].std()
    alone = cold[cold[into].isna()]
    logs = pairs[into].mean() + slope * (np.log(alone[name]) - pairs[name].mean())
    return alone[["formula", "processing"]].assign(**{into: np.exp(logs)}).dropna()


def recipes() -> dict[str, Recipe]:
    hardness, strength, ductility = map(
        reference.reference_dataset, ("Hardness, any processing", "Yield strength", "Ductility")
    )
    cold = reference.cold_by_route().fillna({"processing": "cast"})
    return {
        "yield_strength": Recipe(
            _rows(strength, "yield_strength", _converted(cold, "hardness", "yield_strength")),
            StrengthOutput("log", 1e-9, 5000),
            fit_strength,
            "Strength ends at the mean melting point, which lies well above the solidus near a eutectic.",
        ),
        "hardness": Recipe(
            _rows(hardness, "hardness", _converted(cold, "yield_strength", "hardness")),
            NumericOutput.for_values(hardness.table.hardness.to_numpy()),
            fit_blend,
            "It is for room temperature.",
            other_routes=0.3,
        ),
        "ductility": Recipe(
            _rows(ductility, "ductility"),
            DuctilityOutput("root", 0.1, 200),
            fit_ductility,
            "In compression, 50% means that the sample does not break. Ductility in tension depends on "
            "much that it cannot see.",
        ),
    }
