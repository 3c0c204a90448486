"""Speed in Chromium: `python -m benchmarks.pages [name…]`."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np
from playwright.sync_api import Locator, Page

from app import PAGES
from benchmarks.common import ROOT, Row, main, seconds, synthetic
from heacore.workbench.workspace.entries import home
from scripts.browser import IDLE, chromium, new_page, server, settle, visit

MOVES = 25
_PLOT = ".js-plotly-plot"
# Resolves with the milliseconds from the next mouse release until both charts hold new data.
_WATCH = """() => { window.moved = new Promise(done => {
  const state = () => [...document.querySelectorAll('.js-plotly-plot')]
    .map(p => p._fullData && JSON.stringify(p.data));
  const before = state();
  addEventListener('pointerup', () => {
    const start = performance.now();
    const check = () => { const now = state();
      now.length === 2 && now.every((s, i) => s && s !== before[i])
        ? done(performance.now() - start) : requestAnimationFrame(check) };
    check() }, {once: true, capture: true}) }) }"""


def _move_slider(page: Page, pixels: int) -> float:
    track = page.locator("[data-testid=stSlider], .sliders input").first
    box = track.bounding_box()
    assert box
    x, y = box["x"] + 0.1 * box["width"] + max(-pixels, 0), box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + pixels, y, steps=3)
    page.evaluate(_WATCH)
    page.mouse.up()
    elapsed = page.evaluate("window.moved")
    settle(page)
    return elapsed


def slider() -> Iterator[Row]:
    """Median milliseconds from slider release to updated charts, beside a bare page with as many."""
    bare = [sys.executable, "-m", "streamlit", "run", str(ROOT / "benchmarks/bare_page.py"), "--server.port"]
    with server(home()) as ours, server(home(), bare) as plain, chromium() as browser:
        pages = {"bare page": new_page(browser), "what-if page": new_page(browser)}
        for page, address in zip(pages.values(), (plain, ours), strict=True):
            visit(page, address)
            page.locator(_PLOT).nth(1).wait_for()
        times = [
            [_move_slider(page, 15 if move % 2 == 0 else -13) for page in pages.values()]
            for move in range(MOVES)
        ]
    medians = np.median(times, axis=0)
    yield dict(zip(pages, medians, strict=True)) | {"ratio": medians[1] / medians[0]}


def _open(page: Page, address: str) -> None:
    page.goto(address)
    page.locator("[data-testid=stMainBlockContainer] :is(input, [role=tab])").first.wait_for(state="attached")


def first_paint() -> Iterator[Row]:
    """Seconds until a page's controls show: on a server just started, and on a second visit."""
    with chromium() as browser:
        for name in PAGES:
            with ExitStack() as stack:
                addresses: list[str] = []
                start = seconds(lambda: addresses.append(stack.enter_context(server(home()))))  # noqa: B023
                visit_page = partial(
                    _open, page := new_page(browser), addresses[0] + name * (name != "what_if")
                )
                first = seconds(visit_page)
                settle(page)
                yield {
                    "page": PAGES[name],
                    "server start": start,
                    "first visit": first,
                    "second visit": seconds(visit_page),
                }
                page.close()


def runs() -> Iterator[Row]:
    """Seconds from the button to the first sign of work, and to the result, with default choices."""
    buttons = {"phase": "Start run", "train": "Train", "design": "Search", "adaptation": "Start run"}
    with server(home()) as address, chromium() as browser:
        page = new_page(browser)
        for name, button in buttons.items():
            visit(page, address + name)
            page.get_by_role("button", name=button, exact=True).click()
            live = _PLOT if button == "Start run" else "[data-testid=stProgress]"
            first = seconds(page.locator(live).first.wait_for)
            yield {
                "page": PAGES[name],
                "first curve or progress": first,
                "result": first + seconds(page.get_by_role("button", name="Archive").wait_for),
            }


def _upload(page: Page, path: Path, result: Locator) -> float:
    page.locator("input[type=file]").set_input_files(path)
    return seconds(result.wait_for)


def files() -> Iterator[Row]:
    """Seconds from choosing a file to its result, and from a download's button to the file."""
    with server(home()) as address, chromium() as browser:
        page = new_page(browser)
        for rows in (1000, 10_000, 100_000):
            synthetic(rows).to_csv(path := home() / f"{rows}.csv", index=False)
            visit(page, address + "data")
            row = {"rows": rows, "saved": _upload(page, path, page.get_by_text(f"Saved {rows}"))}
            row["and charted"] = row["saved"] + seconds(partial(page.wait_for_function, IDLE))
            visit(page, address)
            page.get_by_role("tab", name="Many alloys").click()
            row["predicted"] = _upload(page, path, button := page.get_by_role("button", name="Download"))
            yield row | {"download": seconds(partial(_download, page, button))}


def _download(page: Page, button: Locator) -> None:
    with page.expect_download() as pending:
        button.click()
    pending.value.path()


def views() -> Iterator[Row]:
    """Seconds from a tab's click to its chart, the first time on a server."""
    with server(home()) as address, chromium() as browser:
        page = new_page(browser)
        visit(page, address)
        page.get_by_role("tab", name="Map").click()
        chart = page.get_by_role("tabpanel", name="Map").locator(_PLOT)
        yield {"view": "Map", "seconds": seconds(chart.wait_for)}
        page.get_by_role("link", name="Explain").click()
        yield {"view": "Explain one alloy", "seconds": seconds(page.get_by_text("other features").wait_for)}


if __name__ == "__main__":
    main(slider, first_paint, views, runs, files)
