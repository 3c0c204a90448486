"""The history library in the data folder: one file for each solved problem."""

from dataclasses import asdict
from pathlib import Path

from heacore.errors import InputError
from heacore.files import read_json, reading, to_json, write_files
from heacore.methods.amwo.history import History, seeded_library
from heacore.workbench.workspace.entries import home


def library_folder() -> Path:
    return home() / "history"


def load_library() -> tuple[list[History], list[str]]:
    """Return every readable history, and a message for each damaged file."""
    entries = seeded_library()
    problems = []
    for path in sorted(library_folder().glob("*.json")):
        try:
            with reading(path):
                entries.append(History(**read_json(path)).check())
        except InputError:
            problems.append(f"The history file {path.name} is damaged or too new, and was not used.")
    return entries, problems


def remember(entry: History) -> None:
    write_files(library_folder(), {f"{entry.key}.json": to_json(asdict(entry))})
