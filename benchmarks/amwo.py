"""Whether MTL-AMWO earns its place: `python -m benchmarks.amwo [name…]`."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.common import OUTSIDE, Row, main, outside
from benchmarks.reproduction import interval
from heacore.data import reference
from heacore.data.target import Target
from heacore.learn.blend import fit_blend
from heacore.learn.scoring import FOREST
from heacore.methods.amwo.history import seeded_library
from heacore.methods.amwo.settings import PRESETS
from heacore.methods.amwo.train import train_mtl_amwo
from heacore.model.outputs import ClassOutput
from heacore.parallel import parallel
from heacore.stats import class_scores, grouped_folds

OURS = "MTL-AMWO"
SEEDS = (10, 11)  # Others were used in development.


def _targets() -> Iterator[Target]:
    datasets = list(map(reference.reference_dataset, reference.STAND_INS))
    if OUTSIDE.exists():
        datasets += [
            outside("phase_miracle.csv", where={"Processing Condition": "AC"}),
            outside("phase_three_class.csv"),
        ]
    return (Target.of(data, "phase", []).without_rare_classes() for data in datasets)


def _share_of_budget(curves: pd.DataFrame, rival: str) -> float:
    """Return the share of its evaluations after which AMWO has the rival's final fitness; over 1 if never."""
    best = curves.pivot_table("best", "iteration", "method")
    reached = best[OURS] >= best[rival].iloc[-1]
    return reached.idxmax() / len(best) if reached.any() else np.inf


def _fold(target: Target, seed: int, train: np.ndarray, test: np.ndarray) -> pd.DataFrame:
    result, _ = train_mtl_amwo(
        target, replace(PRESETS["default"], repeats=1), seeded_library(), seed=seed, test=test
    )
    output = ClassOutput.for_labels(target.observed[train])
    chances = output.values(fit_blend(target[train], output, seed=seed)(target.samples[test]))
    auto = class_scores(target.observed[test], np.array(output.classes)[chances.argmax(axis=1)])
    scores = pd.concat([result.scores, pd.DataFrame([{"model": "auto", **auto}])])
    shares = {
        rival: _share_of_budget(result.convergence, rival)
        for rival in set(result.convergence.method) - {OURS}
    }
    return scores.assign(dataset=target.data.name, budget=scores.model.map(shares))


def against_rivals() -> Iterator[Row]:
    """Two repeats of five folds. Gains are MTL-AMWO's, with 95% intervals over the datasets."""
    tasks = [
        (target, seed, *split)
        for target in _targets()
        for seed in SEEDS
        for split in grouped_folds(target.alloys.groups(), 5, seed, target.observed)
    ]
    scores = pd.concat(parallel(_fold, tasks, threads=False))
    means = {name: scores.pivot_table(name, "dataset", "model") for name in ("accuracy", "balanced_accuracy")}
    for rival in [OURS, "auto", FOREST, "Random search", "MTL-WO", "M-FNAS (DE)"]:
        row: Row = {"model": rival} | {name: table[rival].mean() for name, table in means.items()}
        row |= {
            f"gain in {name}": interval(table[OURS] - table[rival], ".3f") for name, table in means.items()
        }
        yield row | {"median budget to match it": scores.budget[scores.model == rival].median()}


if __name__ == "__main__":
    main(against_rivals)
