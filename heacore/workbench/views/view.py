"""What a view of a result is made of, and the phrases that several views share."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from heacore.data.filters import described
from heacore.design.summary import Basis
from heacore.learn.result import Problem
from heacore.model.result import Result
from heacore.workbench.charts.chart import Chart
from heacore.workbench.labels import condition_in_words, with_unit


@dataclass(frozen=True)
class Section:
    title: str
    caption: str = ""
    charts: list[Chart] = field(default_factory=list)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    fuller: dict[str, pd.DataFrame] = field(default_factory=dict)  # To download in a table's place.
    formulas: dict[str, str] = field(default_factory=dict)  # LaTeX, for the screen.


@dataclass(frozen=True)
class View:
    """How one kind of result is worded, laid out and, from the pages, made.

    Attributes:
        methods: Writes the paragraph, citing `export.methods.REFERENCES` in square brackets.
        work: Takes the folder of a run's inputs, and its arguments.
        curves: Draws the rows that the work reports as it goes.
    """

    title: Callable[[Any], str]
    sections: Callable[[Any], Iterable[Section]]
    methods: Callable[[Any], str]
    work: Callable[..., Result] | None = None
    curves: Callable[[pd.DataFrame], Chart] | None = None


def quantity(problem: Problem) -> str:
    """Such as "strength (MPa) by temperature"."""
    return with_unit(problem.target, problem.unit) + f" by {', '.join(problem.conditions)}" * bool(
        problem.conditions
    )


def source(problem: Problem) -> str:
    return described(problem.dataset, problem.filters)


def preset_mark(preset: str) -> str:
    return "" if preset == "default" else f" ({preset.replace('-', ' ')})"


def at_conditions(conditions: Mapping[str, Any]) -> str:
    """Such as " at 800 °C, cast, grain size 20"; nothing if there are none."""
    words = [
        condition_in_words(name, value)
        for name, value in sorted(conditions.items(), key=lambda item: item[0] != "temperature")
    ]
    return (
        f" at {', '.join(words)}"
        if "temperature" in conditions
        else f", for {', '.join(words)}" * bool(words)
    )


def builtin_credit(basis: Basis) -> str:
    credit = (
        " The built-in models learn from public compilations [borg] [peivaste] [pei] [chizhevskiy], and "
        "phases are weighed against driving forces computed with an interatomic potential [sevennet]."
    )
    if "yield_strength" in basis.models:
        credit += " Yield strength starts from solid-solution theory [varvenne] [maresca]."
    return credit if basis.builtin else ""
