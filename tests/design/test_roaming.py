import numpy as np
import pytest

from heacore.chemistry.alloys import Alloys
from heacore.design import roaming
from heacore.design.screening import search
from heacore.design.space import Space
from heacore.workbench.views.screening import VIEW

PALETTE = "Ti,V,Cr,Mn,Fe,Ta,W,Zr"


@pytest.fixture(autouse=True)
def short_search(monkeypatch):
    monkeypatch.setattr(roaming, "ITERATIONS", 12)
    monkeypatch.setattr(roaming, "COARSE_CANDIDATES", 20_000)
    monkeypatch.setattr(roaming, "RANDOM_CANDIDATES", 2000)


@pytest.mark.parametrize("ranges", [{}, {"W": (30, 60), "Mn": (0, 3), "Zr": (0, 0), "Cr": (2.5, 11.5)}])
def test_positions_decode_to_candidates_of_every_size(ranges):
    space = Space.of(PALETTE, (4, 6), 1, ranges)
    steps = roaming.decoded(space, np.random.default_rng(0).random((2000, 9)))
    assert space.holds(steps).all()
    assert set(np.count_nonzero(steps, axis=1)) == {4, 5, 6}


def test_a_candidate_survives_encoding():
    space = Space.of(PALETTE, (4, 6), 1)
    alloys = space.take(np.linspace(0, space.size - 1, 200).round())
    assert roaming.decoded(space, roaming.encoded(space, alloys)) == pytest.approx(100 * alloys.fractions)


def test_a_space_too_large_to_list_beats_its_coarse_grid_within_every_limit():
    goals = {"require": ["phase_p_SS>=0.6", "density<=9", "Cr+Mn<=30"]}
    limits = {"ranges": {"Ti": (10, 40)}}
    curve = []
    coarse = search(Space.of(PALETTE, (5, 6), 10, **limits), **goals)
    fine = search(
        Space.of(PALETTE, (5, 6), 1, **limits),
        progress=lambda *args: curve.extend(*args[2:] or [[]]),
        **goals,
    )
    best = fine.shortlist
    amounts = Alloys.parse(best.formula).over(["Ti", "Cr", "Mn"]).round(6)
    assert best.hardness[0] > coarse.shortlist.hardness[0]
    assert best.formula.is_unique
    assert (best.density <= 9).all() and (best.phase_p_SS >= 0.6).all() and best.stable.all()
    assert ((amounts[:, 0] >= 0.1) & (amounts[:, 0] <= 0.4) & (amounts[:, 1:].sum(axis=1) <= 0.3001)).all()
    assert len(curve) == 12
    assert curve[-1]["best"] == pytest.approx(best.hardness[0])
    assert "a better alloy may remain" in fine.findings[1]
    assert f"{fine.evaluated:,} of {fine.candidates:,}" in VIEW.methods(fine)


def test_a_search_in_which_nothing_passes_says_what_removed_the_most():
    result = search(Space.of(PALETTE, 6, 1, {"W": (1, 4)}), require=["density<=1"])
    assert result.shortlist.empty
    assert "tried passes. 'density" in result.findings[0]
