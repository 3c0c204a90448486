"""The built-in models for as-cast bulk alloys, and `predict`."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import pandas as pd

from heacore.chemistry.alloys import Alloys, Formulas, as_list
from heacore.chemistry.elements import TABLES
from heacore.errors import InputError
from heacore.model.model import Model, predictions
from heacore.model.storage import load_model

BUILTIN = ("phase", "structure", "hardness")
MODELS = TABLES / "models"

ModelLike = Model | str | Path


@cache
def builtin_model(name: str) -> Model:
    return load_model(MODELS / name)


def resolve_models(model: ModelLike | Sequence[ModelLike] | None) -> list[Model]:
    """Accept models, built-in names or saved folders; None means every built-in model.

    A folder that shares a built-in name must be given as a path: a Path, or "./hardness".
    """
    given = BUILTIN if model is None else model if isinstance(model, list | tuple) else [model]
    models = []
    for item in given:
        if isinstance(item, str) and item in BUILTIN:
            item = builtin_model(item)
        elif not isinstance(item, Model | str | Path):
            raise InputError("Give a model: result.model, a saved folder, or phase, structure or hardness.")
        models.append(item if isinstance(item, Model) else load_model(item))
    if len({m.target for m in models}) < len(models):
        raise InputError("Two of the models predict the same column. Choose one of them.")
    return models


def predict(formulas: Formulas, model: ModelLike | Sequence[ModelLike] | None = None) -> pd.DataFrame:
    """Return `formula` and each model's columns, in the order given."""
    formulas = as_list(formulas)
    table = predictions(resolve_models(model), Alloys.parse(formulas))
    table.insert(0, "formula", formulas)
    return table
