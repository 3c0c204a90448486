"""Score the method on held-out source alloys, redoing every choice inside each holdout."""

from dataclasses import replace
from itertools import product

import pandas as pd
from scipy.stats import wilcoxon

from heacore.learn.baselines import baselines
from heacore.learn.scoring import LEAST_SYSTEMS, NEW_COMPOSITIONS, NEW_SYSTEMS, score_table
from heacore.methods.adaptation.domains import Measured, Virtual
from heacore.methods.adaptation.evidence import ADAPTED
from heacore.methods.adaptation.pipeline import Adapter
from heacore.methods.adaptation.regressors import REGRESSORS
from heacore.methods.adaptation.settings import Settings
from heacore.model.domain import Domain
from heacore.model.outputs import HeldOut
from heacore.parallel import parallel
from heacore.progress import Progress
from heacore.stats import grouped_folds, numeric_scores

CALIBRATION_FOLDS = 4


def cross_validate(adapter: Adapter, virtual: Virtual, progress: Progress) -> tuple[HeldOut, pd.DataFrame]:
    """Return held-out values to calibrate intervals on, and their scores. The searches are shorter."""
    source, settings = adapter.source, replace(adapter.settings, generators=1)
    name, groups = NEW_SYSTEMS, source.alloys.systems()
    if len(set(groups)) < LEAST_SYSTEMS:
        name, groups = NEW_COMPOSITIONS, source.alloys.groups()
    folds = grouped_folds(groups, CALIBRATION_FOLDS, adapter.seed)
    tasks = [(source[train], source[test], virtual, settings, adapter.seed) for train, test in folds]
    table = pd.concat(parallel(_fold, tasks, progress, "Scoring on held-out source alloys", threads=False))
    observed, distance = table.pop("observed").to_numpy(), table.pop("distance").to_numpy()
    scores = score_table(observed, dict(table), test=f"source: {name}")
    return HeldOut(table[ADAPTED].to_numpy(), observed, distance), scores


def _fold(train: Measured, test: Measured, virtual: Virtual, settings: Settings, seed: int) -> pd.DataFrame:
    predicted = {ADAPTED: Adapter.find(train, virtual, settings, seed).fit(train)(test.alloys)}
    predicted |= baselines(train.alloys, train.values, test.alloys, seed=seed, trees=100)
    distance = Domain(train.alloys).distance(test.alloys)
    return pd.DataFrame(predicted).assign(observed=test.values, distance=distance)


def compare_regressors(
    adapter: Adapter, target: Measured, virtual: Virtual, progress: Progress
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
    train: Measured, test: Measured, target: Measured, virtual: Virtual, settings: Settings, seed: int
) -> pd.DataFrame:
    adapter, frames = Adapter.find(train, virtual, settings, seed), []
    for regressor, features in product(REGRESSORS, adapter.feature_sets):
        learned, _ = adapter.tuned(regressor, features, train)
        for domain, rows in {"source": test, "target": target}.items():
            labels = {"domain": domain, "regressor": regressor, "features": features}
            frames.append(pd.DataFrame(labels | {"observed": rows.values, "predicted": learned(rows.alloys)}))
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
