"""From training rows to generated features, and from those to models. Nothing else is seen here."""

from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter
from typing import Self

import numpy as np
from sklearn.linear_model import Ridge

from heacore.chemistry.alloys import Alloys
from heacore.data.samples import Samples
from heacore.data.target import Target
from heacore.learn.blend import PHYSICAL_COLUMNS, fit_blend, fit_kernel, stressed
from heacore.methods.adaptation.domains import Virtual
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
from heacore.model.model import Fit
from heacore.model.outputs import NumericOutput
from heacore.model.predictors import Linear
from heacore.parallel import parallel
from heacore.progress import Progress, Rows, silent
from heacore.stats import standardizer

TREES = 60
UNADAPTED_SHARE = 0.3
TREND_SHARE = 0.3  # How much of the straight-line trend in the GPFs the default model follows.


@dataclass(frozen=True)
class Adapter:
    """The filtered features and the three GPFs, found on some source rows."""

    source: Target
    initial: list[str]
    gpfs: dict[str, Expression]
    candidates: dict[str, list[Expression]]  # What the discriminator chose each GPF from.
    evolution: Rows
    filter_passed: bool
    settings: Settings
    seed: int

    @classmethod
    def find(
        cls, source: Target, target: Virtual, settings: Settings, seed: int, progress: Progress = silent
    ) -> Self:
        """Filter, evolve and discriminate."""
        alloys = source.alloys
        values = _at_usual_conditions(source, _output(source, settings).encode(source.observed)[:, 0])
        initial, passed = filter_features(alloys, values, settings)
        winners, evolution = _search(alloys, values, initial, settings, seed, progress)
        candidates = {gpf: relevant(best.programs, alloys, values, settings) for gpf, best in winners.items()}
        gpfs = {gpf: most_invariant(options, alloys, target) for gpf, options in candidates.items()}
        return cls(source, initial, gpfs, candidates, evolution, passed, settings, seed)

    @property
    def feature_sets(self) -> dict[str, list[str]]:
        return {"NoGPF": self.initial, "GPFOnly": list(self.gpfs), "GPFCombined": [*self.initial, *self.gpfs]}

    @property
    def output(self) -> NumericOutput:
        return _output(self.source, self.settings)

    @cached_property
    def regressor(self) -> str:
        """The best of the seven by cross-validation on the source rows; the paper chose on test scores."""
        if self.settings.learner == "blend":
            return "RFR"
        return min(REGRESSORS, key=lambda name: self.tuned(name, "GPFOnly", self.source)[1])

    def tuned(self, regressor: str, feature_set: str, rows: Target) -> tuple[Fit, float]:
        """Fit one of the paper's regressors, on a linear scale; also return its error in the grid search."""
        fit = Fit.on(self.feature_sets[feature_set], rows, self.gpfs)
        features = fit.featurize(rows.samples)
        groups = rows.alloys.groups()
        predictors, error = fit_regressor(
            regressor, features, rows.observed, groups, self.settings, self.seed
        )
        return replace(fit, predictors=predictors), error

    def fit(self, rows: Target) -> Fit:
        """Fit the adapted model, whose response is on the scale of `output`.

        The blend follows part of a straight line in the bounded GPFs, which carries into new alloy
        families, and corrects it with a kernel that fades away from the data. It is averaged with the
        unadapted learner.
        """
        if self.settings.learner == "regressor":
            return self.tuned(self.regressor, "GPFOnly", rows)[0]
        blend = fit_blend(rows, self.output, seed=self.seed, trees=TREES, share=UNADAPTED_SHARE)
        fit = replace(blend, features=[*blend.features, *self.gpfs], expressions=self.gpfs)
        features = fit.featurize(rows.samples)
        targets = self.output.encode(rows.observed)
        gpfs = np.arange(len(blend.features), len(fit.features))
        ones = np.ones(len(rows))
        line = np.c_[features[:, gpfs].sum(axis=1), features[:, stressed(fit)], ones]
        slope = np.linalg.lstsq(line, targets)[0][0, 0]
        trend = Linear(np.zeros(1), gpfs, np.full((len(gpfs), 1), TREND_SHARE * slope))
        share = 1 - UNADAPTED_SHARE
        columns = [*PHYSICAL_COLUMNS, *stressed(fit)]
        rest = targets - trend(features)
        kernel = fit_kernel(rows.alloys, features, rest, ones, columns=columns, seed=self.seed, share=share)
        return replace(
            fit, predictors=[replace(trend, slopes=share * trend.slopes), *kernel, *blend.predictors]
        )

    def predict(self, known: Target, new: Samples) -> np.ndarray:
        return self.output.values(self.fit(known)(new))[:, 0]


def _output(source: Target, settings: Settings) -> NumericOutput:
    return NumericOutput.for_values(source.observed, "log" if settings.learner == "blend" else "linear")


def _at_usual_conditions(source: Target, values: np.ndarray) -> np.ndarray:
    """Take out a quadratic trend in the conditions, as expressions see only the composition."""
    if not (inputs := Fit.on((), source)).features:
        return values
    features = inputs.featurize(source.samples)
    mean, scale = standardizer(features)
    scores = (features - mean) / scale
    return values - Ridge().fit(terms := np.c_[scores, scores**2], values).predict(terms) + values.mean()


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


def unadapted(known: Target, new: Samples, seed: int) -> np.ndarray:
    """Predict with the `auto` learner, which takes no notice of the target domain."""
    output = NumericOutput.for_values(known.observed)
    return output.values(fit_blend(known, output, seed=seed, trees=TREES)(new))[:, 0]
