"""Run MTL-AMWO beside its rivals, score them once on untouched rows, and refit the winner."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from heacore.data.target import LEAST_PER_CLASS, Target, rare_classes
from heacore.errors import InputError
from heacore.learn.baselines import baselines
from heacore.learn.scoring import model_card
from heacore.methods.amwo import tables
from heacore.methods.amwo.ensemble import Bags, Validator, decode, feature_names
from heacore.methods.amwo.history import History, eligible
from heacore.methods.amwo.meta import MetaLearner
from heacore.methods.amwo.search import FINALISTS, METHODS, Method, Search
from heacore.methods.amwo.settings import Settings
from heacore.model import Model, Result
from heacore.model.outputs import HeldOut
from heacore.parallel import parallel
from heacore.progress import Progress, silent, stage
from heacore.stats import grouped_folds

RANDOM_SEARCH = "Random search"


@dataclass(frozen=True)
class Split:
    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray

    @classmethod
    def of(cls, target: Target, seed: int, test: np.ndarray | None = None) -> "Split":
        """Split 60/20/20 by class, keeping repeats of a composition together."""
        groups, labels = target.data.alloys.groups(), target.observed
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
) -> tuple[Result, History]:
    """Return the result, and the entry that this run adds to the history library.

    Args:
        test: Rows to hold out, in place of a random fifth.
        methods: Searches to compare. The first one's ensemble becomes the model.
    """
    _check(target)
    split, rng, alloys = Split.of(target, seed, test), np.random.default_rng(seed), target.data.alloys
    bags = Bags.draw(alloys, np.unique(target.observed, return_inverse=True)[1], split.train, settings, rng)
    measure = Validator(bags, split.validation, stage(progress, 0, 0.3))
    meta = MetaLearner(measure, bags.statistics(), rng)
    seen = target.training[split.seen]
    histories = eligible(library, seen, alloys[split.test], settings)
    searches = {
        name: [Search(method, measure, meta, histories, [seed, repeat]) for repeat in range(settings.repeats)]
        for name, method in methods.items()
    }
    convergence = _race(searches, settings, stage(progress, 0.3, 0.85))

    progress(0.85, "Scoring on the test alloys")
    chosen, ours = _choose(searches, measure, meta, rng), next(iter(methods))
    search, slots = searches[ours][0], chosen[ours].slots
    found = _test(target, split, bags, chosen, seed) | {
        "convergence": convergence,
        "meta_learner": pd.DataFrame(meta.check),
        "transfer": tables.transfers(searches),
        "ensemble": tables.ensemble(slots, bags),
        "clusters": tables.clusters(search),
    }
    entry = search.history(seen)
    recorded = target.record(seed) | asdict(settings)
    recorded |= {"histories": [history.key for history in histories], "history_entry": entry.key}
    findings = tables.findings(found["scores"], search) + target.findings()
    model = _final_model(target, split, bags, slots, found["scores"], seed)
    return Result("mtl-amwo", found, recorded, findings, model), entry


def _check(target: Target) -> None:
    if target.numeric:
        raise InputError(f"MTL-AMWO predicts classes, but '{target.name}' is numeric. Use the auto method.")
    if rare := rare_classes(target):
        listing = ", ".join(f"{label} has {count}" for label, count in rare.items())
        raise InputError(
            f"A class is too small to split: {listing}, and each needs {LEAST_PER_CLASS} different alloys. "
            "Add alloys, merge the class into another, or leave it out with 'skip rare classes'."
        )


def _race(searches: dict[str, list[Search]], settings: Settings, progress: Progress) -> pd.DataFrame:
    """Advance every search in step, so that the curves grow together at equal budgets."""
    measure = {"measure": "estimated accuracy" if settings.as_published else "measured balanced accuracy"}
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
    budget = s.repeats * (FINALISTS if s.as_published else s.population * s.iterations)
    candidates[RANDOM_SEARCH] = [rng.random((budget, 4 * s.slots))]
    return {name: _best(np.vstack([meta.samples, *found]), measure) for name, found in candidates.items()}


def _best(positions: np.ndarray, measure: Validator) -> Choice:
    scores = np.concatenate([measure(positions[i : i + 100]) for i in range(0, len(positions), 100)])
    return Choice(decode(positions[[scores.argmax()]], measure.settings)[0], float(scores.max()))


def _test(
    target: Target, split: Split, bags: Bags, chosen: dict[str, Choice], seed: int
) -> dict[str, pd.DataFrame]:
    """Refit each method's ensemble on the rows that it has seen, and score it once on the rest."""
    alloys, labels, test = target.data.alloys, target.observed, split.test
    forests = parallel(bags.forest, [(choice.slots, split.seen) for choice in chosen.values()])
    predicted = {
        name: np.unique(labels)[forest(bags.features[test]).argmax(axis=1)]
        for name, forest in zip(chosen, forests, strict=True)
    }
    predicted |= baselines(alloys[split.seen], labels[split.seen], alloys[test], seed=seed)
    by_components = tables.scores_by_components(labels[test], predicted, alloys.components[test])
    scores = by_components[by_components.components == tables.ALL_ALLOYS].drop(columns="components")
    scores["validation_score"] = scores.model.map({name: choice.score for name, choice in chosen.items()})
    held_out = target.data[test].identity.assign(observed=labels[test])
    held_out["predicted"] = next(iter(predicted.values()))
    return {"scores": scores, "by_components": by_components, "held_out": held_out}


def _final_model(
    target: Target, split: Split, bags: Bags, slots: np.ndarray, scores: pd.DataFrame, seed: int
) -> Model:
    """Calibrate by cross-validation inside the training and validation rows; then use every row."""
    labels, seen = target.observed, split.seen
    folds = grouped_folds(target.data.alloys.groups()[seen], 4, seed, labels[seen])
    fits, checks = [seen[train] for train, _ in folds], [seen[test] for _, test in folds]
    *forests, final = parallel(bags.forest, [(slots, rows) for rows in [*fits, np.arange(len(labels))]])
    raw = np.vstack([forest(bags.features[rows]) for forest, rows in zip(forests, checks, strict=True)])
    output = target.class_output()
    output = replace(output, lift=np.ones_like(output.lift))  # The bags are balanced already.
    output = output.calibrated([HeldOut(raw, labels[np.concatenate(checks)], np.zeros(len(raw)))])
    card = model_card("mtl-amwo", target.data, scores)
    card["limits"].append("Its bags are class-balanced, so its probabilities lean towards rare classes.")
    return Model(target.name, feature_names(bags.settings), [final], output, target.training, card=card)
