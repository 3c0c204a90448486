import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import heacore
from heacore.chemistry.alloys import Alloys
from heacore.data.reference import MODEL_EXTRACTED
from heacore.data.samples import Samples
from heacore.design import measured, recipe, sweeps
from heacore.design.space import Space
from heacore.model.builtin import builtin_model
from heacore.workbench.charts.sweep import element_sweep
from heacore.workbench.mixture import Mixture
from heacore.workbench.reports import reports_in_words

START = {"Al": 10.0, "Co": 20.0, "Cr": 30.0, "Ni": 40.0}


GESTURES = st.tuples(st.sampled_from(list(START)), st.floats(-5, 105), st.sampled_from(["at%", "wt%"]))


@given(st.lists(GESTURES, max_size=6), st.sets(st.sampled_from(list(START))))
def test_sliders_always_sum_to_100_and_respect_locks(gestures, locked):
    mixture = Mixture(START, frozenset(locked))
    for element, value, basis in gestures:
        before, mixture = mixture.percent(basis), mixture.with_amount(element, value, basis)
        assert sum(mixture.atomic.values()) == pytest.approx(100)
        assert min(mixture.atomic.values()) >= 0
        assert [mixture.percent(basis)[s] for s in locked] == pytest.approx([before[s] for s in locked])


def test_the_others_return_in_ratio_and_no_lock_gives_way():
    mixture = Mixture(START)
    for value in (100, 100, 10):
        mixture = mixture.with_amount("Al", value, "at%")
    assert mixture.atomic == pytest.approx(START)
    kept = Mixture(START, frozenset({"Co", "Cr", "Ni"})).without("Al", "at%")
    assert (kept.atomic, kept.remark) == (START, "No unlocked element can take the place of Al.")


def test_weigh_out_of_ti_6al_4v():
    table = recipe.weigh_out(Alloys.parse("Ti-6Al-4V"), 50)
    assert table.set_index("element")["mass (g)"].to_dict() == pytest.approx({"Al": 3, "Ti": 45, "V": 2})


def test_the_alloy_itself_comes_first_with_its_doi():
    nearest = measured.nearest_measured(builtin_model("hardness"), Alloys.parse("Mo25Nb25Ta25W25"))
    assert (nearest.formula[0], nearest.distance[0], nearest.doi[0][:3]) == ("MoNbTaW", 0, "10.")
    assert nearest.distance.is_monotonic_increasing


def test_model_labelled_reports_say_so():
    model = builtin_model("phase")
    table = model.training.data.table
    alloy = Alloys.parse(table.formula[table.source == MODEL_EXTRACTED].iloc[0])
    assert "model-labelled" in reports_in_words(model, Samples(alloy))[0]
    assert "model-labelled" in measured.nearest_measured(model, alloy).source[0]


def test_sweep_and_map_agree_with_predict_and_hold_measured_points():
    model, alloy = builtin_model("hardness"), Alloys.parse("Al0.5CoCrFeNi")
    sweep = sweeps.sweep(model, Samples(alloy), "Al").set_index(["kind", "percent"]).sort_index()
    assert sweep.hardness["predicted"][20.0] == pytest.approx(model.predict("AlCoCrFeNi").hardness[0])
    assert "AlCoCrFeNi" in set(sweep.formula["measured"])
    corners = ["Al (at%)", "Co (at%)", "CrFeNi (at%)"]
    ternary = sweeps.ternary(model, Samples(alloy), "Al", "Co")
    assert np.allclose(ternary[corners].sum(axis=1), 100)
    assert ternary.kind.str.endswith("cell").sum() == sweeps.MAP_DIVISIONS**2
    assert ternary.query("formula == 'AlCoCrFeNi'")[corners].iloc[0].tolist() == pytest.approx([20, 20, 60])


def test_default_candidates_use_the_elements_of_the_best_alloys(hardness):
    proposed = heacore.fractions(heacore.suggest(hardness, "hardness").formula)
    leaders = heacore.fractions(hardness.table.nlargest(10, "hardness").formula)
    assert len(proposed) == 5
    assert set(proposed) <= set(leaders)


def test_curated_reports_lead_and_model_labelled_marks_differ():
    model, alloy = builtin_model("phase"), Alloys.parse("AlCoCrFeNi")
    banner, nearest = reports_in_words(model, Samples(alloy)), measured.nearest_measured(model, alloy)
    banner = banner[:3]
    assert not any("model-labelled" in report for report in banner)
    assert {report.split(" (")[0] for report in banner} <= set(nearest.label[nearest.distance == 0])
    chart = element_sweep(sweeps.sweep(model, Samples(alloy), "Al"), "phase", "", "Al", 20)
    marks = {
        (layer.hollow, "model-labelled" in text)
        for layer in chart.series
        if layer.kind == "points"
        for text in layer.text
    }
    assert marks == {(True, True), (False, False)}


def test_a_map_names_its_third_corner_in_the_alloys_ratios():
    table = sweeps.ternary(builtin_model("hardness"), Samples.of("AlCoCr2FeNi"), "Al", "Co")
    assert table.columns[-1] == "Cr2FeNi (at%)"


def test_my_own_list_keeps_its_spelling(hardness):
    offered = ["NiFeCrCo3Al0.4", "Ti-6Al-4V", "W2TaV"]
    proposed = heacore.suggest(hardness, "hardness", offered, exclude=["Ta25V25W50"])
    assert set(proposed.formula) == set(offered[:2])


def test_experiments_climb_a_known_landscape_in_few_rounds():
    space = Space.of("Al,Co,Cr,Ni", (3, 4), 10)
    alloys = space.take(np.arange(space.size))
    truth = pd.Series(
        1000 - 2000 * ((alloys.fractions - [0.3, 0.1, 0.4, 0.2]) ** 2).sum(axis=1), alloys.formulas()
    )
    made = list(truth.sort_values().index[:120:15])
    for _ in range(5):
        proposed = heacore.suggest(
            pd.DataFrame({"formula": made, "merit": truth[made].to_numpy()}), "merit", space, batch=3
        )
        assert not set(proposed.formula) & set(made)
        made += proposed.formula.tolist()
    assert truth[made].max() == truth.max()  # 15 random picks find it one time in fifteen.
