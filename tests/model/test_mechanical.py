"""Strength, ductility, hardness and cost, against physics and the textbooks."""

import numpy as np
import pytest

import heacore
from benchmarks.common import random_formulas
from heacore.chemistry.alloys import Alloys
from heacore.chemistry.melt import melt_warnings
from heacore.chemistry.strengthening import pinning, solution_strength
from heacore.data import reference


def strengths(formulas, celsius, **conditions):
    return heacore.predict(
        formulas, "yield_strength", temperature=celsius, **conditions
    ).yield_strength.to_numpy()


def test_theory_alone_is_near_senkovs_and_cantors_measurements():
    stress, barrier = pinning(Alloys.parse(["MoNbTaW", "CoCrFeMnNi"]))
    assert solution_strength(stress, barrier, 298) == pytest.approx([1058, 210], rel=0.25)
    assert solution_strength(stress, barrier, 1273)[0] == pytest.approx(548, rel=0.25)


@pytest.mark.parametrize("conditions", [{}, {"processing": "wrought", "test": "tension"}])
def test_every_curve_is_smooth_falls_and_ends_at_the_melting_point(conditions):
    formulas = [*random_formulas(60), "W", "Al", "Ti-6Al-4V"]
    melting = heacore.describe(formulas).melting_point.to_numpy()
    celsius = np.linspace(0.02, 1, 200)[:, None] * melting - 273.15
    curves = strengths(formulas * 200, celsius.ravel(), **conditions).reshape(200, -1)
    steps = np.diff(curves, axis=0) / curves[0]
    assert (steps <= 1e-9).all()
    assert np.abs(np.diff(steps, axis=0)).max() < 0.01
    assert curves[-1] == pytest.approx(0, abs=1e-3)


def test_alloys_that_are_not_training_rows_rank_as_their_families_do():
    formulas = ["Mo20Nb30Ta20W30", "Hf15Nb25Ta15Ti25Zr20", "Co25Cr15Fe20Mn15Ni25"]
    cold, hot = strengths(formulas, 25), strengths(formulas, 1200)
    assert min(cold[:2]) > 800 > 350 > cold[2]
    assert hot[0] > 350 > 180 > hot[1] > hot[2]
    assert strengths(formulas[2:], 25, processing="wrought", test="tension") > 1.2 * cold[2]


def test_ductility_keeps_the_tests_apart_and_orders_its_chances():
    formulas = ["Co25Cr15Fe20Mn15Ni25", "Hf15Nb25Ta15Ti25Zr20", "Mo20Nb30Ta20W30", *random_formulas(50)]
    pressed, pulled = (
        heacore.predict(formulas, "ductility", test=test) for test in ("compression", "tension")
    )
    assert pressed.ductility.max() == 50
    assert pressed.ductility[1] > 1.5 * pulled.ductility[1]
    assert pulled.ductility_p_over_10[0] > 0.85 > 0.4 > pulled.ductility_p_over_10[2]
    assert (np.diff(pulled.filter(like="_p_over"), axis=1) < 0).all()


def test_stopped_tests_and_contradictory_records_are_marked():
    table = reference.reports("mechanical").table
    assert set(table.test[table.stopped]) == {"compression"}
    assert table.stopped[(table.ductility == 50) & (table.test == "compression")].all()
    assert {1183, 178} <= set(table.hardness[table.suspect])
    assert heacore.predict("AlCoCrNi").hardness[0] < 750


def test_hardness_takes_the_route_and_no_converted_row_passes_for_a_measurement():
    cast, sintered = heacore.predict(["CoCrFeMnNi"] * 2, "hardness", processing=["cast", "powder"]).hardness
    assert sintered > 1.3 * cast
    for name in ("hardness", "yield_strength"):
        assert not heacore.model.builtin.builtin_model(name).training.data.table.converted.any()


def test_intervals_widen_with_an_element_that_was_hardly_measured():
    table = heacore.predict(["MoNbTaW", "MoNbTaRu"])
    for name in ("hardness", "yield_strength"):
        known, unknown = table[f"{name}_high"] - table[name]
        assert unknown > 2 * known


def test_cost_is_by_weight_and_takes_the_users_prices():
    assert heacore.describe("Fe-50Ni").cost[0] == pytest.approx((0.424 + 13.9) / 2)
    assert heacore.describe("Fe-50Ni", prices={"ni": 20}).cost[0] == pytest.approx((0.424 + 20) / 2)
    with pytest.raises(heacore.InputError, match="price of Ni"):
        heacore.describe("FeNi", prices={"Ni": -1})


def test_a_melt_that_loses_an_element_is_named():
    warnings = melt_warnings(Alloys.parse(["AlMnW", "CoCrFeMnNi", "CoCrFeMnNiC0.1"]))
    assert warnings == ["Mn, Al boil before W melts", "", ""]


def test_the_literature_is_searched_by_element_phase_property_and_condition():
    found = heacore.find_reports(
        "Nb,W", within="Mo,Nb,Ta,V,W", phases="bcc", properties="yield_strength", temperature="1500..1700"
    )
    assert set(found.table.formula) == {"MoNbTaW", "MoNbTaVW"}
    assert found.table.doi.str.startswith("10.").all()
    assert heacore.find_reports(phases=["Laves", "SS"]).table.empty
