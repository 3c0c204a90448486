"""Saved datasets. Each keeps its original file, untouched, beside the table that was read from it."""

import hashlib
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from heacore.datasets import Dataset
from heacore.errors import InputError
from heacore.files import home, new_folder, read_json, reading, to_json, write_files, writing
from heacore.model.storage import dataset_files, load_dataset


@dataclass(frozen=True)
class Upload:
    """A saved dataset. Its folder is named by its content, never by the user."""

    folder: Path
    name: str
    rows: int

    @classmethod
    def save(cls, dataset: Dataset, original: bytes, file_name: str, options: dict[str, Any]) -> "Upload":
        about = to_json(
            {"name": dataset.name, "rows": len(dataset), "file_name": file_name, "options": options}
        )
        folder = home() / "datasets" / hashlib.sha256(about + original).hexdigest()[:16]
        suffix = "".join(re.findall(r"\.[a-z]{3,4}$", file_name.lower()))
        if not folder.exists():
            with new_folder(folder) as draft:
                write_files(
                    draft, dataset_files(dataset) | {f"original{suffix}": original, "about.json": about}
                )
        return cls(folder, dataset.name, len(dataset))

    @property
    def original(self) -> Path:
        with reading(self.folder):
            return next(self.folder.glob("original*"))

    def load(self) -> Dataset:
        return load_dataset(self.folder)

    def delete(self) -> None:
        with writing(self.folder.parent):
            shutil.rmtree(self.folder)


def list_uploads() -> list[Upload]:
    """Return the saved datasets, newest first. A damaged one is listed, so that it can be deleted."""
    folders, uploads = (home() / "datasets").glob("[0-9a-f]*"), []
    for folder in sorted(folders, key=os.path.getmtime, reverse=True):
        try:
            about = read_json(folder / "about.json")
            uploads.append(Upload(folder, about["name"], about["rows"]))
        except InputError:
            uploads.append(Upload(folder, f"Unreadable dataset {folder.name}", 0))
    return uploads
