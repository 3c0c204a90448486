"""Search a composition space with the models that `predict` uses."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from heacore.chemistry.activation import ActivationRule
from heacore.chemistry.alloys import Alloys
from heacore.chemistry.descriptors import descriptors
from heacore.chemistry.melt import Prices, melt_warnings
from heacore.data.samples import Given
from heacore.design.criteria import Criteria, under
from heacore.design.goals import STABILITY_CHECK, Goals
from heacore.design.landmarks import measured_points
from heacore.design.measured import closest_training_alloys
from heacore.design.ranking import Numbered, rank, varied
from heacore.design.recipe import check_ingot, masses
from heacore.design.risks import main_risks
from heacore.design.roaming import roam
from heacore.design.sieve import Survivors, sift_space
from heacore.design.space import Space
from heacore.design.summary import Basis
from heacore.errors import InputError
from heacore.model.builtin import ModelLike, checked, resolve_models
from heacore.model.model import predictions
from heacore.model.prediction import Prediction
from heacore.model.result import Result
from heacore.model.stability import Stability, lacking
from heacore.progress import Progress, silent, stage

MAX_TOP = 20_000
CLOUD_POINTS = 1500


@dataclass(frozen=True)
class Aims:
    """A search's goals, as they are recorded."""

    objectives: dict[str, int]
    require: list[str]
    limited: list[str] = field(default_factory=list)  # The columns of the constraints.
    prices: dict[str, float] = field(default_factory=dict)  # The user's own.

    @classmethod
    def of(cls, goals: Goals) -> Self:
        require = [constraint.text for constraint in goals.constraints]
        return cls(goals.objectives, require, goals.limited, dict(goals.criteria.prices))

    @property
    def axes(self) -> list[str]:
        """The two columns that the front is drawn on, upwards and across."""
        return list(dict.fromkeys([*self.objectives, "density", "melting_point"]))[:2]


