"""The result of MTL-AMWO."""

from dataclasses import dataclass

import pandas as pd

from heacore.learn.result import Trained
from heacore.methods.amwo.settings import Settings


@dataclass(frozen=True, kw_only=True, repr=False)
class EnsembleSearch(Trained):
    """`histories` are the keys of those that it could borrow from, and `history_entry` that of its own."""

    kind = "mtl-amwo"

    search: Settings
    histories: list[str]
    history_entry: str
    by_components: pd.DataFrame
    held_out: pd.DataFrame
    convergence: pd.DataFrame
    meta_learner: pd.DataFrame
    transfer: pd.DataFrame
    ensemble: pd.DataFrame
    clusters: pd.DataFrame
