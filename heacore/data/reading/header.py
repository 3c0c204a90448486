"""Find the header among titles, examples and unit rows, and name the columns."""

import re
from collections import Counter
from itertools import zip_longest
from statistics import median

import pandas as pd

from heacore.chemistry.elements import SYMBOLS
from heacore.data.properties import TEMPERATURE, property_named
from heacore.data.reading.delimited import Grid
from heacore.data.reading.headings import (
    bases_in,
    element_of,
    is_alloy,
    is_formula_heading,
    is_known,
    is_unit,
    names_a_quantity,
    resembles_alloy,
)
from heacore.data.reading.numbers import is_number
from heacore.data.reading.sheet import NOT_READ, Note, Sheet
from heacore.errors import AmbiguityError, InputError

SEARCH_ROWS = 60
Rows = dict[int, list[str]]  # Those that hold anything, by their number.

_SUMMARIES = ("total", "sum", "mean", "average", "avg", "median", "min", "max", "std", "stdev")
_GUIDE = re.compile(r"(?i)example\b|e\.g\.|quick ?guide|instructions?\b")  # A template's own rows.
_DATA_CELL = re.compile(r"\d|[A-Z][a-z][\d.]*[A-Z]")  # A quick test, for every row.
_DITTOS = ('"', "''", "”", "“", "〃", "ditto", "Ditto", "idem")


def to_sheet(grid: Grid, header_row: int | None = None) -> Sheet:
    rows = {number: row for number, row in enumerate(grid, 1) if any(row)}
    top = dict(list(rows.items())[:SEARCH_ROWS])
    width = median([_filled(row) for row in top.values() if _holds_data(row)] or map(_filled, top.values()))
    if header_row and header_row not in rows:
        raise InputError(f"Row {header_row} is empty, so it cannot be the header.")
    number = _header_row(top, width) if header_row is None else header_row
    header, first, last = _header(rows, number)
    repeated = [rows.get(n) for n in range(first, last + 1)]
    body = {n: row for n, row in rows.items() if n > last and row not in repeated}
    if not body:
        raise InputError("The file has a header but no alloys. Add one alloy per row.")
    notes = [_outside(n, row) for n, row in rows.items() if n < first and (n in top or not header_row)]
    if later := [n for n, row in body.items() if _starts_a_table(row, width)]:
        if header_row is None:
            starts = list(map(str, [number, *later]))
            message = f"There are several tables, with headers in rows {', '.join(starts[:9])}. Choose one."
            raise AmbiguityError(message, "header_row", starts)
        body = {n: row for n, row in body.items() if n < later[0]}
        notes.append((later[0], NOT_READ, "Another table starts here."))
    cells, faults = _named_cells(header, body)
    titles = [" ".join(row) for n, row in rows.items() if n < first or (n > last and _is_remark(row))]
    return Sheet(cells, titles, faults, notes)


def _outside(number: int, row: list[str]) -> Note:
    text = ", ".join(filter(None, row))[:200]
    return number, NOT_READ if _holds_data(row) else "title", f"'{text}' stands above the header."


def _named_cells(header: list[str], body: Rows) -> tuple[pd.DataFrame, dict[int, str]]:
    """Return the cells under their columns' names, and the rows that cannot be alloys."""
    width = max(len(header), *map(len, body.values()), 1)
    cells = pd.DataFrame([row + [""] * (width - len(row)) for row in body.values()], list(body), dtype="str")
    filled = cells != ""
    beyond = filled.iloc[:, len(header) :].any(axis=1) & bool(header)
    if header and beyond.all() and not filled.iloc[:, len(header) :].all().any():
        raise InputError("The rows have more cells than the header. Check the separator.")
    names = header + [""] * (width - len(header))
    keep = [i for i, name in enumerate(names) if name or filled[i].any()]
    cells = cells[keep].set_axis(_distinct([names[i] or f"column {i + 1}" for i in keep]), axis=1)
    if (dittos := cells.isin(_DITTOS)).any(axis=None):
        cells = cells.mask(dittos).ffill().fillna("")
    first = cells.iloc[:, 0].str.lower().str.rstrip(":.")
    faults = {
        "It has more cells than the header. Is a decimal comma unquoted?": beyond,
        "It sums up other rows.": first.isin(_SUMMARIES),
        "It is a template's example.": first == "example",
    }
    return cells, {row: fault for fault, rows in faults.items() for row in cells.index[rows]}


def _filled(row: list[str]) -> int:
    return len(row) - row.count("")


def _is_remark(row: list[str]) -> bool:
    return "%" in row[0] and _filled(row) == 1 and not resembles_alloy(row[0])


def names_compositions(row: list[str]) -> bool:
    """Tell a real header: it names a formula column or two elements, and holds fewer alloys than names."""
    names_elements = sum(map(bool, map(element_of, row))) > 1 and not _is_numeric(row)
    if not names_elements and not any(map(is_formula_heading, row)):
        return False
    return sum(map(is_alloy, row)) < sum(map(is_known, row))


