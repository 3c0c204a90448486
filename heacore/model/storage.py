"""Open saved models, and check them."""

from dataclasses import astuple, replace
from pathlib import Path

import numpy as np

from heacore.chemistry.elements import ElementTable, element_table
from heacore.chemistry.energies import EnergyTable, energy_table
from heacore.errors import InputError
from heacore.files import read_json, reading, saved_files
from heacore.model import casting, mechanical  # noqa: F401  Their outputs are among those that a file may hold.
from heacore.model.model import Model
from heacore.model.outputs import ClassOutput
from heacore.model.predictors import Forest
from heacore.schema import decode, unpack


def load_model(folder: str | Path) -> Model:
    """Open a saved model, or the model of a saved run, and replay its probe predictions."""
    return load_outputs(folder)[0]


def load_outputs(folder: str | Path) -> list[Model]:
    """Open a model, and any further outputs of its fit: each a target's name, an output and a card."""
    path = saved_files(folder) / "model.json"
    if not path.is_file():
        raise InputError(f"'{folder}' holds no model. Give a folder made by train, adapt or save.")
    with reading(path):
        document = decode(read_json(path), unpack(path.with_name("arrays.npz")))
        model = document["model"]
        if _same_values(model.fit.elements, element_table()):  # Then models can share features.
            model = replace(model, fit=replace(model.fit, elements=element_table()))
        if model.fit.energies and _same_energies(model.fit.energies, energy_table()):  # And their forces.
            model = replace(model, fit=replace(model.fit, energies=energy_table()))
        _check(model, np.array(document["probes"]))
        others = document.get("outputs", ())
        return [
            model,
            *(Model(replace(model.training, name=name), model.fit, *rest) for name, *rest in others),
        ]


def _check(model: Model, expected: np.ndarray) -> None:
    for predictor in model.fit.predictors:
        if isinstance(predictor, Forest):
            predictor.check(len(model.fit.features))
    if isinstance(model.output, ClassOutput):
        model.output.check()
    # A tree may round an input the other way on another machine, hence the slack.
    if not np.allclose(model.probe(), expected, rtol=0, atol=0.02 * np.abs(expected).max()):
        raise ValueError("it no longer gives the predictions that were saved with it")


def _same_values(first: ElementTable, second: ElementTable) -> bool:
    return (
        tuple(first.symbols) == second.symbols
        and np.array_equal(first.pair_enthalpies, second.pair_enthalpies)
        and all(np.array_equal(v, second.properties.get(name, ())) for name, v in first.properties.items())
    )


def _same_energies(first: EnergyTable, second: EnergyTable) -> bool:
    return all(map(np.array_equal, astuple(first), astuple(second)))
