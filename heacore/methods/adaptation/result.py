"""The result of an adaptation."""

from dataclasses import dataclass, field

import pandas as pd

from heacore.learn.result import Trained
from heacore.methods.adaptation.settings import Settings


@dataclass(frozen=True, kw_only=True, repr=False)
class Adaptation(Trained):
    """`held_out` needs measured target alloys, and the last three tables the comparison of regressors."""

    kind = "adapt"

    search: Settings
    regressor: str
    target_alloys: str
    target_rows: int
    target_filters: list[str] = field(default_factory=list)
    evolution: pd.DataFrame
    features: pd.DataFrame
    feature_values: pd.DataFrame
    gpfs: pd.DataFrame
    predictions: pd.DataFrame
    held_out: pd.DataFrame | None = None
    holdouts: pd.DataFrame | None = None
    regressors: pd.DataFrame | None = None
    holdout_predictions: pd.DataFrame | None = None
