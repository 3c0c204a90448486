"""Run MTL-AMWO beside its rivals, score them once on untouched rows, and refit the winner."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from heacore.data.target import LEAST_PER_CLASS, Target
from heacore.errors import InputError
from heacore.learn.baselines import baselines
from heacore.learn.result import Problem
from heacore.learn.scoring import model_card
from heacore.learn.validation import Learner, calibrated, cross_validate
from heacore.methods.amwo import tables
from heacore.methods.amwo.ensemble import Bags, Validator, decode
from heacore.methods.amwo.history import History, eligible
from heacore.methods.amwo.meta import MetaLearner
from heacore.methods.amwo.result import EnsembleSearch
from heacore.methods.amwo.search import FINALISTS, METHODS, Method, Search
from heacore.methods.amwo.settings import Settings
from heacore.model.model import Model
from heacore.model.outputs import ClassOutput
from heacore.parallel import parallel
from heacore.progress import Progress, silent, stage
from heacore.stats import grouped_folds

RANDOM_SEARCH = "Random search"


@dataclass(frozen=True)
class Partition:
    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray

    @classmethod
    def of(cls, target: Target, seed: int, test: np.ndarray | None = None) -> "Partition":
        """Split 60/20/20 by class, keeping repeats of a composition together."""
        groups = target.data.alloys.groups()
        labels = target.observed
        test = grouped_folds(groups, 5, seed, labels)[0][1] if test is None else test
        rest = np.flatnonzero(~np.isin(groups, groups[test]))
        train, validation = grouped_folds(groups[rest], 4, seed, labels[rest])[0]
        return cls(rest[train], rest[validation], test)

    @property
    def seen(self) -> np.ndarray:
        return np.sort(np.r_[self.train, self.validation])


class Choice(NamedTuple):
    slots: np.ndarray
    score: float  # On the validation rows.


def train_mtl_amwo(
    target: Target,
    settings: Settings,
    library: Sequence[History],
    *,
    seed: int = 0,
    test: np.ndarray | None = None,
    methods: Mapping[str, Method] = METHODS,
    progress: Progress = silent,
) -> tuple[EnsembleSearch, History]:
    """Return the result, and the entry that this run adds to the history library.

    Args:
        test: Rows to hold out, in place of a random fifth.
        methods: Searches to compare. The first one's ensemble becomes the model.
    """
    _check(target)
    split = Partition.of(target, seed, test)
    rng = np.random.default_rng(seed)
    bags = Bags.draw(target, split.train, settings, rng)
    measure = Validator(bags, split.validation, stage(progress, 0, 0.3))
    meta = MetaLearner(measure, bags.statistics(), rng)
    seen = target.data[split.seen]
    histories = eligible(library, seen, target.alloys[split.test], settings)
    searches = {
        name: [Search(method, measure, meta, histories, [seed, repeat]) for repeat in range(settings.repeats)]
        for name, method in methods.items()
    }
    convergence = _race(searches, settings, stage(progress, 0.3, 0.85))

    progress(0.85, "Scoring on the test alloys")
    chosen = _choose(searches, measure, meta, rng)
    ours = next(iter(methods))
    search = searches[ours][0]
    scores, by_components, held_out = _test(target, split, bags, chosen, seed)
    entry = search.history(seen)
    result = EnsembleSearch(
        problem=Problem.of(target, seed),
        search=settings,
        histories=[history.key for history in histories],
        history_entry=entry.key,
        scores=scores,
        by_components=by_components,
        held_out=held_out,
        convergence=convergence,
        meta_learner=pd.DataFrame(meta.check),
        transfer=tables.transfers(searches),
        ensemble=tables.ensemble(chosen[ours].slots, bags),
        clusters=tables.clusters(search),
        findings=[*tables.findings(scores, search), *target.notes],
        model=_final_model(target, split.seen, partial(bags.fit, chosen[ours].slots), scores, seed),
    )
    return result, entry


def _check(target: Target) -> None:
    if target.numeric:
        raise InputError(f"MTL-AMWO predicts classes, but '{target.name}' is numeric. Use the auto method.")
    if rare := target.rare_classes():
        listing = ", ".join(f"{label} has {count}" for label, count in rare.items())
        raise InputError(
            f"A class is too small to split: {listing}, and each needs {LEAST_PER_CLASS} different alloys. "
            "Add alloys, merge the class into another, or leave it out with 'skip rare classes'."
        )


def _race(searches: dict[str, list[Search]], settings: Settings, progress: Progress) -> pd.DataFrame:
    """Advance every search in step, so that the curves grow together at equal budgets."""
    measure = {
        "measure": "estimated accuracy" if settings.fitness == "estimated" else "measured balanced accuracy"
    }
    curves = []
    for iteration in range(1, settings.iterations + 1):
        rows = [
            {"method": name, "repeat": repeat, "iteration": iteration, "best": search.step()} | measure
            for name, runs in searches.items()
            for repeat, search in enumerate(runs)
        ]
        progress(iteration / settings.iterations, f"Iteration {iteration} of {settings.iterations}", rows)
        curves += rows
    return pd.DataFrame(curves)


def _choose(
    searches: dict[str, list[Search]], measure: Validator, meta: MetaLearner, rng: np.random.Generator
) -> dict[str, Choice]:
    """Return each method's best measured ensemble, and that of a random search with the same budget."""
    s = measure.settings
    candidates = {name: [search.finalists() for search in repeats] for name, repeats in searches.items()}
    budget = s.repeats * (FINALISTS if s.fitness == "estimated" else s.population * s.iterations)
    candidates[RANDOM_SEARCH] = [rng.random((budget, 4 * s.slots))]
    return {name: _best(np.vstack([meta.samples, *found]), measure) for name, found in candidates.items()}


