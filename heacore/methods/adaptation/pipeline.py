"""From training rows to generated features, and from those to models. Nothing else is seen here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter
from typing import Any, Self

import numpy as np

from heacore.chemistry.alloys import Alloys
from heacore.data.target import Target
from heacore.learn.blend import PHYSICAL_COLUMNS, fit_blend, fit_kernel
from heacore.methods.adaptation.domains import Measured, Virtual
from heacore.methods.adaptation.regressors import REGRESSORS, fit_regressor
from heacore.methods.adaptation.settings import Settings
from heacore.methods.adaptation.symbolic import (
    OPERATOR_SETS,
    Generator,
    evolve,
    filter_features,
    most_invariant,
    relevant,
)
from heacore.model.expressions import Expression
from heacore.model.model import Model, compute_features
from heacore.model.outputs import HeldOut, NumericOutput
from heacore.model.predictors import Linear, Predictor, total_response
from heacore.parallel import parallel
from heacore.progress import Progress, Rows, silent

TREES = 60
UNADAPTED_SHARE = 0.3
TREND_SHARE = 0.3  # How much of the straight-line trend in the GPFs the default model follows.


@dataclass(frozen=True)
class Learned:
    """A fitted model that is not yet calibrated."""

    features: Sequence[str]
    predictors: Sequence[Predictor]
    expressions: dict[str, Expression]
    output: NumericOutput

    def __call__(self, alloys: Alloys) -> np.ndarray:
        features = compute_features(alloys, self.features, self.expressions)
        return self.output.values(total_response(self.predictors, features))[:, 0]

    def model(self, target: Target, card: dict[str, Any], held_out: HeldOut | None = None) -> Model:
        """Wrap the fit as a Model. Its intervals have no width unless held-out values calibrate them."""
        output = self.output
        if held_out:
            output = output.calibrated([replace(held_out, raw=output.encode(held_out.raw))])
        return Model(
            target.name,
            self.features,
            self.predictors,
            output,
            target.training,
            target.unit,
            card,
            self.expressions,
        )


@dataclass(frozen=True)
class Adapter:
    """The filtered features and the three GPFs, found on some source rows."""

    source: Measured
    initial: list[str]
    gpfs: dict[str, Expression]
    candidates: dict[str, list[Expression]]  # What the discriminator chose each GPF from.
    evolution: Rows
    filter_passed: bool
    settings: Settings
    seed: int

    @classmethod
    def find(
        cls, source: Measured, target: Virtual, settings: Settings, seed: int, progress: Progress = silent
    ) -> Self:
        """Filter, evolve and discriminate."""
        output = NumericOutput.for_values(source.values, "linear" if settings.as_published else "log")
        alloys, values = source.alloys, output.encode(source.values)[:, 0]
        initial, passed = filter_features(alloys, values, settings)
        winners, evolution = _search(alloys, values, initial, settings, seed, progress)
        candidates = {gpf: relevant(best.programs, alloys, values, settings) for gpf, best in winners.items()}
        gpfs = {gpf: most_invariant(options, alloys, target) for gpf, options in candidates.items()}
        return cls(source, initial, gpfs, candidates, evolution, passed, settings, seed)

    @property
    def feature_sets(self) -> dict[str, list[str]]:
        return {"NoGPF": self.initial, "GPFOnly": list(self.gpfs), "GPFCombined": [*self.initial, *self.gpfs]}

    @cached_property
    def regressor(self) -> str:
        """The best of the seven by cross-validation on the source rows; the paper chose on test scores."""
        if not self.settings.as_published:
            return "RFR"
        return min(REGRESSORS, key=lambda name: self.tuned(name, "GPFOnly", self.source)[1])

    def tuned(self, regressor: str, feature_set: str, rows: Measured) -> tuple[Learned, float]:
        """Fit one of the paper's regressors; also return its error in the grid search."""
        names, groups = self.feature_sets[feature_set], rows.alloys.groups()
        features = compute_features(rows.alloys, names, self.gpfs)
        predictors, error = fit_regressor(regressor, features, rows.values, groups, self.settings, self.seed)
        gpfs = {} if feature_set == "NoGPF" else self.gpfs
        return Learned(names, predictors, gpfs, NumericOutput.for_values(rows.values, "linear")), error

    def fit(self, rows: Measured) -> Learned:
        """Fit the adapted model: as published, the regressor on the GPFs alone.

        The default follows part of a straight line in the bounded GPFs, which carries into new
        alloy families, and corrects it with a kernel that fades away from the data. It is
        averaged with the unadapted learner.
        """
        if self.settings.as_published:
            return self.tuned(self.regressor, "GPFOnly", rows)[0]
        output = NumericOutput.for_values(rows.values, "log")
        alloys, targets, ones = rows.alloys, output.encode(rows.values), np.ones(len(rows.values))
        plain, blend = fit_blend(alloys, targets, seed=self.seed, trees=TREES, share=UNADAPTED_SHARE)
        names, share = [*plain, *self.gpfs], 1 - UNADAPTED_SHARE
        features, gpfs = compute_features(alloys, names, self.gpfs), np.arange(len(plain), len(names))
        slope = np.linalg.lstsq(np.c_[features[:, gpfs].sum(axis=1), ones], targets)[0][0, 0]
        trend = Linear(np.zeros(1), gpfs, np.full((len(gpfs), 1), TREND_SHARE * slope))
        rest = targets - trend(features)
        kernel = fit_kernel(
            alloys, features, rest, ones, columns=PHYSICAL_COLUMNS, seed=self.seed, share=share
        )
        return Learned(
            names, [replace(trend, slopes=share * trend.slopes), *kernel, *blend], self.gpfs, output
        )


def _search(
    alloys: Alloys, values: np.ndarray, names: list[str], settings: Settings, seed: int, progress: Progress
) -> tuple[dict[str, Generator], Rows]:
    """Return the generator that Ridge prefers for each operator set, and every search's curve."""
    plan = [(gpf, fold) for fold in range(settings.generators) for gpf in OPERATOR_SETS]
    tasks = [(alloys, values, names, OPERATOR_SETS[gpf], settings, seed, fold) for gpf, fold in plan]
    generators = parallel(evolve, tasks, threads=False)
    winners: dict[str, Generator] = {}
    evolution = []
    for done, ((gpf, fold), generator) in enumerate(zip(plan, generators, strict=True), 1):
        winners[gpf] = min(winners.get(gpf, generator), generator, key=attrgetter("error"))
        curve = [
            {"method": gpf, "repeat": fold, "iteration": generation, "best": best}
            for generation, best in enumerate(generator.best_by_generation, 1)
        ]
        evolution += curve
        progress(done / len(plan), f"Symbolic search: {done} of {len(plan)}", curve)
    return winners, evolution


def unadapted(rows: Measured, seed: int) -> Learned:
    """Fit the `auto` learner, which takes no notice of the target domain."""
    output = NumericOutput.for_values(rows.values)
    return Learned(*fit_blend(rows.alloys, output.encode(rows.values), seed=seed, trees=TREES), {}, output)
