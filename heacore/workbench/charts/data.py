"""Charts of a dataset: the MTL-AMWO paper's Figures 4–6."""

from dataclasses import replace

import numpy as np
import pandas as pd

from heacore.chemistry.features import FIVE_DESCRIPTORS, feature
from heacore.chemistry.phases import in_phase_order
from heacore.data.dataset import Dataset
from heacore.workbench.charts import basic
from heacore.workbench.charts.chart import Chart

MAX_ELEMENTS = 30
PLOTTED = (*FIVE_DESCRIPTORS, "vec", "melting_point", "density")


def descriptor_table(dataset: Dataset) -> pd.DataFrame:
    descriptors = {name: feature(dataset.alloys, name) for name in PLOTTED}
    return dataset.table.filter(["formula", "phase", "hardness"]).assign(**descriptors)


def descriptor_correlation(dataset: Dataset) -> Chart:
    return basic.correlation("Correlation of descriptors", descriptor_table(dataset).select_dtypes("number"))


def element_occurrence(dataset: Dataset) -> Chart:
    counts = (dataset.alloys.to_frame() > 0).sum()[dataset.alloys.present]
    counts = counts.sort_values(ascending=False, kind="stable")
    axis = "Element" + f" (the commonest {MAX_ELEMENTS} of {len(counts)})" * (len(counts) > MAX_ELEMENTS)
    chart = basic.bars("Element occurrence", counts.head(MAX_ELEMENTS).to_frame("alloys"), axis, "Alloys")
    return replace(chart, data=counts.rename_axis("element").reset_index(name="alloys"))


def _phases(dataset: Dataset) -> np.ndarray:
    return dataset.table.reindex(columns=["phase"]).phase.astype("str").fillna("no label").to_numpy()


def counts_by_components(dataset: Dataset) -> Chart:
    counts = pd.crosstab(dataset.alloys.components, _phases(dataset))
    title = "Phases by number of components" if "phase" in dataset.table else "Alloys by number of components"
    return basic.bars(title, counts[in_phase_order(counts)[:8]], "Number of components", "Alloys")


def descriptor_scatter(dataset: Dataset, x: str, y: str) -> Chart:
    table = descriptor_table(dataset)
    if "phase" in table and table.phase.nunique() <= 8:
        return basic.scatter("Descriptors by phase", table.assign(phase=_phases(dataset)), x, y, "phase")
    return basic.scatter("Descriptors", table, x, y)
