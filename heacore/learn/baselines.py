"""The plain predictions that stand beside every score."""

import numpy as np
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from heacore.chemistry.alloys import Alloys
from heacore.chemistry.features import FIVE_DESCRIPTORS, feature_matrix
from heacore.learn.scoring import CONSTANT, FOREST


def baselines(
    train: Alloys, observed: np.ndarray, test: Alloys, *, seed: int, trees: int = 300
) -> dict[str, np.ndarray]:
    """Predict with a forest on the MTL-AMWO paper's five descriptors, and the mean or commonest class."""
    numeric = observed.dtype.kind == "f"
    estimators = {
        FOREST: (RandomForestRegressor if numeric else RandomForestClassifier)(trees, random_state=seed),
        CONSTANT: DummyRegressor() if numeric else DummyClassifier(),
    }
    known, new = feature_matrix(train, FIVE_DESCRIPTORS), feature_matrix(test, FIVE_DESCRIPTORS)
    return {name: estimator.fit(known, observed).predict(new) for name, estimator in estimators.items()}
