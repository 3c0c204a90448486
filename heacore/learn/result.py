"""What was learned from what, and the result of the default learner."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Self

import pandas as pd

from heacore.data.target import Target
from heacore.errors import InputError
from heacore.model.result import Result


def check_seed(seed: int) -> None:
    if not isinstance(seed, Integral) or not 0 <= seed < 2**31:
        raise InputError(f"The seed must be a whole number from 0 to {2**31 - 1}, not {seed!r}.")


@dataclass(frozen=True)
class Problem:
    dataset: str
    rows: int
    target: str
    seed: int
    unit: str = ""
    filters: Sequence[str] = ()
    conditions: Sequence[str] = ()

    @classmethod
    def of(cls, target: Target, seed: int) -> Self:
        inputs = [condition.name for condition in target.conditions if condition.varies]
        return cls(
            target.data.name, len(target), target.name, seed, target.unit, list(target.data.filters), inputs
        )


@dataclass(frozen=True, kw_only=True, repr=False)
class Trained(Result):
    """A result with a model, and its held-out scores beside the baselines'."""

    problem: Problem
    scores: pd.DataFrame


@dataclass(frozen=True, kw_only=True, repr=False)
class Training(Trained):
    kind = "auto"

    pooled_rows: int
    trees: int
    folds: int
    features: int
    held_out: pd.DataFrame
