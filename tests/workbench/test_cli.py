import io
import os
import subprocess
import sys
import time
from pathlib import Path
from urllib.request import urlopen

import pandas as pd
import pytest

import heacore
from heacore.model.result import BareModel
from heacore.workbench.cli import main
from heacore.workbench.workspace.runs import list_runs


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch, hardness):
    monkeypatch.chdir(tmp_path)
    hardness.table[["formula", "hardness"]].rename(columns={"hardness": "HV"}).to_csv(
        "alloys.csv", index=False
    )

    def run(line):
        main(line.split())
        out, err = capsys.readouterr()
        return pd.read_csv(io.StringIO(out)) if out else None, err

    return run


def test_formulas_and_files_mix_and_rejections_go_to_standard_error(cli, tmp_path):
    (tmp_path / "list.csv").write_text("alloy;HV\nCoCrNi;?\nCoXx;1\n")
    table, err = cli("describe MoNbTaW list.csv")
    assert table.formula.tolist() == ["MoNbTaW", "CoCrNi"]
    assert "Row 3 of list was rejected" in err


def test_reader_flags(cli, tmp_path):
    (tmp_path / "steel.csv").write_text("Cr,Ni,Hardness,state,Phases\n18,8,2,cast,odd\n12,2,3,aged,BCC\n")
    table, _ = cli(
        "read steel.csv --basis at --balance Fe --hardness-unit GPa --where state=cast --phase-label odd=FCC"
    )
    assert table[["formula", "phase"]].to_numpy().tolist() == [["Cr18Ni8Fe74", "SS"]]
    assert table.hardness[0] == pytest.approx(203.9, abs=0.1)


def test_train_predict_report_export_import(cli, tmp_path):
    scores, _ = cli("train alloys.csv --target HV --out run")
    assert "Constant guess" in set(scores.model)
    cli("report run --out report.html")
    cli("export run --out run.zip")
    cli("import run.zip")
    (imported,) = list_runs()
    assert cli("predict AlCoNi --model run")[0].HV[0] == pytest.approx(
        heacore.predict(["AlCoNi"], imported.folder).HV[0]
    )
    assert "<svg" in (tmp_path / "report.html").read_text("utf-8")
    with pytest.raises(SystemExit):
        cli("train alloys.csv --target HV --out run")


def test_screen_equals_python(cli):
    table, _ = cli(
        "screen --elements Ti,V,Cr,Fe --count 3-4 --step 10 --maximize hardness --require phase_p_SS>=0.3 "
        "--top 5"
    )
    expected = heacore.screen(
        ["Ti", "V", "Cr", "Fe"],
        count=(3, 4),
        step=10,
        maximize=["hardness"],
        require=["phase_p_SS>=0.3"],
        top=5,
    )
    assert table.formula.tolist() == expected.formula.tolist()


def test_adapt_and_suggest(cli, tmp_path):
    (tmp_path / "wanted.csv").write_text("formula\nTiVCr\nTaTiVZr\n")
    cli("adapt alloys.csv wanted.csv --target HV --out run --holdouts 0")
    assert (cli("predict wanted.csv --model run")[0].HV > 0).all()
    proposed, _ = cli("suggest alloys.csv --target HV --candidates wanted.csv")
    assert set(proposed.formula) == {"TiVCr", "TaTiVZr"}


@pytest.mark.parametrize(
    "line",
    [
        "predict CoCrXx",
        "describe missing.csv",
        "predict FeNi --model nowhere",
        "screen --elements Ti,V,Cr --step 7",
        "report nowhere --out x.html",
    ],
)
def test_an_input_error_is_one_line_and_exit_2(line, tmp_path):
    done = subprocess.run([sys.executable, "-m", "heacore", *line.split()], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)


@pytest.mark.parametrize("command", ["report", "export", "figures"])
def test_no_file_is_replaced_unasked(cli, tmp_path, results, command):
    BareModel.of(results["numbers"].model).save("run")
    before = (tmp_path / "alloys.csv").read_bytes()
    with pytest.raises(SystemExit):
        cli(f"{command} run --out alloys.csv")
    assert (tmp_path / "alloys.csv").read_bytes() == before
    cli(f"{command} run --out alloys.csv --overwrite")
    assert (tmp_path / "alloys.csv").read_bytes() != before


def test_a_run_is_saved_although_nobody_reads_the_output(cli):
    command = [sys.executable, "-m", "heacore", "train", "alloys.csv", "--target", "HV", "--out", "run"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        process.stdout.close()
    assert (process.returncode, heacore.load_model("run").target) == (0, "HV")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="It needs Linux's full device.")
def test_output_to_a_full_disk_is_one_message():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(
            [sys.executable, "-m", "heacore", "describe", "FeNi"], stdout=full, stderr=subprocess.PIPE
        )
    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1)


@pytest.mark.parametrize(("where", "rows"), [("T=1000", [3]), ("T=20..800", [2, 4]), ("T>=800", [3, 4])])
def test_filters_take_numbers_and_tables_keep_ids(cli, tmp_path, where, rows):
    (tmp_path / "hot.csv").write_text("Sample ID,alloy,T\nA,FeNi,20\nB,CoNi,1000.0\nC,CrNi,800\n")
    table, _ = cli(f"describe hot.csv --where {where}")
    assert table.spreadsheet_row.tolist() == rows
    assert table["Sample ID"].tolist() == ["ABC"[row - 2] for row in rows]


def test_predicting_needs_no_folder_for_compiled_code():
    script = """
from numba.core import caching
caching.CacheImpl._locator_classes.clear()  # As when neither the install nor the home can be written to.
import heacore
print(heacore.predict("CoCrFeMnNi").structure[0])
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "FCC\n"


@pytest.mark.skipif(os.name == "nt", reason="The stand-in for a browser is a shell script.")
def test_the_app_opens_a_browser(tmp_path):
    browser, opened = tmp_path / "browser", tmp_path / "opened"
    browser.write_text(f'#!/bin/sh\necho "$1" > {opened}.part && mv {opened}.part {opened}\n')
    browser.chmod(0o755)
    environment = os.environ | {"BROWSER": str(browser)}
    with subprocess.Popen([sys.executable, "-m", "heacore", "app"], env=environment) as app:
        try:
            deadline = time.monotonic() + 60
            while not opened.exists() and time.monotonic() < deadline:
                time.sleep(0.1)
            assert b"<html" in urlopen(opened.read_text().strip()).read()
        finally:
            app.terminate()
