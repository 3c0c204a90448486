"""Install HEA Workbench into `.venv` if need be, and open it. `python run.py test` runs the tests."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = Path(os.environ.get("HEACORE_VENV", ROOT / ".venv"))
PYTHON = str(ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin") / "python")


def install(requirement: str) -> None:
    """Install once for each state of the dependency lists."""
    lists = b"".join((ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml"))
    stamp = ENVIRONMENT / f"installed-{hashlib.sha256(requirement.encode() + lists).hexdigest()[:12]}"
    if not stamp.exists():
        print("Installing. This takes a minute or two, once.", flush=True)
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
        if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "--editable", requirement], cwd=ROOT):
            sys.exit("The installation failed; see the messages above.")
        stamp.touch()


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("HEA Workbench needs Python 3.11 or later.")
    if arguments[:1] == ["test"]:
        install(".[test]")
        return subprocess.call(
            [PYTHON, "-m", "pytest", "--numprocesses=2", "--dist=loadfile", *arguments[1:]], cwd=ROOT
        )
    install(".")
    return subprocess.call([PYTHON, "-m", "heacore", *(arguments or ["app"])])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
