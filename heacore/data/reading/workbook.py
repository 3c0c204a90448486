"""Turn an Excel workbook into rows of text that say what its cells show.

Calamine is quick, but gives no formats. They come from a slower library, where any could change a reading.
"""

import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError

from heacore.data.reading.delimited import Grid, tidy_cell
from heacore.data.reading.limits import MAX_COLUMNS, MAX_EMPTY_CELLS, MAX_UNPACKED_BYTES, check_shape
from heacore.data.reading.numbers import UNITS
from heacore.errors import InputError

ZIP, OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_FILLED_CELL = re.compile(rb'\sr="([A-Z]+)(\d{1,9})"[^<>/]*>')
_STYLED_CELL = re.compile(rb'\sr="([A-Z]+)(\d+)"[^<>]*?\ss="(\d+)"[^<>/]*>')
_UNIT_FORMAT = re.compile(rb'xf [^>]*numFmtId="(?:9|10)"|formatCode="[^"]*(?:%|Pa|HV|ppm|ksi)')
_NO_RESULT = re.compile(rb'\sr="([A-Z]+)(\d+)"(?![^>]*"str")[^>]*><f\b[^<]*(?:</f>|/>)(?!<v>[^<])')
_LITERAL = re.compile(r'"([^"]*)"|\\(.)')


def read_workbook(data: bytes) -> dict[str, Grid]:
    try:
        parts = _parts(data) if data.startswith(ZIP) else {}
        _check_extent(parts.values())
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {
            name: workbook.get_sheet_by_name(name, load_merged_cells=True) for name in workbook.sheet_names
        }
        grids = {name: _grid(sheet) for name, sheet in sheets.items()}
        if parts:
            _show_formats(grids, data, parts)
            _show_superscripts(grids, data, parts)
        else:
            _show_legacy_formats(grids, data)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, KeyError) as error:
        raise InputError(f"The workbook cannot be opened ({error}). Save it again as .xlsx.") from None
    for name, sheet in sheets.items():
        for first, last in sheet.merged_cell_ranges or []:
            _unmerge(grids[name], first, last)
    return grids


def _grid(sheet: CalamineSheet) -> Grid:
    return [list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)]


def _parts(data: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
            limit = MAX_UNPACKED_BYTES // 10**6
            raise InputError(f"The workbook unpacks to more than the limit of {limit} MB. Split it.")
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError("This is not an Excel workbook. Save it as .xlsx or CSV.")
        return {name: archive.read(name) for name in archive.namelist() if re.fullmatch(r"xl/.*\.xml", name)}


def _check_extent(parts: Iterable[bytes]) -> None:
    """Measure the sheets before any is opened, since one far-off cell would fill the memory."""
    rows = spanned = filled = 0
    for cells in filter(None, map(_FILLED_CELL.findall, parts)):
        height = max(int(row) for _, row in cells)
        width = max(map(_column_number, {letters for letters, _ in cells}))
        rows += height
        spanned += height * width
        filled += len(cells)
        if spanned - filled > max(MAX_EMPTY_CELLS, 5 * filled):
            raise InputError(
                f"The workbook is over the limit of {MAX_EMPTY_CELLS:,} empty cells. Clear any stray cell "
                f"near {b''.join(cells[-1]).decode()}."
            )
        check_shape(rows, width, spanned)


@lru_cache(MAX_COLUMNS)
def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**i for i, letter in enumerate(reversed(letters[:5])))


def _opened(data: bytes, **options: bool) -> Any:
    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore"):  # Of features that it would not save.
        return load_workbook(io.BytesIO(data), **options)