@dataclass(frozen=True, kw_only=True, repr=False)
class Screening(Result):
    """`outside` holds the best candidates outside the data, `sample` random ones that passed, and
    `measured` real alloys on the front's axes."""

    kind = "screen"

    space: Space
    aims: Aims
    basis: Basis
    top: int
    spacing: float
    ingot_g: float
    extrapolate: bool
    candidates: int
    passed: int
    in_domain: int
    shortlist: pd.DataFrame
    outside: pd.DataFrame | None = None
    front: pd.DataFrame
    sample: pd.DataFrame
    constraints: pd.DataFrame
    measured: pd.DataFrame | None = None
    evaluated: int | None = None  # How many AMWO tried, where there were too many to try all.
    convergence: pd.DataFrame | None = None

    @property
    def units(self) -> dict[str, str]:
        return self.basis.units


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
    """Return a varied shortlist from the compositions on the grid, best first.

    Up to 10 million are all evaluated. Among more, AMWO searches.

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
    if result.shortlist.empty:
        warnings.warn(" ".join(result.findings), stacklevel=2)
    result.shortlist.attrs = {
        "candidates": result.candidates,
        "passed": result.passed,
        "findings": result.findings,
    }
    return result.shortlist


def search(
    space: Space,
    *,
    maximize: Sequence[str] = (),
    minimize: Sequence[str] = (),
    require: Sequence[str] = (),
    stable: bool | None = None,
    stable_at: float | None = None,
    forbid: Sequence[str] = (),
    seek: Sequence[str] = (),
    top: int = 20,
    spacing: float = 15,
    extrapolate: bool = False,
    model: ModelLike | Sequence[ModelLike] = (),
    ingot: float = 20,
    prices: Prices | None = None,
    conditions: Given | None = None,
    progress: Progress = silent,
    **standard: Any,
) -> Screening:
    """Search the space, and return the shortlist, the Pareto front and what was removed.

    Args:
        maximize, minimize: Model outputs or descriptors; by default, maximize hardness. An output can
            have its own conditions, as in "yield_strength@1000".
        require: Constraints such as "phase_p_SS>=0.6" or "Cr+Mn<=35".
        stable: Whether to apply the stability check; by default, if a solid solution is asked for.
        stable_at: A service temperature in °C, at which the alloy must stay one phase.
        forbid, seek: Named phases that the casting must not hold, and must hold.
        top: Length of the shortlist.
        spacing: Least at% by which shortlisted alloys differ; 0 gives the plain ranking.
        extrapolate: Rank candidates outside the data with the others, not after them.
        model: Your own models, whose columns join the built-in ones.
        ingot: Grams, for the weigh-out masses.
        prices: In USD/kg by element, in place of the listed ones.
        conditions, **standard: As in `predict`, but one value each.
    """
    if top < 1 or min(top, space.size) > MAX_TOP:
        raise InputError(f"The shortlist can hold 1 to {MAX_TOP:,} alloys, not {top}.")
    check_ingot(ingot)
    models = resolve_models(model)
    criteria = Criteria.of(
        models, space.elements, checked(resolve_models(None) + models, conditions, standard), prices
    )
    goals = Goals.of(criteria, maximize, minimize, require, stable, stable_at, forbid, seek)
    pool: Numbered = space
    if space.is_listable:
        found, evaluated, convergence = sift_space(space, goals, stage(progress, 0, 0.95)), None, None
    else:
        pool = visited = roam(space, goals, extrapolate, stage(progress, 0, 0.95))
        found, evaluated, convergence = visited.survivors, visited.evaluated, pd.DataFrame(visited.curve)
    result = Screening(
        space=space,
        aims=Aims.of(goals),
        basis=goals.basis,
        top=top,
        spacing=spacing,
        ingot_g=ingot,
        extrapolate=extrapolate,
        candidates=space.size,
        evaluated=evaluated,
        convergence=convergence,
        passed=len(found.numbers),
        in_domain=int(found.inside.sum()),
        **_tables(pool, goals, found, top, spacing, extrapolate, ingot),
    )
    progress(1, "Done")
    return replace(
        result,
        findings=[
            *_findings(result),
            *_unknown_stability(result),
            *_edge_of_the_data(pool, goals, found, result),
        ],
    )


def _tables(
    space: Numbered, goals: Goals, found: Survivors, top: int, spacing: float, extrapolate: bool, ingot: float
) -> dict[str, pd.DataFrame]:
    """Rank the candidates within the data, and then those outside, unless they are to be ranked together."""
    numbers = found.numbers
    inside = found.inside | extrapolate
    front = np.zeros(len(numbers), dtype=bool)
    picks = []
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
        "measured": measured_points(goals.criteria, Aims.of(goals).axes),
        "constraints": pd.DataFrame(constraints),
    }


def _points(alloys: Alloys, goals: Goals) -> pd.DataFrame:
    names = list(dict.fromkeys([*goals.objectives, "density", "melting_point"]))
    samples = goals.criteria.samples(alloys)
    table = pd.DataFrame(goals.criteria.compute(samples, names))[names]
    table.insert(0, "formula", alloys.formulas())
    return table.assign(in_domain=goals.within_data(samples))


def _described(alloys: Alloys, goals: Goals, ingot: float) -> pd.DataFrame:
    """Return every prediction and descriptor, the nearest measured alloy, and the masses."""
    criteria = goals.criteria
    samples = criteria.samples(alloys)
    leading = next(filter(criteria.model_behind, goals.columns), "")
    guide = criteria.model_behind(leading) or criteria.models[0]
    stability = Stability(samples)
    stated = pd.DataFrame(criteria.compute(samples, [*goals.objectives, *goals.limited]))
    parts = [
        _points(alloys, goals),
        predictions(goals.models, samples),
        stated,
        stability.table().assign(
            main_risk=main_risks(stability, goals.reasons(samples)), melt_warning=melt_warnings(alloys)
        ),
        descriptors(alloys, criteria.prices),
        closest_training_alloys(guide, under(samples, leading)).add_prefix("nearest_"),
        masses(alloys, ingot),
    ]
    table = pd.concat(parts, axis=1)
    return table.loc[:, ~table.columns.duplicated()]


def _edge_of_the_data(space: Numbered, goals: Goals, found: Survivors, result: Screening) -> Iterator[str]:
    """Say so if the best candidates were passed over for lying outside the data, and what limit did it."""
    if result.extrapolate or not 0 < result.in_domain < result.passed:
        return
    best = rank(found.gains)[0][: result.top]
    passed_over = space.take(found.numbers[best[~found.inside[best]]])
    if 2 * len(passed_over) < len(best):
        return
    samples = goals.criteria.samples(passed_over)
    reasons = pd.Series(np.concatenate(goals.reasons(samples)))
    yield (
        f"The edge of the data, and not only the goal, chose this list: {len(passed_over)} of the "
        f"{len(best)} best candidates lie beyond it. The commonest reason: "
        f"{reasons[reasons != ''].mode()[0]} 'Outside the data' lists them."
    )


def _unknown_stability(result: Screening) -> Iterator[str]:
    unknown = lacking(Alloys.from_amounts([dict.fromkeys(result.space.searched, 1.0)]))
    if unknown and STABILITY_CHECK[0].text in result.aims.require:
        yield (
            f"There are no computed energies for {', '.join(unknown)}, so no alloy of theirs passes the "
            "stability check. Switch it off to see them."
        )


def _findings(result: Screening) -> list[str]:
    tried = (
        f"{result.evaluated:,} candidates tried" if result.evaluated else f"{result.candidates:,} candidates"
    )
    if not result.passed:
        worst = result.constraints.sort_values("removed").iloc[-1]
        return [
            f"None of the {tried} passes. '{worst.constraint}' removed the most: "
            f"{worst.removed:,}. Relax it first."
        ]
    findings = [f"{result.passed:,} of {tried} pass, and {result.in_domain:,} of those lie within the data."]
    if result.evaluated:
        findings.append(f"AMWO chose these among {result.candidates:,}, so a better alloy may remain.")
    outside = {
        name: (~Prediction.from_columns(name, result.shortlist).in_domain).sum()
        for name in result.basis.units
    }
    if warned := (result.shortlist.melt_warning != "").sum():
        findings.append(f"In {warned} of the shortlisted alloys, one element boils before another melts.")
    if counts := ", ".join(f"{name} in {count}" for name, count in outside.items() if count):
        findings.append(f"Some shortlisted values are extrapolations: {counts} of the alloys.")
    return findings
