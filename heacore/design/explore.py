"""Around one alloy: adjust it, sweep it, map it, find its measured neighbours and weigh it out."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from heacore.chemistry.alloys import Alloys
from heacore.chemistry.descriptors import descriptors
from heacore.chemistry.formulas import Amounts
from heacore.chemistry.rules import empirical_rules
from heacore.datasets import Dataset
from heacore.errors import InputError
from heacore.model import Model, Result
from heacore.model.core import predictions
from heacore.model.domain import distances
from heacore.reference import reports

SAME = 0.003  # Share of atoms within which a measured alloy is this very alloy.
ON_THE_MAP = 0.02  # And within which it is drawn on a sweep or a map.
SWEEP_POINTS = 41
MAP_DIVISIONS = 18


def rebalance(percent: Amounts, element: str, value: float, locked: Collection[str] = ()) -> Amounts:
    """Set one element; the unlocked others keep their ratios and make the total 100."""
    free = [s for s in percent if s != element and s not in locked]
    room = 100 - sum(x for s, x in percent.items() if s != element and s in locked)
    value = min(max(value, 0), room) if free else room
    total = sum(percent[s] for s in free)
    shares = {s: percent[s] / total if total > 1e-9 else 1 / len(free) for s in free}
    return percent | {element: value} | {s: (room - value) * share for s, share in shares.items()}


def from_percent(percent: Amounts, basis: str) -> Alloys:
    return Alloys.from_shares(list(percent), np.array([list(percent.values())], dtype=float), basis)


def to_percent(alloy: Alloys, basis: str) -> Amounts:
    shares = alloy.weight_fractions if basis == "wt%" else alloy.fractions
    return dict(zip(alloy.elements, (100 * shares[0]).tolist(), strict=True))


def masses(alloys: Alloys, ingot: float) -> np.ndarray:
    """Return the grams of each element in an ingot of this many grams."""
    if not 0 < ingot < np.inf:
        raise InputError(f"The ingot must weigh more than 0 g, not {ingot}.")
    return ingot * alloys.weight_fractions


def weigh_out(alloy: Alloys, ingot: float) -> pd.DataFrame:
    columns = {
        "at%": 100 * alloy.fractions[0],
        "wt%": 100 * alloy.weight_fractions[0],
        "mass (g)": masses(alloy, ingot)[0],
    }
    return pd.DataFrame({"element": alloy.elements} | columns).loc[alloy.fractions[0] > 0]


def measurements(model: Model) -> Dataset:
    """Return the measured alloys behind a model; for a built-in one, every report of any processing."""
    if model.card.get("builtin"):
        return reports("hardness" if model.target == "hardness" else "phases")
    return model.training


def nearest_measured(model: Model, alloy: Alloys, count: int = 8) -> pd.DataFrame:
    """Return the closest measurements, nearest first, with `distance` in at% of atoms swapped."""
    data = measurements(model)
    gaps = np.where(data.table[model.target].notna(), distances(alloy, data.alloys), np.inf)
    rows = np.argsort(gaps, kind="stable")[: 40 * count]
    shown = ["formula", "label" if "label" in data.table else model.target, model.target, "processing", "doi"]
    table = data.table.iloc[rows].assign(distance=(100 * gaps[rows] * (gaps[rows] > SAME)).round(1))
    if model.card.get("builtin"):  # Cited reports first, and one of each finding per alloy.
        table = table.assign(uncited=table.doi.isna(), alloy=data.alloys[rows].groups())
        table = table.sort_values(["distance", "uncited"], kind="stable")
        table = table.drop_duplicates(["alloy", model.target, "processing"])[
            [*dict.fromkeys(shown), "source", "distance"]
        ]
    return table[["distance", *table.columns.drop("distance")]].head(count).reset_index(drop=True)


def own_measurements(models: Sequence[Model], alloy: Alloys) -> list[str]:
    """Return the commonest reports of this very alloy, such as "FCC (cast)", three per model at most."""
    lines = []
    for model in models:
        data = measurements(model)
        if len(rows := np.flatnonzero(distances(alloy, data.alloys) <= SAME)):
            same = data.table.iloc[rows].dropna(subset=model.target)
            values = same["label" if model.classes and "label" in same else model.target]
            routes = same.get("processing", pd.Series(None, same.index))
            texts = (f"{v:.4g} {model.unit}".strip() if isinstance(v, float) else str(v) for v in values)
            found = Counter(
                text if pd.isna(route) else f"{text} ({route})"
                for text, route in zip(texts, routes, strict=True)
            )
            lines += [text for text, _ in found.most_common(3)]
    return list(dict.fromkeys(lines))


def _mixtures(alloy: Alloys, corners: Sequence[Sequence[str]]) -> Alloys:
    """Return one alloy per corner: its elements, in the ratios that this alloy has them."""
    given = alloy.amounts()[0]
    parts = [{s: given.get(s, 0) for s in corner} for corner in corners]
    return Alloys.from_amounts([part if any(part.values()) else dict.fromkeys(part, 1.0) for part in parts])


def _on_plane(model: Model, ends: Alloys) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Return the training rows that are mixtures of these ends, and each one's share of every end."""
    known = model.training.alloys.over(ends.elements)
    shares = known @ (ends.fractions > 0).T
    close = 1 - np.minimum(known, shares @ ends.fractions).sum(axis=1) <= ON_THE_MAP
    rows = np.flatnonzero(close)
    columns = {name: np.asarray(model.training.table[name].array[rows]) for name in ("formula", model.target)}
    return columns, shares[close] / shares[close].sum(axis=1, keepdims=True)


