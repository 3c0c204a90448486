"""The measurements at and near an alloy."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from heacore.chemistry.alloys import Alloys
from heacore.chemistry.phases import FORMS
from heacore.data.conditions import STANDARD
from heacore.data.dataset import Dataset
from heacore.data.reference import curated_first, marked_sources, model_labelled, reports
from heacore.data.samples import Samples
from heacore.model.domain import distances
from heacore.model.model import Model

SAME = 0.003  # Share of atoms within which a measured alloy is this very alloy.


@cache
def _phase_reports() -> Dataset:
    return curated_first(reports("phases").measured("phase"))


def _measurements(model: Model) -> Dataset:
    """Return the measured alloys behind a model; for a built-in one, the reports of any processing."""
    if not model.card.builtin or model.target == FORMS:
        return model.training.data
    return _phase_reports() if model.classes else model.training.data


def _leading(rows: np.ndarray, gaps: np.ndarray, table: pd.DataFrame) -> np.ndarray:
    """Drop model-labelled reports of this very alloy if a curated one differs from it by rounding alone."""
    same = gaps[rows] <= SAME
    extracted = model_labelled(table, rows)
    return rows[~(same & extracted)] if (same & ~extracted).any() else rows


def nearest_measured(model: Model, alloy: Alloys, count: int = 8) -> pd.DataFrame:
    """Return the closest measurements, nearest first, with `distance` in at% of atoms swapped."""
    data = _measurements(model)
    gaps = np.where(data.table[model.target].notna(), distances(alloy, data.alloys), np.inf)
    rows = _leading(np.argsort(gaps, kind="stable")[: 40 * count], gaps, data.table)
    table = data.table.iloc[rows].assign(distance=(100 * gaps[rows] * (gaps[rows] > SAME)).round(1))
    if model.card.builtin:  # Cited reports first, and one of each finding per alloy.
        table = marked_sources(table).assign(uncited=table.doi.isna(), alloy=data.alloys[rows].groups())
        table = table.sort_values(["distance", "uncited"], kind="stable")
        table = table.drop_duplicates(list(table.filter(["alloy", "label", model.target, *STANDARD])))
        table = table.filter(["formula", "label", model.target, *STANDARD, "doi", "source", "distance"])
        count = max(count, int((table.distance == 0).sum()))
    return table[["distance", *table.columns.drop("distance")]].head(count).reset_index(drop=True)


def own_reports(model: Model, alloy: Alloys) -> list[dict[str, Any]]:
    """Return the measurements of this very alloy, each with its conditions and its source."""
    data = _measurements(model)
    gaps = distances(alloy, data.alloys)
    if not len(rows := np.flatnonzero(gaps <= SAME)):
        return []
    rows = _leading(rows, gaps, data.table)
    wanted = {
        model.target,
        "label",
        "processing",
        "source",
        "stopped",
        *(condition.name for condition in model.conditions),
    }
    # Quicker than iloc.
    columns = {name: data.table[name].array[rows] for name in data.table if name in wanted}
    reports = [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
    return [report for report in reports if pd.notna(report[model.target])]


def closest_training_alloys(model: Model, samples: Samples) -> pd.DataFrame:
    """Return each alloy's nearest training alloy, with its measurement and its `distance` in at%.

    Of one alloy's rows, one that was measured under these conditions is preferred.
    """
    otherwise = 1e-6 * ~model.training.matching(samples) if len(samples) else 0
    gaps = (distances(samples.alloys[[i]], model.training.alloys) + otherwise for i in range(len(samples)))
    rows, gap = np.array([(gap.argmin(), gap.min()) for gap in gaps]).reshape(-1, 2).T
    conditions = [condition.name for condition in model.conditions]
    nearest = marked_sources(model.training.data.table.iloc[rows.astype(int)])
    nearest = nearest.filter(
        [*model.training.data.id_columns, "formula", model.target, *conditions, "doi", "source"]
    )
    return nearest.assign(distance=100 * gap.round(3)).reset_index(drop=True)
