"""Assemble a Dataset from a file or from pasted cells."""

from pathlib import Path
from typing import IO, Any, TypeAlias

import pandas as pd

from heacore.chemistry.phases import ALL_PHASES
from heacore.data.conditions import with_routes
from heacore.data.dataset import Dataset, find_column
from heacore.data.filters import Where, in_words, matching
from heacore.data.reading.composition import formula_column, read_compositions
from heacore.data.reading.delimited import Grid, read_delimited
from heacore.data.reading.layouts import usual_sheet
from heacore.data.reading.limits import MAX_BYTES, MAX_COLUMNS, check_size
from heacore.data.reading.measurements import Column, read_columns
from heacore.data.reading.notes import label_counts, phase_notes, repeats
from heacore.data.reading.numbers import NumberReader
from heacore.data.reading.options import ReadOptions
from heacore.data.reading.phase_columns import Phases, read_phases
from heacore.data.reading.sheet import Compositions
from heacore.data.reading.workbook import OLE, ZIP, read_workbook
from heacore.errors import AmbiguityError, InputError

File: TypeAlias = str | Path | bytes | IO[Any] | pd.DataFrame


def read_dataset(source: File, *, name: str | None = None, **options: Any) -> Dataset:
    """Read a CSV, TSV or Excel file, given as a path, as its bytes or as an open file; or a DataFrame.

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
    return _read_grid(grids[sheets[0]], sheets[0], name, settings)


def read_grids(data: bytes) -> dict[str, Grid]:
    """Return each sheet that holds anything. A text file has one sheet, named ""."""
    check_size(len(data))
    grids = read_workbook(data) if data.startswith((ZIP, OLE)) else {"": read_delimited(data)}
    grids = {name: grid for name, grid in grids.items() if any(map(any, grid))}
    if not grids:
        raise InputError("The file is empty. It needs a header and one alloy per row.")
    return grids


def _file_name(source: object) -> str:
    if isinstance(source, pd.DataFrame):
        return "Table"
    path = source if isinstance(source, str | Path) else getattr(source, "name", None)
    return Path(path).stem if isinstance(path, str | Path) else "Pasted cells"


def _file_bytes(source: File) -> bytes:
    if isinstance(source, bytes):
        return source
    if isinstance(source, pd.DataFrame):
        return source.to_csv(index=False, sep="\t").encode()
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
        _read_grid(grid[:200], "", "", ReadOptions())
    except InputError as error:
        return isinstance(error, AmbiguityError)
    return True


def _read_grid(grid: Grid, sheet_name: str, name: str, options: ReadOptions) -> Dataset:
    sheet, column = formula_column(usual_sheet(grid, sheet_name, options.header_row), options)
    numbers = NumberReader(options.decimal) if options.decimal else NumberReader.for_cells(sheet.cells)
    compositions = read_compositions(sheet, column, numbers, options)
    faults = {row: (compositions.formulas.get(row, ""), why) for row, why in sheet.faults.items()}
    rejected = faults | compositions.rejected
    others = sheet.cells.drop(columns=list(compositions.roles), index=list(faults), errors="ignore")
    columns = {c: Column(numbers.read(sheet.cells[c]), []) for c in compositions.roles if c != column}
    columns |= read_columns(others, numbers, options)
    phases = read_phases(others, options)
    wanted = _filtered(sheet.cells, columns, options.where)
    rejections = pd.DataFrame(
        [(row, *entry) for row, entry in sorted(rejected.items()) if row in wanted],
        columns=["row", "text", "reason"],
    )
    rows = wanted.difference(pd.Index(rejections.row))
    if rows.empty:
        raise InputError(f"No row could be read. Row {rejections.row[0]}: {rejections.reason[0]}")
    alloys = compositions.at(rows)
    table = _table(compositions.formulas[rows], {c: columns[c] for c in sheet.cells if c in columns}, phases)
    found = [*(note for read in columns.values() for note in read.notes), *phase_notes(phases)]
    notes = [
        *sheet.notes,
        *compositions.notes,
        *(note for note in found if note[0] is None or note[0] in rows),
    ]
    return Dataset(
        name=name,
        table=with_routes(table).reset_index(drop=True),
        alloys=alloys,
        rows=rows.to_numpy(),
        rejected=rejections,
        notes=pd.DataFrame(notes + repeats(table, alloys), columns=["row", "kind", "note"]).astype(
            {"row": "Int64"}
        ),
        roles=_roles(list(sheet.cells), compositions, columns, phases),
        phase_labels=label_counts(phases, rows),
        filters=in_words(options.where),
    )


def _filtered(cells: pd.DataFrame, columns: dict[str, Column], where: Where) -> pd.Index:
    for name, wanted in where.items():
        texts = cells[find_column(name, cells.columns)]
        values = columns[texts.name].values.reindex(cells.index) if texts.name in columns else texts
        cells = cells[matching(texts, pd.to_numeric(values, errors="coerce"), wanted)]
    return cells.index


def _table(formulas: pd.Series, columns: dict[str, Column], phases: Phases | None) -> pd.DataFrame:
    """Return the formulas, the file's other columns, and then what was recognised, under our names."""
    recognised = dict[str, pd.Series]()
    if phases:
        readings = phases.readings.loc[formulas.index].astype("str")
        recognised |= {ALL_PHASES: readings.label} if phases.secondary else {}
        recognised["phase"] = readings.phase
        if "structure" not in columns and readings.structure[readings.phase == "SS"].notna().any():
            recognised["structure"] = readings.structure
    recognised |= {read.known.name: read.standard[formulas.index] for read in columns.values() if read.known}
    table = {"formula": formulas.astype("str")}
    for name, read in columns.items():
        values = read.values[formulas.index]
        clash = name in table or (name in recognised and not values.equals(recognised[name]))
        table[f"{name} (as written)" if clash else name] = values
    return pd.DataFrame(table | recognised)


def _roles(
    names: list[str], compositions: Compositions, columns: dict[str, Column], phases: Phases | None
) -> dict[str, str]:
    roles = dict.fromkeys(names, "other") | compositions.roles
    roles |= {name: f"{read.known.name} ({read.unit})" for name, read in columns.items() if read.known}
    if phases:
        roles |= {phases.column: "phase"} | dict.fromkeys(phases.secondary, "secondary phases")
    return roles


def outline(
    data: bytes, sheet: str | None = None, header_row: int | None = None
) -> tuple[list[str], list[str]]:
    """Return a file's sheets and one sheet's columns, so that corrections can be offered."""
    grids = read_grids(data)
    names = [sheet] if sheet in grids else _with_alloys(grids)
    try:
        return list(grids), list(usual_sheet(grids[names[0]][:MAX_COLUMNS], "", header_row).cells)
    except InputError:
        return list(grids), []
