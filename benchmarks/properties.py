"""The built-in hardness, strength and ductility models: `python -m benchmarks.properties [name…]`."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from hea_bench.properties.hardness import predict_hardness_batch

from benchmarks.common import Row, extra_trees, main, outside, peer_features, peer_forest, unseen
from heacore.data import reference
from heacore.data.dataset import Dataset
from heacore.data.samples import Samples
from heacore.learn.blend import TREES
from heacore.model.builtin import builtin_model
from heacore.model.model import Model
from scripts.mechanical import Recipe, recipes

OUTSIDE_FILES = {
    "strength_outside.csv": "yield_strength",
    "ductility_outside.csv": "ductility",
    "hardness_routes_outside.csv": "hardness",
    "hardness_yang.csv": "hardness",
    "hardness_detor_gpa.csv": "hardness",
}


def _scores(model: Model, data: Dataset) -> Row:
    """Coverage is of every row, and the errors of those that the peer can describe."""
    observed = data.table[model.target].to_numpy()
    samples = Samples.of(data)
    ours = model(samples)
    low, high = ours.interval
    usable = peer_features(data.alloys)[1]
    if model.target == "hardness":
        peer = np.array([answer[0] for answer in predict_hardness_batch(data.alloys[usable].amounts())])
    else:
        peer = peer_forest(model.training, samples[usable])
    guesses = {
        "constant": np.median(model.training.observed),
        "peer": peer,
        "extra trees": extra_trees(model.training, samples[usable]),
        "ours": ours.value[usable],
    }
    errors = {name: np.abs(values - observed[usable]).mean() for name, values in guesses.items()}
    covered = ((low <= observed) & (observed <= high)).mean()
    return {
        "rows": usable.sum(),
        **errors,
        "ratio": errors["ours"] / errors["peer"],
        "covers": covered,
        "width": np.median(high - low),
    }


def outside_properties() -> Iterator[Row]:
    """Mean errors of the shipped models, on other papers: all rows, and alloys that are not in Borg."""
    for file, name in OUTSIDE_FILES.items():
        model = builtin_model(name)
        rows = outside(file).measured(name)
        for part, data in ({"all rows": rows} | unseen(reference.measurements(name).alloys, rows)).items():
            yield {"file": file, "alloys": part} | _scores(model, data)


def unseen_systems() -> pd.DataFrame:
    """The scores on the model cards: five folds of Borg's table that hold out element systems."""
    cards = {name: builtin_model(name).card.scores for name in recipes()}
    table = pd.concat(cards, names=["property"]).reset_index().query("test == 'new element systems'")
    return table[["property", "model", "mae", "coverage"]]


def _without(recipe: Recipe, model: Model, element: str) -> np.ndarray:
    """Return whether the shipped intervals hold the alloys of an element that a new fit has never seen."""
    holds = recipe.rows.alloys.over([element])[:, 0] > 0
    known, new = recipe.rows[~holds], recipe.rows[holds & ~recipe.converted]
    fit = recipe.learner(known, recipe.output, recipe.weights[~holds], seed=0, trees=TREES // 2)
    low, high = Model(recipe.rows[~holds & ~recipe.converted], fit, model.output, model.card)(
        new.samples
    ).interval
    return (low <= new.observed) & (new.observed <= high)


def unseen_elements() -> Iterator[Row]:
    """Coverage when each element in turn is left out of Borg's table, which sets `outputs.STRETCH`."""
    for name, recipe in recipes().items():
        model = builtin_model(name)
        counts = (model.training.alloys.to_frame() > 0).sum()
        shares = {symbol: _without(recipe, model, symbol).mean() for symbol in counts.index[counts >= 10]}
        worst = min(shares, key=shares.__getitem__)
        yield {
            "property": name,
            "elements": len(shares),
            "mean": np.mean(list(shares.values())),
            "worst": f"{worst}: {shares[worst]:.2f}",
        }


if __name__ == "__main__":
    main(outside_properties, unseen_systems, unseen_elements)