def sweep(model: Model, alloy: Alloys, element: str, limit: float = 50) -> pd.DataFrame:
    """Vary one element from 0 to `limit` at%, the others keeping their ratios; add measured rows."""
    others = [s for s in alloy.amounts()[0] if s != element]
    if not others:
        raise InputError(f"A sweep of {element} needs a second element. Add one.")
    ends, share = _mixtures(alloy, [[element], others]), np.linspace(0, limit / 100, SWEEP_POINTS)
    line = Alloys(ends.elements, np.c_[share, 1 - share] @ ends.fractions)
    predicted = {"formula": line.formulas(3), "percent": 100 * share, "kind": "predicted"}
    measured, shares = _on_plane(model, ends)
    measured |= {"percent": 100 * shares[:, 0]}
    measured = {name: values[measured["percent"] <= limit] for name, values in measured.items()}
    frames = predicted | model.columns(line), measured | {"kind": "measured"}
    return pd.concat(map(pd.DataFrame, frames), ignore_index=True)


def ternary(model: Model, alloy: Alloys, first: str, second: str) -> pd.DataFrame:
    """Map two elements against all the rest. Columns a, b and c are the corners' shares, in at%."""
    rest = [s for s in alloy.amounts()[0] if s not in (first, second)]
    if first == second or not rest:
        raise InputError("A map needs two different elements and at least one more. Add an element.")
    ends, n = _mixtures(alloy, [[first], [second], rest]), MAP_DIVISIONS
    cells = [(i + k / 3, j + k / 3, k) for k in (1, 2) for i in range(n) for j in range(n + 1 - k - i)]
    a, b, orientation = np.array(cells).T
    shares = np.c_[a, b, n - a - b] / n  # The centre of each small triangle.
    grid = Alloys(ends.elements, shares @ ends.fractions)
    kinds = np.where(orientation == 1, "upright cell", "inverted cell")
    measured, measured_shares = _on_plane(model, ends)
    here = pd.DataFrame({"formula": alloy.formulas(3), "kind": "this alloy"})
    frames = [
        model.predict(grid).assign(formula=grid.formulas(3), kind=kinds),
        pd.DataFrame(measured).assign(kind="measured"),
        here,
    ]
    table = pd.concat(frames, ignore_index=True)
    table[["a", "b", "c"]] = 100 * np.vstack(
        [shares, measured_shares, alloy.over(ends.elements) @ (ends.fractions > 0).T]
    )
    return table


def alloy_summary(alloy: Alloys, models: Sequence[Model], ingot: float = 20) -> Result:
    """Gather what is known of one alloy, for a report."""
    formula, predicted = alloy.formulas(4)[0], predictions(models, alloy)
    tables = {"predictions": predicted, "descriptors": descriptors(alloy), "rules": empirical_rules(alloy)}
    tables["weigh_out"] = weigh_out(alloy, ingot)
    element, findings = min(amounts := alloy.amounts()[0], key=lambda s: amounts[s]), []
    for model in models:
        tables[f"nearest {model.target}"] = nearest_measured(model, alloy)
        tables[f"scores {model.target}"] = model.card.get("scores", pd.DataFrame())
        if len(amounts) > 1:
            tables[f"sweep {model.target}"] = sweep(model, alloy, element)
        findings.append(statement(model, predicted.iloc[0]))
    settings = {
        "formula": formula,
        "ingot_g": ingot,
        "swept_element": element,
        "swept_at": 100 * amounts[element],
    }
    return Result("alloy", tables, settings | describe_models(models), findings)


def describe_models(models: Sequence[Model]) -> dict[str, object]:
    cards = {m.target: f"{m.card.get('method')}, on {m.card.get('data')}" for m in models}
    limits = list(dict.fromkeys(limit for m in models for limit in m.card.get("limits", ())))
    builtin = any(m.card.get("builtin") for m in models)
    return {
        "builtin": builtin,
        "models": cards,
        "units": {m.target: m.unit for m in models},
        "limits": limits,
    }


def statement(model: Model, row: pd.Series) -> str:
    name = model.target
    if model.classes:
        text = (
            f"{row[name]} with probability {row[f'{name}_p_{row[name]}']:.2f} (90% set: {row[f'{name}_set']})"
        )
    else:
        text = (
            f"{row[name]:.3g} {model.unit}".strip()
            + f" (90% interval {row[f'{name}_low']:.3g} to {row[f'{name}_high']:.3g})"
        )
    warning = "" if row[f"{name}_in_domain"] else f" Outside the data: {row[f'{name}_domain_reason']}"
    return f"The predicted {name} is {text}.{warning}"
