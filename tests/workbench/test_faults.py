"""Runs and saved data when things go wrong: nothing finished is lost, and the cause is named."""

import errno
import os
import time
from dataclasses import replace

import pandas as pd
import psutil
import pytest

import heacore
from heacore import InputError
from heacore.workbench.workspace import runs, worker
from heacore.workbench.workspace.runs import Run, list_runs
from heacore.workbench.workspace.uploads import Upload

FILE = b"formula,HV\nCoCrNi,200\nXx,1\n"


def wait(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def ended(run):
    wait(lambda: run.state != runs.RUNNING)
    return run.state


def long_search():
    space = {"elements": ["Ti", "V", "Cr", "Mn", "Fe", "Ta", "W", "Zr"], "count": [3, 5], "step": 2.5}
    run = Run.start("screen", "Long", {}, space=space)
    wait(lambda: run.progress()[0] > 0)
    return run


def test_an_upload_survives_with_its_original_and_its_name_is_no_path(home):
    dataset = heacore.read_dataset(FILE, name="../../escape")
    Upload.save(dataset, FILE, "../../escape.csv", {})
    (upload,) = Upload.saved().values()
    assert (upload.name, upload.original.read_bytes(), upload.folder.parent) == (
        "../../escape",
        FILE,
        home / "datasets",
    )
    pd.testing.assert_frame_equal(upload.load().table, dataset.table)
    pd.testing.assert_frame_equal(upload.load().rejected, dataset.rejected)


def test_two_runs_finish_together_although_their_dataset_is_deleted(phases, home):
    upload = Upload.save(phases, b"", "phases.csv", {})
    pair = [
        Run.start("mtl-amwo", "Phases", {"data": upload.load()}, target="phase", seed=seed) for seed in (0, 1)
    ]
    upload.delete()
    assert [ended(run) for run in pair] == [runs.FINISHED] * 2
    assert len(list((home / "history").iterdir())) == 2
    assert len(pair[0].progress()[2]) == len(pair[0].result().tables["convergence"]) == 1200
    pair[0].delete()
    assert (list_runs(), len(list((home / "history").iterdir()))) == ([pair[1]], 1)


def test_a_history_entry_goes_with_the_last_run_that_made_it(phases, quick_phase, home):
    result, repeats = heacore.train(phases, "phase", "mtl-amwo", preset=quick_phase), []
    for words in ("First", "Second"):
        repeats.append(Run.adopt(replace(result, findings=[words])))
        (repeats[-1].folder / "inputs").mkdir()
    for left, run in zip((1, 0), repeats, strict=True):
        run.delete()
        assert len(list((home / "history").iterdir())) == left
    repeats[1].restore()
    assert len(list((home / "history").iterdir())) == 1


def test_a_run_can_be_cancelled_by_someone_who_did_not_start_it():
    long_search()
    (run,) = list_runs()
    with pytest.raises(InputError, match="Cancel it first"):
        run.delete()
    run.cancel()
    assert ended(run) == runs.CANCELLED


def test_a_killed_worker_is_reported_and_can_be_run_again():
    run = long_search()
    next(
        child
        for child in psutil.Process().children()
        if child.status() != "zombie" and str(run.folder) in child.cmdline()
    ).kill()
    assert ended(run) == runs.INTERRUPTED
    assert "killed" in run.problem
    run.launch()
    wait(lambda: run.progress()[0] > 0)
    run.cancel()
    assert ended(run) == runs.CANCELLED


def test_a_failed_run_keeps_its_inputs_and_says_why(phases):
    run = Run.start(
        "auto", "Bad", {"data": replace(phases, table=phases.table.assign(phase="SS"))}, target="phase"
    )
    assert ended(run) == runs.FAILED
    assert "only one class" in run.problem
    assert (run.folder / "inputs" / "data" / "dataset.json").exists()


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_a_full_or_read_only_disk_is_named_and_loses_nothing(
    results, phases, quick_phase, home, monkeypatch, code
):
    def refuse(descriptor):
        raise OSError(code, os.strerror(code))

    results["classes"].save(home / "kept")
    monkeypatch.setattr(os, "fsync", refuse)
    for save in (
        lambda: results["numbers"].save(home / "kept"),
        lambda: Upload.save(phases, b"", "x.csv", {}),
        lambda: Run.start("auto", "Run", {"data": phases}, target="phase"),
    ):
        with pytest.raises(InputError, match=os.strerror(code)):
            save()
    assert (heacore.load_result(home / "kept").model.target, list_runs(), Upload.saved()) == ("phase", [], {})
    assert (
        "not added to the history"
        in heacore.train(phases, "phase", "mtl-amwo", preset=quick_phase).findings[-1]
    )


def test_a_disk_that_fills_during_a_run_is_named(phases, monkeypatch):
    def fill(*arguments, **options):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Run, "launch", lambda run: None)
    monkeypatch.setattr(heacore.Result, "save", fill)
    worker.execute(run := Run.start("auto", "Run", {"data": phases[slice(0, None, 5)]}, target="phase"))
    assert run.state == runs.FAILED
    assert "No space left" in run.problem
