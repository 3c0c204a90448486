"""Look up a method's preset by its name."""

import re
from collections.abc import Mapping
from typing import TypeVar

from heacore.errors import InputError

T = TypeVar("T")


def choose_preset(preset: str | T, presets: Mapping[str, T]) -> T:
    if not isinstance(preset, str):
        return preset
    if (name := re.sub("[ _]", "-", preset.lower())) not in presets:
        raise InputError(f"There is no preset '{preset}'. Choose {' or '.join(presets)}.")
    return presets[name]
