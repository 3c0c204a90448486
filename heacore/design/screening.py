"""Search a whole composition space, in chunks, with the models that `predict` uses."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from heacore.chemistry.activation import ActivationRule
from heacore.chemistry.alloys import Alloys
from heacore.chemistry.descriptors import descriptors
from heacore.design.criteria import Criteria, Goals
from heacore.design.measured import closest_training_alloys
from heacore.design.ranking import rank, varied
from heacore.design.recipe import check_ingot, masses
from heacore.design.space import Space
from heacore.errors import InputError
from heacore.model import Model, Result
from heacore.model.builtin import ModelLike, resolve_models
from heacore.model.model import CHUNK, predictions
from heacore.parallel import parallel
from heacore.progress import Progress, silent, stage
from heacore.stats import rounded

MAX_TOP = 20_000
CLOUD_POINTS = 1500
TASK_SIZE = 4 * CHUNK


def screen(
    elements: str | Sequence[str],
    count: int | Sequence[int] | None = None,
    step: float = 5,
    *,
    ranges: Mapping[str, Sequence[float]] | None = None,
    required: str | Sequence[str] = (),
    activation: str | ActivationRule | None = None,
    **goals: Any,
) -> pd.DataFrame:
    """Return a varied shortlist from every composition on the grid, best first.

    Args:
        elements: The palette.
        count: Elements per alloy, or (least, most); by default 3 to 5.
        step: Grid step in at%.
        ranges: (least, most) at% per element.
        required: Elements that every alloy must hold.
        activation: A reduced-activation preset's name, or a rule of your own.
        **goals: `maximize`, `minimize`, `require`, `top` and the other arguments of `search`.

    The table's `attrs` hold `candidates`, `passed` and `findings`.
    """
    result = search(Space.of(elements, count, step, ranges, required, activation), **goals)
    shortlist = result.tables["shortlist"]
    if shortlist.empty:
        warnings.warn(" ".join(result.findings), stacklevel=2)
    shortlist.attrs = {key: result.settings[key] for key in ("candidates", "passed")}
    shortlist.attrs["findings"] = result.findings
    return shortlist


def search(
    space: Space,
    *,
    maximize: Sequence[str] = (),
    minimize: Sequence[str] = (),
    require: Sequence[str] = (),
    top: int = 20,
    spacing: float = 15,
    extrapolate: bool = False,
    model: ModelLike | Sequence[ModelLike] = (),
    ingot: float = 20,
    progress: Progress = silent,
) -> Result:
    """Evaluate every candidate, and return the shortlist, the Pareto front and what was removed.

    Args:
        maximize, minimize: Model outputs or descriptors; by default, maximize hardness.
        require: Constraints such as "phase_p_SS>=0.6".
        top: Length of the shortlist.
        spacing: Least at% by which shortlisted alloys differ; 0 gives the plain ranking.
        extrapolate: Rank candidates outside the data with the others, not after them.
        model: Your own models, whose columns join the built-in ones.
        ingot: Grams, for the weigh-out masses.
    """
    space.check_size()
    if top < 1 or min(top, space.size) > MAX_TOP:
        raise InputError(f"The shortlist can hold 1 to {MAX_TOP:,} alloys, not {top}.")
    check_ingot(ingot)
    goals = Goals.of(Criteria.of(resolve_models(model), space.elements), maximize, minimize, require)
    tasks = [(space, goals, start) for start in range(0, space.size, TASK_SIZE)]
    message = f"Searching {space.size:,} candidates in batches"
    found = Survivors.joined(parallel(_evaluate, tasks, stage(progress, 0, 0.95), message))
    tables = _tables(space, goals, found, top, spacing, extrapolate, ingot)
    settings = asdict(space) | goals.record() | {"top": top, "spacing": spacing, "ingot_g": ingot}
    settings |= {"extrapolate": extrapolate, "candidates": space.size}
    settings |= {"passed": len(found.numbers), "in_domain": int(found.inside.sum())}
    progress(1, "Done")
    return Result("screen", tables, settings, _findings(settings, tables))


class Survivors(NamedTuple):
    """The candidates that meet every constraint."""

    numbers: np.ndarray  # In the Space.
    gains: np.ndarray  # Candidates × objectives, signed so that more is better.
    inside: np.ndarray  # Whether each lies within the data.
    removed: np.ndarray  # Chunks × constraints: how many candidates each removes.

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def _evaluate(space: Space, goals: Goals, start: int) -> Survivors:
    parts = []
    for first in range(start, min(start + TASK_SIZE, space.size), CHUNK):
        numbers = np.arange(first, min(first + CHUNK, space.size), dtype=np.int32)
        alloys = space.take(numbers)
        columns = goals.criteria.compute(alloys, goals.columns)
        holds = np.array([c.holds(columns) for c in goals.constraints], dtype=bool).reshape(-1, len(numbers))
        gains = np.column_stack([sign * rounded(columns[name]) for name, sign in goals.objectives.items()])
        keep = np.asarray(holds.all(axis=0))
        removed = (~holds).sum(axis=1)
        inside = _inside(alloys, goals.models, columns, keep)
        parts.append(Survivors(numbers[keep], gains[keep], inside[keep], removed[None]))
    return Survivors.joined(parts)


def _inside(
    alloys: Alloys, models: list[Model], columns: dict[str, np.ndarray], among: np.ndarray
) -> np.ndarray:
    """Mark those of some alloys that lie within every model's data. `columns` may hold some of the flags."""
    flags = {model: columns.get(f"{model.target}_in_domain") for model in models}
    inside = np.all([among, *(known for known in flags.values() if known is not None)], axis=0)
    for model in (model for model, known in flags.items() if known is None):
        inside[inside] = model.domain.holds(alloys[inside])
    return inside


