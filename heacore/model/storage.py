"""Save models and datasets as JSON and arrays, and check them on the way back. Nothing is unpickled."""

import io
import zipfile
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from heacore.chemistry.alloys import Alloys
from heacore.chemistry.elements import ElementTable, element_table
from heacore.data.dataset import Dataset
from heacore.errors import InputError
from heacore.files import read_json, reading, save_folder, saved_files, to_json
from heacore.model.expressions import Expression, Scaling
from heacore.model.model import Model
from heacore.model.outputs import ClassOutput, NumericOutput
from heacore.model.predictors import Forest, Kernel, Linear, Neighbours

MAX_ARRAY_BYTES = 2_000_000_000
PROBES = 8
COMPANIONS = ("NoGPF", "GPFOnly")
_MODEL_FILES = ("model.json", "arrays.npz")
RUN_FILES = ("result.json", *_MODEL_FILES, *(f"{c}/{name}" for c in COMPANIONS for name in _MODEL_FILES))

_CLASSES = (
    *(Model, Dataset, Alloys, ElementTable, Expression, Scaling),
    *(ClassOutput, NumericOutput, Forest, Kernel, Linear, Neighbours),
)
_TYPES = {kind.__name__: kind for kind in _CLASSES}


def _encode(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    """Return the value as JSON data, moving its arrays into `arrays`."""
    if isinstance(value, np.ndarray):
        arrays[name := f"a{len(arrays)}"] = value
        return {"__array__": name}
    if is_dataclass(value):
        names = [f.name for f in fields(value) if (type(value), f.name) != (Alloys, "table")]
        return {"__type__": type(value).__name__} | {n: _encode(getattr(value, n), arrays) for n in names}
    if isinstance(value, dict):
        return {key: _encode(item, arrays) for key, item in value.items()}
    return [_encode(item, arrays) for item in value] if isinstance(value, list | tuple) else value


def _decode(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    if isinstance(value, list):
        return [_decode(item, arrays) for item in value]
    if not isinstance(value, dict):
        return value
    if "__array__" in value:
        return arrays[value["__array__"]]
    items = {key: _decode(item, arrays) for key, item in value.items()}
    return _TYPES[items.pop("__type__")](**items) if "__type__" in items else items


def pack(arrays: dict[str, Any]) -> bytes:
    buffer = io.BytesIO()
    np.savez_compressed(buffer, **arrays)
    return buffer.getvalue()


def unpack(path: Path) -> dict[str, np.ndarray]:
    with reading(path), path.open("rb") as file:
        if sum(entry.file_size for entry in zipfile.ZipFile(file).infolist()) > MAX_ARRAY_BYTES:
            raise InputError(f"'{path.name}' unpacks to more than the limit of 2 GB.")
        file.seek(0)
        return dict(np.load(file, allow_pickle=False))


def _files(name: str, value: Model | Dataset, **more: Any) -> dict[str, bytes]:
    arrays: dict[str, np.ndarray] = {}
    document = {name: _encode(value, arrays), **more}
    return {"arrays.npz": pack(arrays), f"{name}.json": to_json(document)}


def dataset_files(dataset: Dataset) -> dict[str, bytes]:
    return _files("dataset", dataset)


def load_dataset(folder: Path) -> Dataset:
    with reading(path := saved_files(folder) / "dataset.json"):
        return _decode(read_json(path)["dataset"], unpack(path.with_name("arrays.npz")))


def model_files(model: Model) -> dict[str, bytes]:
    return _files("model", model, probes=_probe(model))


def save_model(model: Model, folder: Path) -> None:
    def spare_a_run(folder: Path) -> None:
        if (folder / "result.json").exists():
            raise InputError(f"'{folder}' holds a run of another model. Choose another folder.")

    files = model_files(model)
    earlier = saved_files(folder) / "model.json"
    with reading(earlier):
        saved_already = earlier.is_file() and earlier.read_bytes() == files["model.json"]
    if not saved_already or not earlier.with_name("result.json").exists():
        save_folder(folder, files, replaces=RUN_FILES, check=spare_a_run)


def load_model(folder: str | Path) -> Model:
    """Open a saved model, or the model of a saved run, and replay its probe predictions."""
    path = saved_files(folder) / "model.json"
    if not path.is_file():
        raise InputError(f"'{folder}' holds no model. Give a folder made by train, adapt or save.")
    document, arrays = read_json(path), unpack(path.with_name("arrays.npz"))
    with reading(path):
        model = _decode(document["model"], arrays)
        if _same_values(model.elements, element_table()):
            model = replace(model, elements=element_table())  # So that models share features.
        for predictor in model.predictors:
            if isinstance(predictor, Forest):
                predictor.check(len(model.features))
        if isinstance(model.output, ClassOutput):
            model.output.check()
        expected = np.array(document["probes"])
        # A tree may round an input the other way on another machine, hence the slack.
        if not np.allclose(_probe(model), expected, rtol=0, atol=0.02 * np.abs(expected).max()):
            raise ValueError("it no longer gives the predictions that were saved with it")
    return model


def _probe(model: Model) -> np.ndarray:
    alloys = model.training.alloys
    return model.respond(model.featurize(alloys[:: 1 + len(alloys) // PROBES]))


def _same_values(first: ElementTable, second: ElementTable) -> bool:
    return (
        tuple(first.symbols) == second.symbols
        and np.array_equal(first.pair_enthalpies, second.pair_enthalpies)
        and all(np.array_equal(v, second.properties.get(name, ())) for name, v in first.properties.items())
    )
