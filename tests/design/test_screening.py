import re
from itertools import combinations, product

import numpy as np
import pytest

import heacore
from heacore import InputError
from heacore.chemistry.activation import ActivationRule
from heacore.design.screening import search
from heacore.design.space import Space

PALETTE = ["Al", "Co", "Cr", "Ni"]


@pytest.fixture(scope="module")
def brute():
    grid = [
        row for row in product(range(0, 101, 10), repeat=4) if sum(row) == 100 and np.count_nonzero(row) >= 3
    ]
    formulas = ["".join(f"{s}{x}" for s, x in zip(PALETTE, row, strict=True) if x) for row in grid]
    table = heacore.predict(formulas).join(heacore.describe(formulas).drop(columns="formula"))
    return table.join(100 * heacore.fractions(formulas).round(9))


def test_count_and_ranking_equal_brute_force(brute):
    found = heacore.screen(
        PALETTE, (3, 4), 10, maximize=["hardness"], require=["phase_p_SS>=0.3"], stable=False, top=1000
    )
    passing = brute[brute.phase_p_SS >= 0.3].assign(inside=lambda t: t.hardness_in_domain & t.phase_in_domain)
    assert found.attrs["candidates"] == len(brute)
    assert (
        found.formula.tolist()
        == passing.sort_values(["inside", "hardness"], ascending=False).formula.tolist()
    )
    assert 0 < found.in_domain.sum() < len(found)


@pytest.mark.parametrize("higher", [["hardness_low"], ["hardness", "vec"]])
def test_front_equals_brute_force(brute, higher):
    gains = np.c_[brute[higher], -brute.density].round(9)
    beaten = [((gains >= row).all(axis=1) & (gains > row).any(axis=1)).any() for row in gains]
    result = search(Space.of(PALETTE, (3, 4), 10), maximize=higher, minimize=["density"], extrapolate=True)
    assert set(result.tables["front"].formula) == set(brute.formula[~np.array(beaten)])


def test_ranges_required_elements_and_class_constraints(brute):
    found = heacore.screen(
        PALETTE,
        (3, 4),
        10,
        ranges={"al": (0, 20), "Ni": (30, 60)},
        required=["Co"],
        require=["structure = fcc", "Cr ≤ 20"],
        stable=False,
        top=1000,
    )
    assert (
        set(found.formula)
        == set(
            brute.query("Al <= 20 and 30 <= Ni <= 60 and Co > 0 and structure == 'FCC' and Cr <= 20").formula
        )
        != set()
    )


def test_the_reduced_activation_space_is_counted_and_sliced():
    space = Space.of("Ti-V-Cr-Mn-Fe-Ta-W-Zr", (3, 5), 5)
    alloys = space.take(np.arange(0, space.size, 7))
    assert space.size == 294_462
    assert len(set(alloys.groups())) == len(alloys)
    assert set(alloys.components) == {3, 4, 5}


def test_shortlist_is_varied_and_ready_to_melt():
    found = heacore.screen("Al,Co,Cr,Fe,Ni", (4, 5), 5, top=8, ingot=50)
    fractions = heacore.fractions(found.formula).to_numpy()
    assert min(np.abs(a - b).sum() / 2 for a, b in combinations(fractions, 2)) >= 0.15 - 1e-9
    assert found.hardness[0] == heacore.screen("Al,Co,Cr,Fe,Ni", (4, 5), 5, spacing=0).hardness.max()
    assert found.filter(like="(g)").sum(axis=1).tolist() == pytest.approx([50] * 8, abs=1e-3)
    assert (
        found[["hardness_low", "hardness_high", "nearest_formula", "nearest_hardness"]].notna().all(axis=None)
    )


def test_activation_presets_and_own_caps():
    def elements(rule):
        space = Space.of("Ti,V,Nb,Co,W", 3, 10, activation=rule)
        return space.take(np.arange(space.size)).to_frame().max().loc[lambda most: most > 0].to_dict()

    assert set(elements("common")) == {"Ti", "V", "W"}
    assert set(elements("shallow-burial")) == {"Ti", "V", "Co", "W"}
    assert elements("shallow-burial")["W"] == 0.1
    assert elements(ActivationRule(caps={"W": 20}))["W"] == 0.2


def test_own_model_joins_the_columns(hardness):
    model = heacore.train(hardness, "yield_strength").model
    found = heacore.screen(
        PALETTE, 4, 10, maximize="yield_strength", model=model, extrapolate=True, spacing=0
    )
    assert found.yield_strength.is_monotonic_decreasing


