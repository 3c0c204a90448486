"""The measurements at and near an alloy."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
import pandas as pd

from heacore.chemistry.alloys import Alloys
from heacore.data.dataset import Dataset
from heacore.data.reference import MODEL_EXTRACTED, curated_first, model_labelled, reports
from heacore.model import Model
from heacore.model.domain import distances
from heacore.workbench.labels import measure

SAME = 0.003  # Share of atoms within which a measured alloy is this very alloy.


@cache
def _reports(name: str) -> Dataset:
    return curated_first(reports(name))


def _measurements(model: Model) -> Dataset:
    """Return the measured alloys behind a model; for a built-in one, the reports of any processing."""
    if model.card.get("builtin"):
        return _reports("hardness" if model.target == "hardness" else "phases")
    return model.training


def _marked(table: pd.DataFrame) -> pd.DataFrame:
    if not (rows := model_labelled(table)).any():
        return table
    return table.assign(source=table.source.mask(rows, f"{MODEL_EXTRACTED}, model-labelled"))


def _leading(rows: np.ndarray, gaps: np.ndarray, table: pd.DataFrame) -> np.ndarray:
    """Drop model-labelled reports of this very alloy if a curated one differs from it by rounding alone."""
    same, extracted = gaps[rows] <= SAME, model_labelled(table, rows)
    return rows[~(same & extracted)] if (same & ~extracted).any() else rows


def nearest_measured(model: Model, alloy: Alloys, count: int = 8) -> pd.DataFrame:
    """Return the closest measurements, nearest first, with `distance` in at% of atoms swapped."""
    data = _measurements(model)
    gaps = np.where(data.table[model.target].notna(), distances(alloy, data.alloys), np.inf)
    rows = _leading(np.argsort(gaps, kind="stable")[: 40 * count], gaps, data.table)
    table = data.table.iloc[rows].assign(distance=(100 * gaps[rows] * (gaps[rows] > SAME)).round(1))
    if model.card.get("builtin"):  # Cited reports first, and one of each finding per alloy.
        table = _marked(table).assign(uncited=table.doi.isna(), alloy=data.alloys[rows].groups())
        table = table.sort_values(["distance", "uncited"], kind="stable")
        table = table.drop_duplicates(["alloy", "label", model.target, "processing"])
        table = table.filter(["formula", "label", model.target, "processing", "doi", "source", "distance"])
        count = max(count, int((table.distance == 0).sum()))
    return table[["distance", *table.columns.drop("distance")]].head(count).reset_index(drop=True)


def own_measurements(models: Sequence[Model], alloy: Alloys) -> list[str]:
    """Return the commonest reports of this very alloy, such as "FCC (cast)", three per model at most."""
    found = (Counter(_own_reports(model, alloy)).most_common(3) for model in models)
    return list(dict.fromkeys(text for commonest in found for text, _ in commonest))


def _own_reports(model: Model, alloy: Alloys) -> Iterator[str]:
    data = _measurements(model)
    gaps = distances(alloy, data.alloys)
    if not len(rows := np.flatnonzero(gaps <= SAME)):
        return
    rows = _leading(rows, gaps, data.table)
    names = [name for name in (model.target, "label", "processing", "source") if name in data.table]
    for cells in zip(*(data.table[name].array[rows] for name in names), strict=True):
        row = dict(zip(names, cells, strict=True))
        if pd.isna(row[model.target]):
            continue
        value = row[model.target]
        text = str(row.get("label", value)) if model.classes else measure(value, model.unit)
        details = [str(route)] if pd.notna(route := row.get("processing")) else []
        details += ["model-labelled"] * (row.get("source") == MODEL_EXTRACTED)
        yield f"{text} ({', '.join(details)})" if details else text


def closest_training_alloys(model: Model, alloys: Alloys) -> pd.DataFrame:
    """Return each alloy's nearest training alloy, with its measurement and its `distance` in at%."""
    gaps = (distances(alloys[[i]], model.training.alloys) for i in range(len(alloys)))
    rows, gap = np.array([(gap.argmin(), gap.min()) for gap in gaps]).reshape(-1, 2).T
    nearest = _marked(model.training.table.iloc[rows.astype(int)])
    nearest = nearest.filter([*model.training.id_columns, "formula", model.target, "doi", "source"])
    return nearest.assign(distance=100 * gap.round(3)).reset_index(drop=True)
