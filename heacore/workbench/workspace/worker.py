"""The process behind a run: `python -m heacore.workbench.workspace.worker FOLDER`."""

import json
import os
import sys
import threading
import time
import traceback
from multiprocessing import active_children
from pathlib import Path

from heacore.errors import InputError
from heacore.files import read_json, write_files
from heacore.parallel import cluster
from heacore.progress import Rows
from heacore.workbench.views import VIEWS
from heacore.workbench.workspace.runs import Run


def _watch_for_cancel(folder: Path) -> None:
    while folder.exists() and not (folder / "cancel").exists():
        time.sleep(0.2)
    for child in active_children():
        child.kill()
    os._exit(0)


def execute(run: Run) -> None:
    def report(fraction: float, message: str, rows: Rows = ()) -> None:
        with (run.folder / "progress.jsonl").open("a", encoding="utf-8") as log:
            log.write(json.dumps({"fraction": fraction, "message": message, "rows": rows}) + "\n")

    try:
        spec = read_json(run.folder / "run.json")
        work = VIEWS[spec["kind"]].work
        assert work
        with cluster():
            work(run.folder / "inputs", **spec["arguments"], progress=report).save(run.folder)
        return
    except InputError as error:
        message = str(error)
    except OSError as error:
        message = f"The run could not use its folder: {error.strerror}. Free some space, and run it again."
    except Exception as error:  # noqa: BLE001
        traceback.print_exc()
        message = f"The run failed unexpectedly ({error!r}). log.txt in its folder has the details."
    write_files(run.folder, {"error.txt": message.encode()})


def main(folder: Path) -> None:
    run = Run(folder)
    with run.lock:
        (folder / "starting").unlink(missing_ok=True)
        threading.Thread(target=_watch_for_cancel, args=[folder], daemon=True).start()
        execute(run)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
