"""Find the header among titles, unit rows and blank rows, and name the columns."""

import re
from collections import Counter
from dataclasses import dataclass
from statistics import median

import pandas as pd

from heacore.chemistry.elements import SYMBOLS
from heacore.chemistry.formulas import parse_formula
from heacore.chemistry.spelling import BASIS
from heacore.data.reading.grid import Grid
from heacore.data.reading.numbers import UNITS, is_number
from heacore.errors import AmbiguityError, InputError

SEARCH_ROWS = 60

_NAMES = {
    name: symbol
    for symbol, name in re.findall(
        r"(\w+) (\w+)",
        "Al aluminium Al aluminum B boron C carbon Co cobalt Cr chromium Cu copper Fe iron "
        "Hf hafnium Li lithium Mg magnesium Mn manganese Mo molybdenum N nitrogen Nb niobium "
        "Ni nickel O oxygen P phosphorus Pd palladium Re rhenium Ru ruthenium S sulfur S sulphur "
        "Sc scandium Si silicon Sn tin Ta tantalum Ti titanium V vanadium W tungsten Y yttrium "
        "Zn zinc Zr zirconium Ag silver Au gold Be beryllium Pt platinum",
    )
}
_AMOUNT_WORDS = re.compile(
    r"\b(?:content|fraction|frac|amount|conc\w*|comp|ratio|molar|mol|at|wt|ppm)\b|^[xcw] (?=\w)|[%.]",
    re.IGNORECASE,
)
_SUMMARIES = ("total", "sum", "mean", "average", "avg", "median", "min", "max", "std", "stdev")
_KNOWN_NAME = re.compile(r"formula|composition|alloy|hardness|phase|\bhv", re.IGNORECASE)


@dataclass(frozen=True)
class Sheet:
    """Text cells under named columns, indexed by the spreadsheet's own row numbers."""

    cells: pd.DataFrame
    header_row: int
    preamble: str  # Everything above the header, where a unit may be stated.
    faults: dict[int, str]  # Rows that cannot be alloys, and why.

    def unit_column(self, pattern: str | re.Pattern[str]) -> pd.Series | None:
        """Return a column that does nothing but state each row's unit, if there is one."""
        for _, cells in self.cells.items():
            texts = set(cells.head(200)) - {""}
            if texts and all(re.fullmatch(pattern, text) for text in texts):
                return cells
        return None


def element_of(header: str) -> str | None:
    """Return the element that `Hf(at%)`, `x_Al`, `NI` or `Cobalt` could stand for."""
    words = re.sub(r"[_()\[\],/:]", " ", BASIS.sub(" ", header))
    word = _AMOUNT_WORDS.sub(" ", words).strip()
    return word.title() if word.title() in SYMBOLS else _NAMES.get(word.lower())


def is_alloy(text: str) -> bool:
    """Tell a formula from a header or a label that happens to parse, such as HV or S1."""
    try:
        elements = parse_formula(text)
    except InputError:
        return False
    return len(elements) > 1 and any(len(symbol) == 2 for symbol in elements)


def to_sheet(grid: Grid, header_row: int | None = None) -> Sheet:
    rows = {number: row for number, row in enumerate(grid, 1) if any(row)}
    top = dict(list(rows.items())[:SEARCH_ROWS])
    if header_row is None:
        header_row = _header_row(top)
    elif header_row and header_row not in rows:
        raise InputError(f"Row {header_row} is empty, so it cannot be the header.")
    header, last = _header(rows, header_row)
    body = {n: row for n, row in rows.items() if n > last and row != rows.get(header_row)}
    if not body:
        raise InputError("The file has a header but no alloys. Add one alloy per row.")
    width = max(len(header), *map(len, body.values()))
    cells = pd.DataFrame([row + [""] * (width - len(row)) for row in body.values()], list(body), dtype="str")
    filled = cells != ""
    beyond = filled.iloc[:, len(header) :].any(axis=1) & bool(header_row)
    if header and beyond.all() and not filled.iloc[:, len(header) :].all().any():
        raise InputError("The rows have more cells than the header. Check the separator.")
    names = header + [""] * (cells.shape[1] - len(header))
    keep = [i for i, name in enumerate(names) if name or filled[i].any()]
    cells = cells[keep].set_axis(_distinct([names[i] or f"column {i + 1}" for i in keep]), axis=1)
    preamble = " ".join(" ".join(row) for number, row in top.items() if number < header_row)
    overfull = "It has more cells than the header. Is a decimal comma unquoted?"
    summaries = cells.index[cells.iloc[:, 0].str.lower().str.rstrip(":.").isin(_SUMMARIES)]
    faults = dict.fromkeys(cells.index[beyond], overfull) | dict.fromkeys(summaries, "It sums up other rows.")
    return Sheet(cells, header_row, preamble, faults)


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _is_data(row: list[str], width: float) -> bool:
    numbers = sum(map(is_number, row))
    if 2 * _filled(row) <= width and numbers < 2:
        return False
    return any(map(is_alloy, row)) or (numbers >= 2 and 2 * numbers > _filled(row))


def _header_row(top: dict[int, list[str]]) -> int:
    """Return the most header-like row before the first alloy, or 0 if there is none."""
    width = median(map(_filled, top.values()))
    first = next((n for n, row in top.items() if _is_data(row, width)), max(top) + 1)

    def likeness(number: int) -> tuple[bool, int, int, int]:
        row = top[number]
        known = sum(bool(element_of(c) or _KNOWN_NAME.search(c)) for c in row if not is_alloy(c))
        return 2 * _filled(row) > width, known, _filled(row), number if known else -number

    return max((n for n in top if n < first), key=likeness, default=0)


def _header(rows: dict[int, list[str]], number: int) -> tuple[list[str], int]:
    """Return the column names and the header's last row, joining a second header row."""
    if not number:
        return [], 0
    header = rows[number]
    above = rows.get(number - 1, [])
    below = rows.get(number + 1, [])
    if _filled(above) > 1:
        header = _joined(above, header)
    if below and all(_is_unit(cell) or cell in header or not cell for cell in below):
        return _joined(header, below), number + 1
    if sum(element_of(cell) is not None for cell in below) > 1 and not any(map(is_number, below)):
        return _joined(header, below), number + 1
    return header, number


def _is_unit(cell: str) -> bool:
    bracketed = re.fullmatch(r"[(\[].*[)\]]", cell) and not is_alloy(cell)
    return bool(bracketed or BASIS.fullmatch(cell) or re.fullmatch(rf"(?i:{UNITS})|-|°?[CK]|g/cm.", cell))


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    names = []
    group = ""
    for i in range(max(len(upper), len(lower))):
        high, low = "".join(upper[i : i + 1]), "".join(lower[i : i + 1])
        group = high or group  # A group's title stands over its first column only.
        if not low or low in (high, "-"):
            names.append(high)
        elif high and _is_unit(low) and not element_of(low):
            names.append(f"{high} ({low.strip('()[]')})")
        elif element_of(low):
            unit = BASIS.search(group)
            names.append(f"{low} ({unit[0]})" if unit and not BASIS.search(low) else low)
        else:
            names.append(f"{low} ({high})" if re.search("(?i)hardness|hv|[gm]pa", high) else low)
    return names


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
