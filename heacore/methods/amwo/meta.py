"""The meta-learner: a small neural network that estimates an ensemble's accuracy untrained."""

import warnings

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import rankdata
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor
from threadpoolctl import threadpool_limits

from heacore.methods.amwo.ensemble import Pool, decode, dimensions
from heacore.stats import pearson, standardizer

CHECK_SAMPLES = 100


class MetaLearner:
    """Trained on random ensembles that were measured, and checked on others."""

    def __init__(self, pool: Pool, rng: np.random.Generator) -> None:
        self.pool = pool
        samples = rng.random((pool.settings.meta_samples, dimensions(pool)))
        self.measured = pool.measure(decode(samples, pool.levels))
        inputs = self.features(samples)
        self.mean, self.scale = standardizer(inputs)
        seed = int(rng.integers(2**31))
        self.network = MLPRegressor(
            hidden_layer_sizes=32, alpha=20, solver="lbfgs", max_iter=100, random_state=seed
        )
        with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"), threadpool_limits(1):
            standardized = (self.measured - self.measured.mean()) / (self.measured.std() or 1)
            self.network.fit((inputs - self.mean) / self.scale, standardized)
        unseen = rng.random((CHECK_SAMPLES, dimensions(pool)))
        self.check = {"estimated": self(unseen), "measured": pool.measure(decode(unseen, pool.levels))}

    def features(self, positions: np.ndarray, statistics: ArrayLike | None = None) -> np.ndarray:
        """Describe walruses of this problem, or of the one that these statistics are from."""
        statistics = self.pool.statistics if statistics is None else np.array(statistics)
        return self.pool.meta_features(decode(positions, self.pool.levels), statistics)

    def __call__(self, positions: np.ndarray) -> np.ndarray:
        inputs = (self.features(positions) - self.mean) / self.scale
        return self.measured.mean() + self.measured.std() * self.network.predict(inputs)

    @property
    def skill(self) -> float:
        """Spearman correlation between estimated and measured accuracy, on unseen ensembles."""
        return float(pearson(rankdata(self.check["estimated"])[:, None], rankdata(self.check["measured"]))[0])
