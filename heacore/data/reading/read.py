"""Assemble a Dataset from a file or from pasted cells."""

from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import pandas as pd

from heacore.data.dataset import IDENTIFIER, Dataset, find_column
from heacore.data.filters import Where, in_words, matching
from heacore.data.properties import HARDNESS, TEMPERATURE
from heacore.data.reading.composition import read_compositions
from heacore.data.reading.element_columns import Compositions, Note
from heacore.data.reading.grid import MAX_BYTES, Grid, check_size, read_grids
from heacore.data.reading.header import to_sheet
from heacore.data.reading.measurements import Hardness, Phases, read_hardness, read_phases
from heacore.data.reading.notes import label_counts, measurement_notes, repeats
from heacore.data.reading.numbers import NumberReader, is_missing, is_number
from heacore.data.reading.options import ReadOptions
from heacore.errors import AmbiguityError, InputError


def read_dataset(source: str | Path | bytes | IO[Any], *, name: str | None = None, **options: Any) -> Dataset:
    """Read a CSV, TSV or Excel file, given as a path, as its bytes or as an open file.

    Args:
        source: The file.
        name: What to call the dataset; by default the file's name.
        **options: Corrections to the reading; see `ReadOptions`.

    Raises:
        InputError: If the file cannot be read, or has more than one reading.
    """
    settings = ReadOptions(**options)
    name = name or _file_name(source)
    grids = read_grids(_file_bytes(source))
    if settings.sheet is not None and settings.sheet not in grids:
        raise InputError(f"There is no sheet '{settings.sheet}'. The sheets are: {', '.join(grids)}.")
    sheets = _with_alloys(grids) if settings.sheet is None else [settings.sheet]
    if len(sheets) > 1:
        raise AmbiguityError(f"Several sheets hold alloys: {', '.join(sheets)}. Choose one.", "sheet", sheets)
    return _read_grid(grids[sheets[0]], name, settings)


def _file_name(source: object) -> str:
    path = source if isinstance(source, str | Path) else getattr(source, "name", None)
    return Path(path).stem if isinstance(path, str | Path) else "Pasted cells"


def _file_bytes(source: str | Path | bytes | IO[Any]) -> bytes:
    if isinstance(source, bytes):
        return source
    if not isinstance(source, str | Path) and getattr(source, "closed", True):
        raise InputError("Give a file's path, its bytes, or a file that is open for reading.")
    try:
        if isinstance(source, str | Path):
            check_size(Path(source).stat().st_size)
            return Path(source).read_bytes()
        content = getattr(source, "buffer", source).read(MAX_BYTES + 1)  # Text is decoded here, not there.
    except OSError as error:
        raise InputError(f"Cannot open '{source}': {error.strerror}.") from None
    return content.encode() if isinstance(content, str) else content


def _with_alloys(grids: dict[str, Grid]) -> list[str]:
    """Name the sheets that hold alloys; failing that, the first, whose error is then reported."""
    return [name for name in grids if len(grids) == 1 or _holds_alloys(grids[name])] or list(grids)[:1]


def _holds_alloys(grid: Grid) -> bool:
    try:
        _read_grid(grid[:200], "", ReadOptions())
    except InputError as error:
        return isinstance(error, AmbiguityError)
    return True


