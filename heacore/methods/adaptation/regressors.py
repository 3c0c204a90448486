"""The paper's seven regressors, tuned by grid search and exported as predictors."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.ensemble import ExtraTreesRegressor, GradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from heacore.methods.adaptation.settings import Settings
from heacore.model.predictors import Forest, Kernel, Linear, Neighbours, Predictor, Scaled
from heacore.stats import grouped_folds, standardizer

REGRESSORS = ("DTR", "ETR", "GBR", "KNR", "Ridge", "RFR", "SVR")


def _candidate(name: str, width: int, trees: int, seed: int) -> tuple[Any, Any]:
    boosted = GradientBoostingRegressor(n_estimators=trees, learning_rate=8 / trees, random_state=seed)
    return {
        "DTR": (DecisionTreeRegressor(random_state=seed), {"min_samples_leaf": [1, 3, 8]}),
        "ETR": (ExtraTreesRegressor(trees, random_state=seed), {"min_samples_leaf": [1, 3]}),
        "GBR": (boosted, {"max_depth": [2, 4]}),
        "KNR": (KNeighborsRegressor(weights="distance"), {"n_neighbors": [3, 5, 8]}),
        "Ridge": (Ridge(), {"alpha": [0.1, 3, 100]}),
        "RFR": (RandomForestRegressor(trees, random_state=seed), {"min_samples_leaf": [1, 3]}),
        "SVR": (SVR(gamma=0.5 / width), {"C": [1, 5, 25]}),
    }[name]


def fit_regressor(
    name: str, features: np.ndarray, values: np.ndarray, groups: np.ndarray, settings: Settings, seed: int
) -> tuple[list[Predictor], float]:
    """Return the tuned regressor, and its cross-validated RMSE inside these rows."""
    scaled = Scaled(np.arange(features.shape[1]), *standardizer(features))
    inputs = scaled.inputs(features) if name in ("KNR", "SVR") else features
    if name == "Ridge":
        inputs = (features - scaled.mean) / scaled.scale
    mean = float(values.mean())
    scale = float(values.std()) or 1
    estimator, grid = _candidate(name, features.shape[1], settings.trees, seed)
    folds = grouped_folds(groups, settings.grid_folds, seed)
    with config_context(skip_parameter_validation=True, assume_finite=True):
        search = GridSearchCV(estimator, grid, cv=folds, scoring="neg_root_mean_squared_error", n_jobs=1)
        fitted = search.fit(inputs, (values - mean) / scale).best_estimator_
    predictor, offset = _exported(fitted, scaled, inputs, values - mean, scale)
    return [predictor, Linear.constant(mean + scale * offset)], -scale * search.best_score_


def _exported(
    fitted: Any, scaled: Scaled, inputs: np.ndarray, values: np.ndarray, scale: float
) -> tuple[Predictor, float]:
    """Return a predictor in the target's own units, and the standardized offset that it leaves out."""
    shared = scaled.columns, scaled.mean, scaled.scale
    if isinstance(fitted, Ridge):
        slopes = fitted.coef_ / scaled.scale
        line = Linear(np.zeros(1), scaled.columns, scale * slopes[:, None])
        return line, fitted.intercept_ - slopes @ scaled.mean
    if isinstance(fitted, SVR):
        kernel = Kernel(*shared, fitted.support_vectors_, scale * fitted.dual_coef_.T, fitted.gamma**-0.5)
        return replace(kernel, gaussian=True), fitted.intercept_[0]
    if isinstance(fitted, KNeighborsRegressor):
        return Neighbours(*shared, inputs, values, fitted.n_neighbors), 0
    if isinstance(fitted, GradientBoostingRegressor):
        return Forest.from_trees(fitted.estimators_[:, 0], scale * fitted.learning_rate), 0
    trees = getattr(fitted, "estimators_", [fitted])
    return Forest.from_trees(trees, scale / len(trees)), 0
