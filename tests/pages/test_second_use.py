"""The dashboard on a second visit, in Chromium: namesakes, changes of mind, double clicks and reloads."""

import io
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

import heacore
from heacore.workbench.export.archive import pack_archive
from heacore.workbench.workspace.runs import Run
from heacore.workbench.workspace.uploads import Upload
from scripts.browser import choose, click, download, fill, settle, upload, visit


@pytest.fixture
def sheet(hardness):
    return hardness.table[["formula", "hardness"]].head(20).rename(columns={"hardness": "Hardness (HV)"})


def saved(table, name="results"):
    content = table.to_csv(index=False).encode()
    return Upload.save(heacore.read_dataset(content, name=name), content, f"{name}.csv", {})


def downloaded(page, name="Download table"):
    return pd.read_csv(io.BytesIO(download(page, name)), dtype={"ID": str})


def chosen(page, label):
    return page.get_by_role("combobox", name=label).first


def type_in_cell(page, row, column, text=None):
    """Click a cell of the first table and type into it; with no text, toggle it."""
    page.locator("[data-testid=stDataFrame]").first.click(position={"x": 20, "y": 52 + 35 * row})
    page.wait_for_timeout(150)
    for _ in range(column):
        page.keyboard.press("ArrowRight", delay=30)
    page.keyboard.press("Enter")
    if text is not None:
        page.locator(".gdg-input").fill(text)
        page.wait_for_timeout(100)
        page.keyboard.press("Enter")
    settle(page)


def test_a_corrected_spreadsheet_is_used_and_both_can_be_told_apart(page, url, sheet):
    visit(page, url + "train")
    choose(page, "Dataset", "Reference: D3")
    click(page, "Data", "link")
    for value in (111, 999):
        upload(
            page,
            "results.csv",
            sheet.assign(**{"Hardness (HV)": [value, *range(200, 219)]}).to_csv(index=False),
        )
        expect(page.get_by_text("Saved results: 20 rows")).to_be_visible()
    click(page, "Table", "tab")
    assert downloaded(page).hardness[0] == 999
    click(page, "Train", "link")
    page.get_by_role("button", name="Train", exact=True).dblclick(delay=80)
    page.get_by_role("button", name="Archive").wait_for()
    (run,) = Run.saved().values()
    assert run.result().model.training.data.table.hardness[0] == 999
    click(page, "Data", "link")
    for nth, value in ((1, 111), (0, 999), (1, 111)):
        chosen(page, "Dataset").click()
        page.get_by_role("option").nth(nth).click()
        settle(page)
        assert downloaded(page).hardness[0] == value
    click(page, "Rename")
    page.get_by_label("New name").fill("First try")
    click(page, "Save the name")
    expect(chosen(page, "Dataset")).to_have_value(re.compile("^First try"))
    page.reload()
    assert downloaded(page).hardness[0] == 111


@pytest.mark.parametrize("pause", [0, 150, 400])
def test_delete_takes_the_open_run_once_and_can_be_undone(page, url, results, pause):
    runs = [Run.adopt(results[kind]) for kind in ("classes", "numbers", "mtl-amwo")]
    for run, name in zip(runs, "ABC", strict=True):
        run.rename(f"Run {name}")
    visit(page, url + "runs")
    for name in ("Run A", "Run B"):
        choose(page, "Open", name)
    click(page, "Delete")
    expect(page.locator("[data-testid=stPopoverBody]")).to_contain_text("Run B")
    box = page.get_by_role("button", name="Delete this run").bounding_box()
    for _ in range(2):
        page.mouse.click(box["x"] + 20, box["y"] + 10)
        page.wait_for_timeout(pause)
    settle(page)
    assert {run.name for run in Run.saved().values()} == {"Run A", "Run C"}
    click(page, "Undo")
    expect(chosen(page, "Open")).to_have_value(re.compile("Run B"))
    assert len(Run.saved()) == 3


def test_corrections_last_and_no_upload_removes_another(page, url):
    content = "Co,Ni,Phase\n50,50,odd\n20,80,FCC\n"
    visit(page, url + "data")
    upload(page, "mine.csv", content)
    page.locator("[data-testid=stDataFrame]").first.wait_for()
    type_in_cell(page, 0, 1)
    page.get_by_role("option", name="SS+IM").click()
    expect(page.get_by_text("Saved the correction")).to_be_visible()
    visit(page, url + "data")
    page.get_by_text("Correct the reading").click()
    settle(page)
    choose(page, "Basis of the amounts", "wt%")
    (first,) = Upload.saved().values()
    assert first.options == {"phase_labels": {"odd": "SS+IM"}, "basis": "wt%"}
    assert first.load().table.phase.tolist() == ["SS+IM", "SS"]
    upload(page, "mine.csv", content)
    assert [entry.options for entry in Upload.saved().values()] == [{}, first.options]
    click(page, "Delete")
    click(page, "Delete this dataset")
    click(page, "Runs", "link")
    click(page, "Data", "link")
    upload(page, "mine.csv", content)
    assert len(Upload.saved()) == 2


