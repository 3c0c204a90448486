"""Saved datasets. Each keeps its original file, untouched, beside the table that was read from it."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from heacore.data.dataset import Dataset
from heacore.data.reading import read_dataset
from heacore.errors import InputError
from heacore.files import locked, read_json, reading, save_folder, saved_files, to_json, writing
from heacore.workbench.export.tables import csv_file
from heacore.workbench.workspace.campaign import Campaign
from heacore.workbench.workspace.entries import Entry, home

Options = dict[str, Any]
PASTED = "Pasted cells.txt"  # The file name of what had none.


@dataclass(frozen=True)
class Upload(Entry):
    SHELF = "datasets"

    @classmethod
    def save(cls, dataset: Dataset, original: bytes, file_name: str, options: Options) -> Self:
        """Save a new entry, unless one holds this very file, read in this very way and with nothing added."""
        suffix = "".join(re.findall(r"\.[a-z]{3,4}$", file_name.lower()))
        with writing(home() / cls.SHELF), locked(home() / cls.SHELF):
            for upload in cls.saved().values():
                if upload._is_copy(original, file_name, options):
                    return upload
            upload = cls.new()
            save_folder(upload.folder, _files(dataset, file_name, options) | {f"original{suffix}": original})
        return upload

    @classmethod
    def copy_of(cls, dataset: Dataset) -> Self:
        """Save a reference dataset as the user's own, so that results can be added to it."""
        return cls.save(dataset, csv_file(dataset.table), f"{dataset.name}.csv", {})

    def _is_copy(self, original: bytes, file_name: str, options: Options) -> bool:
        try:
            same_reading = (self.about["file_name"], self.options) == (file_name, options)
            return (
                same_reading
                and self.original.read_bytes() == original
                and len(self.load()) == self.about["rows"]
            )
        except InputError:
            return False

    @cached_property
    def about(self) -> dict[str, Any]:
        try:
            return read_json(saved_files(self.folder) / "about.json")
        except InputError:
            return {"name": "Unreadable dataset", "rows": 0, "file_name": "", "options": {}}

    @property
    def first_name(self) -> str:
        return self.about["name"]

    @property
    def options(self) -> Options:
        """The corrections that it was read with."""
        return self.about["options"]

    @property
    def label(self) -> str:
        return f"{super().label} · {self.about['rows']:,} rows{self.campaign.summary}"

    @property
    def campaign(self) -> Campaign:
        return Campaign(self.folder)

    @property
    def successor(self) -> Self | None:
        """The newest upload of a file of this name, if that is another one."""
        namesakes = (u for u in self.saved().values() if u.about["file_name"] == self.about["file_name"])
        newest = next(namesakes, self)
        return None if newest == self or self.about["file_name"] == PASTED else newest

    @property
    def original(self) -> Path:
        with reading(self.folder):
            return next(self.folder.glob("original*"))

    @property
    def revision(self) -> tuple[str, ...]:
        """Changes whenever `load` would give something else."""
        return self.name, repr(self.options), self.campaign.revision

    def load(self) -> Dataset:
        """Return the file's alloys, and then those that its campaign has measured."""
        return self.campaign.added_to(replace(Dataset.load(self.folder), name=self.name))

    def correct(self, options: Options) -> None:
        """Read the original file again. If that fails, the saved reading stays."""
        self._require_saved()
        file_name = self.about["file_name"]
        dataset = read_dataset(self.original, name=self.first_name, **options)
        save_folder(self.folder, _files(dataset, file_name, options))


def _files(dataset: Dataset, file_name: str, options: Options) -> dict[str, bytes]:
    about = {"name": dataset.name, "rows": len(dataset), "file_name": file_name, "options": options}
    return dataset.files() | {"about.json": to_json(about)}
