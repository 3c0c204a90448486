"""Compare the seven regressors on held-out source alloys, redoing every choice inside each holdout."""

from dataclasses import replace
from itertools import product

import pandas as pd
from scipy.stats import wilcoxon

from heacore.data.target import Target
from heacore.methods.adaptation.domains import Virtual
from heacore.methods.adaptation.pipeline import Adapter
from heacore.methods.adaptation.regressors import REGRESSORS
from heacore.methods.adaptation.settings import Settings
from heacore.methods.adaptation.symbolic import FOLDS
from heacore.model.outputs import NumericOutput
from heacore.parallel import parallel
from heacore.progress import Progress
from heacore.stats import grouped_folds, numeric_scores


def compare_regressors(
    adapter: Adapter, target: Target, virtual: Virtual, progress: Progress
) -> dict[str, pd.DataFrame]:
    """Score seven regressors on three feature sets, in both domains."""
    source, seed = adapter.source, adapter.seed
    settings = replace(adapter.settings, generators=min(adapter.settings.generators, FOLDS))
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
    return holdout_predictions(Adapter.find(train, virtual, settings, seed), train, test, target)


def holdout_predictions(adapter: Adapter, train: Target, test: Target, target: Target) -> pd.DataFrame:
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
