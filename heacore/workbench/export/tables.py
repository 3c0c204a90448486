"""Tables for spreadsheets and for reading."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from heacore.workbench.labels import label, with_unit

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
    stem, _, end = name.rpartition("_")
    if name in units:
        return label(name, units[name])
    if end in ("low", "high") and stem in table and stem != "rmse":
        return "90% from" if end == "low" else "90% to"  # Beside the value itself.
    if (measured := name.removeprefix("nearest_")) in units:
        return with_unit(f"Its {measured}", units[measured])
    in_units = name in _IN_UNITS or name.startswith(("mae", "rmse"))
    return label(name, next(iter(units.values())) if in_units and len(units) == 1 else None)


def brief(predictions: pd.DataFrame) -> pd.DataFrame:
    """Keep what a reader needs first of `predict`'s table, with one column for all its warnings."""
    reasons = predictions.filter(regex="_domain_reason$")
    warnings = [" ".join(filter(None, dict.fromkeys(row))) for row in reasons.to_numpy().tolist()]
    chances = tuple(name.removesuffix("set") + "p_" for name in predictions.filter(regex="_set$"))
    details = [
        n for n in predictions if n.startswith(chances) or n.endswith(("_in_domain", "_domain_reason"))
    ]
    return predictions.drop(columns=details).assign(outside_the_data=warnings)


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
