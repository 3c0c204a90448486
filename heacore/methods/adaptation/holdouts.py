"""Score the method on held-out source alloys, redoing every choice inside each holdout."""

from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from scipy.stats import wilcoxon

from heacore.data.target import Target
from heacore.learn.baselines import baselines
from heacore.learn.validation import Trial, cross_validate, schemes
from heacore.methods.adaptation.domains import Virtual
from heacore.methods.adaptation.pipeline import Adapter
from heacore.methods.adaptation.regressors import REGRESSORS
from heacore.methods.adaptation.settings import Settings
from heacore.model.model import Fit
from heacore.model.outputs import NumericOutput
from heacore.parallel import parallel
from heacore.progress import Progress
from heacore.stats import grouped_folds, numeric_scores

CALIBRATION_FOLDS = 4


def source_trials(adapter: Adapter, virtual: Virtual, progress: Progress) -> list[Trial]:
    """Hold out element systems of the source, or alloys if it has few. The searches are shorter."""
    name, splits = schemes(adapter.source, CALIBRATION_FOLDS, adapter.seed).popitem()
    learner = partial(_refit, adapter.source, virtual, replace(adapter.settings, generators=1), adapter.seed)
    splits_by_name = {f"source: {name}": splits}
    return cross_validate(
        learner,
        adapter.source,
        splits_by_name,
        plain=partial(baselines, seed=adapter.seed, trees=100),
        progress=progress,
        threads=False,
    )


def _refit(source: Target, virtual: Virtual, settings: Settings, seed: int, rows: np.ndarray) -> Fit:
    return Adapter.find(source[rows], virtual, settings, seed).fit(source[rows])


def compare_regressors(
    adapter: Adapter, target: Target, virtual: Virtual, progress: Progress
) -> dict[str, pd.DataFrame]:
    """Score seven regressors on three feature sets, in both domains."""
    source, settings, seed = adapter.source, adapter.settings, adapter.seed
    splits = [
        grouped_folds(source.alloys.groups(), 10, seed + k // 10)[k % 10] for k in range(settings.holdouts)
    ]
    tasks = [
        (source[train], source[test], target, virtual, settings, seed + k)
        for k, (train, test) in enumerate(splits)
    ]
    frames = parallel(_holdout, tasks, progress, "Comparing regressors on holdouts", threads=False)
    predictions = pd.concat((frame.assign(holdout=k) for k, frame in enumerate(frames)), ignore_index=True)
    groups = predictions.groupby(["domain", "regressor", "features", "holdout"], sort=False)
    scores = groups.apply(_scores).reset_index()
    forest = predictions[predictions.regressor == "RFR"]
    return {
        "holdouts": scores,
        "regressors": _against_no_gpf(scores[scores.domain == "source"]),
        "holdout_predictions": forest[(forest.domain == "source") | (forest.holdout == 0)],
    }


def _holdout(
    train: Target, test: Target, target: Target, virtual: Virtual, settings: Settings, seed: int
) -> pd.DataFrame:
    adapter = Adapter.find(train, virtual, settings, seed)
    frames = []
    output = NumericOutput.for_values(train.observed, "linear")
    for regressor, features in product(REGRESSORS, adapter.feature_sets):
        fit, _ = adapter.tuned(regressor, features, train)
        for domain, rows in {"source": test, "target": target}.items():
            labels = {"domain": domain, "regressor": regressor, "features": features}
            frames.append(
                pd.DataFrame(
                    labels | {"observed": rows.observed, "predicted": output.values(fit(rows.samples))[:, 0]}
                )
            )
    return pd.concat(frames)


def _scores(rows: pd.DataFrame) -> pd.Series:
    return pd.Series(numeric_scores(rows.observed.to_numpy(), rows.predicted.to_numpy()))


def _against_no_gpf(scores: pd.DataFrame) -> pd.DataFrame:
    """Return the paper's Table 3, with Wilcoxon tests of RMSE over the paired holdouts."""
    rows = []
    for (regressor, features), group in scores.groupby(["regressor", "features"], sort=False):
        plain = scores[(scores.regressor == regressor) & (scores.features == "NoGPF")].rmse.to_numpy()
        row = {"regressor": regressor, "features": features, **group[["r2", "nrmse", "mre", "rmse"]].mean()}
        row["nrmse_sd"] = group.nrmse.std()
        if (gaps := plain - group.rmse.to_numpy()).any():
            row |= {"improvement": 100 * gaps.mean() / plain.mean(), "p_value": wilcoxon(gaps).pvalue}
        rows.append(row)
    return pd.DataFrame(rows)
