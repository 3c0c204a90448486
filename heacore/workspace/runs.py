"""Runs: folders that a worker process fills. A run's state is read from its files alone."""

import json
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any
from uuid import uuid4

import pandas as pd
from filelock import FileLock, Timeout

from heacore.datasets import Dataset
from heacore.errors import InputError
from heacore.files import home, new_folder, read_json, to_json, write_files, writing
from heacore.model import Model, Result, load_result
from heacore.model.storage import dataset_files, model_files
from heacore.phase.history import library_folder

STARTUP_SECONDS = 60
_DETACHED = sum(getattr(subprocess, flag, 0) for flag in ("CREATE_NO_WINDOW", "CREATE_NEW_PROCESS_GROUP"))
RUNNING, FINISHED = "running", "finished"
FAILED, CANCELLED, INTERRUPTED = "failed", "cancelled", "interrupted"
TRAINERS = ("auto", "mtl-amwo", "adapt", "model")

Input = Dataset | Model | Result


def new_run_folder() -> Path:
    return home() / "runs" / f"{datetime.now():%Y%m%d-%H%M%S-%f}-{uuid4().hex[:4]}"


def _files(value: Input) -> dict[str, bytes]:
    if isinstance(value, Dataset):
        return dataset_files(value)
    return model_files(value) if isinstance(value, Model) else value.files()


def _spec(kind: str, title: str, arguments: dict[str, Any]) -> dict[str, bytes]:
    return {"run.json": to_json({"kind": kind, "title": title, "arguments": arguments})}


@dataclass(frozen=True)
class Run:
    """A folder with `run.json`, a copy of its `inputs`, a progress log, and at last a Result."""

    folder: Path

    @classmethod
    def start(cls, kind: str, title: str, inputs: Mapping[str, Input], **arguments: Any) -> "Run":
        """Copy the inputs, so that deleting them cannot hurt the run, and launch its worker."""
        with new_folder(folder := new_run_folder()) as draft:
            for name, value in inputs.items():
                write_files(draft / "inputs" / name, _files(value))
            write_files(draft, _spec(kind, title, arguments))
        run = cls(folder)
        run.launch()
        return run

    @classmethod
    def adopt(cls, folder: Path, result: Result) -> "Run":
        """List a finished result that was put into a new run folder, as an opened archive is."""
        write_files(folder, _spec(result.kind, result.title, {}))
        return cls(folder)

    def launch(self) -> None:
        """Start the worker, detached so that it outlives the server; this also retries a stopped run."""
        with writing(self.folder), (self.folder / "log.txt").open("ab") as log:
            for name in ("cancel", "error.txt", "progress.jsonl"):
                (self.folder / name).unlink(missing_ok=True)
            (self.folder / "starting").touch()
            worker = subprocess.Popen(
                [sys.executable, "-m", "heacore.workspace.worker", str(self.folder)],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=Path(__file__).parents[2],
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
    def name(self) -> str:
        return self.folder.name

    @property
    def label(self) -> str:
        day, clock = self.name[:8], self.name[9:15]
        return f"{self.spec['title']} · {day[:4]}-{day[4:6]}-{day[6:]} {clock[:2]}:{clock[2:4]}:{clock[4:]}"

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
        if not (self.folder / "result.json").exists() and self.folder.exists() and self._alive():
            return RUNNING
        marks = {"result.json": FINISHED, "cancel": CANCELLED, "error.txt": FAILED}
        return next((state for name, state in marks.items() if (self.folder / name).exists()), INTERRUPTED)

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
        with writing(self.folder):
            (self.folder / "cancel").touch()

    def delete(self) -> None:
        """Remove the run, and what it added to the history library."""
        if self.state == RUNNING:
            raise InputError("This run is still going. Cancel it first.")
        entry, others = self._history_entry(), [run for run in list_runs("mtl-amwo") if run != self]
        with writing(self.folder.parent):
            if entry.isalnum() and all(run._history_entry() != entry for run in others):
                (library_folder() / f"{entry}.json").unlink(missing_ok=True)
            shutil.rmtree(self.folder)

    def _history_entry(self) -> str:
        """Name what this run added to the library; repeats share an entry, and an imported run has none."""
        with suppress(InputError):
            if (self.folder / "inputs").exists():
                return str(load_result(self.folder, with_models=False).settings.get("history_entry", ""))
        return ""


def list_runs(*kinds: str) -> list[Run]:
    """Return the runs of these kinds, or of every kind, newest first."""
    runs = [Run(folder) for folder in sorted((home() / "runs").glob("[0-9]*"), reverse=True)]
    return [run for run in runs if not kinds or run.spec["kind"] in kinds]
