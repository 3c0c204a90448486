"""The dashboard as a designer uses it, in Chromium."""

import io
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from urllib.parse import urlsplit

import pandas as pd
import psutil
import pytest
from PIL import Image
from playwright.sync_api import expect
from pypdf import PdfReader

import heacore
from app import PAGES
from heacore.workbench.workspace.runs import Run, list_runs
from scripts import browser as driver
from scripts.browser import choose, click, download, upload, visit

HOSTILE = "<img src=x onerror=alert(1)> **bold** [a](b)"


@pytest.mark.parametrize("name", list(PAGES)[1:])
def test_every_page_opens_from_a_deep_link(page, url, name):
    visit(page, url + name)
    expect(page.get_by_role("heading", level=1)).to_have_text(PAGES[name])
    expect(page.get_by_role("link", name="What if")).to_be_visible()


def test_the_server_listens_on_loopback_only(url):
    port = urlsplit(url).port
    listeners = [c.laddr for c in psutil.net_connections() if c.status == "LISTEN" and c.laddr.port == port]
    assert listeners == [("127.0.0.1", port)]


def test_upload_run_live_curves_restart_and_predict(page, tmp_path, phases):
    text = (
        phases.table[["formula", "label"]].rename(columns={"label": "Phases"}).to_csv(index=False)
        + "CoCrXx,FCC\n"
    )
    with driver.server(tmp_path) as first:
        visit(page, first + "data")
        upload(page, f"{HOSTILE}.csv", text)
        expect(page.get_by_text(f"Saved {HOSTILE}: {len(phases)} rows")).to_be_visible()
        expect(page.get_by_text("Rejected rows: 1.")).to_be_visible()
        click(page, "Phase", "link")
        page.get_by_role("button", name="Start run").click()
        expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    with driver.server(tmp_path) as second:  # The run outlives the server that started it.
        visit(page, second + "phase")
        expect(page.locator(".legendtext")).to_have_text(
            ["MTL-AMWO", "MTL-WO", "M-FNAS (DE)", "Random search"]
        )
        expect(page.get_by_text("walruses were replaced")).to_be_visible()
        page.get_by_label("Or paste cells or formulas").fill("Zr41.2Ti13.8Cu12.5Ni10Be22.5")
        page.keyboard.press("ControlOrMeta+Enter")
        assert pd.read_csv(io.BytesIO(download(page, "Download table"))).phase.tolist() == ["AM"]
        (tmp_path / "report.html").write_bytes(download(page, "Report"))
        assert page.locator("img[src=x]").count() == 0
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.get_by_role("heading", level=1)).to_contain_text(HOSTILE)
    assert page.locator("figure svg").count() >= 8
    assert [r for r in requests if r.startswith(("http", "ws")) and "_stcore" not in r] == []


def test_an_ambiguous_upload_asks_and_takes_the_answer(page, url):
    visit(page, url + "data")
    upload(page, "steel.csv", "C,Mn,Cr,HV\n0.4,0.8,1.1,250\n0.3,0.7,0.9,230\n")
    expect(page.get_by_text("Give the basis")).to_be_visible()
    choose(page, "Basis of the amounts", "wt%")
    choose(page, "Balance element", "Fe")
    expect(page.get_by_text("Saved steel: 2 rows")).to_be_visible()
    expect(page.get_by_text("'C' as C (wt%)")).to_be_visible()


def test_sliders_locks_and_the_address(page, url):
    visit(page, url + "?alloy=Co25Cr25Fe25Ni25")
    expect(page.get_by_text("This alloy has been measured")).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_have_count(2)
    click(page, "Lock Ni")
    page.get_by_role("slider", name="Co").press("End")
    expect(page).to_have_url(re.compile("alloy=Co75Ni25"))
    page.reload()
    expect(page.locator(".card b", has_text="HV")).to_have_text(
        f"{heacore.predict('Co75Ni25').hardness[0]:.0f} HV"
    )
    click(page, "Remove Ni")
    expect(page).to_have_url(re.compile("alloy=Co100"))
    page.get_by_role("textbox", name="Alloy").fill("CoCrXx")
    page.keyboard.press("Enter")
    expect(page.get_by_text("unknown element 'Xx'")).to_be_visible()


def test_every_export_format_has_its_size_and_text(page, url):
    visit(page, url + "data")
    choose(page, "Dataset", "Reference: D3")
    expect(page.locator(".js-plotly-plot")).to_have_count(4)
    expect(page.get_by_role("button", name="Export")).to_have_count(4)
    click(page, "Export")
    svg = download(page, "SVG").decode()
    assert float(re.search(r'width="([\d.]+)pt"', svg)[1]) == pytest.approx(89 / 25.4 * 72, abs=0.1)
    assert ">Pearson correlation<" in svg
    assert Image.open(io.BytesIO(download(page, "PNG"))).width == pytest.approx(89 / 25.4 * 600, abs=1)
    assert pd.read_csv(io.BytesIO(download(page, "CSV"))).shape == (8, 9)
    choose(page, "Size", "two columns")
    pdf = PdfReader(io.BytesIO(download(page, "PDF"))).pages[0]
    assert float(pdf.mediabox.width) == pytest.approx(183 / 25.4 * 72, abs=0.1)
    assert "δ" in pdf.extract_text()


def test_a_search_gives_a_shortlist_with_masses(page, url):
    visit(page, url + "design")
    expect(page.get_by_text("294,462 candidates")).to_be_visible()
    page.get_by_role("button", name="Search", exact=True).click()
    shortlist = pd.read_csv(io.BytesIO(download(page, "Download table")))
    assert shortlist.filter(like="(g)").sum(axis=1).tolist() == pytest.approx([20] * 20, abs=0.01)
    click(page, "Pareto front", "tab")
    expect(page.locator(".legendtext").get_by_text("Pareto front")).to_be_visible()


def test_the_model_that_adaptation_recommends_opens_in_one_click(page, url, results):
    run = Run.adopt(replace(results["adapt"], recommended="Target only"))
    visit(page, f"{url}adaptation?run={run.id}")
    click(page, "Use 'Target only' in What if")
    page.wait_for_url("**model=*")
    (trained,) = list_runs("auto")
    assert trained.id in page.url
    assert len(trained.result().model.training) == results["adapt"].target_rows


def test_five_sessions_at_once_each_get_their_own_answer(chromium, url):
    formulas = ["CoCrFeMnNi", "MoNbTaW", "AlCoCrFeNi", "HfNbTaTiZr", "CoCrFeNiMo"]
    pages = [driver.new_page(chromium) for _ in formulas]
    for page, formula in zip(pages, formulas, strict=True):
        page.goto(f"{url}?alloy={formula}", wait_until="commit")
    with ThreadPoolExecutor(5) as threads:
        expected = list(threads.map(lambda formula: heacore.predict(formula).hardness[0], formulas))
    for page, hardness in zip(pages, expected, strict=True):
        expect(page.locator(".card b", has_text="HV")).to_have_text(f"{hardness:.0f} HV")
        page.close()