def _best(positions: np.ndarray, measure: Validator) -> Choice:
    scores = np.concatenate([measure(positions[i : i + 100]) for i in range(0, len(positions), 100)])
    return Choice(decode(positions[[scores.argmax()]], measure.settings)[0], float(scores.max()))


def _test(
    target: Target, split: Partition, bags: Bags, chosen: dict[str, Choice], seed: int
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Refit each method's ensemble on the rows that it has seen, and score it once on the rest."""
    test = target[split.test]
    fits = parallel(bags.fit, [(choice.slots, split.seen) for choice in chosen.values()])
    classes = np.unique(target.observed)
    predicted = {
        name: classes[fit(test.samples).argmax(axis=1)] for name, fit in zip(chosen, fits, strict=True)
    }
    predicted |= baselines(target[split.seen], test.samples, seed=seed)
    by_components = tables.scores_by_components(test.observed, predicted, test.alloys.components)
    scores = by_components[by_components.components == tables.ALL_ALLOYS].drop(columns="components")
    scores["validation_score"] = scores.model.map({name: choice.score for name, choice in chosen.items()})
    held_out = test.data.identity.assign(observed=test.observed, predicted=next(iter(predicted.values())))
    return scores, by_components, held_out


def _final_model(
    target: Target, seen: np.ndarray, learner: Learner, scores: pd.DataFrame, seed: int
) -> Model:
    """Calibrate by cross-validation inside the training and validation rows; then use every row."""
    folds = grouped_folds(target.alloys.groups()[seen], 4, seed, target.observed[seen])
    trials = cross_validate(
        learner, target, {"": [(seen[train], seen[test]) for train, test in folds]}, plain=None
    )
    output = ClassOutput.for_labels(target.observed)
    output = replace(output, lift=np.ones_like(output.lift))  # The bags are balanced already.
    lean = "Its bags are class-balanced, so its probabilities lean towards rare classes."
    card = model_card("mtl-amwo", target, scores, lean)
    return Model(target, learner(np.arange(len(target))), calibrated(output, trials), card)
