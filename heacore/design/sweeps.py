"""Predict along a line or over a triangle through one alloy."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from heacore.chemistry.alloys import Alloys
from heacore.data.reference import model_labelled
from heacore.errors import InputError
from heacore.model import Model

MEASURED, MODEL_LABELLED = "measured", "model-labelled"  # Kinds of row, beside the predicted ones.
ON_THE_MAP = 0.02  # Share of atoms within which a measured alloy is drawn on a sweep or a map.
SWEEP_POINTS = 41
MAP_DIVISIONS = 18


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
    columns["kind"] = np.where(model_labelled(model.training.table, rows), MODEL_LABELLED, MEASURED)
    return columns, shares[close] / shares[close].sum(axis=1, keepdims=True)


def sweep(model: Model, alloy: Alloys, element: str) -> pd.DataFrame:
    """Vary one element from 0 to 50 at%, or to 100, the others keeping their ratios; add measured rows."""
    limit = 50 if alloy.over([element])[0, 0] < 0.45 else 100
    others = [s for s in alloy.present if s != element]
    if not others:
        raise InputError(f"A sweep of {element} needs a second element. Add one.")
    ends, share = _mixtures(alloy, [[element], others]), np.linspace(0, limit / 100, SWEEP_POINTS)
    line = Alloys(ends.elements, np.c_[share, 1 - share] @ ends.fractions)
    predicted = {"formula": line.formulas(3), "percent": 100 * share, "kind": "predicted"}
    measured, shares = _on_plane(model, ends)
    measured |= {"percent": 100 * shares[:, 0]}
    measured = {name: values[measured["percent"] <= limit] for name, values in measured.items()}
    frames = predicted | model.columns(line), measured
    return pd.concat(map(pd.DataFrame, frames), ignore_index=True)


def ternary(model: Model, alloy: Alloys, first: str, second: str) -> pd.DataFrame:
    """Map two elements against all the rest. The last three columns are the corners' shares, in at%."""
    rest = [s for s in alloy.present if s not in (first, second)]
    if first == second or not rest:
        raise InputError("A map needs two different elements and at least one more. Add an element.")
    ends, n = _mixtures(alloy, [[first], [second], rest]), MAP_DIVISIONS
    cells = [(i + k / 3, j + k / 3, k) for k in (1, 2) for i in range(n) for j in range(n + 1 - k - i)]
    a, b, orientation = np.array(cells).T
    shares = np.c_[a, b, n - a - b] / n  # The centre of each small triangle.
    grid = Alloys(ends.elements, shares @ ends.fractions)
    kinds = np.where(orientation == 1, "upright cell", "inverted cell")
    measured, measured_shares = _on_plane(model, ends)
    frames = [
        model.predict(grid).assign(formula=grid.formulas(3), kind=kinds),
        pd.DataFrame(measured),
        pd.DataFrame({"formula": alloy.formulas(3), "kind": "this alloy"}),
    ]
    table, here = pd.concat(frames, ignore_index=True), alloy.over(ends.elements) @ (ends.fractions > 0).T
    corners = [f"{name} (at%)" for name in (first, second, _in_ratios(ends[[2]]))]
    table[corners] = 100 * np.vstack([shares, measured_shares, here])
    return table


def _in_ratios(alloy: Alloys) -> str:
    """Write an alloy in parts of its scarcest element, such as Cr2FeNi."""
    amounts = alloy.amounts()[0]
    parts = {symbol: f"{amount / min(amounts.values()):.3g}" for symbol, amount in amounts.items()}
    return "".join(symbol + part * (part != "1") for symbol, part in parts.items())
