"""Drive the dashboard in Chromium, for the tests, the page benchmarks and the README's screenshot."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Page, sync_playwright

ROOT = Path(__file__).parents[1]
CHROMIUM = os.environ.get("CHROMIUM") or next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
IDLE = "document.querySelector('[data-testid=stApp]')?.dataset.testScriptState === 'notRunning'"


@contextmanager
def server(
    home: Path, command: Sequence[str] = (sys.executable, "-m", "heacore", "app", "--port"), cwd: Path = ROOT
) -> Iterator[str]:
    """Serve on a free loopback port, which is appended to the command, and yield the address."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    environment = os.environ | {"HEACORE_HOME": str(home), "STREAMLIT_SERVER_HEADLESS": "true"}
    with subprocess.Popen(
        [*command, str(port)], cwd=cwd, env=environment, stdout=subprocess.DEVNULL
    ) as process:
        try:
            for _ in range(1200):
                with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/_stcore/health"):
                    break
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}/"
        finally:
            process.terminate()


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


def new_page(browser: Browser, height: int = 950, width: int = 1280) -> Page:
    page = browser.new_page(viewport={"width": width, "height": height})
    page.set_default_timeout(120_000)
    return page


def settle(page: Page) -> None:
    """Wait until the script has run and stays at rest."""
    for _ in range(2):
        page.wait_for_timeout(250)
        page.wait_for_function(IDLE)


def visit(page: Page, address: str) -> None:
    page.goto(address)
    page.locator("[data-testid=stMainBlockContainer] :is(h1, input)").first.wait_for()
    settle(page)


def click(page: Page, name: str, role: Any = "button") -> None:
    page.get_by_role(role, name=name).first.click()
    settle(page)


def choose(page: Page, label: str, option: str) -> None:
    """Pick from a menu, or add to a list of choices, by typing."""
    box = page.get_by_role("combobox", name=label).first
    box.click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type(option)
    page.get_by_role("option", name=option).first.click()
    page.evaluate("document.activeElement.blur()")
    settle(page)


def fill(page: Page, label: str, text: str) -> None:
    page.get_by_label(label, exact=True).first.fill(text)
    page.keyboard.press("Tab")
    settle(page)


def upload(page: Page, name: str, content: str | bytes) -> None:
    content = content.encode() if isinstance(content, str) else content
    page.locator("input[type=file]").set_input_files(
        {"name": name, "mimeType": "text/csv", "buffer": content}
    )
    settle(page)


def download(page: Page, name: str) -> bytes:
    with page.expect_download() as pending:
        page.get_by_role("button", name=name).first.click()
    return Path(pending.value.path()).read_bytes()


if __name__ == "__main__":
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as folder, server(Path(folder)) as url, chromium() as opened:
        visit(landing := new_page(opened, 900), url)
        landing.locator(".js-plotly-plot").nth(1).wait_for()
        settle(landing)
        landing.screenshot(path=ROOT / "assets" / "what-if.png")
