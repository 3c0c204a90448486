import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import heacore
from heacore.builtin import builtin_model
from heacore.chemistry.alloys import Alloys
from heacore.design import measured, recipe, sweeps
from heacore.design.space import Space
from heacore.reference import MODEL_EXTRACTED

START = {"Al": 10.0, "Co": 20.0, "Cr": 30.0, "Ni": 40.0}


@given(st.sampled_from(list(START)), st.floats(0, 100), st.sets(st.sampled_from(list(START))))
def test_sliders_always_sum_to_100_and_respect_locks(element, value, locked):
    moved = recipe.rebalance(START, element, value, locked)
    assert sum(moved.values()) == pytest.approx(100)
    assert min(moved.values()) >= 0
    assert all(moved[s] == START[s] for s in locked - {element})


def test_weigh_out_of_ti_6al_4v():
    table = recipe.weigh_out(Alloys.parse("Ti-6Al-4V"), 50)
    assert table.set_index("element")["mass (g)"].to_dict() == pytest.approx({"Al": 3, "Ti": 45, "V": 2})


def test_the_alloy_itself_comes_first_with_its_doi():
    nearest = measured.nearest_measured(builtin_model("hardness"), Alloys.parse("Mo25Nb25Ta25W25"))
    assert (nearest.formula[0], nearest.distance[0], nearest.doi[0][:3]) == ("MoNbTaW", 0, "10.")
    assert nearest.distance.is_monotonic_increasing


def test_model_labelled_reports_say_so():
    model = builtin_model("phase")
    table = model.training.table
    alloy = Alloys.parse(table.formula[table.source == MODEL_EXTRACTED].iloc[0])
    assert "model-labelled" in measured.own_measurements([model], alloy)[0]
    assert "model-labelled" in measured.nearest_measured(model, alloy).source[0]


def test_sweep_and_map_agree_with_predict_and_hold_measured_points():
    model, alloy = builtin_model("hardness"), Alloys.parse("Al0.5CoCrFeNi")
    sweep = sweeps.sweep(model, alloy, "Al").set_index(["kind", "percent"]).sort_index()
    assert sweep.hardness["predicted"][20.0] == pytest.approx(model.predict("AlCoCrFeNi").hardness[0])
    assert "AlCoCrFeNi" in set(sweep.formula["measured"])
    ternary = sweeps.ternary(model, alloy, "Al", "Co")
    assert np.allclose(ternary[["a", "b", "c"]].sum(axis=1), 100)
    assert ternary.kind.str.endswith("cell").sum() == sweeps.MAP_DIVISIONS**2
    assert ternary.query("formula == 'AlCoCrFeNi'")[["a", "b", "c"]].iloc[0].tolist() == pytest.approx(
        [20, 20, 60]
    )


def test_default_candidates_use_the_elements_of_the_best_alloys(hardness):
    proposed = heacore.fractions(heacore.suggest(hardness, "hardness").formula)
    leaders = heacore.fractions(hardness.table.nlargest(10, "hardness").formula)
    assert len(proposed) == 5
    assert set(proposed) <= set(leaders)


@pytest.mark.parametrize(("column", "value"), [("Hardness (GPa)", 4.903), ("hardness", 500)])
def test_new_results_fill_both_hardness_columns(column, value):
    dataset = heacore.read_dataset(b"formula,Hardness (GPa)\nCoCrNi,2\n")
    added = dataset.with_results(["FeNi"], column, [value]).table.iloc[-1]
    assert [added["Hardness (GPa)"], added.hardness] == pytest.approx([4.903, 500], rel=1e-3)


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
