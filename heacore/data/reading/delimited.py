"""Turn the bytes of a CSV file, or of pasted cells, into rows of text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import chardet

from heacore.data.reading.limits import MAX_CELLS, MAX_ROWS, check_count, check_shape
from heacore.errors import InputError

Grid = list[list[str]]  # Row i of the spreadsheet is grid[i - 1].

_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}  # From East Asian keyboards.
_BLANKS = " \t\r\n\x00\xa0\u200b\u2009\u202f\u3000\ufeff"
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030"]
# A quotation mark alone in its cell is a ditto; any other that starts a cell quotes it.
_DITTO_OR_QUOTED = re.compile(r'(?<![^\t;|,\n ])(?:(")(?= *(?:[\t;|,\r\n]|$))|"(?:[^"]|"")*+")')


def tidy_cell(cell: str) -> str:
    return (cell if cell.isascii() else cell.translate(_FULL_WIDTH)).strip(_BLANKS)


def read_delimited(data: bytes) -> Grid:
    encoding = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"]
    try:
        text = data.decode(encoding or "")
    except (LookupError, UnicodeError):
        raise InputError("This is neither a workbook nor text. Save it as .xlsx or as UTF-8 CSV.") from None
    check_count(max(text.count("\n"), text.count("\r")) - 1, MAX_ROWS, "rows")
    if '"' in text:
        text = _DITTO_OR_QUOTED.sub(lambda match: "〃" if match[1] else match[0], text)
    try:
        separator = _separator(text[:100_000])
        check_count(text.count(separator), MAX_CELLS, "cells")
        rows = [list(map(tidy_cell, row)) for row in _reader(text, separator)]
    except csv.Error as error:
        raise InputError(f"The text is not a table ({error}). Check its quotation marks.") from None
    width = max(map(len, rows), default=0)
    check_shape(len(rows), width, len(rows) * width)
    if '"' in text:
        _check_quotes(rows, separator, text.count('"') % 2 == 1)
    return rows


def _reader(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)


def _check_quotes(rows: Grid, separator: str, unpaired: bool) -> None:
    """Refuse a stray quotation mark, whose cell would swallow the rows after it."""
    for number, row in enumerate(rows, 1):
        for column, cell in enumerate(row):
            if "\n" in cell:
                lines = cell.splitlines()[1:]
                holds_rows = column and all(line.count(separator) >= column for line in lines if line)
                if (holds_rows and re.search(r"\d", cell)) or (unpaired and number == len(rows)):
                    raise InputError(
                        f"Row {number} opens a quotation mark that takes in the rows after it. Remove it."
                    )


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
