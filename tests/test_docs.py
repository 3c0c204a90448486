"""The manual's examples, run as written."""

import re
import shlex
from pathlib import Path

import pytest

import heacore
from heacore.chemistry.formulas import parse_formula, write_formula
from heacore.workbench.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    return re.findall(
        rf"```{language}\n(.*?)```", (ROOT / "docs" / "reference.md").read_text("utf-8"), re.DOTALL
    )


@pytest.fixture
def folder(tmp_path, monkeypatch, hardness):
    monkeypatch.chdir(tmp_path)
    table = hardness.table[["formula", "hardness"]].head(30)
    table.rename(columns={"hardness": "HV"}).to_csv("alloys.csv", index=False)
    return tmp_path


def test_python_examples(folder):
    exec("\n".join(blocks("python")), {})
    assert heacore.load_model(folder / "my-model").target == "HV"


def test_command_line_examples(folder):
    for line in "".join(blocks("sh")).splitlines():
        main(shlex.split(line)[1:])
    assert all(
        (folder / name).stat().st_size for name in ("report.html", "alloy.html", "figures.zip", "run.zip")
    )


def test_formula_examples():
    text = (ROOT / "docs" / "files.md").read_text("utf-8").split("## Tables")[0]
    examples = re.findall(r"^\| `(.+?)` \| `(.+?)` \|", text, re.MULTILINE)
    assert len(examples) > 5
    assert [write_formula(parse_formula(written), 3) for written, _ in examples] == [
        read for _, read in examples
    ]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
