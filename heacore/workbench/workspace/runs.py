"""Runs: folders that a worker process fills. A run's state is read from its files alone."""

import json
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import pandas as pd
from filelock import FileLock, Timeout

from heacore.data.dataset import Dataset
from heacore.errors import InputError
from heacore.files import digest, locked, read_json, save_folder, saved_files, to_json, writing
from heacore.model.model import Model
from heacore.model.result import Result
from heacore.results import load_result
from heacore.workbench.views import title
from heacore.workbench.workspace.entries import Entry, home
from heacore.workbench.workspace.library import library_folder

STARTUP_SECONDS = 60
_DETACHED = sum(getattr(subprocess, flag, 0) for flag in ("CREATE_NO_WINDOW", "CREATE_NEW_PROCESS_GROUP"))
RUNNING, FINISHED = "running", "finished"
FAILED, CANCELLED, INTERRUPTED = "failed", "cancelled", "interrupted"
TRAINERS = ("auto", "mtl-amwo", "adapt", "model")

Input = Dataset | Model | Result
Form = dict[str, list[str]]


@dataclass(frozen=True)
class Run(Entry):
    """A folder with `run.json`, a copy of its `inputs`, a progress log, and at last a Result."""

    SHELF = "runs"

    @classmethod
    def start(
        cls,
        kind: str,
        title: str,
        inputs: Mapping[str, Input],
        form: Form | None = None,
        subject: str = "",
        **arguments: Any,
    ) -> Self:
        """Copy the inputs, so that deleting them cannot hurt the run, and launch its worker.

        If the very same work is still going, as after a double click, that run is returned.

        Args:
            form: The choices on the page that started it, so that they can be brought back.
            subject: The id of the model that it is about.
        """
        files = {
            f"inputs/{name}/{file}": data for name in inputs for file, data in inputs[name].files().items()
        }
        spec = {"kind": kind, "title": title, "arguments": arguments, "form": form or {}, "subject": subject}
        spec["origin"] = digest(
            to_json(spec) + b"".join(files[name] for name in files if name.endswith("json"))
        )
        with writing(home() / cls.SHELF), locked(home() / cls.SHELF):
            if going := [run for run in cls._from(spec["origin"]) if run.state == RUNNING]:
                return going[0]
            run = cls.new()
            save_folder(run.folder, files | {"run.json": to_json(spec)})
            run.launch()
        return run

    @classmethod
    def adopt(cls, result: Result) -> Self:
        """List a finished result, such as an opened archive, unless it is listed already."""
        files = result.files()
        spec = {"kind": result.kind, "title": title(result), "arguments": {}}
        spec["origin"] = digest(b"".join(files[name] for name in files if name.endswith("json")))
        with writing(home() / cls.SHELF), locked(home() / cls.SHELF):
            if listed := cls._from(spec["origin"]):
                return listed[0]
            run = cls.new()
            save_folder(run.folder, files | {"run.json": to_json(spec)})
        return run

    @classmethod
    def _from(cls, origin: object) -> list[Self]:
        return [run for run in cls.saved().values() if run.spec.get("origin") == origin]

    def launch(self) -> None:
        """Start the worker, detached so that it outlives the server; this also retries a stopped run."""
        self._require_saved()
        if self.state in (RUNNING, FINISHED):
            return
        with writing(self.folder), (self.folder / "log.txt").open("ab") as log:
            for name in ("cancel", "error.txt", "progress.jsonl"):
                (self.folder / name).unlink(missing_ok=True)
            (self.folder / "starting").touch()
            worker = subprocess.Popen(
                [sys.executable, "-m", "heacore.workbench.workspace.worker", str(self.folder)],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=Path(__file__).parents[3],
                start_new_session=True,
                creationflags=_DETACHED,
            )
        threading.Thread(target=self._reap, args=[worker], daemon=True).start()

    def _reap(self, worker: "subprocess.Popen[bytes]") -> None:
        if worker.wait():
            with suppress(OSError):
                (self.folder / "starting").unlink()

    @cached_property
    def spec(self) -> dict[str, Any]:
        try:
            return read_json(self.folder / "run.json")
        except InputError:
            return {"kind": "unknown", "title": "Unreadable run", "arguments": {}}

    @property
    def kind(self) -> str:
        return self.spec["kind"]

    @property
    def first_name(self) -> str:
        return self.spec["title"]

    @property
    def label(self) -> str:
        """The time comes first, since a long title is cut off."""
        return f"{self.started} · {self.name}"

    @property
    def model_folders(self) -> list[Path]:
        """Its model, or the user's models that it searched with."""
        return [self.folder] if self.kind in TRAINERS else sorted(self.folder.glob("inputs/model-*"))

    @property
    def lock(self) -> FileLock:
        """Held by the worker; the system frees it however the worker ends."""
        return FileLock(self.folder / "lock")

    def _alive(self) -> bool:
        with suppress(OSError):
            if time.time() - (self.folder / "starting").stat().st_mtime < STARTUP_SECONDS:
                return True
        try:
            with self.lock.acquire(timeout=0.05):
                return False
        except OSError as error:
            return isinstance(error, Timeout)

    @property
    def state(self) -> str:
        if not self._has_result and self.folder.exists() and self._alive():
            return RUNNING
        if self._has_result:
            return FINISHED
        marks = {"cancel": CANCELLED, "error.txt": FAILED}
        return next((state for name, state in marks.items() if (self.folder / name).exists()), INTERRUPTED)

    @property
    def _has_result(self) -> bool:
        return (saved_files(self.folder) / "result.json").exists()

    @property
    def problem(self) -> str:
        """Why a run that is neither running nor finished has no result."""
        if (error := self.folder / "error.txt").exists():
            return error.read_text(encoding="utf-8")
        if self.state == CANCELLED:
            return "This run was cancelled."
        return (
            "The run stopped before it finished: its process was killed, the computer restarted, or the "
            "disk filled."
        )

    def progress(self) -> tuple[float, str, pd.DataFrame]:
        """Return the share done, the latest message, and the rows for a live chart."""
        events: list[dict[str, Any]] = [{"fraction": 0.0, "message": "Starting", "rows": []}]
        with suppress(OSError, ValueError):
            events += map(json.loads, (self.folder / "progress.jsonl").read_bytes().split(b"\n")[:-1])
        rows = [row for event in events for row in event["rows"]]
        return events[-1]["fraction"], events[-1]["message"], pd.DataFrame(rows)

    def result(self) -> Result:
        return load_result(self.folder)

    def cancel(self) -> None:
        self._require_saved()
        with writing(self.folder):
            (self.folder / "cancel").touch()

    def delete(self) -> None:
        """Put away the run, and with it what it added to the history library."""
        if self.state == RUNNING:
            raise InputError("This run is still going. Cancel it first.")
        entry = self._history_entry()
        others = [run for run in list_runs("mtl-amwo") if run != self]
        if entry.isalnum() and all(run._history_entry() != entry for run in others):
            with writing(self.folder), suppress(FileNotFoundError):
                (library_folder() / f"{entry}.json").replace(self.folder / f"history-{entry}.json")
        super().delete()

    def restore(self) -> None:
        super().restore()
        for path in (home() / self.SHELF / self.id).glob("history-*.json"):
            with writing(library_folder()):
                path.replace(library_folder() / path.name.removeprefix("history-"))

    def _history_entry(self) -> str:
        """Name what this run added to the library; repeats share an entry, and an imported run has none."""
        with suppress(InputError):
            if (self.folder / "inputs").exists():
                return str(load_result(self.folder, with_models=False).settings.get("history_entry", ""))
        return ""


def list_runs(*kinds: str) -> list[Run]:
    """Return the runs of these kinds, or of every kind, newest first."""
    return [run for run in Run.saved().values() if not kinds or run.kind in kinds]
