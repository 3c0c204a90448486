"""The conditions of a measurement: three that are recognised, and any that the user names."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from heacore.chemistry.remarks import ROUTES, route_in, route_of
from heacore.data.properties import TEMPERATURE
from heacore.errors import AmbiguityError, InputError

STANDARD: dict[str, Any] = {"temperature": 25.0, "processing": "cast", "test": "compression"}  # Defaults.

LEVELS = {"processing": ROUTES, "test": {"compression": r"compress|^c$", "tension": r"tensi|^t$"}}
_HEADINGS = {
    "processing": r"(?:processing|process|synthesis|fabrication|preparation)"
    r"(?: (?:route|method|condition|state))?|route|state|condition|treatment|heat treatment",
    "test": r"test(?:ing)?(?: ?(?:type|mode|method))?|type of test|(?:loading|load)(?: (?:type|mode))?",
}
_TEMPERATURE_CELL = re.compile(r"[~≈]?\s*([-+]?\d+(?:\.\d+)?)\s*([°º˚]?\s*[CKF]|℃|°)?", re.IGNORECASE)
_ROOM = re.compile(r"r\.?\s?t\.?|room(?: temp\w*\.?)?|ambient", re.IGNORECASE)


def condition_columns(table: pd.DataFrame, ignore: Collection[str] = ()) -> dict[str, str]:
    """Return the column that holds each standard condition, for those that the table has."""
    found = {}
    for name in STANDARD:
        columns = [c for c in table if c not in ignore and _holds(name, table[c])]
        if len(columns) > 1 and name not in columns:
            columns = [c for c in columns if re.search("(?i)test|process|route", c)] or columns
        if columns:
            found[name] = name if name in columns else columns[0]
    return found


def _holds(name: str, cells: pd.Series) -> bool:
    heading = str(cells.name)
    if name == "temperature":
        is_time = re.match(r"t\b", heading) or (
            re.match(r"T\W", heading) and not TEMPERATURE.unit_in(heading)
        )
        return TEMPERATURE.names(heading) and not is_time and bool(cells.notna().any())
    words = " ".join(re.findall("[a-z]+", heading.lower().removeprefix("property:")))
    if not re.fullmatch(_HEADINGS[name], words) or pd.api.types.is_numeric_dtype(cells) or cells.isna().all():
        return False
    return "process" in words or any(level in LEVELS[name] for level in read_condition(name, cells.head(500)))


def with_routes(table: pd.DataFrame) -> pd.DataFrame:
    """Take the route of an alloy such as "CoCrFeNi (annealed)" from its formula, where no cell gives one."""
    routes = pd.Series(list(map(route_of, table.formula.tolist())), table.index, "str")
    if routes.isna().all():
        return table
    column = condition_columns(table).get("processing", "processing")
    return table.assign(**{column: table[column].astype("str").fillna(routes) if column in table else routes})


def heading_conditions(heading: str) -> dict[str, Any]:
    """Return the conditions that a heading such as "Tensile yield strength at 800 °C" states."""
    found: dict[str, Any] = {}
    if match := re.search(r"(?i)(?<![\w.])-?\d+ ?(?:[°º˚] ?[CF]|℃|(?-i:[CK]))(?![a-z])", heading):
        is_a_treatment = route_in(heading) is not None
        found |= {} if is_a_treatment else {"temperature": read_temperature(match[0])}
    if match := re.search("(?i)compress|tensi", heading):
        found["test"] = _level("test", match[0])
    return found


def read_condition(name: str, cells: pd.Series) -> np.ndarray:
    """Return a standard condition in °C or by its usual names. A blank cell is NaN or None."""
    if name == "temperature":
        return _celsius(cells)
    levels = {text: _level(name, str(text)) for text in cells.dropna().unique()}
    return np.array([levels.get(text) for text in cells.tolist()], dtype=object)


def read_temperature(value: object) -> float:
    """Return one temperature in °C, from a number or from text such as "1073 K"."""
    return float(_celsius(pd.Series([value], name="°C"))[0])


def _level(name: str, text: str) -> str | None:
    text = text.strip().lower().replace("_", " ")
    return next((level for level, words in LEVELS[name].items() if re.search(words, text)), text or None)


def _celsius(cells: pd.Series) -> np.ndarray:
    unit = TEMPERATURE.unit_in(str(cells.name))
    if pd.api.types.is_numeric_dtype(cells):
        values = cells.to_numpy(float, na_value=np.nan)
        celsius = TEMPERATURE.convert(values, unit or _unstated_unit(values, str(cells.name)))
    else:
        bare = pd.to_numeric(cells, errors="coerce").to_numpy(float)
        if not unit and np.isfinite(bare).any() and cells.astype("str").str.contains(r"\d ?[KF]$").any():
            raise AmbiguityError(
                f"Only some cells of '{cells.name}' state a unit. Add (K) or (°C) to its heading."
            )
        unit = unit or _unstated_unit(bare, str(cells.name))
        celsius = cells.map({text: _one_temperature(str(text), unit) for text in cells.dropna().unique()})
    celsius = np.asarray(celsius, dtype=float).round(6)
    if (bad := (celsius < TEMPERATURE.possible[0]) | (celsius > TEMPERATURE.possible[1])).any():
        raise InputError(
            f"{celsius[bad][0]:g} °C in '{cells.name}' is not a test temperature. Check its unit."
        )
    return celsius


def _one_temperature(text: str, unit: str) -> float:
    text = re.sub(r",(?=\d\d?(?!\d))", ".", text.strip().replace("−", "-"))
    if _ROOM.fullmatch(text) or not text:
        return STANDARD["temperature"] if text else np.nan
    if not (match := _TEMPERATURE_CELL.fullmatch(text)):
        raise InputError(f"'{text}' is not a temperature. Write one number, such as 800 or 1073 K.")
    return TEMPERATURE.convert(float(match[1]), TEMPERATURE.unit_in(text) or unit)


def _unstated_unit(values: np.ndarray, heading: str) -> str:
    """Temperatures are in °C, unless they are the round ones of the kelvin scale, such as 298 and 1073."""
    values = values[np.isfinite(values)].round()
    kelvin = np.isin(values, (77, 293, 295, 296, 298)) | (values % 100 == 73)
    if len(set(values[kelvin])) > 1 and kelvin.mean() > 0.5:
        raise AmbiguityError(
            f"Column '{heading}' states no unit, and looks like kelvin. Add (K) or (°C) to it."
        )
    return "°C"