def _show_formats(grids: dict[str, Grid], data: bytes, parts: dict[str, bytes]) -> None:
    """Write 0.18 as the 18% that it shows, and mark formulas that have no result.

    Openpyxl would take thrice as long to visit the cells, so it is asked only for each style's format.
    """
    blanks = {path: _NO_RESULT.findall(part) if b"<f" in part else [] for path, part in parts.items()}
    if not any(blanks.values()) and not _UNIT_FORMAT.search(parts.get("xl/styles.xml", b"")):
        return
    from openpyxl.cell.read_only import ReadOnlyCell

    for sheet in _opened(data, read_only=True).worksheets:
        grid = grids[sheet.title]
        for letters, number in blanks[sheet._worksheet_path]:
            _put(grid, int(number), _column_number(letters), "#UNCALCULATED")
        cells = _STYLED_CELL.findall(parts[sheet._worksheet_path])
        styles = {style for _, _, style in cells}
        formats = {s: ReadOnlyCell(sheet, 1, 1, None, style_id=int(s)).number_format for s in styles}
        for letters, number, style in cells:
            with suppress(IndexError):  # A cell without a value may lie beyond the grid.
                row, column = grid[int(number) - 1], _column_number(letters) - 1
                row[column] = _formatted(row[column], formats[style])


def _put(grid: Grid, row: int, column: int, text: str) -> None:
    grid += [[] for _ in range(row - len(grid))]
    grid[row - 1] += [""] * (column - len(grid[row - 1]))
    grid[row - 1][column - 1] = text


def _show_superscripts(grids: dict[str, Grid], data: bytes, parts: dict[str, bytes]) -> None:
    """Write 450², which is stored as 4502, as 450^2."""
    if any(b'val="superscript"' in part for part in parts.values()):
        for sheet in _opened(data, rich_text=True).worksheets:
            grid = grids[sheet.title]
            for row in sheet.iter_rows(max_row=len(grid) or 1, max_col=max(map(len, grid), default=1)):
                for cell in (cell for cell in row if isinstance(cell.value, list)):
                    text = "".join("^" * _is_raised(run) + str(run) for run in cell.value)
                    _put(grid, cell.row, cell.column, tidy_cell(text))


def _show_legacy_formats(grids: dict[str, Grid], data: bytes) -> None:
    import xlrd

    book = xlrd.open_workbook(file_contents=data, formatting_info=True, logfile=io.StringIO())
    formats = [book.format_map[style.format_key].format_str or "" for style in book.xf_list]
    for sheet in book.sheets():
        for row, cells in zip(grids[sheet.name], sheet.get_rows(), strict=False):
            row[:] = [
                _formatted(text, formats[cell.xf_index]) for text, cell in zip(row, cells, strict=False)
            ]


def _is_plain_number(text: str) -> bool:
    return bool(re.fullmatch(r"-?\d+\.?\d*(?:e[-+]\d+)?", text))


def _is_raised(run: Any) -> bool:
    return not isinstance(run, str) and run.font.vertAlign == "superscript"


@lru_cache(20_000)
def _formatted(number: str, number_format: str) -> str:
    if not _is_plain_number(number):
        return number
    number_format = number_format.split(";")[0]
    if "%" in _LITERAL.sub("", number_format):
        return _text(100 * float(number)) + "%"
    unit = "".join(map("".join, _LITERAL.findall(number_format))).strip()
    return f"{number} {unit}" if re.fullmatch(UNITS, unit, re.IGNORECASE) else number


def _unmerge(grid: Grid, first: tuple[int, int], last: tuple[int, int]) -> None:
    """A cell merged downwards belongs to every row. A number merged across belongs to no one column."""
    (top, left), (bottom, right) = first, last
    if top < len(grid) and left < len(grid[top]):
        text = grid[top][left]
        is_shared = right > left and _is_plain_number(text.removesuffix("%"))
        cells = [f"#MERGED {text}"] * (right + 1 - left) if is_shared else [text]
        for row in grid[top : bottom + 1]:
            row[left : left + len(cells)] = cells[: max(len(row) - left, 0)]


def _text(cell: object) -> str:
    if not isinstance(cell, float):
        return cell.value if isinstance(cell, CellError) else tidy_cell(str(cell))
    text = f"{cell:.15g}"
    return text + "0" if text[-4:-3] == "." else text  # 1.234 must not look like thousands.