def test_a_search_keeps_its_limits_whatever_else_changes(page, url, results):
    model = Run.adopt(results["numbers"])
    visit(page, url + "design?step=10")
    choose(page, "Constrain", "Density")
    expect(page.get_by_text("Give a limit for Density")).to_be_visible()
    fill(page, "Limit on density", "7")
    choose(page, "Kind of limit on density", "at most")
    choose(page, "Required elements", "Zr")
    choose(page, "Reduced-activation screening", "Strict")
    choose(page, "Palette", "Nb")
    choose(page, "Your own models", "Model of hardness")
    for name, role in (
        ("Next experiments", "tab"),
        ("Search a space", "tab"),
        ("Runs", "link"),
        ("Design", "link"),
    ):
        click(page, name, role)
    page.reload()
    page.get_by_role("button", name="Search", exact=True).click()
    shortlist = downloaded(page)
    assert (shortlist.density <= 7).all()
    assert shortlist.formula.str.contains("Zr").all()
    assert not shortlist.formula.str.contains("Nb").any()
    search = next(iter(Run.saved().values()))
    assert all(words in search.name for words in ("density <= 7", "Zr 10–100", "strict activation"))

    visit(page, url + "design")
    click(page, "Bring back its settings")
    expect(page.get_by_label("Limit on density", exact=True)).to_have_value("7")
    model.delete()
    link = page.locator("[data-testid=stDataFrame] td", has_text="model=").first.text_content()
    visit(page, url + link)
    expect(page.locator(".card b", has_text="HV").first).to_have_text(f"{shortlist.hardness[0]:.0f} HV")


def test_what_if_and_explain_keep_their_input_and_their_model(page, url, results):
    Run.adopt(results["numbers"])
    expected = f"{results['numbers'].model.predict('AlCrFeNi').hardness[0]:.0f} HV"
    visit(page, url + "?alloy=AlCrFeNi")
    choose(page, "Model", "Model of hardness")
    click(page, "Pin to compare")
    click(page, "Fe", "radio")
    click(page, "Map", "tab")
    choose(page, "Top corner", "Ni")
    click(page, "Many alloys", "tab")
    upload(page, "list.csv", "ID,formula\n007,CoCrNi\n008,Xx\n009,FeNi\n")
    assert downloaded(page).iloc[:, :3].to_numpy().tolist() == [[2, "007", "CoCrNi"], [4, "009", "FeNi"]]
    fill(page, "Or paste cells or formulas", "MoNbTaW")
    click(page, "Explain", "link")
    page.get_by_text(f"This alloy: {expected.removesuffix(' HV')}").wait_for()
    click(page, "What if", "link")
    for _ in range(2):
        expect(page.locator(".card b")).to_have_text([expected])
        expect(page.get_by_text("Pinned: AlCrFeNi")).to_be_visible()
        assert downloaded(page).formula.tolist() == ["MoNbTaW"]
        click(page, "Map", "tab")
        expect(chosen(page, "Top corner")).to_have_value("Ni")
        click(page, "Sweep", "tab")
        expect(page.get_by_text("Hardness against Fe")).to_be_visible()
        click(page, "Many alloys", "tab")
        page.reload()


def test_a_campaign_takes_its_results_over_several_visits(page, url, sheet):
    entry = saved(sheet)
    address = url + "design?tab=Next+experiments"
    visit(page, address)
    page.get_by_role("button", name="Propose round 1").dblclick(delay=80)
    expect(page.get_by_text("Round 1, as predicted")).to_be_visible()
    batch = entry.campaign.melts
    type_in_cell(page, 3, 5, f"{batch[3].predicted:.0f}")
    visit(page, address)
    type_in_cell(page, 0, 5, "-500")
    expect(page.get_by_text("cannot measure -500 HV")).to_be_visible()
    type_in_cell(page, 1, 5, "2900")
    expect(page.get_by_text("is far from")).to_be_visible()
    type_in_cell(page, 2, 6)
    assert [melt.state for melt in entry.campaign.melts] == [
        "waiting",
        "to confirm",
        "failed",
        "measured",
        "waiting",
    ]
    assert entry.load().table.formula[20:].tolist() == [batch[3].formula]
    type_in_cell(page, 1, 5, f"{batch[1].predicted:.0f}")
    page.get_by_text("Propose another round").click()
    settle(page)
    click(page, "Propose round 2")
    assert len({melt.formula for melt in entry.campaign.melts}) == 10
    assert len(entry.load()) == 22


def test_an_archive_is_imported_once(page, url, results):
    visit(page, url + "runs")
    for _ in range(2):
        click(page, "Import", "tab")
        upload(page, "run.zip", pack_archive(results["numbers"]))
        expect(page.get_by_role("button", name="Archive")).to_be_visible()
    assert len(Run.saved()) == 1
