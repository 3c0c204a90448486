"""Measured alloys on a search's axes, to judge its candidates by."""

import numpy as np
import pandas as pd

from heacore.chemistry.alloys import Alloys
from heacore.chemistry.descriptors import density
from heacore.design.criteria import Criteria, under
from heacore.design.quantities import SPECIFIC_STRENGTH, Quantity
from heacore.model.builtin import builtin_model


def _measured(criteria: Criteria, name: str) -> pd.Series:
    """Return each alloy's median measurement under a column's conditions; none if it is not measurable."""
    model = criteria.model_behind(name)
    assert model
    rows = model.training[model.training.matching(under(criteria.example, name))]
    column = Quantity.split(name).column.removesuffix("_low").removesuffix("_high")
    if column not in (model.target, SPECIFIC_STRENGTH) or model.classes:
        return pd.Series(name=name, dtype=float)
    values = rows.observed / (density(rows.alloys) if column == SPECIFIC_STRENGTH else 1)
    return pd.Series(values, name=name).groupby(np.array(rows.alloys.formulas(4), dtype=object)).median()


def measured_points(criteria: Criteria, axes: list[str]) -> pd.DataFrame:
    """Return `formula`, the two columns, and `in_palette`. Only descriptors are computed."""
    predicted = list(filter(criteria.model_behind, axes))
    if predicted:
        table = pd.concat([_measured(criteria, name) for name in predicted], axis=1).dropna()
    else:
        known = builtin_model("hardness").training.alloys
        table = pd.DataFrame(index=sorted(set(known.formulas(4))))
    alloys = Alloys.parse(table.index.tolist())
    computed = [name for name in axes if name not in predicted]
    table = table.assign(**criteria.compute(criteria.samples(alloys), computed))[axes]
    return table.assign(in_palette=alloys.over(criteria.elements).sum(axis=1) > 1 - 1e-9).reset_index(
        names="formula"
    )
