"""Predict along a line or over a triangle through one alloy."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from heacore.chemistry.alloys import Alloys
from heacore.data.properties import ZERO_CELSIUS
from heacore.data.reference import model_labelled
from heacore.data.samples import Condition, Samples
from heacore.errors import InputError
from heacore.model.domain import distances
from heacore.model.mechanical import StrengthOutput
from heacore.model.model import Model
from heacore.model.stability import Stability, lacking

MEASURED, MODEL_LABELLED = "measured", "model-labelled"  # Kinds of row, beside the predicted ones.
OTHERWISE = "measured under other conditions"
ON_THE_MAP = 0.02  # Share of atoms within which a measured alloy is drawn on a sweep or a map.
SWEEP_POINTS = 41
MAP_DIVISIONS = 18


def _mixtures(alloy: Alloys, corners: Sequence[Sequence[str]]) -> Alloys:
    """Return one alloy per corner: its elements, in the ratios that this alloy has them."""
    given = alloy.amounts()[0]
    parts = [{s: given.get(s, 0) for s in corner} for corner in corners]
    return Alloys.from_amounts([part if any(part.values()) else dict.fromkeys(part, 1.0) for part in parts])


def _marks(model: Model, rows: np.ndarray) -> dict[str, np.ndarray]:
    table = model.training.data.table
    columns = {name: np.asarray(table[name].array[rows]) for name in ("formula", model.target)}
    return columns | {"kind": np.where(model_labelled(table, rows), MODEL_LABELLED, MEASURED)}


def _on_plane(model: Model, ends: Alloys, sample: Samples) -> tuple[np.ndarray, np.ndarray]:
    """Return the training rows that mix these ends under the sample's conditions, and their shares."""
    known = model.training.alloys.over(ends.elements)
    shares = known @ (ends.fractions > 0).T
    close = 1 - np.minimum(known, shares @ ends.fractions).sum(axis=1) <= ON_THE_MAP
    close &= model.training.matching(sample)
    return np.flatnonzero(close), shares[close] / shares[close].sum(axis=1, keepdims=True)


def _predicted(model: Model, samples: Samples) -> dict[str, np.ndarray]:
    """Beside a built-in model's columns, mark where the alloy casts as one solid solution."""
    columns = model(samples).columns()
    if model.card.builtin and not lacking(samples.alloys):
        columns["stable"] = Stability(samples).single
    return columns


def _line(
    model: Model, line: Samples, axis: str, x: np.ndarray, rows: np.ndarray, at: np.ndarray
) -> pd.DataFrame:
    predicted = {"formula": line.alloys.formulas(3), axis: x, "kind": "predicted"} | _predicted(model, line)
    return pd.concat(map(pd.DataFrame, (predicted, _marks(model, rows) | {axis: at})), ignore_index=True)


def sweep(model: Model, sample: Samples, element: str) -> pd.DataFrame:
    """Vary one element from 0 to 50 at%, or to 100, the others keeping their ratios; add measured rows."""
    alloy = sample.alloys
    if not (others := [symbol for symbol in alloy.present if symbol != element]):
        raise InputError(f"A sweep of {element} needs a second element. Add one.")
    ends = _mixtures(alloy, [[element], others])
    share = np.linspace(0, 0.5 if alloy.over([element])[0, 0] < 0.45 else 1, SWEEP_POINTS)
    line = sample.for_alloys(Alloys(ends.elements, np.c_[share, 1 - share] @ ends.fractions))
    rows, shares = _on_plane(model, ends, sample)
    shown = shares[:, 0] <= share[-1]
    return _line(model, line, "percent", 100 * share, rows[shown], 100 * shares[shown, 0])


def condition_sweep(model: Model, sample: Samples, condition: Condition) -> pd.DataFrame:
    """Vary a numeric condition over its measured range, or a strength curve up to the melting point.

    This alloy's measured rows follow, those of another route or test marked `OTHERWISE`.
    """
    here = condition.values(sample)[0]
    known = model.training
    melting = sample.alloys.mean("melting_point")[0] - ZERO_CELSIUS
    highest = melting if isinstance(model.output, StrengthOutput) else condition.high
    highest = min(highest, melting) if condition.name == "temperature" else highest
    x = np.linspace(min(condition.low, here), max(highest, here), SWEEP_POINTS)
    line = Samples.of(sample[[0] * SWEEP_POINTS], {condition.name: x})
    rows = np.flatnonzero(distances(sample.alloys, known.alloys) <= ON_THE_MAP)
    table = _line(model, line, condition.name, x, rows, condition.values(known.samples)[rows])
    differs = np.r_[np.zeros(SWEEP_POINTS, dtype=bool), ~known.matching(sample, condition.name)[rows]]
    return table.assign(kind=table.kind.mask(differs, OTHERWISE))


def ternary(model: Model, sample: Samples, first: str, second: str) -> pd.DataFrame:
    """Map two elements against all the rest. The last three columns are the corners' shares, in at%."""
    alloy = sample.alloys
    n = MAP_DIVISIONS
    rest = [s for s in alloy.present if s not in (first, second)]
    if first == second or not rest:
        raise InputError("A map needs two different elements and at least one more. Add an element.")
    ends = _mixtures(alloy, [[first], [second], rest])
    cells = [(i + k / 3, j + k / 3, k) for k in (1, 2) for i in range(n) for j in range(n + 1 - k - i)]
    a, b, orientation = np.array(cells).T
    shares = np.c_[a, b, n - a - b] / n  # The centre of each small triangle.
    grid = Alloys(ends.elements, shares @ ends.fractions)
    kinds = np.where(orientation == 1, "upright cell", "inverted cell")
    rows, measured_shares = _on_plane(model, ends, sample)
    frames = [
        pd.DataFrame(_predicted(model, sample.for_alloys(grid))).assign(formula=grid.formulas(3), kind=kinds),
        pd.DataFrame(_marks(model, rows)),
        pd.DataFrame({"formula": alloy.formulas(3), "kind": "this alloy"}),
    ]
    table = pd.concat(frames, ignore_index=True)
    here = alloy.over(ends.elements) @ (ends.fractions > 0).T
    corners = [f"{name} (at%)" for name in (first, second, _in_ratios(ends[[2]]))]
    table[corners] = 100 * np.vstack([shares, measured_shares, here])
    return table


def _in_ratios(alloy: Alloys) -> str:
    """Write an alloy in parts of its scarcest element, such as Cr2FeNi."""
    amounts = alloy.amounts()[0]
    parts = {symbol: f"{amount / min(amounts.values()):.3g}" for symbol, amount in amounts.items()}
    return "".join(symbol + part * (part != "1") for symbol, part in parts.items())
