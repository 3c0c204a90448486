"""The built-in models against the textbooks."""

from itertools import chain

import numpy as np
import pytest

import heacore
from benchmarks.common import random_formulas
from heacore.chemistry.alloys import Alloys
from heacore.data import reference
from heacore.data.samples import Samples
from heacore.model.builtin import builtin_model
from scripts.build_models import built_models


def test_aluminium_orders_cocrfeni_without_flickering():
    table = heacore.predict([f"Al{x:.2f}CoCrFeNi" for x in np.linspace(0, 2, 101)])
    assert table.phase[table.phase != table.phase.shift()].tolist() == ["SS", "SS+IM"]
    assert (table.structure[:15] == "FCC").all()
    assert (table.forms[40:] == "B2").all()
    assert table.hardness[0] < 180 < 450 < table.hardness[50]
    assert (table.hardness.cummax() - table.hardness).max() < 60  # Dips stay within the reports' scatter.


@pytest.mark.parametrize(
    ("formula", "phase", "structure"),
    [
        ("CoCrFeMnNi", "SS", "FCC"),
        ("MoNbTaW", "SS", "BCC"),
        ("MoNbTaVW", "SS", "BCC"),
        ("HfNbTaTiZr", "SS", "BCC"),
        ("DyGdLuTbY", "SS", "HCP"),
        ("CoCrFeNiNb0.5", "SS+IM", "other"),
        ("Zr41.2Ti13.8Cu12.5Ni10Be22.5", "AM", "other"),
        ("Pd40Cu30Ni10P20", "AM", "other"),
        ("Mg65Cu25Y10", "AM", "other"),
    ],
)
def test_known_alloys(formula, phase, structure):
    assert heacore.predict([formula]).iloc[0][["phase", "structure"]].tolist() == [phase, structure]


@pytest.mark.parametrize(
    ("formula", "phase", "structure"),
    [
        ("Co30Cr12Fe18Mn8Ni32", "SS", "FCC"),
        ("Mo12Nb33Ta15V8W32", "SS", "BCC"),
        ("Hf8Nb30Ta12Ti38Zr12", "SS", "BCC"),
        ("Co26Cr20Fe18Ni22Ta14", "SS+IM", "other"),
        ("Zr58Cu20Ni8Al12Ti2", "AM", "other"),
    ],
)
def test_relatives_of_known_alloys_that_are_not_training_rows(formula, phase, structure):
    assert builtin_model("phase").domain.distance(Alloys.parse(formula))[0] > 0.015
    assert heacore.predict([formula]).iloc[0][["phase", "structure"]].tolist() == [phase, structure]


def test_domain_accepts_traces_and_flags_the_unknown_with_wider_intervals():
    table = heacore.predict(["CoCrFeMnNiC0.05", "CoCrFeNiB0.1", "CoCrFeNiTh", "NbReRuW"])
    assert table.hardness_in_domain.tolist() == [True, True, False, False]
    assert table.phase_in_domain[:3].tolist() == [True, True, False]
    assert "Th" in table.hardness_domain_reason[2]
    widths = table.hardness_high - table.hardness_low
    assert widths[2:].min() > 1.3 * widths[:2].max()


def test_a_little_of_an_element_that_was_never_measured_is_flagged():
    table = heacore.predict(["CoCrFeNiO0.1", "(CoCrFeNi)99.9O0.1"], "hardness")
    assert table.hardness_domain_reason.tolist() == ["No measured alloy holds O.", ""]


def test_phase_and_structure_never_contradict():
    rng, palette = np.random.default_rng(0), ["Al", "Co", "Cr", "Cu", "Fe", "Mo", "Nb", "Ni", "Ti", "Zr"]
    table = heacore.predict(
        [
            "".join(f"{s}{rng.integers(5, 40)}" for s in rng.choice(palette, 4, replace=False))
            for _ in range(2000)
        ]
    )
    assert (table.phase[table.structure != "other"] == "SS").all()
    assert (1 - table.structure_p_other <= table.phase_p_SS + 1e-9).all()
    assert table.structure.nunique() >= 4


def test_rhenium_and_ruthenium_alloys_are_flagged(outside):
    data = heacore.read_dataset(outside / "hardness_detor_gpa.csv")
    rich = data.alloys.over(["Re", "Ru"]).max(axis=1) > 0.05
    assert rich.sum() > 30
    assert not heacore.predict(data.table.formula[rich]).hardness_in_domain.any()


def test_reference_data_has_its_faults_repaired():
    table = reference.reports("phases").table
    peivaste = table[table.source == "Peivaste 2023"]
    assert not peivaste.source_row.between(5668, 10301).any()
    assert not table.formula.str.contains("BCC").any()
    assert "IM" not in set(peivaste.phase[peivaste.source_row.between(1092, 2123)])
    assert table[["source", "source_row"]].notna().all(axis=None)
    assert all(len(heacore.reference_dataset(name)) > 150 for name in reference.DESCRIPTIONS)


def test_the_shipped_models_are_what_the_script_builds():
    alloys = Samples.of(random_formulas(300))
    for built in chain.from_iterable(built_models().values()):
        shipped = builtin_model(built.target)
        assert shipped.training.data.table.formula.tolist() == built.training.data.table.formula.tolist()
        assert list(shipped.fit.features) == list(built.fit.features)
        ours, theirs = (model.output.values(model.fit(alloys)) for model in (built, shipped))
        assert np.abs(ours - theirs).mean() < 0.02 * theirs.max()  # Other library versions grow other trees.


def test_phase_and_structure_are_one_fit():
    assert builtin_model("phase").fit is builtin_model("structure").fit
