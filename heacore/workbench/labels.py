"""Readable names and units for every column and feature, in one place."""

import re
from collections.abc import Mapping

from heacore.chemistry.names import NAMES
from heacore.chemistry.phases import FORMS, PHASE_WORDS
from heacore.data.conditions import STANDARD
from heacore.data.properties import PROPERTIES, measure
from heacore.design.quantities import SPECIFIC_STRENGTH, Quantity
from heacore.model.prediction import Column

_HEADINGS = {
    "mae": "MAE",
    "rmse": "RMSE",
    "rmse_low": "RMSE, 95% from",
    "rmse_high": "RMSE, 95% to",
    "r2": "R²",
    "nrmse": "NRMSE",
    "nrmse_sd": "NRMSE SD",
    "mre": "MRE",
    "mmd": "MMD²",
    "doi": "DOI",
    "pcc_source": "PCC in source",
    "pcc_target": "PCC in target",
    "p_value": "Wilcoxon p",
    "improvement": "RMSE gain on NoGPF (%)",
    "coverage": "Coverage (aim 0.90)",
    "distance": "Differs by (at%)",
    "nearest_distance": "Differs by (at%)",
    "nearest_formula": "Nearest measured",
    "nearest_doi": "Its DOI",
    "spreadsheet_row": "Row",
    "read_as": "Read as (at%)",
    "at%": "at%",
    "wt%": "wt%",
    "label": "Reported phases",
    "phases": "Read as",
    "forms": "Named phases",
    "roc_auc": "ROC AUC",
    "stable": "One phase as cast",
    "one_phase_chance": "P(one phase as cast)",
    "driving_force": "Driving force (meV/atom)",
    "stopped": "Stopped unbroken",
    "suspect": "Hardness and strength disagree",
    "melt_warning": "In melting",
    "stable_above": "One phase above (°C)",
}
_PARTS = {
    "low": ", 90% from",
    "high": ", 90% to",
    "set": ", 90% set",
    "in_domain": " in domain",
    "domain_reason": " domain warning",
}
_CONDITIONS = {
    "temperature": "Test temperature (°C)",
    "processing": "Route",
    "test": "Test",
    "test_type": "Test type",
}

Units = Mapping[str, str]  # Of the measured or predicted properties, by name.


def label(name: str, unit: str | None = None) -> str:
    """Return a name with its unit in brackets, such as "Mixing enthalpy (kJ/mol)".

    A unit that is given, even an empty one, wins over ours: a user's `density` need not be in g/cm³.
    """
    if name in _HEADINGS:
        return _HEADINGS[name] + (f" ({unit})" if unit and re.match("mae|rmse", name) else "")
    if match := re.fullmatch(r"fraction_([A-Z][a-z]?)", name):
        return f"Atomic fraction of {match[1]}"
    if name in _CONDITIONS or name.startswith("condition:"):
        condition, _, level = name.removeprefix("condition:").partition("=")
        return _CONDITIONS.get(condition, condition) + f" is {level}" * bool(level)
    usual = PROPERTIES[name].unit if name in PROPERTIES else ""
    _, words, usual = NAMES.get(name, ("", name[:1].upper() + name[1:].replace("_", " "), usual))
    return with_unit(words, usual if unit is None else unit)


def column_label(name: str, units: Units) -> str:
    """Label any column of a table that holds predictions of these properties."""
    if (quantity := Quantity.split(name)).at:
        words = ", ".join(condition_in_words(*condition) for condition in quantity.conditions.items())
        return f"{column_label(quantity.column, units)} at {words}"
    if re.fullmatch(r"[A-Z][a-z]?(?:\+[A-Z][a-z]?)+", name):
        return f"{name} (at%)"
    if not (column := Column.parse(name, [*units, SPECIFIC_STRENGTH])):
        return label(name)
    if column.part == "p" and column.label.startswith("over_"):
        return f"P({column.target} {column.label.replace('_', ' ')}%)"
    if column.part == "p":
        return (
            f"P({PHASE_WORDS.get(column.label, column.label)})"
            if column.target in ("phase", FORMS)
            else f"P({column.target} {column.label})"
        )
    if column == (FORMS, "set", ""):
        return "Named phases not ruled out"
    has_unit = column.part in ("", "low", "high")
    return label(column.target, units.get(column.target) if has_unit else "") + _PARTS.get(column.part, "")


def with_unit(words: str, unit: str) -> str:
    return f"{words} ({unit})" if unit and not re.search(rf"(?<!\w){re.escape(unit)}(?!\w)", words) else words


def unitless_label(name: str) -> str:
    return label(name).split(" (")[0]


def in_sentence(heading: str) -> str:
    """Lower a heading's first letter, unless it starts a symbol such as VEC or Al."""
    return (
        heading[:1].lower() + heading[1:]
        if heading[1:3].islower() and heading[1:3].isalpha() and heading[2:]
        else heading
    )


def condition_in_words(name: str, value: object) -> str:
    text = measure(value) if isinstance(value, int | float) else str(value)
    return f"{text} °C" if name == "temperature" else text if name in STANDARD else f"{name} {text}"
