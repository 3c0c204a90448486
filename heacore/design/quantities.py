"""How goals are written: a column with conditions of its own, such as `ductility@25@tension`."""

import re
from typing import Any, NamedTuple, Self

from heacore.data.conditions import LEVELS, read_temperature
from heacore.errors import InputError
from heacore.model.prediction import Column

SPECIFIC_STRENGTH, STRENGTH = "specific_strength", "yield_strength"
_CONDITION_OF = {level: name for name, levels in LEVELS.items() for level in levels}


class Quantity(NamedTuple):
    column: str
    at: tuple[str, ...] = ()  # A temperature in °C, a route or a test type.

    @classmethod
    def parse(cls, text: str) -> Self:
        column, *at = (part.strip() for part in text.split("@"))
        return cls(column, tuple(map(_condition, at)))

    @classmethod
    def split(cls, name: str) -> Self:
        """Undo `name`. A column of the user's may hold an @ that is no condition."""
        column, *at = name.split("@")
        is_ours = all(part in _CONDITION_OF or re.fullmatch(r"-?[\d.]+", part) for part in at)
        return cls(column, tuple(at)) if is_ours else cls(name)

    @property
    def name(self) -> str:
        return "@".join([self.column, *self.at])

    @property
    def conditions(self) -> dict[str, Any]:
        return {
            _CONDITION_OF.get(text, "temperature"): text if text in _CONDITION_OF else float(text)
            for text in self.at
        }

    def part(self, part: str) -> str:
        """Name an end of its interval, say."""
        return self._replace(column=Column(self.column, part).name).name


def _condition(text: str) -> str:
    if text.lower() in _CONDITION_OF:
        return text.lower()
    if not re.search(r"(?i)\d|^rt$", text):
        raise InputError(
            f"After @, give a temperature in °C or one of: {', '.join(_CONDITION_OF)}; not '{text}'."
        )
    return f"{read_temperature(text):g}"
