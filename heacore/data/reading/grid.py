"""Turn a file's bytes into rows of text cells, within stated limits."""

import csv
import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import charset_normalizer
from python_calamine import CalamineError, CalamineWorkbook

from heacore.errors import InputError

MAX_BYTES = 50_000_000
MAX_UNPACKED_BYTES = 300_000_000
MAX_ROWS = 500_000
MAX_COLUMNS = 2_000
MAX_CELLS = 20_000_000

Grid = list[list[str]]  # Row i of the spreadsheet is grid[i - 1].

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}  # From East Asian keyboards.
_BLANKS = " \t\r\n\x00\xa0\u200b\u2009\u202f\u3000\ufeff"
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "gb18030"]


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"The file is over the limit of {MAX_BYTES // 10**6} MB. Split it.")


def read_grids(data: bytes) -> dict[str, Grid]:
    """Return each sheet that holds anything. A text file has one sheet, named ""."""
    check_size(len(data))
    grids = _workbook(data) if data.startswith((_ZIP, _OLE)) else {"": _delimited(data)}
    grids = {name: grid for name, grid in grids.items() if any(any(row) for row in grid)}
    if not grids:
        raise InputError("The file is empty. It needs a header and one alloy per row.")
    return grids


def _check_count(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"The table is over the limit of {limit:,} {what}. Split or trim it.")


def _check_shape(rows: int, columns: int) -> None:
    _check_count(rows, MAX_ROWS, "rows")
    _check_count(columns, MAX_COLUMNS, "columns")
    _check_count(rows * columns, MAX_CELLS, "cells")


def _delimited(data: bytes) -> Grid:
    # Sampling one byte turns off the guess by "messiness", which takes UTF-8 with one σ for cp1252.
    decoded = charset_normalizer.from_bytes(data, steps=1, chunk_size=1, cp_isolation=_ENCODINGS).best()
    if decoded is None:
        raise InputError("This is neither a workbook nor text. Save it as .xlsx or as UTF-8 CSV.")
    text = str(decoded)
    _check_count(max(text.count("\n"), text.count("\r")) - 1, MAX_ROWS, "rows")
    try:
        separator = _separator(text[:100_000])
        _check_count(text.count(separator), MAX_CELLS, "cells")
        rows = [list(map(_tidy, row)) for row in _reader(text, separator)]
    except csv.Error as error:
        raise InputError(f"The text is not a table ({error}). Check its quotation marks.") from None
    _check_shape(len(rows), max(map(len, rows), default=0))
    _check_quotes(text, rows)
    return rows


def _reader(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)


def _check_quotes(text: str, rows: Grid) -> None:
    """Refuse a quotation mark that never closes: it would swallow every row after it."""
    if text.count('"') % 2 and rows and rows[-1] and re.search("[\r\n]", rows[-1][-1]):
        raise InputError(f"Row {len(rows)} opens a quotation mark that never closes. Remove it.")


def _separator(sample: str) -> str:
    """Choose the separator that splits the most rows; commas last, as they may be decimal."""
    shares = {}
    for separator in "\t;|,":
        rows = [row for row in islice(_reader(sample, separator), 200) if any(row)]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        shares[separator] = widths.total() / max(len(rows), 1)
    for separator in "\t;|":
        if shares[separator] > 0.5 or shares[separator] >= shares[","] > 0:
            return separator
    only_decimal = not re.search(r"(?<!\d),|,(?!\d)", sample)
    return "\t" if only_decimal and (shares[","] < 1 or re.search(r",\d+[A-Z]", sample)) else ","


def _workbook(data: bytes) -> dict[str, Grid]:
    try:
        if data.startswith(_ZIP):
            _check_unpacked(data)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        return {name: _sheet(workbook, name) for name in workbook.sheet_names}
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise InputError(f"The workbook cannot be opened ({error}). Save it again as .xlsx.") from None


def _check_unpacked(data: bytes) -> None:
    """Measure each sheet before it is opened, since one far-off cell would fill the memory."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
            limit = MAX_UNPACKED_BYTES // 10**6
            raise InputError(f"The workbook unpacks to more than the limit of {limit} MB. Split it.")
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError("This is not an Excel workbook. Save it as .xlsx or CSV.")
        for name in archive.namelist():
            if name.startswith("xl/") and name.endswith(".xml"):
                cells = re.findall(rb'\sr="([A-Z]+)(\d{1,9})"[^<>/]*>', archive.read(name))
                columns = {letters for letters, _ in cells}
                last_row = max((int(row) for _, row in cells), default=0)
                _check_shape(last_row, max(map(_column_number, columns), default=0))


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**i for i, letter in enumerate(reversed(letters[:5])))


def _sheet(workbook: CalamineWorkbook, name: str) -> Grid:
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
    grid = [[_text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
        for row in grid[top + 1 : bottom + 1]:  # A cell merged downwards belongs to every row.
            if left < len(row):
                row[left] = grid[top][left]
    return grid


def _tidy(cell: str) -> str:
    return (cell if cell.isascii() else cell.translate(_FULL_WIDTH)).strip(_BLANKS)


def _text(cell: object) -> str:
    if not isinstance(cell, float):
        return _tidy(str(cell))
    text = f"{cell:.15g}"
    return text + "0" if text[-4:-3] == "." else text  # 1.234 must not look like thousands.
