"""Write files so that a crash or a full disk never leaves half of one, and read them back."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any
from uuid import uuid4

import numpy as np
import pandas as pd

from heacore.errors import InputError
from heacore.formats import upgraded

if TYPE_CHECKING:
    from filelock import FileLock

FORMAT = 2  # Of every stored document: models, results, datasets and runs.
_PENDING = "pending-save"
_CHECKSUM = b', "checksum": '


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
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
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


def locked(folder: Path) -> "FileLock":
    """Return the lock that a folder's writers share. The system frees it however they end."""
    from filelock import FileLock  # Predicting has no need of it.

    return FileLock(folder / ".lock")


def save_folder(
    folder: Path,
    contents: Mapping[str, bytes],
    *,
    replaces: Collection[str] = (),
    check: Callable[[Path], None] | None = None,
) -> None:
    """Save files that belong together, so that `saved_files` finds all the old ones or all the new.

    One rename commits them: to the folder's name if it is new, or else to a subfolder, from which they
    are then copied into place. Other files in the folder are left alone.

    Args:
        replaces: Files of an earlier save, which go even if this one has none of that name.
        check: Sees the earlier save, once no other writer can change it, and may refuse to replace it.
    """
    if not os.path.lexists(folder):
        try:
            with new_folder(folder) as draft:
                return write_files(draft, contents)
        except InputError:
            if not folder.is_dir():  # Otherwise another writer was quicker.
                raise
    with writing(folder), locked(folder):
        _settle(folder, replaces)
        if check:
            check(folder)
        with new_folder(folder / _PENDING) as draft:
            write_files(draft, contents)
        with suppress(InputError, OSError):  # It is saved already, and the next save will settle it.
            _settle(folder, replaces)


def _settle(folder: Path, replaces: Collection[str]) -> None:
    if not (pending := folder / _PENDING).is_dir():
        return
    paths = [path for path in pending.rglob("*") if path.is_file()]
    contents = {path.relative_to(pending).as_posix(): path.read_bytes() for path in paths}
    write_files(folder, contents)
    for name in set(replaces) - set(contents):
        (folder / name).unlink(missing_ok=True)
    remove_folder(pending)


def saved_files(folder: str | Path) -> Path:
    """Return where the files of a folder's latest `save_folder` are."""
    pending = Path(folder) / _PENDING
    return pending if pending.is_dir() else Path(folder)


def remove_folder(folder: Path) -> None:
    """Hide a folder first, so that nobody ever sees half of it."""
    shutil.rmtree(folder.rename(_draft(folder.parent)), ignore_errors=True)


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


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def to_json(document: Mapping[str, Any]) -> bytes:
    """Encode a document, tables included, between the format version and a checksum."""
    body = json.dumps({"format": FORMAT, **document}, default=_plain).encode()[:-1]
    return body + _CHECKSUM + f'"{digest(body)}"}}'.encode()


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
        content = path.read_bytes()
        document = json.loads(content, object_hook=_revived)
        if (version := document.pop("format")) > FORMAT:
            raise InputError(f"'{path.name}' was saved by a newer HEA Workbench. Upgrade to open it.")
        if version > 1 and document.pop("checksum", "") != digest(content.rpartition(_CHECKSUM)[0]):
            raise ValueError("it was changed after it was saved")
        return upgraded(document, version)
