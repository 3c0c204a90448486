"""The measurements at and near an alloy."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from heacore.chemistry.alloys import Alloys
from heacore.datasets import Dataset
from heacore.labels import measure
from heacore.model import Model
from heacore.model.domain import distances
from heacore.reference import MODEL_EXTRACTED, reports

SAME = 0.003  # Share of atoms within which a measured alloy is this very alloy.


def _measurements(model: Model) -> Dataset:
    """Return the measured alloys behind a model; for a built-in one, every report of any processing."""
    if model.card.get("builtin"):
        return reports("hardness" if model.target == "hardness" else "phases")
    return model.training


def nearest_measured(model: Model, alloy: Alloys, count: int = 8) -> pd.DataFrame:
    """Return the closest measurements, nearest first, with `distance` in at% of atoms swapped."""
    data = _measurements(model)
    gaps = np.where(data.table[model.target].notna(), distances(alloy, data.alloys), np.inf)
    rows = np.argsort(gaps, kind="stable")[: 40 * count]
    table = data.table.iloc[rows].assign(distance=(100 * gaps[rows] * (gaps[rows] > SAME)).round(1))
    if model.card.get("builtin"):  # Cited reports first, and one of each finding per alloy.
        table["source"] = table.source.replace(MODEL_EXTRACTED, f"{MODEL_EXTRACTED}, model-labelled")
        table = table.assign(uncited=table.doi.isna(), alloy=data.alloys[rows].groups())
        table = table.sort_values(["distance", "uncited"], kind="stable")
        table = table.drop_duplicates(["alloy", model.target, "processing"])
        table = table.filter(["formula", "label", model.target, "processing", "doi", "source", "distance"])
    return table[["distance", *table.columns.drop("distance")]].head(count).reset_index(drop=True)


def own_measurements(models: Sequence[Model], alloy: Alloys) -> list[str]:
    """Return the commonest reports of this very alloy, such as "FCC (cast)", three per model at most."""
    found = (Counter(_own_reports(model, alloy)).most_common(3) for model in models)
    return list(dict.fromkeys(text for commonest in found for text, _ in commonest))


def _own_reports(model: Model, alloy: Alloys) -> Iterator[str]:
    data = _measurements(model)
    if not len(rows := np.flatnonzero(distances(alloy, data.alloys) <= SAME)):
        return
    for row in data.table.iloc[rows].dropna(subset=model.target).to_dict("records"):
        value = row[model.target]
        text = str(row.get("label", value)) if model.classes else measure(value, model.unit)
        details = [str(route)] if pd.notna(route := row.get("processing")) else []
        details += ["model-labelled"] * (row.get("source") == MODEL_EXTRACTED)
        yield f"{text} ({', '.join(details)})" if details else text


def closest_training_alloys(model: Model, alloys: Alloys) -> pd.DataFrame:
    """Return each alloy's nearest training alloy, with its measurement and its `distance` in at%."""
    gaps = (distances(alloys[[i]], model.training.alloys) for i in range(len(alloys)))
    rows, gap = np.array([(gap.argmin(), gap.min()) for gap in gaps]).reshape(-1, 2).T
    nearest = model.training.table.iloc[rows.astype(int)].filter(["formula", model.target, "doi"])
    return nearest.assign(distance=100 * gap.round(3)).reset_index(drop=True)
