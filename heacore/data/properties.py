"""The quantities that we know by name. A new property is one row of `PROPERTIES`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import pandas as pd

Values = TypeVar("Values", float, np.ndarray, pd.Series)
GRAVITY = 9.80665  # m/s²
ZERO_CELSIUS = 273.15  # K


@dataclass(frozen=True)
class Property:
    """A measured quantity.

    Attributes:
        units: For each unit, the factor and the offset that turn it into the first.
        spellings: Matches the heading of a column that holds it, in lower case and without its unit.
        possible: No measurement lies outside this range, in the first unit.
        usual: A column without a unit is in the first if its median lies here, where no other makes sense.
        least: Among far larger values, one below this was typed in another unit.
        conditions: The standard conditions that it depends on.
    """

    name: str
    units: Mapping[str, tuple[float, float]]
    spellings: str
    possible: tuple[float, float]
    usual: tuple[float, float] = (0, -1)
    least: float = 0
    conditions: tuple[str, ...] = ("temperature", "processing", "test")

    @property
    def unit(self) -> str:
        return next(iter(self.units))

    @property
    def words(self) -> str:
        return self.name.replace("_", " ")

    def convert(self, values: Values, unit: str, into: str = "") -> Values:
        factor, offset = self.units[unit]
        new_factor, new_offset = self.units[into or self.unit]
        return (values * factor + offset - new_offset) / new_factor

    def unit_in(self, text: str) -> str:
        """Return the unit that a heading or a cell states, if it is one of this property's."""
        found = [unit for unit in self.units if re.search(_UNIT_SPELLINGS[unit], text)]
        return found[-1] if found else ""  # "HV (GPa)" is in GPa.

    def names(self, heading: str) -> bool:
        words = re.sub(r"[(\[].*?[)\]]|(?i:property:|\bin\b|\bat .*)|@.*|\^\w", " ", heading)
        for unit in self.units.keys() - {"HV"}:
            words = re.sub(_UNIT_SPELLINGS[unit], " ", words)
        return bool(re.fullmatch(self.spellings, " ".join(re.split(r"[\s_,./-]+", words.lower())).strip()))


_UNIT_SPELLINGS = {
    "HV": r"(?i)(?<![a-z])(?:hv|vhn)(?![a-z])|kgf",
    "GPa": r"(?i)gpa",
    "MPa": r"(?i)mpa|n/mm\^?[2²]?",
    "Pa": r"(?<![A-Za-z])Pa(?![a-z])",
    "ksi": r"(?i)(?<![a-z])ksi(?![a-z])",
    "%": r"(?i)%|percent|pct",
    "°C": r"(?i)℃|celsius|(?:[°º˚]|deg\.?|circ\$?|\bo) ?c(?![a-z])|(?<=[\d\s_(\[/])c(?![a-z])",
    "K": r"(?i)kelvin|(?<=[\d\s_(\[/°])k(?![a-z])",
    "°F": r"(?i)℉|fahrenheit|(?:[°º˚]|deg\.?) ?f(?![a-z])|(?<=[\d(\[])f(?![a-z])",
}
_STRESS = {"MPa": (1, 0), "GPa": (1000, 0), "Pa": (1e-6, 0), "ksi": (6.894757, 0)}
_TEST = "(?:(?:tensile|compressive|tension|compression) )?"

STRESS = Property("stress", _STRESS, "", (0, np.inf))  # For the units of any other stress or modulus.
HARDNESS = Property(
    "hardness",
    {"HV": (1, 0), "GPa": (1000 / GRAVITY, 0), "MPa": (1 / GRAVITY, 0), "Pa": (1e-6 / GRAVITY, 0)},
    r"(?:(?:vickers|micro|nano) ?)*(?:hardness|härte|dureté|硬度)(?: hv)?|hv[\d ]*|vhn",
    (0.5, 5000),
    (100, 900),
    15,
    ("temperature", "processing"),
)
TEMPERATURE = Property(
    "temperature",
    {"°C": (1, 0), "K": (1, -ZERO_CELSIUS), "°F": (5 / 9, -160 / 9)},
    r"(?:(?:test|testing|deformation|measurement) ?)?temp(?:erature)?(?: of test)?|t(?: ?test)?|test t",
    (-ZERO_CELSIUS, 4000),
)
PROPERTIES = {
    known.name: known
    for known in (
        HARDNESS,
        Property(
            "yield_strength",
            _STRESS,
            rf"{_TEST}(?:0 2 ?%? )?(?:yield ?(?:strength|stress)?|proof stress|ys|σ ?y|σ ?0 2|rp ?0 2)",
            (0, 10_000),
            (300, 3000),
            4,
        ),
        Property(
            "ultimate_strength",
            _STRESS,
            rf"(?:ultimate {_TEST}|tensile )strength|uts|σ ?uts|rm",
            (0, 10_000),
            (300, 4000),
            4,
        ),
        Property(
            "ductility",
            {"%": (1, 0)},
            rf"{_TEST}(?:ductility|(?:total )?elongation|(?:fracture|plastic) strain)",
            (0, 2000),
            (2, 100),
        ),
    )
}


def property_named(heading: str) -> Property | None:
    return next((known for known in PROPERTIES.values() if known.names(heading)), None)


def measure(value: float, unit: str = "") -> str:
    """Write a value to three figures, or to the nearest whole number from 100 up, with its unit."""
    return f"{value:{'.0f' if 100 <= abs(value) < 1e7 else '.3g'}} {unit}".strip()