def _tables(
    space: Space, goals: Goals, found: Survivors, top: int, spacing: float, extrapolate: bool, ingot: float
) -> dict[str, pd.DataFrame]:
    """Rank the candidates within the data, and then those outside, unless they are to be ranked together."""
    numbers, inside = found.numbers, found.inside | extrapolate
    front, picks = np.zeros(len(numbers), dtype=bool), []
    for rows in filter(len, (np.flatnonzero(inside), np.flatnonzero(~inside))):
        order, front[rows] = rank(found.gains[rows])
        picks.append(rows[order][varied(space, numbers[rows[order]], top, spacing)])
    listed = {"shortlist": np.concatenate([np.zeros(0, dtype=int), *picks])[:top]}
    if len(picks) > 1:
        listed["outside"] = picks[1][:100]
    tables = {
        name: _described(space.take(numbers[rows]), goals, ingot).assign(pareto=front[rows])
        for name, rows in listed.items()
    }
    cloud = np.random.default_rng(0).choice(numbers, min(CLOUD_POINTS, len(numbers)), replace=False)
    constraints = {"constraint": [c.text for c in goals.constraints], "removed": found.removed.sum(axis=0)}
    return tables | {
        "front": _points(space.take(numbers[front][:MAX_TOP]), goals),
        "sample": _points(space.take(np.sort(cloud)), goals),
        "constraints": pd.DataFrame(constraints),
    }


def _points(alloys: Alloys, goals: Goals) -> pd.DataFrame:
    names = list(dict.fromkeys([*goals.objectives, "density", "melting_point"]))
    columns = goals.criteria.compute(alloys, names)
    inside = _inside(alloys, goals.models, columns, np.ones(len(alloys), dtype=bool))
    return pd.DataFrame({"formula": alloys.formulas(), **{n: columns[n] for n in names}, "in_domain": inside})


def _described(alloys: Alloys, goals: Goals, ingot: float) -> pd.DataFrame:
    """Return every prediction and descriptor, the nearest measured alloy, and the masses."""
    models, behind = goals.criteria.models, goals.criteria.models_behind
    guide = (behind(goals.columns[:1]) or behind(goals.columns) or models)[0]
    predicted = predictions(models, alloys)
    inside = predicted[[f"{model.target}_in_domain" for model in models]].all(axis=1)
    parts = [_points(alloys, goals).assign(in_domain=inside), predicted, descriptors(alloys)]
    parts += [closest_training_alloys(guide, alloys).add_prefix("nearest_"), masses(alloys, ingot)]
    table = pd.concat(parts, axis=1)
    return table.loc[:, ~table.columns.duplicated()]


def _findings(settings: dict[str, Any], tables: dict[str, pd.DataFrame]) -> list[str]:
    total, passed, inside = settings["candidates"], settings["passed"], settings["in_domain"]
    if not passed:
        worst = tables["constraints"].sort_values("removed").iloc[-1]
        return [
            f"None of the {total:,} candidates passes. '{worst.constraint}' removed the most: "
            f"{worst.removed:,}. Relax it first."
        ]
    findings = [f"{passed:,} of {total:,} candidates pass, and {inside:,} of those lie within the data."]
    outside = {
        target: int((~tables["shortlist"][f"{target}_in_domain"]).sum()) for target in settings["units"]
    }
    if counts := ", ".join(f"{target} in {count}" for target, count in outside.items() if count):
        findings.append(f"Some shortlisted values are extrapolations: {counts} of the alloys.")
    return findings
