"""What saved datasets and runs share: an id, a name that can change, and a deletion that can be undone."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import ClassVar, Self
from uuid import uuid4

from platformdirs import user_data_path

from heacore.errors import InputError
from heacore.files import remove_folder, write_files, writing

MAX_NAME = 200
_STAMP = "%Y%m%d-%H%M%S"


def home() -> Path:
    """Return the folder that holds saved datasets and runs."""
    return Path(os.environ.get("HEACORE_HOME") or user_data_path("hea-workbench", appauthor=False)).absolute()


@dataclass(frozen=True)
class Entry:
    """A folder in the data folder. It is named by its id, never by the user."""

    SHELF: ClassVar[str]

    folder: Path

    @classmethod
    def new(cls) -> Self:
        return cls(home() / cls.SHELF / f"{datetime.now():{_STAMP}-%f}-{uuid4().hex[:4]}")

    @classmethod
    def saved(cls) -> dict[str, Self]:
        """Return the entries by id, newest first. A damaged one is listed, so that it can be deleted."""
        return cls._listed(home() / cls.SHELF)

    @classmethod
    def deleted(cls) -> dict[str, Self]:
        return cls._listed(home() / "deleted" / cls.SHELF)

    @classmethod
    def _listed(cls, shelf: Path) -> dict[str, Self]:
        entries = [cls(folder) for folder in shelf.glob("[0-9a-f]*")]
        entries.sort(key=lambda entry: (entry.created, entry.id), reverse=True)
        return {entry.id: entry for entry in entries}

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def created(self) -> datetime:
        if stamp := re.match(r"\d{8}-\d{6}", self.id):
            return datetime.strptime(stamp[0], _STAMP)
        with suppress(OSError):  # In format 1, a dataset's id is a hash.
            return datetime.fromtimestamp(next(self.folder.glob("original*"), self.folder).stat().st_mtime)
        return datetime.min

    @property
    def first_name(self) -> str:
        """What it is called until the user renames it."""
        raise NotImplementedError

    @property
    def name(self) -> str:
        with suppress(OSError, ValueError):
            return (self.folder / "name.txt").read_text("utf-8") or self.first_name
        return self.first_name

    @property
    def started(self) -> str:
        return f"{self.created:%Y-%m-%d %H:%M:%S}"

    @property
    def label(self) -> str:
        return f"{self.name} · {self.started}"

    def rename(self, name: str) -> None:
        """An empty name brings back the first one."""
        if len(name) > MAX_NAME and name != self.first_name:
            raise InputError(f"A name can have up to {MAX_NAME} characters.")
        self._require_saved()
        write_files(self.folder, {"name.txt": " ".join(name.split()).encode()})

    def _require_saved(self) -> None:
        if not self.folder.exists():
            raise InputError("It has been deleted. Restore it on the Runs page first.")

    def delete(self) -> None:
        """Move it among the deleted entries. Doing so again does nothing."""
        self._move(home() / self.SHELF, home() / "deleted" / self.SHELF)

    def restore(self) -> None:
        self._move(home() / "deleted" / self.SHELF, home() / self.SHELF)

    def _move(self, source: Path, destination: Path) -> None:
        with writing(destination), suppress(FileNotFoundError):
            (source / self.id).rename(destination / self.id)


def erase(deleted: Iterable[Entry]) -> None:
    """Remove deleted entries for good."""
    for entry in deleted:
        with writing(entry.folder.parent), suppress(FileNotFoundError):
            remove_folder(home() / "deleted" / entry.SHELF / entry.id)
