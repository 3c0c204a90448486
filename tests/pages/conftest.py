import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from scripts import browser as driver

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def chromium():
    if not driver.CHROMIUM:
        pytest.skip("Install Chromium, or set CHROMIUM to its path.")
    with driver.chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    with driver.server(folder) as address:
        yield folder, address


@pytest.fixture
def url(server, home, monkeypatch):
    """The server's address. Its data folder starts empty, and is this test's too."""
    folder, address = server
    shutil.rmtree(folder, ignore_errors=True)
    monkeypatch.setenv("HEACORE_HOME", str(folder))
    return address


@pytest.fixture
def page(chromium):
    page, hosts, crashes = driver.new_page(chromium, 1400), set(), []
    page.set_default_timeout(60_000)
    page.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
    page.on("pageerror", lambda error: crashes.append(error.message))
    yield page
    expect(page.locator("[data-testid=stException]")).to_have_count(0)
    page.close()
    assert hosts <= {"127.0.0.1", None}
    assert crashes == []
