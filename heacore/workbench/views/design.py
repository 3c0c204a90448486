"""Sections of a search, and of one alloy."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from heacore.model import Result
from heacore.workbench.charts import basic
from heacore.workbench.charts.chart import BLUE, GREY, INK, RED, Axis, Chart, Series
from heacore.workbench.charts.sweep import sweep
from heacore.workbench.labels import label
from heacore.workbench.views.section import Section

_FIRST_COLUMNS = ("in_domain", "phase", "phase_p_SS", "structure", "density")
_EVAPORATION = "with no allowance for evaporation"


def _pareto(result: Result) -> Chart:
    settings, front, sample = result.settings, result.tables["front"], result.tables["sample"]
    y, x = list(dict.fromkeys([*settings["objectives"], "density", "melting_point"]))[:2]
    if not settings["extrapolate"] and front.in_domain.any():
        front = front[front.in_domain]
    layers = {
        "Outside the data": (sample[~sample.in_domain], GREY, 0.5),
        "Within the data": (sample[sample.in_domain], BLUE, 0.6),
        "Pareto front": (basic.thinned(front), RED, 1),
        "Shortlist": (result.tables["shortlist"].head(100), INK, 1.5),
    }
    series, data = [], []
    for name, (rows, style, size) in layers.items():
        looks: dict[str, Any] = {"size": size, "opacity": min(size, 1), "hollow": style == INK}
        series.append(Series("points", rows[x], rows[y], name, style, text=rows.formula, **looks))
        data.append(rows[["formula", x, y]].assign(layer=name))
    units = {
        f"{target}{end}": unit for target, unit in settings["units"].items() for end in ("", "_low", "_high")
    }
    across, up = (Axis(label(name, units.get(name))) for name in (x, y))
    return Chart("Pareto front", series, pd.concat(data), across, up)


def _candidates(result: Result, title: str, caption: str, table: pd.DataFrame) -> Section:
    """Show the columns that a reader needs first; the download has them all."""
    objectives = result.settings["objectives"]
    numeric = [target for target in result.units if f"{target}_low" in table]
    wanted = ["formula", *(name + end for name in [*objectives, *numeric] for end in ("", "_low", "_high"))]
    wanted += [*_FIRST_COLUMNS, "nearest_distance", *table.filter(like="nearest_")]
    return Section(title, caption, tables={title: table.filter(dict.fromkeys(wanted))}, fuller={title: table})


def screen_sections(result: Result) -> Iterator[Section]:
    tables, settings = result.tables, result.settings
    if len(shortlist := tables["shortlist"]):
        caption = (
            f"Best first, and at least {settings['spacing']:g} at% apart where there are enough "
            "candidates. A search favours what the models overrate, so check each against the nearest "
            "measured alloy. The download adds every prediction and the masses."
        )
        yield _candidates(result, "Shortlist", caption, shortlist)
        caption = (
            "No candidate within the data beats one on the front in every objective. Grey ones may, but "
            "they are extrapolations, and are ranked last. Blue and grey points are a random sample."
        )
        if settings["extrapolate"] or not settings["in_domain"]:
            caption = (
                "No candidate beats one on the front in every objective. The others are a random sample."
            )
        yield Section("Pareto front", caption, [_pareto(result)])
        caption = f"For ingots of {settings['ingot_g']:g} g, {_EVAPORATION}."
        yield Section("Weigh-out", caption, tables={"Masses": shortlist.filter(regex=r"^formula$|\(g\)$")})
    if "outside" in tables:
        caption = "The best of the candidates that the models can only extrapolate to."
        yield _candidates(result, "Outside the data", caption, tables["outside"])
    if len(tables["constraints"]):
        caption = "How many candidates each constraint removes on its own."
        yield Section("Constraints", caption, tables={"Constraints": tables["constraints"]})


def alloy_sections(result: Result) -> Iterator[Section]:
    tables, settings = result.tables, result.settings
    for target, unit in settings["units"].items():
        charts = []
        if (swept := tables.get(f"sweep {target}")) is not None:
            charts.append(sweep(swept, target, unit, settings["swept_element"], settings["swept_at"]))
        evidence = {"Nearest measured alloys": f"nearest {target}", "Held-out scores": f"scores {target}"}
        yield Section(
            label(target, unit), "", charts, {title: tables[key] for title, key in evidence.items()}
        )
    rules = {"Descriptors": tables["descriptors"], "Empirical rules": tables["rules"]}
    yield Section("Descriptors and rules", tables=rules)
    caption = f"For {settings['ingot_g']:g} g, {_EVAPORATION}."
    yield Section("Weigh-out", caption, tables={"Masses": tables["weigh_out"]})
