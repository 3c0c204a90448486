"""A save is all or nothing, whenever it is cut short and whoever else is saving."""

import itertools
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import heacore
from heacore import InputError
from heacore.workbench.workspace.uploads import Upload

STEPS = ("mkdir", "fsync", "replace", "rename", "unlink", "rmdir")


def snapshots(folder, save, monkeypatch):
    """Copy the folder before each step that the save takes on disk: what a kill there would leave."""
    copies, counter, busy = [], itertools.count(), []

    def watched(step):
        def call(*arguments, **options):
            if not busy:
                busy.append(True)
                copies.append(shutil.copytree(folder, folder.with_name(f"killed-{next(counter)}")))
                busy.clear()
            return step(*arguments, **options)

        return call

    with monkeypatch.context() as patch:
        for name in STEPS:
            patch.setattr(os, name, watched(getattr(os, name)))
        save()
    return [*copies, folder]


def contents(folder):
    result = heacore.load_result(folder)
    has_model = result.model and heacore.load_model(folder).target
    return result.kind, has_model, len(result.companions)


@pytest.fixture(scope="module")
def search():
    from heacore.design.screening import search
    from heacore.design.space import Space

    return search(Space.of("Co,Cr,Ni", 3, 20))


@pytest.mark.parametrize(("old", "new"), [("adapt", "classes"), ("classes", "adapt"), ("adapt", "screen")])
def test_a_kill_at_any_step_leaves_the_whole_old_run_or_the_whole_new_one(
    results, search, tmp_path, monkeypatch, old, new
):
    runs, folder = results | {"screen": search}, tmp_path / "run"
    runs[old].save(folder)
    (folder / "notes.txt").write_text("Mine")
    before = contents(folder)
    copies = snapshots(folder, lambda: runs[new].save(folder), monkeypatch)
    found = [contents(copy) for copy in copies]
    assert [state for state, _ in itertools.groupby(found)] == [before, contents(folder)]
    assert len(copies) > 10
    for copy in copies[::5]:  # The next save tidies up, too.
        search.save(copy)
        assert {path.name for path in copy.glob("*.*") if path.name[0] != "."} == {"notes.txt", "result.json"}


def test_a_kill_at_any_step_of_a_correction_leaves_one_reading(home, monkeypatch):
    content = b"Fe,W\n50,50\n"
    upload = Upload.save(heacore.read_dataset(content), content, "mine.csv", {})
    copies = snapshots(upload.folder, lambda: upload.correct({"basis": "wt%"}), monkeypatch)
    readings = {(str(Upload(copy).options), Upload(copy).load().table.formula[0][:4]) for copy in copies}
    assert readings == {("{}", "Fe50"), ("{'basis': 'wt%'}", "Fe76")}


def test_a_process_that_is_really_killed_frees_the_folder(results, tmp_path):
    results["classes"].model.save(tmp_path)
    script = f"""
import os, heacore
from heacore.model.builtin import builtin_model
os.fsync = lambda descriptor: os._exit(9)
builtin_model("hardness").save({str(tmp_path)!r})
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    assert heacore.load_model(tmp_path).target == "phase"
    results["numbers"].model.save(tmp_path)
    assert heacore.load_model(tmp_path).target == "hardness"


@pytest.mark.parametrize("exists", [False, True])
def test_of_several_writers_one_wins_and_the_others_are_told(results, tmp_path, exists):
    folder = tmp_path if exists else tmp_path / "new"

    def save(result):
        try:
            result.save(folder, overwrite=False)
        except InputError as error:
            assert "--overwrite" in str(error)
            return None
        return result.kind, result.model.target, len(result.companions)

    with ThreadPoolExecutor(4) as writers:
        assert list(filter(None, writers.map(save, results.values()))) == [contents(folder)]


def test_a_model_replaces_a_model_but_never_a_run(results, tmp_path):
    for kind in ("classes", "numbers"):
        results[kind].model.save(tmp_path)
    results["adapt"].save(tmp_path)
    results["adapt"].model.save(tmp_path)
    with pytest.raises(InputError, match="holds a run"):
        results["classes"].model.save(tmp_path)
    assert contents(tmp_path) == ("adapt", "hardness", 2)


def test_a_folder_stands_in_for_a_built_in_model_only_as_a_path(results, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = heacore.predict("CoCrNi")
    results["classes"].save("hardness")
    assert heacore.predict("CoCrNi").equals(before)
    assert "hardness" in heacore.predict("CoCrNi", "hardness")
    assert all("phase" in heacore.predict("CoCrNi", path) for path in ("./hardness", Path("hardness")))
