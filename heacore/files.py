"""Write files so that a crash or a full disk never leaves half of one, and read them back."""

import io
import json
import os
import shutil
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
import pandas as pd
from platformdirs import user_data_path

from heacore.errors import InputError

FORMAT = 1  # Of every stored document: models, results, datasets and runs.


def home() -> Path:
    """Return the folder that holds saved datasets and runs."""
    return Path(os.environ.get("HEACORE_HOME") or user_data_path("hea-workbench", appauthor=False)).absolute()


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise InputError(
            f"Cannot write to '{folder}': {error.strerror}. Free some space or choose another "
            "folder; nothing already saved was changed."
        ) from None


def _draft(folder: Path) -> Path:
    # Not tempfile, which on Windows can retry almost for ever in a folder that it may not write to.
    return folder / f".{uuid4().hex[:8]}.part"


def write_files(folder: Path, contents: Mapping[str, bytes]) -> None:
    """Write every file in full before any takes its name, in the order given."""
    drafts = {name: _draft(folder) for name in contents}
    with writing(folder):
        try:
            for name, draft in drafts.items():
                with draft.open("wb") as file:
                    file.write(contents[name])
                    file.flush()
                    os.fsync(file.fileno())
            for name, draft in drafts.items():
                (folder / name).parent.mkdir(exist_ok=True)
                draft.replace(folder / name)
        finally:
            for draft in drafts.values():
                draft.unlink(missing_ok=True)


@contextmanager
def new_folder(destination: Path) -> Iterator[Path]:
    """Yield a hidden folder that becomes the destination only if the block succeeds."""
    draft = _draft(destination.parent)
    with writing(destination.parent):
        draft.mkdir()
        try:
            yield draft
            draft.rename(destination)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def zipped(contents: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, pd.DataFrame):
        cells = value.astype(object).where(value.notna(), None)
        integers = [name for name in value if value[name].dtype == "Int64"]
        return {"__table__": {name: cells[name].tolist() for name in cells}, "integers": integers}
    return str(value)


def _revived(mapping: dict[str, Any]) -> object:
    if mapping.keys() != {"__table__", "integers"}:
        return mapping
    return pd.DataFrame(mapping["__table__"]).astype(dict.fromkeys(mapping["integers"], "Int64"))


def to_json(document: Mapping[str, Any]) -> bytes:
    """Encode a document, tables included, with the format version."""
    return json.dumps({"format": FORMAT, **document}, default=_plain).encode()


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn whatever a damaged file raises while it is decoded into a message."""
    try:
        yield
    except InputError:
        raise
    except FileNotFoundError as error:
        raise InputError(f"'{error.filename}' is missing. Check the folder.") from None
    except Exception as error:  # noqa: BLE001
        raise InputError(f"'{path}' is damaged ({error}). Restore it from a copy, or run it again.") from None


def read_json(path: Path) -> dict[str, Any]:
    with reading(path):
        document = json.loads(path.read_bytes(), object_hook=_revived)
        if document.pop("format") > FORMAT:
            raise InputError(f"'{path.name}' was saved by a newer HEA Workbench. Upgrade to open it.")
        return document
