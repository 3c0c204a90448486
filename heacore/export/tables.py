"""Tables for spreadsheets and for reading."""

import pandas as pd

from heacore.labels import label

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


def headings(table: pd.DataFrame, unit: str = "") -> dict[str, str]:
    """Name each column for reading; `unit` is that of the predicted property."""
    names = {}
    for name in table:
        stem, _, end = name.rpartition("_")
        if end in ("low", "high") and stem in table and stem != "rmse":
            names[name] = "90% from" if end == "low" else "90% to"  # Beside the value itself.
        else:
            has_unit = name in _IN_UNITS or name.startswith(("mae", "rmse")) or f"{name}_low" in table
            names[name] = label(name, unit if has_unit else "")
    return names


def brief(predictions: pd.DataFrame) -> pd.DataFrame:
    """Keep what a reader needs first of `predict`'s table, with one column for all its warnings."""
    reasons = predictions.filter(regex="_domain_reason$")
    warnings = [" ".join(filter(None, dict.fromkeys(row))) for row in reasons.to_numpy().tolist()]
    chances = tuple(name.removesuffix("set") + "p_" for name in predictions.filter(regex="_set$"))
    details = [
        n for n in predictions if n.startswith(chances) or n.endswith(("_in_domain", "_domain_reason"))
    ]
    return predictions.drop(columns=details).assign(outside_the_data=warnings)


def decimals(column: pd.Series) -> int:
    """Return enough decimals to show a column to about three figures, and no more than it has."""
    if str(column.name).endswith("(g)"):
        return 3
    values, typical = column.dropna(), column.abs().median()
    most = 0 if typical >= 100 else 1 if typical >= 10 else 2 if typical >= 1 else 3
    return next((places for places in range(most) if (values.round(places) == values).all()), most)
