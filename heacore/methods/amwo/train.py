"""Run MTL-AMWO beside its rivals, score them once on untouched rows, and refit the winner."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from heacore.data.target import LEAST_PER_CLASS, Target
from heacore.errors import InputError
from heacore.learn.baselines import baselines
from heacore.learn.result import Problem
from heacore.learn.scoring import model_card
from heacore.learn.validation import calibrated
from heacore.methods.amwo import tables
from heacore.methods.amwo.bags import Bags
from heacore.methods.amwo.ensemble import Pool
from heacore.methods.amwo.history import History, eligible
from heacore.methods.amwo.learners import Learners
from heacore.methods.amwo.meta import MetaLearner
from heacore.methods.amwo.result import EnsembleSearch
from heacore.methods.amwo.search import METHODS, Method, Search, fittest
from heacore.methods.amwo.settings import Settings
from heacore.model.model import Model
from heacore.model.outputs import ClassOutput
from heacore.progress import Progress, silent, stage
from heacore.stats import grouped_folds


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
    groups = target.alloys.groups()
    test = grouped_folds(groups, 5, seed, target.observed)[0][1] if test is None else test
    seen = np.flatnonzero(~np.isin(groups, groups[test]))
    if settings.pool == "bags":
        pool: Pool = Bags(target, seen, settings, seed)
    else:
        pool = Learners(target, seen, settings, seed, stage(progress, 0, 0.4))
    meta = MetaLearner(pool, np.random.default_rng(seed))
    histories = eligible(library, target.data[seen], target.alloys[test], settings)
    searches = {
        name: [Search(method, meta, histories, [seed, repeat]) for repeat in range(settings.repeats)]
        for name, method in methods.items()
    }
    convergence = _race(searches, settings, stage(progress, 0.4, 0.8))

    progress(0.8, "Scoring on the test alloys")
    chosen = {name: fittest(repeats) for name, repeats in searches.items()}
    ours = next(iter(methods))
    search = searches[ours][0]
    scores, by_components, held_out = _test(target, seen, target[test], pool, chosen, seed)
    entry = search.history(target.data[seen])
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
        ensemble=pool.described(chosen[ours]),
        clusters=tables.clusters(search),
        findings=[*tables.findings(scores, search), *target.notes],
        model=_final_model(target, pool, chosen[ours], scores),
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
    measure = {"measure": "estimated accuracy" if settings.fitness == "estimated" else "measured fitness"}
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


def _test(
    target: Target, seen: np.ndarray, test: Target, pool: Pool, chosen: dict[str, np.ndarray], seed: int
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Refit each method's ensemble on the rows that it has seen, and score it once on the rest."""
    fits = pool.fits(list(chosen.values()), seen)
    classes = np.unique(target.observed)
    predicted = {
        name: classes[fit(test.samples).argmax(axis=1)] for name, fit in zip(chosen, fits, strict=True)
    }
    predicted |= baselines(target[seen], test.samples, seed=seed)
    by_components = tables.scores_by_components(test.observed, predicted, test.alloys.components)
    scores = by_components[by_components.components == tables.ALL_ALLOYS].drop(columns="components")
    scores["validation_score"] = scores.model.map(
        {name: pool.measure(choice).mean() for name, choice in chosen.items()}
    )
    held_out = test.data.identity.assign(observed=test.observed, predicted=next(iter(predicted.values())))
    return scores, by_components, held_out


def _final_model(target: Target, pool: Pool, choice: np.ndarray, scores: pd.DataFrame) -> Model:
    """Calibrate inside the rows that the search saw; then use every row."""
    output = ClassOutput.for_labels(target.observed)
    output = replace(output, lift=np.ones_like(output.lift))  # The ensemble has its own.
    card = model_card("mtl-amwo", target, scores, "Its probabilities lean towards rare classes.")
    (fit,) = pool.fits([choice], np.arange(len(target)))
    return Model(target, fit, calibrated(output, [pool.trial(choice)]), card)
