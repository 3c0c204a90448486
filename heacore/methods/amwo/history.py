"""Solved problems that a search can borrow from, and those that ship with the package."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property

import numpy as np

from heacore.chemistry.alloys import Alloys
from heacore.chemistry.elements import TABLES
from heacore.data.dataset import Dataset
from heacore.files import digest, read_json, to_json
from heacore.methods.amwo.settings import Settings

SEEDED = TABLES / "history.json"


@dataclass(frozen=True)
class History:
    """A solved problem.

    Attributes:
        problem: Fingerprint of the rows that were searched on.
        formulas: Those rows' alloys; never the test alloys.
        statistics: Those of each member of the pool.
        solutions: The representative set, then the final population.
    """

    name: str
    problem: str
    layout: str
    components: int
    formulas: list[str]
    statistics: list[list[float]]
    solutions: list[list[float]]
    representatives: int

    @cached_property
    def key(self) -> str:
        return digest(to_json(asdict(self)))

    def check(self) -> "History":
        Alloys.parse(self.formulas)
        statistics, solutions = np.array(self.statistics, dtype=float), np.array(self.solutions, dtype=float)
        if (statistics.ndim, solutions.ndim) != (2, 2) or not np.isfinite(solutions).all():
            raise ValueError("its tables have the wrong shape")
        return self


def seeded_library() -> list[History]:
    return [History(**entry) for entry in read_json(SEEDED)["entries"]]


def usual_components(data: Dataset) -> int:
    return int(np.median(data.alloys.components))


def eligible(library: Sequence[History], seen: Dataset, test: Alloys, settings: Settings) -> list[History]:
    """Keep the histories that fit this search and never saw its test alloys.

    The paper wants the same number of components; the default accepts the nearest on offer.
    Earlier runs of this very problem are left out, so that repeating a run repeats its result.
    """
    usable = [
        entry
        for entry in library
        if entry.layout == settings.layout
        and entry.problem != seen.fingerprint
        and not Alloys.parse(entry.formulas).isin(test).any()
    ]
    components = usual_components(seen)
    gap = (
        0 if settings.rules == "printed" else min((abs(e.components - components) for e in usable), default=0)
    )
    return [entry for entry in usable if abs(entry.components - components) == gap]
