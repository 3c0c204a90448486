"""A search's result."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from heacore.chemistry.melt import PRICE_SOURCE
from heacore.design.goals import STABILITY_CHECK
from heacore.design.quantities import Quantity
from heacore.design.screening import Aims, Screening, search
from heacore.design.space import Space
from heacore.design.summary import Basis
from heacore.model.prediction import Column
from heacore.model.stability import CAVEAT
from heacore.workbench.charts import basic
from heacore.workbench.charts.chart import BLUE, GREEN, GREY, INK, ORANGE, RED, Axis, Chart, Series
from heacore.workbench.labels import column_label, in_sentence
from heacore.workbench.views.view import Section, View, at_conditions, builtin_credit

_FIRST_COLUMNS = (
    "main_risk",
    "melt_warning",
    "structure",
    Column("phase", "p", "SS").name,
    "stable_above",
    "in_domain",
    "phase",
    "density",
)


def limits_in_words(space: Space) -> list[str]:
    """Return every range that restricts a searched element, and the activation rule."""
    ranges = {symbol: tuple(space.ranges.get(symbol, (0, 100))) for symbol in space.searched}
    words = [f"{s} {low:g}–{high:g} at%" for s, (low, high) in ranges.items() if (low, high) != (0, 100)]
    return words + [space.activation] * bool(space.activation)


def _goals(space: Space, aims: Aims, basis: Basis) -> str:
    objectives = " and ".join(
        f"{'highest' if sign > 0 else 'lowest'} {in_sentence(column_label(name, basis.units))}"
        for name, sign in aims.objectives.items()
    )
    require = [text for text in aims.require if text != STABILITY_CHECK[0].text]
    limits = ", ".join([*require, *limits_in_words(space)])
    conditions = at_conditions(basis.conditions)
    if any(Quantity.split(name).at for name in [*aims.objectives, *aims.limited]):
        conditions = f" (unless stated,{conditions})"
    return objectives + conditions + f", subject to {limits}" * bool(limits)


def heading(space: Space, aims: Aims, basis: Basis) -> str:
    return f"Search of {'-'.join(space.searched)} for {_goals(space, aims, basis)}"


def _in_view(measured: pd.DataFrame, candidates: pd.DataFrame) -> pd.DataFrame:
    """Drop measured alloys so far from the candidates that they would squeeze them into a corner."""
    low, high = candidates.min(), candidates.max()
    points = measured[candidates.columns]
    return measured[((points >= 2 * low - high) & (points <= 2 * high - low)).all(axis=1)]


def _pareto(result: Screening) -> Chart:
    front, sample = result.front, result.sample
    y, x = result.aims.axes
    if not result.extrapolate and front.in_domain.any():
        front = front[front.in_domain]
    layers = {
        "Outside the data": (sample[~sample.in_domain], GREY, 0.5),
        "Within the data": (sample[sample.in_domain], BLUE, 0.6),
        "Pareto front": (basic.thinned(front), RED, 1),
        "Shortlist": (result.shortlist.head(100), INK, 1.5),
    }
    if result.measured is not None:
        near = _in_view(result.measured, pd.concat([sample, front, result.shortlist])[[x, y]])
        layers["Measured, other elements"] = near[~near.in_palette], ORANGE, 0.8
        layers["Measured, this palette"] = near[near.in_palette], GREEN, 1.3
    series, data = [], []
    for name, (rows, style, size) in layers.items():
        looks: dict[str, Any] = {"size": size, "opacity": min(size, 1), "hollow": style in (INK, ORANGE)}
        series.append(Series("points", rows[x], rows[y], name, style, text=rows.formula, **looks))
        data.append(rows[["formula", x, y]].assign(layer=name))
    across, up = (Axis(column_label(name, result.units)) for name in (x, y))
    return Chart("Pareto front", series, pd.concat(data), across, up)


def _candidates(result: Screening, title: str, caption: str, table: pd.DataFrame) -> Section:
    """Show the columns that a reader needs first; the download has them all."""
    numeric = [target for target in result.units if Column(target, "low").name in table]
    stated = [*result.aims.objectives, *result.aims.limited]
    named = [Quantity.split(name).column for name in stated]
    unstated = [
        target for target in numeric if not any(name.startswith((target, "specific")) for name in named)
    ]
    values = [
        Quantity.split(name).part(part) for name in [*stated, *unstated] for part in ("", "low", "high")
    ]
    wanted = ["formula", *values, *_FIRST_COLUMNS, "nearest_distance", *table.filter(like="nearest_")]
    return Section(title, caption, tables={title: table.filter(dict.fromkeys(wanted))}, fuller={title: table})


def _curve(rows: pd.DataFrame) -> Chart:
    return basic.convergence(
        "Convergence", rows, "Iteration", f"Best {in_sentence(column_label(rows.measure.iloc[0], {}))}"
    )


def _sections(result: Screening) -> Iterator[Section]:
    if len(result.shortlist):
        caption = (
            f"Best first, and at least {result.spacing:g} at% apart where there are enough candidates. A "
            "search favours what the models overrate, so check each against the nearest measured alloy. "
            f"The download adds every prediction and the masses. {CAVEAT}"
        )
        yield _candidates(result, "Shortlist", caption, result.shortlist)
        caption = "No candidate beats one on the front in every objective. The others are a random sample."
        if result.in_domain and not result.extrapolate:
            caption = (
                "No candidate within the data beats one on the front in every objective. Grey ones may, but "
                "they are extrapolations, and are ranked last. Blue and grey points are a random sample."
            )
        yield Section("Pareto front", caption, [_pareto(result)])
        caption = f"For ingots of {result.ingot_g:g} g, with no allowance for evaporation."
        yield Section(
            "Weigh-out", caption, tables={"Masses": result.shortlist.filter(regex=r"^formula$|\(g\)$")}
        )
    if result.outside is not None:
        caption = "The best of the candidates that the models can only extrapolate to."
        yield _candidates(result, "Outside the data", caption, result.outside)
    if result.convergence is not None and len(result.convergence):
        caption = (
            "The first objective's best value so far. The herds start from the best of a coarser survey."
        )
        yield Section("Convergence", caption, [_curve(result.convergence)])
    if len(result.constraints):
        caption = (
            "How many candidates each constraint removes. The slower checks see only what the quicker ones "
            "left."
        )
        yield Section("Constraints", caption, tables={"Constraints": result.constraints})


def _priced(aims: Aims) -> str:
    own = ", ".join(f"{symbol} {price:g}" for symbol, price in aims.prices.items())
    text = f" Prices are from {PRICE_SOURCE}{f', except {own} USD/kg' * bool(own)}."
    return text * ("cost" in [*aims.objectives, *aims.limited])


def _methods(result: Screening) -> str:
    space = result.space
    tried = (
        f"With an adaptive-migration walrus optimizer, {result.evaluated:,} of" if result.evaluated else "All"
    )
    return (
        f"{tried} {result.candidates:,} compositions of {space.count[0]} to {space.count[1]} elements from "
        f"{', '.join(space.searched)} on a {space.step:g} at% grid were evaluated for the "
        f"{_goals(space, result.aims, result.basis)}. Candidates outside the measured data were ranked "
        f"{'together with' if result.extrapolate else 'after'} the others.{_priced(result.aims)}"
        f"{builtin_credit(result.basis)}"
    )


def _work(inputs: Path, space: dict[str, Any], **arguments: Any) -> Screening:
    return search(Space(**space), model=sorted(inputs.glob("*")), **arguments)


VIEW = View(
    lambda result: heading(result.space, result.aims, result.basis), _sections, _methods, _work, _curve
)