def test_nothing_passing_names_the_strictest_constraint():
    with pytest.warns(UserWarning, match="'hardness>2000' removed the most"):
        assert heacore.screen(PALETTE, 3, 10, require=["density<8", "hardness>2000"]).empty


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"step": 7}, "does not divide 100"),
        ({"elements": ["Al", "Xx"]}, "Unknown element 'Xx'"),
        ({"ranges": {"Al": (40, 10)}}, "contradictory"),
        ({"ranges": {"Al": (60, 90), "Co": (50, 90)}}, "add up to 110"),
        ({"ranges": {"W": (0, 10)}}, "not in the palette"),
        ({"count": (5, 6)}, "cannot be made"),
        ({"maximize": ["beauty"]}, "no column 'beauty'"),
        ({"require": ["phase_p_SS>=60"]}, "probability"),
        ({"require": ["density<__import__('os')"]}, "plain number"),
        ({"require": ["hardness"]}, "Cannot read the constraint"),
    ],
)
def test_clear_messages(options, message):
    with pytest.raises(InputError, match=message):
        heacore.screen(**{"elements": PALETTE} | options)


def test_in_domain_covers_every_value_in_the_row():
    found = heacore.screen("Ti,V,Nb,Ta,W", 4, 10, maximize="melting_point", top=500)
    assert found.in_domain.equals(found.filter(like="_in_domain").all(axis=1))
    assert found.in_domain.is_monotonic_decreasing
    assert 0 < found.in_domain.sum() < len(found)


def test_a_tiny_property_is_ranked_and_limited_like_any_other(hardness):
    model = heacore.train(hardness.table.assign(creep=hardness.table.hardness * 1e-14), "creep").model
    found = heacore.screen(
        PALETTE, 4, 10, maximize="creep", require="creep<5e-12", model=model, extrapolate=True
    )
    assert found.creep.is_monotonic_decreasing
    assert 4e-12 < found.creep[0] < 5e-12


PALETTE_OF_LAVES = ["Ti", "V", "Cr", "Fe"]


@pytest.mark.parametrize("wish", ["phase_p_SS>=0.6", "phase==SS", "structure==BCC"])
def test_asking_for_a_solid_solution_checks_stability(wish):
    table = heacore.screen(PALETTE_OF_LAVES, require=[wish], top=200)
    unchecked = heacore.screen(PALETTE_OF_LAVES, require=[wish], top=200, stable=False)
    assert table.stable.all()
    assert table.main_risk.str.len().min() > 0
    assert 20 < table.attrs["passed"] < unchecked.attrs["passed"]


def test_service_temperature_and_named_phases():
    hot, cold = (heacore.screen(PALETTE_OF_LAVES, stable_at=t, top=500) for t in (1200, 700))
    assert heacore.stability(cold.formula, 700).stable.all()
    assert 0 < len(cold) < len(hot)
    assert heacore.screen(PALETTE_OF_LAVES, seek="laves").forms_p_Laves.min() > 0.5
    assert heacore.screen(PALETTE_OF_LAVES, forbid=["C14", "σ"]).forms_p_Laves.max() < 0.1
    with pytest.raises(heacore.InputError, match="cannot be one solid solution and"):
        heacore.screen(PALETTE_OF_LAVES, stable=True, seek="B2")


def test_findings_name_the_edge_of_the_data_and_unknown_elements():
    table = heacore.screen("Ti,V,Cr,Ta,W", maximize=["melting_point"], require=["phase_p_SS>=0.6"], step=10)
    assert re.search("The edge of the data.* at% W", " ".join(table.attrs["findings"]))
    table = heacore.screen("Ti,V,Nb,Gd", require=["phase_p_SS>=0.6"], step=10)
    assert not table.formula.str.contains("Gd").any()
    assert "no computed energies for Gd" in " ".join(table.attrs["findings"])


def test_goals_have_their_own_temperatures_and_elements_can_be_summed():
    table = heacore.screen(
        "Ti,V,Nb,Mo,Zr",
        step=10,
        maximize="specific_strength@1000",
        require=["ductility@RT@tension>=5", "ti + zr <= 40", "cost<=60"],
        prices={"V": 30},
        extrapolate=True,
        spacing=0,
    )
    hot = heacore.predict(table.formula, temperature=1000).yield_strength
    assert table["specific_strength@1000"].tolist() == pytest.approx((hot / table.density).tolist())
    assert table["specific_strength@1000"].is_monotonic_decreasing
    assert heacore.predict(table.formula, test="tension").ductility.min() >= 5
    assert heacore.fractions(table.formula).filter(["Ti", "Zr"]).sum(axis=1).max() <= 0.4 + 1e-9
    assert table.cost.max() <= 60 < heacore.describe(table.formula).cost.max()


def test_a_temperature_that_a_column_cannot_have_is_refused():
    with pytest.raises(InputError, match="hardness does not depend on temperature"):
        heacore.screen(PALETTE, maximize="hardness@800")


def test_measured_alloys_stand_beside_the_front():
    result = search(Space.of("Mo,Nb,Ta,W", 4, 10), maximize=["yield_strength@1000"])
    senkov = result.measured.set_index("formula").loc["Mo25Nb25Ta25W25"]
    assert (senkov["yield_strength@1000"], senkov.in_palette) == (548, True)
    assert "Measured, this palette" in heacore.report_html(result)