def _is_numeric(row: list[str]) -> bool:
    numbers = sum(map(is_number, row))
    return numbers >= 2 and 2 * numbers > _filled(row)


def _holds_data(row: list[str]) -> bool:
    return (any(map(is_alloy, row)) or _is_numeric(row)) and not names_compositions(row)


def _starts_a_table(row: list[str], width: float) -> bool:
    if any(map(_DATA_CELL.match, row)) or _holds_data(row):
        return False
    return any(map(property_named, row)) or (2 * _filled(row) > width and names_compositions(row))


def _header_row(top: Rows, width: float) -> int:
    """Return the most header-like row before the first alloy that follows a real header, or 0 if none is."""
    wide = {n: row for n, row in top.items() if 2 * _filled(row) > width and not _GUIDE.match(row[0])}
    start = next((n for n, row in wide.items() if names_compositions(row)), 0)
    first = next((n for n, row in wide.items() if n > start and _holds_data(row)), max(top) + 1)
    if start:
        candidates = [n for n in wide if start <= n < first and names_compositions(top[n])]
    else:
        candidates = [n for n in wide if n < first and _could_be_header(top[n])]
    return max(candidates, key=lambda n: (sum(map(is_known, top[n])), _filled(top[n]), n), default=0)


def _could_be_header(row: list[str]) -> bool:
    """A row of unknown names is a header unless it is like an alloy's, or the first line of a plain list."""
    if _filled(row) == 1:
        return bool(re.fullmatch(r"(?i)(?:sample|name|id)s?", "".join(row)))
    return not any(is_number(cell) or (resembles_alloy(cell) and len(cell) > 1) for cell in row[:2])


def _header(rows: Rows, number: int) -> tuple[list[str], int, int]:
    """Return the column names, and the first and last of the rows that they are joined from."""
    if not number:
        return [], 0, 0
    header, first, last = rows[number], number, number
    if _titles_groups(above := rows.get(number - 1, []), header):
        header, first = _joined(above, header), number - 1
    while last < number + 2 and _continues(header, below := rows.get(last + 1, [])):
        header, last = _joined(header, below), last + 1
    return header, first, last


def _titles_groups(above: list[str], header: list[str]) -> bool:
    """One text at the start of a row is the table's title; any other stands over some of its columns."""
    is_title = _filled(above) == 1 and bool(above[0])
    return bool(above) and not is_title and not _holds_data(above) and len(above) <= len(header)


def _continues(header: list[str], below: list[str]) -> bool:
    if not below or any(map(is_alloy, below)):
        return False
    if all(_is_unit_cell(cell) or cell in header or not cell for cell in below):
        return True
    if sum(map(bool, map(element_of, below))) > 1 and not any(map(is_number, below)):
        return True
    pairs = [(high, low) for high, low in zip_longest(header, below, fillvalue="") if high or low]
    under_first = pairs[0][1]
    divides_a_column = any(not high for high, _ in pairs) or not any(map(is_number, below))
    return not under_first and not element_of(pairs[0][0]) and divides_a_column


def _is_unit_cell(cell: str) -> bool:
    return is_unit(cell) or bool(re.fullmatch(r"[(\[].*[)\]]", cell))


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    names = []
    group = ""
    for high, low in zip_longest(upper, lower, fillvalue=""):
        group = high or group  # A group's title stands over its first column only.
        if not low or low in (high, "-"):
            names.append(high)
        elif _is_unit_of(high, low):
            names.append(f"{high} ({low.strip('()[]')})")
        elif element_of(low) or is_formula_heading(low):
            states_basis = (bases_in(group) or "ppm" in group) and not bases_in(low) and "ppm" not in low
            names.append(f"{low} ({_unit_of(group)})" if states_basis else low)
        else:
            is_part = (names_a_quantity(group) or _is_unit_cell(group)) and not is_known(low)
            names.append(f"{group} {low}" if is_part else f"{low} ({high})" if _is_unit_cell(high) else low)
    return names


def _is_unit_of(heading: str, cell: str) -> bool:
    """C and K are units under a temperature, and elements under anything else."""
    return bool(heading) and _is_unit_cell(cell) and (TEMPERATURE.names(heading) or not element_of(cell))


def _unit_of(group: str) -> str:
    if "ppm" in group:
        return "ppm"
    unit = " ".join(sorted(bases_in(group)))
    return unit.replace("%", " fraction") if "fraction" in group.lower() else unit


def _distinct(names: list[str]) -> list[str]:
    names = [" ".join(name.split()) for name in names]
    repeated = [name for name, count in Counter(names).items() if count > 1 and name in SYMBOLS and name[1:]]
    if len(repeated) > 1:
        raise AmbiguityError(f"Columns {', '.join(repeated)} appear twice. Keep one set of them.")
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} #{seen[name]}")
    return distinct
