"""AMWO as a search of composition spaces: `python -m benchmarks.roaming [name…]`."""

import time
from collections.abc import Iterator
from itertools import product

import numpy as np

from benchmarks.common import Row, main
from heacore.design.criteria import Criteria
from heacore.design.goals import Goals
from heacore.design.roaming import roam
from heacore.design.screening import search
from heacore.design.sieve import Survivors, sift_space
from heacore.design.space import Space
from heacore.methods.amwo.search import METHODS
from heacore.progress import silent

DEFAULT, OTHER = "Ti,V,Cr,Mn,Fe,Ta,W,Zr", "Al,Co,Cr,Fe,Ni,Mo,Nb,Ti"
SOLID_SOLUTION = ["phase_p_SS>=0.6"]
SEEDS = 5


def against_the_grid() -> Iterator[Row]:
    """The hardest stable solid solution of 5 or 6 elements: the whole 5 at% grid, and AMWO at 1 at%."""
    search(Space.of(DEFAULT, 3, 20), require=SOLID_SOLUTION)
    for palette, step in product((DEFAULT, OTHER), (5, 1)):
        start = time.perf_counter()
        result = search(Space.of(palette, (5, 6), step), require=SOLID_SOLUTION)
        about = {"palette": palette, "candidates": result.candidates, "seconds": time.perf_counter() - start}
        yield about | result.shortlist[["formula", "hardness"]].iloc[0].to_dict()


def _best(found: Survivors) -> float:
    return found.gains[found.inside].max(initial=0)


def against_rivals() -> Iterator[Row]:
    """HV short of the true optimum, from random starts and at equal budgets, on spaces that can be listed."""
    for palette, count, step in (DEFAULT, (4, 5), 2.5), (OTHER, (5, 6), 4):
        space = Space.of(palette, count, step)
        goals = Goals.of(Criteria.of([], space.elements, {}, None), require=SOLID_SOLUTION)
        optimum = _best(sift_space(space, goals, silent))
        row: Row = {"palette": palette, "candidates": space.size, "optimum": optimum}
        for method in METHODS.values():
            runs = (
                roam(space, goals, optimizer=method.optimizer, survey=False, seed=s) for s in range(SEEDS)
            )
            row[method.optimizer.__name__] = optimum - np.mean([_best(run.survivors) for run in runs])
        yield row


if __name__ == "__main__":
    main(against_the_grid, against_rivals)
