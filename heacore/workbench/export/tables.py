"""Tables for spreadsheets and for reading."""

import io
import re
import zipfile
from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from heacore.data.conditions import STANDARD
from heacore.design.quantities import SPECIFIC_STRENGTH, Quantity
from heacore.model.prediction import Column
from heacore.workbench.labels import column_label, in_sentence, label

_IN_UNITS = ("observed", "predicted", "low", "high", "interval_width", "expected_gain")
TEMPLATE = """\
formula,hardness (HV),phases,processing,doi
CoCrFeMnNi,,,as-cast,
Al0.5CoCrFeNi,,,as-cast,
(CoCrNi)94Al3Ti3,,,as-cast,
V-4Cr-4Ti (wt%),,,annealed,
"""


def _inert(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell


def _cells(column: pd.Series) -> pd.Series:
    if pd.api.types.is_float_dtype(column):  # Several times faster than to_csv's own float_format.
        return column.map("{:.10g}".format, na_action="ignore")
    if pd.api.types.is_numeric_dtype(column):
        return column
    changed = {cell: inert for cell in column.unique().tolist() if (inert := _inert(cell)) is not cell}
    return column.replace(changed) if changed else column


def to_csv(table: pd.DataFrame) -> str:
    """Write CSV in which no text can act as a spreadsheet formula."""
    safe = table.reset_index(drop=True).apply(_cells).rename(columns=_inert)
    return safe.to_csv(index=False, lineterminator="\n")


def csv_file(table: pd.DataFrame) -> bytes:
    """Return CSV with the byte-order mark that makes Excel show Greek letters."""
    return to_csv(table).encode("utf-8-sig")


def headings(table: pd.DataFrame, units: Mapping[str, str]) -> dict[str, str]:
    """Name each column for reading. `units` holds those of the measured or predicted properties."""
    return {name: _heading(name, table, units) for name in table}


def _heading(name: str, table: pd.DataFrame, units: Mapping[str, str]) -> str:
    quantity = Quantity.split(name)
    if column := Column.parse(quantity.column, [*units, SPECIFIC_STRENGTH]):
        value = quantity._replace(column=column.target).name
        is_beside_its_value = column.part in ("low", "high") and value in table
        return (
            {"low": "90% from", "high": "90% to"}[column.part]
            if is_beside_its_value
            else column_label(name, units)
        )
    if name == "test" and "formula" not in table:
        return "Tested on"
    if name.startswith("nearest_") and (own := name.removeprefix("nearest_")) in {*units, *STANDARD}:
        return f"Its {in_sentence(label(own, units.get(own)))}"
    in_units = name in _IN_UNITS or name.startswith(("mae", "rmse"))
    return label(name, next(iter(units.values())) if in_units and len(units) == 1 else None)


def brief(predictions: pd.DataFrame, targets: Collection[str]) -> pd.DataFrame:
    """Keep what a reader needs first of `predict`'s table, with one column for all its warnings."""
    reasons = predictions[[Column(target, "domain_reason").name for target in targets]]
    warnings = [" ".join(filter(None, dict.fromkeys(row))) for row in reasons.to_numpy().tolist()]
    columns = filter(None, (Column.parse(name, targets) for name in predictions))
    details = [column.name for column in columns if column.part in ("p", "in_domain", "domain_reason")]
    sets = [Column(target, "set").name for target in targets]
    table = predictions.drop(columns=details).assign(outside_the_data=warnings)
    return table[sorted(table, key=sets.__contains__)]


def number_format(column: pd.Series) -> str:
    """Return a printf format that shows about three significant figures, and no more than the column has."""
    values = column[np.isfinite(column) & (column != 0)].abs()
    if values.empty:
        return "%.0f"
    if not 1e-3 <= values.median() < 1e7 and not _is_share(column):
        return "%.2e"
    most = 3 if _is_share(column) else max(2 - int(np.floor(np.log10(values.median()))), 0)
    if str(column.name).endswith("(g)"):  # As a balance reads, unless a trace needs more.
        most = max(3, 2 - int(np.floor(np.log10(values.min()))))
    elif values.min() < 10**-most and not _is_share(column):
        return "%.3g" if values.max() < 1000 else "%.5g"
    return f"%.{next((places for places in range(most) if (values.round(places) == values).all()), most)}f"


def _is_share(column: pd.Series) -> bool:
    """Tell probabilities, for which 0.000 is the right reading of a tiny value."""
    return bool(re.search("(?:^|_)p_(?!value)", str(column.name))) and column.dropna().between(0, 1).all()


def zipped(contents: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
    return buffer.getvalue()
