"""The meta-learner: a small neural network that estimates an ensemble's accuracy untrained."""

import warnings

import numpy as np
from scipy.stats import rankdata
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor
from threadpoolctl import threadpool_limits

from heacore.methods.amwo.ensemble import Validator, decode
from heacore.methods.amwo.settings import Settings
from heacore.stats import pearson, standardizer

CHECK_SAMPLES = 100


def meta_features(positions: np.ndarray, statistics: np.ndarray, settings: Settings) -> np.ndarray:
    """Return each slot's ten bag statistics and three tree parameters: 13 values per slot."""
    slots = decode(positions, settings)
    return np.concatenate([statistics[slots[:, :, 0]], slots[:, :, 1:]], axis=2).reshape(len(slots), -1)


class MetaLearner:
    """Trained on random ensembles that were measured, and checked on others."""

    def __init__(self, measure: Validator, statistics: np.ndarray, rng: np.random.Generator) -> None:
        self.settings = measure.settings
        self.statistics = statistics
        self.samples = rng.random((self.settings.meta_samples, 4 * self.settings.slots))
        self.measured = measure(self.samples)
        inputs = meta_features(self.samples, statistics, self.settings)
        self.mean, self.scale = standardizer(inputs)
        seed = int(rng.integers(2**31))
        self.network = MLPRegressor(
            hidden_layer_sizes=32, alpha=20, solver="lbfgs", max_iter=100, random_state=seed
        )
        with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"), threadpool_limits(1):
            standardized = (self.measured - self.measured.mean()) / (self.measured.std() or 1)
            self.network.fit((inputs - self.mean) / self.scale, standardized)
        unseen = rng.random((CHECK_SAMPLES, self.samples.shape[1]))
        self.check = {"estimated": self(unseen), "measured": measure(unseen)}

    def __call__(self, positions: np.ndarray) -> np.ndarray:
        inputs = (meta_features(positions, self.statistics, self.settings) - self.mean) / self.scale
        return self.measured.mean() + self.measured.std() * self.network.predict(inputs)

    @property
    def skill(self) -> float:
        """Spearman correlation between estimated and measured accuracy, on unseen ensembles."""
        return float(pearson(rankdata(self.check["estimated"])[:, None], rankdata(self.check["measured"]))[0])
