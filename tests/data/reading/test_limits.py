"""Input past a limit is refused under a cap on memory and processor time."""

import os
import subprocess
import sys
import zipfile

import pytest
from openpyxl import Workbook

from heacore.data.reading import limits

pytest.importorskip("resource", reason="The caps need a POSIX system.")
CAPPED = """
import resource, sys
from heacore.workbench.cli import main
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
main(["read", sys.argv[1]])
"""


def large_file(path):
    with path.open("wb") as file:
        file.truncate(100 * limits.MAX_BYTES)


def many_rows(path):
    path.write_text("formula\n" + "W\n" * 20_000_000)


def many_columns(path):
    path.write_text("formula" + "," * 40_000_000)


def ragged_rows(path):
    path.write_text(("W" + "," * 1500 + "\n") * 30_000)


def zip_bomb(path):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/workbook.xml", "w") as file,
    ):
        for _ in range(limits.MAX_UNPACKED_BYTES // 10**7 + 1):
            file.write(bytes(10**7))


def far_off_cell(path):
    book = Workbook()
    book.active["A1"], book.active["BXA400000"] = "formula", 1
    book.save(path)


def stray_cells(path):
    book = Workbook()
    for sheet in map(book.create_sheet, "ABCDEFGHIJKL"):
        sheet["A1"], sheet["AW40000"] = "formula", 1
    book.save(path)


@pytest.mark.parametrize(
    "make", [stray_cells, large_file, many_rows, many_columns, ragged_rows, zip_bomb, far_off_cell]
)
def test_refusal(tmp_path, make):
    make(path := tmp_path / "input.xlsx")
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, path], capture_output=True, text=True, env=environment
    )
    assert done.returncode == 2, done.stderr
    assert "limit" in done.stderr
