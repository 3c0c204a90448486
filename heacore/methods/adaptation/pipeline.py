"""From training rows to generated features, and from those to models. Nothing else is seen here."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from operator import attrgetter
from typing import Any, Self

import numpy as np
from sklearn.linear_model import Ridge

from heacore.chemistry.alloys import Alloys
from heacore.chemistry.features import RICH_FEATURES, element_features
from heacore.data.samples import Samples
from heacore.data.target import Target
from heacore.learn.blend import fit_blend, fit_kernel, huber_weights, stressed
from heacore.methods.adaptation.domains import Virtual
from heacore.methods.adaptation.regressors import REGRESSORS, fit_regressor
from heacore.methods.adaptation.settings import Settings
from heacore.methods.adaptation.symbolic import (
    OPERATOR_SETS,
    Generator,
    evolve,
    filter_features,
    most_invariant,
    offered,
)
from heacore.model.expressions import Expression
from heacore.model.model import Fit
from heacore.model.outputs import NumericOutput
from heacore.model.predictors import Linear, total_response, weighted
from heacore.parallel import parallel
from heacore.progress import Progress, Rows, silent
from heacore.stats import standardizer

QUICK_TREES = 60  # Where a model is only scored.
GPF_STRESS = 16  # How often each GPF is repeated among the kernel's hundred features.
KERNEL_LENGTH, KERNEL_NOISE = 0.8, 0.05
LEVELLING_ROWS = 400


@dataclass(frozen=True)
class Adapter:
    """The filtered features and the three GPFs, found on some source rows."""

    source: Target
    target: Alloys  # A sample of the target alloys and their virtual neighbours.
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
        values = _at_usual_conditions(source, _search_scale(source, settings).encode(source.observed)[:, 0])
        initial, passed = filter_features(alloys, values, settings)
        winners, evolution = _search(alloys, values, initial, settings, seed, progress)
        candidates = {gpf: offered(best.programs, alloys, values, settings) for gpf, best in winners.items()}
        gpfs = {gpf: most_invariant(options, alloys, target, settings) for gpf, options in candidates.items()}
        sample = target.alloys[np.arange(0, len(target.alloys), len(target.alloys) // LEVELLING_ROWS + 1)]
        return cls(source, sample, initial, gpfs, candidates, evolution, passed, settings, seed)

    @property
    def feature_sets(self) -> dict[str, list[str]]:
        return {"NoGPF": self.initial, "GPFOnly": list(self.gpfs), "GPFCombined": [*self.initial, *self.gpfs]}

    @property
    def output(self) -> NumericOutput:
        return NumericOutput.for_values(
            self.source.observed, "" if self.settings.learner == "blend" else "linear"
        )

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

    def guided(self, rows: Target) -> Fit:
        """Fit the model that the GPFs guide, on the scale of `output`.

        Ours is a kernel regression in which alloys count as alike chiefly if their GPFs are.
        """
        if self.settings.learner == "regressor":
            return self.tuned(self.regressor, "GPFOnly", rows)[0]
        fit = Fit.on(RICH_FEATURES + element_features(rows.alloys), rows)  # As the unadapted learner's are.
        fit = replace(fit, features=[*fit.features, *self.gpfs], expressions=self.gpfs)
        features = fit.featurize(rows.samples)
        targets = self.output.encode(rows.observed)
        columns = fit.columns([*RICH_FEATURES, *list(self.gpfs) * GPF_STRESS]) + 2 * stressed(fit)
        smooth = partial(
            fit_kernel,
            rows.alloys,
            features,
            targets,
            columns=columns,
            seed=self.seed,
            length=KERNEL_LENGTH,
            noise=KERNEL_NOISE,
        )
        errors = (total_response(smooth(np.ones(len(rows))), features) - targets)[:, 0]
        return replace(fit, predictors=smooth(huber_weights(errors)))

    def levelled(self, rows: Target, plain: Fit) -> Fit:
        """Return the guided model, moved to the unadapted one's mean over the target.

        Nothing in the source says which of the two has the better level there, and a wrong one costs most.
        """
        guided = self.guided(rows)
        if self.settings.learner == "regressor":
            return guided
        target = Samples.of(self.target)
        gap = Linear.constant((plain(target) - guided(target)).mean())
        return replace(guided, predictors=[*guided.predictors, gap])

    def both(self, rows: Target, new: Samples) -> np.ndarray:
        """Return two columns of responses: the unadapted learner's, and the guided one's."""
        plain = fit_blend(rows, self.output, seed=self.seed, trees=QUICK_TREES)
        return np.hstack([plain(new), self.levelled(rows, plain)(new)])

    def mixed(self, rows: Target, weight: float) -> Fit:
        """Return the model to keep: `weight` of the guided one, and the rest of the unadapted."""
        if self.settings.learner == "regressor":
            return self.guided(rows)
        plain = fit_blend(rows, self.output, seed=self.seed)
        guided = self.levelled(rows, plain)
        parts = [
            weighted(part, share)
            for fit, share in ((plain, 1 - weight), (guided, weight))
            if share
            for part in fit.predictors
        ]
        return replace(guided, predictors=parts)


def _search_scale(source: Target, settings: Settings) -> NumericOutput:
    return NumericOutput.for_values(source.observed, "log" if settings.bounded else "linear")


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
    plan = [(gpf, number) for number in range(settings.generators) for gpf in OPERATOR_SETS]
    tasks = [(alloys, values, names, OPERATOR_SETS[gpf], settings, seed, number) for gpf, number in plan]
    evolution: list[dict[str, Any]] = []

    def report(place: int, first: int, *bests: float) -> None:
        gpf, number = plan[place]
        rows = [
            {"method": gpf, "repeat": number, "iteration": i, "best": best}
            for i, best in enumerate(bests, first)
        ]
        evolution.extend(rows)
        progress(
            len(evolution) / settings.generations / len(plan),
            f"Symbolic search: {place + 1} of {len(plan)}",
            rows,
        )

    # The first of each operator set runs here, so that its curve moves with each generation.
    found = [evolve(*tasks[place], partial(report, place)) for place in range(len(OPERATOR_SETS))]
    for generator in parallel(evolve, tasks[len(found) :], threads=False):
        report(len(found), 1, *generator.best_by_generation)
        found.append(generator)
    count = len(OPERATOR_SETS)
    return {
        gpf: min(found[i::count], key=attrgetter("error")) for i, gpf in enumerate(OPERATOR_SETS)
    }, evolution
