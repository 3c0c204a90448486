"""Search a whole composition space, in chunks, with the models that `predict` uses."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from heacore.builtin import BUILTIN, ModelLike, builtin_model, resolve_models
from heacore.chemistry.activation import ActivationRule
from heacore.chemistry.alloys import Alloys, as_list
from heacore.chemistry.descriptors import descriptors
from heacore.design.criteria import Constraint, Criteria
from heacore.design.explore import describe_models, masses
from heacore.design.ranking import rank, varied
from heacore.design.space import Space
from heacore.errors import InputError
from heacore.model import Model, Result
from heacore.model.core import CHUNK, predictions
from heacore.model.domain import distances
from heacore.parallel import parallel
from heacore.progress import Progress, silent

MAX_OBJECTIVES = 4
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
    shortlist.attrs = {key: result.settings[key] for key in ("candidates", "passed")} | {
        "findings": result.findings
    }
    return shortlist


@dataclass(frozen=True)
class Goals:
    criteria: Criteria
    objectives: dict[str, int]  # Column: +1 to maximize, −1 to minimize.
    constraints: list[Constraint]

    @classmethod
    def of(
        cls,
        models: Sequence[Model],
        space: Space,
        maximize: Sequence[str],
        minimize: Sequence[str],
        require: Sequence[str],
    ) -> "Goals":
        """Parse the goals. The built-in models stand in for targets that these models lack."""
        builtin = [builtin_model(name) for name in BUILTIN if name not in {m.target for m in models}]
        criteria = Criteria([*models, *builtin], space.elements)
        higher, lower = (
            [criteria.objective(name) for name in as_list(names)] for names in (maximize, minimize)
        )
        if both := set(higher) & set(lower):
            raise InputError(f"{', '.join(both)} cannot be both maximized and minimized. Choose one.")
        objectives = dict.fromkeys(higher, 1) | dict.fromkeys(lower, -1) or {"hardness": 1}
        if len(objectives) > MAX_OBJECTIVES:
            raise InputError(f"Choose at most {MAX_OBJECTIVES} objectives, and make the others constraints.")
        return cls(criteria, objectives, [criteria.constraint(text) for text in as_list(require)])

    @property
    def columns(self) -> list[str]:
        return [*self.objectives, *(constraint.column for constraint in self.constraints)]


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
    masses(space.take(np.arange(1)), ingot)
    goals = Goals.of(resolve_models(model), space, maximize, minimize, require)
    numbers, gains, inside, removed = _evaluate_all(space, goals, progress)
    tiers = [np.arange(len(numbers))] if extrapolate else [np.flatnonzero(inside), np.flatnonzero(~inside)]
    front, ranked = np.zeros(len(numbers), dtype=bool), []
    for rows in filter(len, tiers):
        order, front[rows] = rank(gains[rows])
        ranked.append(rows[order])
    picks = [rows[varied(space, numbers[rows], top, spacing)] for rows in ranked]

    def table(rows: np.ndarray) -> pd.DataFrame:
        return _described(space.take(numbers[rows]), goals, ingot).assign(pareto=front[rows])

    nothing = np.zeros(0, dtype=int)
    tables = {"shortlist": table(np.concatenate([nothing, *picks])[:top])}
    if len(picks) > 1:
        tables["outside"] = table(picks[1][:100])
    cloud = np.random.default_rng(0).choice(len(numbers), min(CLOUD_POINTS, len(numbers)), replace=False)
    for name, rows in {"front": np.flatnonzero(front)[:MAX_TOP], "sample": np.sort(cloud)}.items():
        tables[name] = _points(space.take(numbers[rows]), goals)
    tables["constraints"] = pd.DataFrame(
        {"constraint": [c.text for c in goals.constraints], "removed": removed}
    )
    settings = {
        "elements": list(space.elements),
        "count": space.count,
        "step": space.step,
        "ranges": space.ranges,
    }
    settings |= {
        "objectives": goals.objectives,
        "require": as_list(require),
        "top": top,
        "spacing": spacing,
        "ingot_g": ingot,
    }
    settings |= {
        "extrapolate": extrapolate,
        "candidates": space.size,
        "passed": len(numbers),
        "in_domain": int(inside.sum()),
    }
    progress(1, "Done")
    return Result(
        "screen", tables, settings | describe_models(goals.criteria.models), _findings(settings, tables)
    )


def _evaluate_all(space: Space, goals: Goals, progress: Progress) -> tuple[np.ndarray, ...]:
    starts, parts = range(0, space.size, TASK_SIZE), []
    for part in parallel(_evaluate, [(space, goals, start) for start in starts]):
        parts.append(part)
        progress(
            0.95 * len(parts) / len(starts),
            f"{min(len(parts) * TASK_SIZE, space.size):,} of {space.size:,} candidates",
        )
    numbers, gains, inside, removed = (
        np.concatenate(arrays) for arrays in zip(*(p for part in parts for p in part), strict=True)
    )
    return numbers, gains, inside, removed.sum(axis=0)


def _evaluate(space: Space, goals: Goals, start: int) -> list[tuple[np.ndarray, ...]]:
    """Return, per chunk: the survivors' numbers, gains and flags, and each constraint's removals."""
    parts: list[tuple[np.ndarray, ...]] = []
    for first in range(start, min(start + TASK_SIZE, space.size), CHUNK):
        numbers = np.arange(first, min(first + CHUNK, space.size), dtype=np.int32)
        columns = goals.criteria.compute(space.take(numbers), goals.columns)
        holds = np.array([c.holds(columns) for c in goals.constraints], dtype=bool).reshape(-1, len(numbers))
        gains = np.column_stack([sign * columns[name].round(9) for name, sign in goals.objectives.items()])
        keep = holds.all(axis=0)
        parts.append((numbers[keep], gains[keep], columns["in_domain"][keep], (~holds).sum(axis=1)[None]))
    return parts


def _points(alloys: Alloys, goals: Goals) -> pd.DataFrame:
    names = list(dict.fromkeys([*goals.objectives, "density", "melting_point"]))
    columns = goals.criteria.compute(alloys, names + goals.columns)
    return pd.DataFrame(
        {"formula": alloys.formulas()} | {name: columns[name] for name in [*names, "in_domain"]}
    )


def _described(alloys: Alloys, goals: Goals, ingot: float) -> pd.DataFrame:
    """Return every prediction and descriptor, the nearest measured alloy, and the masses."""
    models = goals.criteria.models
    points, predicted = _points(alloys, goals), predictions(models, alloys)
    table = pd.concat([points, predicted, descriptors(alloys)], axis=1)
    guide = (
        goals.criteria.models_behind(goals.columns[:1])
        or goals.criteria.models_behind(goals.columns)
        or models
    )[0]
    gaps = (distances(alloy, guide.training.alloys) for alloy in alloys.chunks(1) if len(alloy))
    closest = np.array([(gap.argmin(), gap.min()) for gap in gaps]).reshape(-1, 2)
    nearest = guide.training.table.iloc[closest[:, 0].astype(int)].reset_index(drop=True)
    nearest = nearest.filter(["formula", guide.target, "doi"]).assign(distance=100 * closest[:, 1].round(3))
    grams = pd.DataFrame(masses(alloys, ingot).round(4), columns=[f"{s} (g)" for s in alloys.elements])
    return pd.concat(
        [table.loc[:, ~table.columns.duplicated()], nearest.add_prefix("nearest_"), grams], axis=1
    )


def _findings(settings: dict[str, Any], tables: dict[str, pd.DataFrame]) -> list[str]:
    total, passed, inside = settings["candidates"], settings["passed"], settings["in_domain"]
    if not passed:
        worst = tables["constraints"].sort_values("removed").iloc[-1]
        return [
            f"None of the {total:,} candidates passes. '{worst.constraint}' removed the most: "
            f"{worst.removed:,}. Relax it first."
        ]
    findings = [
        f"{passed:,} of {total:,} candidates pass, and {inside:,} of those lie within the measured data."
    ]
    if outside := int((~tables["shortlist"].in_domain).sum()):
        findings.append(
            f"{outside} shortlisted alloys lie outside the data. Their predictions are extrapolations."
        )
    return findings