def _read_grid(grid: Grid, name: str, options: ReadOptions) -> Dataset:
    sheet = to_sheet(grid, options.header_row)
    numbers = NumberReader(options.decimal) if options.decimal else NumberReader.for_cells(sheet.cells)
    compositions = read_compositions(sheet, numbers, options)
    others = sheet.cells.drop(columns=list(compositions.roles))
    hardness = read_hardness(replace(sheet, cells=others), numbers, options)
    phases = read_phases(others, options)
    reasons = (hardness.reasons if hardness else {}) | sheet.faults
    rejected = {row: (compositions.formulas.get(row, ""), why) for row, why in reasons.items()}
    wanted = _filtered(sheet.cells, numbers, options.where)
    rejections = pd.DataFrame(
        [(row, *entry) for row, entry in sorted((rejected | compositions.rejected).items()) if row in wanted],
        columns=["row", "text", "reason"],
    )
    rows = wanted.difference(pd.Index(rejections.row))
    if rows.empty:
        raise InputError(f"No row could be read. Row {rejections.row[0]}: {rejections.reason[0]}")
    alloys = compositions.at(rows)
    notes = list(compositions.notes)
    kept = [c for c in sheet.cells if not compositions.roles.get(c, "").startswith("formula")]
    columns = {c: _typed(sheet.cells.loc[rows, c], numbers, notes) for c in kept}
    if hardness:  # A cell with a unit of its own is converted to the column's.
        columns[hardness.column] = HARDNESS.convert(hardness.values[rows], "HV", hardness.unit).round(10)
    table = _table(compositions.formulas[rows], columns, hardness, phases)
    notes += measurement_notes(hardness, phases, rows) + repeats(table, alloys)
    return Dataset(
        name=name,
        table=table.reset_index(drop=True),
        alloys=alloys,
        rows=rows.to_numpy(),
        rejected=rejections,
        notes=pd.DataFrame(notes, columns=["row", "kind", "note"]).astype({"row": "Int64"}),
        roles=_roles(list(sheet.cells), compositions, hardness, phases),
        phase_labels=label_counts(phases, rows),
        filters=in_words(options.where),
    )


def _filtered(cells: pd.DataFrame, numbers: NumberReader, where: Where) -> pd.Index:
    for name, wanted in where.items():
        column = cells[find_column(name, cells.columns)]
        cells = cells[matching(column, numbers.read(column), wanted)]
    return cells.index


def _typed(cells: pd.Series, numbers: NumberReader, notes: list[Note]) -> pd.Series:
    """Return a column as numbers if most of its cells are numbers, and as text if not."""
    missing = is_missing(cells)
    sample = cells[~missing].head(500)
    numeric = sum(map(is_number, sample)) >= 0.6 * len(sample)
    if numeric and not IDENTIFIER.fullmatch(str(cells.name)):
        values = numbers.read(cells)
        if TEMPERATURE.names(str(cells.name)) and (values.isna() & ~missing).any():
            return cells.mask(missing)  # "RT" and "1073 K" are read as conditions.
        for row, text in cells[values.isna() & ~missing].items():
            notes.append((row, "not a number", f"'{text}' in column '{cells.name}' was left empty."))
        return values
    return cells.mask(cells == "")


def _table(
    formulas: pd.Series, columns: dict[str, pd.Series], hardness: Hardness | None, phases: Phases | None
) -> pd.DataFrame:
    recognised = {}
    if phases:
        recognised["phase"] = phases.readings.phase[formulas.index].astype("str")
        structure = phases.readings.structure[formulas.index].astype("str")
        if "structure" not in columns and structure[recognised["phase"] == "SS"].notna().any():
            recognised["structure"] = structure
    if hardness:
        recognised["hardness"] = hardness.values[formulas.index]
    table = {"formula": formulas.astype("str")}
    for name, values in columns.items():
        clash = name in table or (name in recognised and not values.equals(recognised[name]))
        table[f"{name} (as written)" if clash else name] = values
    return pd.DataFrame(table | recognised)


def _roles(
    columns: list[str], compositions: Compositions, hardness: Hardness | None, phases: Phases | None
) -> dict[str, str]:
    roles = dict.fromkeys(columns, "other") | compositions.roles
    if hardness:
        roles[hardness.column] = f"hardness ({hardness.unit})"
    if phases:
        roles[phases.column] = "phase"
    return roles


def outline(
    data: bytes, sheet: str | None = None, header_row: int | None = None
) -> tuple[list[str], list[str]]:
    """Return a file's sheets and one sheet's columns, so that corrections can be offered."""
    grids = read_grids(data)
    names = [sheet] if sheet in grids else _with_alloys(grids)
    try:
        return list(grids), list(to_sheet(grids[names[0]][:200], header_row).cells)
    except InputError:
        return list(grids), []
