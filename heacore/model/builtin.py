"""The built-in models for bulk alloys, and `predict`."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from heacore.chemistry.elements import TABLES
from heacore.data.inputs import Input, as_alloys, formulas_of
from heacore.data.samples import Given, Samples, given_conditions
from heacore.errors import InputError
from heacore.model.model import Model, predictions
from heacore.model.storage import load_model, load_outputs

# Each target's folder.
BUILTIN = dict.fromkeys(["phase", "structure", "forms"], "phase") | {
    name: name for name in ("hardness", "yield_strength", "ductility")
}
MODELS = TABLES / "models"

ModelLike = Model | str | Path


@cache
def _outputs(folder: str) -> dict[str, Model]:
    return {model.target: model for model in load_outputs(MODELS / folder)}


def builtin_model(name: str) -> Model:
    return _outputs(BUILTIN[name])[name]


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
            raise InputError("Give a model: result.model, a saved folder, or " + ", ".join(BUILTIN) + ".")
        models.append(item if isinstance(item, Model) else load_model(item))
    if len({m.target for m in models}) < len(models):
        raise InputError("Two of the models predict the same column. Choose one of them.")
    return models


def predict(
    formulas: Input,
    model: ModelLike | Sequence[ModelLike] | None = None,
    *,
    conditions: Given | None = None,
    **standard: Any,
) -> pd.DataFrame:
    """Return `formula` and each model's columns, in the order given.

    Args:
        formulas: Or a table with a `formula` column, and any columns of conditions.
        conditions: Any others that the model takes, by name.
        **standard: `temperature` in °C, `processing` and `test`: one value, or one per formula.
    """
    models = resolve_models(model)
    source = as_alloys(formulas)
    samples = Samples.of(source, checked(models, conditions, standard))
    return predictions(models, samples, formula=formulas_of(source))


def checked(models: Sequence[Model], conditions: Given | None, standard: Given) -> Given:
    return given_conditions(
        [condition for model in models for condition in model.training.conditions], conditions, standard
    )
