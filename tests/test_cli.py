import io
import subprocess
import sys

import pandas as pd
import pytest

import heacore
from heacore.cli import main
from heacore.workspace.runs import list_runs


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
    assert set(cli("suggest alloys.csv --target HV --candidates wanted.csv")[0].formula.str[:2]) == {
        "Cr",
        "Ta",
    }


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
