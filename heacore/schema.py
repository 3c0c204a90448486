"""Turn values into JSON and arrays, and back. Nothing is pickled.

The file format is the tags and field names given to `stored`, not the names of classes or attributes.
"""

import io
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from heacore.errors import InputError
from heacore.files import reading, to_json

T = TypeVar("T", bound=type)
Arrays = dict[str, np.ndarray]
MAX_ARRAY_BYTES = 2_000_000_000

SCHEMA: dict[str, tuple[Any, list[str]]] = {}  # Tag: the class, and the stored names of its first fields.
_TAGS: dict[type, str] = {}


def stored(tag: str, names: str) -> Callable[[T], T]:
    def register(kind: T) -> T:
        SCHEMA[tag] = kind, names.split()
        _TAGS[kind] = tag
        return kind

    return register


def _encode(value: Any, arrays: Arrays) -> Any:
    """Return the value as JSON data, moving its arrays into `arrays`."""
    if isinstance(value, np.ndarray):
        name = f"a{len(arrays)}"
        arrays[name] = value
        return {"__array__": name}
    if tag := _TAGS.get(type(value)):
        named = zip(SCHEMA[tag][1], fields(value), strict=False)
        return {"__tag__": tag} | {name: _encode(getattr(value, field.name), arrays) for name, field in named}
    if isinstance(value, Mapping):
        return {key: _encode(item, arrays) for key, item in value.items()}
    return [_encode(item, arrays) for item in value] if isinstance(value, list | tuple) else value


def decode(value: Any, arrays: Arrays) -> Any:
    if isinstance(value, list):
        return [decode(item, arrays) for item in value]
    if not isinstance(value, dict):
        return value
    if "__array__" in value:
        return arrays[value["__array__"]]
    items = {key: decode(item, arrays) for key, item in value.items()}
    if "__tag__" not in items:
        return items
    kind, names = SCHEMA[items["__tag__"]]
    return kind(*(items[name] for name in names))


def pack(arrays: dict[str, Any]) -> bytes:
    buffer = io.BytesIO()
    np.savez_compressed(buffer, **arrays)
    return buffer.getvalue()


def unpack(path: Path) -> Arrays:
    with reading(path), path.open("rb") as file:
        if sum(entry.file_size for entry in zipfile.ZipFile(file).infolist()) > MAX_ARRAY_BYTES:
            raise InputError(f"'{path.name}' unpacks to more than the limit of 2 GB.")
        file.seek(0)
        return dict(np.load(file, allow_pickle=False))


def packed(name: str, document: dict[str, Any]) -> dict[str, bytes]:
    """Return the contents of `NAME.json` and `arrays.npz`."""
    arrays: Arrays = {}
    text = to_json(_encode(document, arrays))
    return {"arrays.npz": pack(arrays), f"{name}.json": text}
