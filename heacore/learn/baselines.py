"""The plain predictions that stand beside every score."""

import numpy as np
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from heacore.chemistry.features import FIVE_DESCRIPTORS
from heacore.data.samples import Samples
from heacore.data.target import Target
from heacore.learn.scoring import CONSTANT, FOREST
from heacore.model.model import Fit


def baselines(known: Target, new: Samples, *, seed: int, trees: int = 300) -> dict[str, np.ndarray]:
    """Predict with a forest on five descriptors and the conditions, and with the mean or commonest class."""
    forest = RandomForestRegressor if known.numeric else RandomForestClassifier
    estimators = {
        FOREST: forest(trees, random_state=seed),
        CONSTANT: DummyRegressor() if known.numeric else DummyClassifier(),
    }
    inputs = Fit.on(FIVE_DESCRIPTORS, known)
    features = inputs.featurize(known.samples)
    queries = inputs.featurize(new)
    return {name: model.fit(features, known.observed).predict(queries) for name, model in estimators.items()}
