"""A data folder saved in each format must open, whole, in every later version. Never regenerate one."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import heacore
from heacore.files import FORMAT
from heacore.methods.amwo.history import seeded_library
from heacore.workbench.export.archive import open_archive
from heacore.workbench.views import sections
from heacore.workbench.workspace.library import load_library
from heacore.workbench.workspace.runs import FINISHED, list_runs
from heacore.workbench.workspace.uploads import Upload


@pytest.fixture(params=range(1, FORMAT + 1))
def stored(request, home):
    shutil.unpack_archive(Path(__file__).with_name(f"format-{request.param}.zip"), home)
    return home


def test_runs_and_their_models(stored):
    runs, expected = list_runs(), pd.read_csv(stored / "expected.csv", dtype=str)
    assert {run.spec["kind"] for run in runs} == {"auto", "mtl-amwo", "adapt", "screen", "explain"}
    assert all(run.state == FINISHED and sections(run.result()) for run in runs)
    for name, formula, column, value in expected.itertuples(index=False):
        assert heacore.predict([formula], stored / "runs" / name)[column][0] == pytest.approx(
            float(value), rel=1e-3
        )


def test_dataset_history_and_archive(stored):
    (upload,) = Upload.saved().values()
    dataset = upload.load()
    assert (dataset.name, len(dataset), dataset.rejected.row.tolist()) == ("Small", 30, [32])
    assert upload.original.read_text().startswith("formula,HV")
    entries, problems = load_library()
    assert (len(entries), problems) == (len(seeded_library()) + 1, [])
    assert open_archive((stored / "archive.zip").read_bytes()).model.target == "hardness"


def test_swapped_class_names_are_refused_in_any_format(stored):
    (run,) = list_runs("mtl-amwo")
    document = json.loads((run.folder / "model.json").read_text())
    document["model"]["output"]["classes"].reverse()
    (run.folder / "model.json").write_text(json.dumps(document))
    with pytest.raises(heacore.InputError, match="damaged"):
        heacore.load_model(run.folder)


def test_every_run_reports_itself_and_can_be_saved_again(stored, tmp_path):
    for run in list_runs():
        result = run.result()
        result.save(tmp_path / run.id)
        again = heacore.load_result(tmp_path / run.id)
        saved = json.loads((run.folder / "result.json").read_text())
        assert set(saved["tables"]) == set(again.tables)
        assert set(saved["settings"]) - {"as_published", "model"} <= set(again.settings)
        assert "<h2>Methods" in heacore.report_html(again)
