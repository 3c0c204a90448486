"""Stability and named phases, against the textbooks and against each other."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import heacore
from benchmarks.common import random_formulas
from benchmarks.stability import calibration
from heacore.chemistry.alloys import Alloys
from heacore.chemistry.energies import BOLTZMANN, EnergyTable, energy_table
from heacore.chemistry.phases import LATTICES, NAMED
from heacore.chemistry.thermodynamics import COMPETITORS, GAP, driving_forces
from heacore.model.casting import EVEN_ODDS, ODDS_SCALE
from heacore.model.stability import TOLERANCE

FORMS = [f"forms_p_{name}" for name in NAMED]


@pytest.mark.parametrize(
    "formula",
    ["CoCrFeMnNi", "CoCrNi", "HfNbTaTiZr", "MoNbTaW", "W38Ta36Cr15V11", "V-4Cr-4Ti", "Cu50Ni50", "Fe"],
)
def test_known_solutions_are_stable(formula):
    assert heacore.stability(formula).stable[0]


@pytest.mark.parametrize(
    ("formula", "rival"),
    [
        ("Ti30Cr30Fe40", "Laves"),
        ("TiCrMn", "Laves"),
        ("Ti0.95Zr0.05Cr1.2Mn0.8", "Laves"),
        ("CrNbTiZr", "Laves"),
        ("AlCoCrFeNi", "B2"),
        ("Al2CoCrFeNi", "B2"),
        ("AlMo0.5NbTa0.5TiZr", "B2"),
        ("CoCrFeMnNiV", "sigma"),
        ("CoCrCuFeNi", "miscibility gap"),
        ("Fe20Cr15Cu65", "second BCC"),
    ],
)
def test_known_second_phases(formula, rival):
    assert heacore.stability(formula).iloc[0][["stable", "competing_phase"]].tolist() == [False, rival]
    predicted = heacore.predict(formula).iloc[0]
    assert predicted.structure not in LATTICES
    assert predicted.forms == (rival if rival in NAMED else "none")


@pytest.mark.parametrize(
    ("formula", "stable"),
    [("Fe65Cr15Ni20", True), ("Fe65Cr15Mn20", False), ("Fe-25Cr-20Ni", False), ("Ti20V15Cr35W30", False)],
)
def test_steels_and_chromium_tungsten_alloys_at_700_degrees(formula, stable):
    assert heacore.stability(formula, 700).stable[0] == stable


def test_cantors_alloy_decomposes_when_aged_and_melts():
    table = heacore.stability(["CoCrFeMnNi"] * 3, [500, 1000, 1700])
    assert table.stable.tolist() == [False, True, False]
    assert table.competing_phase[2] == "liquid"
    assert 600 < table.stable_above[0] < 900


def test_a_trace_changes_little_but_an_unknown_element_is_never_stable():
    table = heacore.stability(["CoCrFeMnNi", "CoCrFeMnNiC0.0005", "CoCrFeMnNiO0.0005", "GdY"])
    assert table.stable.tolist() == [True, True, pd.NA, pd.NA]
    assert table.driving_force[1] == pytest.approx(table.driving_force[0], abs=1)
    assert table.competing_phase[2:].tolist() == ["unknown"] * 2
    assert heacore.predict("Ti30Cr30Fe40O0.1").phase[0] != "SS"


def test_nothing_contradicts():
    formulas = random_formulas(3000)
    table = heacore.predict(formulas).join(heacore.stability(formulas).drop(columns="formula"))
    solved = table[table.phase == "SS"]
    assert (table.stable == table.structure.isin(LATTICES)).all()
    assert (table.stable == (table.driving_force <= 0)).all()
    assert (table.phase[table.structure != "other"] == "SS").all()
    assert set(solved.competing_phase[solved.structure == "other"]) == {GAP}
    assert (solved.structure[~solved.formula.str.contains("Cu")] == "other").mean() < 0.02
    assert solved[FORMS].max(axis=None) <= 0.5
    assert (table[FORMS].max(axis=1) <= table["phase_p_SS+IM"] + table.phase_p_IM + 1e-9).all()
    assert (table.stable_above < heacore.describe(formulas).melting_point - 273.15)[table.stable].all()


def test_only_a_compound_that_exists_gets_a_formula():
    table = heacore.stability(["Ti30Cr30Fe40", "Ti43V27Cr26Fe2Zr2"])
    assert table.competing_phase.tolist() == ["Laves", "Laves"]
    assert table.rich_in.tolist() == ["TiFe2", ""]


def test_the_solvus_is_where_the_verdict_turns():
    formulas = random_formulas(400, seed=1)
    tables = [heacore.stability(formulas, celsius) for celsius in (300, 700, 1000)]
    for celsius, table in zip((300, 700, 1000), tables, strict=True):
        assert (table.stable == (table.stable_above <= celsius)).all()
    assert all((cold.driving_force >= hot.driving_force - 1e-9).all() for cold, hot in pairwise(tables))
    assert 0 < tables[-1].stable.sum() < 400


def test_a_regular_solution_unmixes_below_its_critical_point():
    rows = [
        (lattice, members, energy)
        for lattice in LATTICES
        for members, energy in (("Cu", 0), ("Ni", 0), ("Cu Ni", 50))
    ]
    table = EnergyTable(*map(np.array, zip(*rows, ("B2", "Cu Ni", 300), ("L12", "Cu Ni", 300), strict=True)))
    alloy = Alloys.parse("CuNi")
    critical = 4 * 50 / (2 * BOLTZMANN) / alloy.mean("melting_point")[0]
    cold, hot = (
        driving_forces(table, alloy, share * critical).values[0, COMPETITORS.index(GAP)]
        for share in (0.5, 1.1)
    )
    assert cold == pytest.approx(16.3 - 0.5, abs=0.3)  # The depth of its two wells, less the scarcity term.
    assert hot < 0


def test_the_table_covers_the_usual_elements_and_known_enthalpies():
    table = energy_table()
    assert set("Ti V Cr Mn Fe Ta W Zr Hf Si Y C Al Co Ni Cu Mo Nb Re".split()) < set(table.positions)
    assert len(table.positions) >= 30
    for pair, measured in {("Ni", "Al"): -640, ("Fe", "Ti"): -320, ("Ti", "C"): -950}.items():
        assert table.binaries(*pair)[0.5] == pytest.approx(measured, abs=150)


def test_the_constants_are_those_of_the_reference_data():
    (found,) = calibration()
    constants = [found[name] for name in ("EVEN_ODDS", "ODDS_SCALE", "TOLERANCE")]
    assert constants == pytest.approx([EVEN_ODDS, ODDS_SCALE, TOLERANCE], abs=3)


def test_sets_widen_far_from_the_data():
    model = heacore.load_model(heacore.model.builtin.MODELS / "phase")
    raw = model.fit(model.training.samples[::10])
    sizes = [
        np.mean(
            [
                text.count("|")
                for text in model.output.prediction("", raw, np.full((len(raw), 2), far), raw[:, 0]).sets
            ]
        )
        for far in (0, 0.3, 0.6)
    ]
    assert sizes[0] + 0.3 < sizes[1] < sizes[2]


def test_users_train_named_phases_on_their_own_labels(tmp_path):
    amounts = np.linspace(0, 0.8, 20).round(2)
    rows = [(f"CoCrFeNiNb{x}", "FCC + C14" if x > 0.2 else "FCC") for x in amounts]
    rows += [(f"Al{2 * x}CoCrFeNi", "BCC + B2" if x > 0.3 else "γ") for x in amounts[1:]]
    rows += [("CoCrFeNiNb0.55", "FCC + IM")]
    text = pd.DataFrame(rows, columns=["Alloy", "Phases"]).to_csv(index=False)
    result = heacore.train(heacore.read_dataset(text.encode()), "forms")
    result.save(tmp_path / "run")
    table = heacore.predict(["CoCrFeNiNb0.6", "Al1.2CoCrFeNi", "CoCrFeNiNb0.01"], tmp_path / "run")
    assert table.forms.tolist() == ["Laves", "B2", "none"]
    assert result.scores.of.unique().tolist() == [39]  # The unnamed compound is neither found nor absent.
    assert "ROC AUC" in heacore.report_html(result)
