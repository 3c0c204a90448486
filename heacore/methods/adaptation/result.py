"""The result of an adaptation."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from heacore.data.target import Target
from heacore.learn.result import Trained
from heacore.methods.adaptation.evidence import POOLED, SOURCE_ONLY, TARGET_ONLY
from heacore.methods.adaptation.settings import Settings


@dataclass(frozen=True, kw_only=True, repr=False)
class Adaptation(Trained):
    """`held_out` needs measured target alloys, and the last three tables the comparison of regressors."""

    kind = "adapt"

    search: Settings
    regressor: str
    target_alloys: str
    target_rows: int
    weight: float = 1.0  # Of the model that the GPFs guide.
    recommended: str = ""  # A row of the scores.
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

    @property
    def better_rows(self) -> Target | None:
        """The rows on which to train the plain model that is recommended, if one is."""
        if not self.model:
            return None
        both = self.model.training
        is_source = np.arange(len(both)) < self.problem.rows
        return {SOURCE_ONLY: both[is_source], POOLED: both, TARGET_ONLY: both[~is_source]}.get(
            self.recommended
        )
