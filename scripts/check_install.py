"""Install from a wheel and from a git URL, each outside the checkout, and use what was installed.

Then run the tests on the lowest versions that `requirements.txt` allows.
"""

import os
import subprocess
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

import heacore
from app import PAGES
from scripts.browser import ROOT, chromium, new_page, server, visit


def check(folder: Path, source: str) -> None:
    venv.create(folder, with_pip=True)
    scripts = folder / ("Scripts" if os.name == "nt" else "bin")

    def run(program: str, *arguments: object) -> None:
        subprocess.run([scripts / program, *map(str, arguments)], cwd=folder, check=True)

    if source == "wheel":
        run("pip", "wheel", "--quiet", "--no-deps", ROOT)
    run(
        "pip",
        "install",
        "--quiet",
        next(folder.glob("*.whl")) if source == "wheel" else f"git+{ROOT.as_uri()}",
    )
    heacore.reference_dataset("Hardness, as-cast").table.head(60).to_csv(folder / "alloys.csv", index=False)
    run("heacore", "train", "alloys.csv", "--target", "hardness", "--out", "run")
    run("heacore", "predict", "CoCrFeMnNi", "--model", "run")
    run("heacore", "report", "run", "--out", "report.html")
    with (
        server(folder / "home", [str(scripts / "heacore"), "app", "--port"], folder) as address,
        chromium() as browser,
    ):
        page = new_page(browser)
        for name in reversed(PAGES):
            visit(page, address + name * (name != "what_if"))
            assert not page.locator("[data-testid=stException]").count(), name
        page.locator(".js-plotly-plot").first.wait_for()
        visit(page, address + "train")
        page.get_by_role("button", name="Train", exact=True).click()
        page.get_by_role("button", name="Archive").wait_for()
    print(f"The install from a {source} works.")


def check_lowest(folder: Path) -> None:
    venv.create(folder, with_pip=True)
    python = folder / ("Scripts" if os.name == "nt" else "bin") / "python"
    lowest = [
        line.split(",")[0].replace(">=", "==") for line in (ROOT / "requirements.txt").read_text().split()
    ]
    subprocess.run(
        [python, "-m", "pip", "install", "--quiet", *lowest, "--editable", f"{ROOT}[test]"], check=True
    )
    subprocess.run([python, "-m", "pytest", "--quiet"], cwd=ROOT, check=True)


if __name__ == "__main__":
    os.environ.pop("PYTHONPATH", None)
    for kind in ("wheel", "git URL"):
        with TemporaryDirectory() as scratch:
            check(Path(scratch), kind)
    with TemporaryDirectory() as scratch:
        check_lowest(Path(scratch))
