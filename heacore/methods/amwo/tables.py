"""What an MTL-AMWO run reports: its scores, its search, and its findings in words."""

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA

from heacore.learn.scoring import compare, score_table
from heacore.methods.amwo.search import Search

ALL_ALLOYS = "all"


def scores_by_components(
    observed: np.ndarray, predicted: dict[str, np.ndarray], components: np.ndarray
) -> pd.DataFrame:
    subsets = {ALL_ALLOYS: components > 0} | {str(n): components == n for n in np.unique(components)}
    tables = []
    for subset, keep in subsets.items():
        table = score_table(
            observed[keep], {name: p[keep] for name, p in predicted.items()}, components=subset
        )
        table.insert(2, "alloys", keep.sum())
        tables.append(table)
    return pd.concat(tables, ignore_index=True)


def transfers(searches: dict[str, list[Search]]) -> pd.DataFrame:
    return pd.DataFrame(
        {"method": name, "repeat": repeat, **search.transfer, "migrations": search.optimizer.migrations}
        for name, repeats in searches.items()
        for repeat, search in enumerate(repeats)
    )


def clusters(search: Search) -> pd.DataFrame:
    """Return the walruses at the transfer step, on their first two principal components."""
    points, labels, fitness = search.clusters
    with np.errstate(invalid="ignore"):  # As published, the walruses can all be alike.
        x, y = PCA(2, svd_solver="full").fit_transform(points).T
    return pd.DataFrame({"x": x, "y": y, "cluster": labels + 1, "fitness": fitness})


def findings(scores: pd.DataFrame, search: Search) -> list[str]:
    """Sum up a run; the first row of `scores` and `search` are those of the method that it keeps."""
    best = scores.model[scores.balanced_accuracy.idxmax()]
    transfer = search.transfer
    matched = (
        "No history fitted this problem without having seen its test alloys, so nothing was transferred."
    )
    if transfer["history"]:
        matched = (
            f"The closest history was {transfer['history']} (similarity {transfer['similarity']:.2f}); "
            f"{transfer['replaced']} walruses were replaced."
        )
    return [
        compare(scores, "On the test alloys", ours=scores.model[0]),
        f"{best} scored highest on this split; with {scores.alloys[0]} test alloys, small gaps are chance.",
        matched,
        f"The meta-learner's rank correlation with measured accuracy is {search.meta.skill:.2f} "
        "(1 is perfect, 0 is none).",
    ]
