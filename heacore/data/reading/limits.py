"""How large a file may be. The limits hold for all of a workbook's sheets together."""

from heacore.errors import InputError

MAX_BYTES = 50_000_000
MAX_UNPACKED_BYTES = 300_000_000
MAX_ROWS = 500_000
MAX_COLUMNS = 2_000
MAX_CELLS = 20_000_000
MAX_EMPTY_CELLS = 2_000_000  # In a workbook, where one stray cell far from the table makes many.


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"The file is over the limit of {MAX_BYTES // 10**6} MB. Split it.")


def check_count(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"The file is over the limit of {limit:,} {what}. Split or trim it.")


def check_shape(rows: int, columns: int, cells: int) -> None:
    check_count(rows, MAX_ROWS, "rows")
    check_count(columns, MAX_COLUMNS, "columns")
    check_count(cells, MAX_CELLS, "cells")
