"""What every model promises, however it was trained."""

import json

import numpy as np
import pandas as pd
import pytest

import heacore
from heacore import InputError
from heacore.chemistry.elements import SYMBOLS
from heacore.data.samples import Samples
from heacore.design.explanation import element_effects, explain_shift
from heacore.model.builtin import BUILTIN, builtin_model
from heacore.schema import pack, unpack

FORMULAS = [
    "CoCrFeMnNi",
    "Al0.5CoCrFeNi",
    "W",
    "Ti-6Al-4V",
    "CoCrFeMnNi",
    *(f"{s}1Fe1Ni1" for s in sorted(SYMBOLS)),
]


@pytest.fixture(params=[*BUILTIN, "classes", "numbers", "mtl-amwo", "adapt"])
def model(request):
    return (
        builtin_model(request.param)
        if request.param in BUILTIN
        else request.getfixturevalue("results")[request.param].model
    )


def test_predictions_are_complete_and_coherent(model):
    table, name = heacore.predict(FORMULAS, model), model.target
    assert table.formula.tolist() == FORMULAS
    assert table.notna().all(axis=None)
    assert (table[f"{name}_in_domain"] == (table[f"{name}_domain_reason"] == "")).all()
    if name == "forms":
        named = table.filter(like="_p_") > 0.5
        assert ((table.forms == "none") == ~named.any(axis=1)).all()
    elif model.classes:
        chances = table.filter(like="_p_")
        assert np.allclose(chances.sum(axis=1), 1)
        if name != "structure":  # That follows the phase class; see test_stability.
            assert (chances.idxmax(axis=1) == f"{name}_p_" + table[name]).all()
        assert all(
            best in members.split(" | ")
            for best, members in zip(table[name], table[f"{name}_set"], strict=True)
        )
    else:
        assert (
            (table[f"{name}_low"] > 0)
            & (table[f"{name}_low"] <= table[name])
            & (table[name] < table[f"{name}_high"])
        ).all()


def test_an_alloy_is_predicted_alike_alone_and_in_company(model):
    pd.testing.assert_frame_equal(
        model.predict("Ni2Fe2Cr2Co2Al1"), model.predict(FORMULAS).iloc[[1]].reset_index(drop=True)
    )
    assert model.predict([]).empty


def test_saving_changes_nothing(model, tmp_path):
    model.save(tmp_path / "m")
    assert sorted(path.name for path in (tmp_path / "m").iterdir()) == ["arrays.npz", "model.json"]
    pd.testing.assert_frame_equal(
        heacore.predict(FORMULAS, tmp_path / "m"), heacore.predict(FORMULAS, model), check_exact=True
    )


def test_shap_values_add_up_to_the_prediction(model):
    values = heacore.explain(model, ["Al0.4CoCrFeNi"]).tables["shap"].groupby("output", sort=False)
    predicted = model.predict("Al0.4CoCrFeNi")
    expected = predicted.filter(like="_p_").iloc[0] if model.classes else predicted[model.target]
    assert (values.shap.sum() + values.base.first()).tolist() == pytest.approx(expected.tolist())


def test_shap_of_a_linear_model_has_its_closed_form(results):
    from dataclasses import replace

    from heacore.model.outputs import NumericOutput
    from heacore.model.predictors import Linear

    linear = Linear(np.array([400.0]), np.array([0]), np.array([[-3.0]]))
    model = results["numbers"].model
    model = replace(
        model, fit=replace(model.fit, predictors=[linear]), output=NumericOutput("linear", 0, 1e4)
    )
    values = heacore.explain(model, ["AlNi"]).tables["shap"]
    assert values.shap[0] == pytest.approx(400 - 3 * -22 - values.base[0])
    assert values.shap[1:].abs().max() < 1e-6


def test_element_effects_are_one_atomic_percent_steps():
    model = builtin_model("hardness")
    effects = element_effects(model, Samples.of("Al12Co22Cr22Fe22Ni22")).set_index("element").change
    before, after = model.predict(["Al12Co22Cr22Fe22Ni22", "Al13Co21.75Cr21.75Fe21.75Ni21.75"]).hardness
    assert effects["Al"] == pytest.approx(after - before)
    assert effects["Al"] > 0 > effects["Ni"]


def test_shift_explanation_covers_both_models_and_domains(results):
    table = explain_shift(results["adapt"], sample=3).tables["shift"]
    assert len(table.groupby(["model", "domain"])) == 4
    assert set(table.query("model == 'GPFOnly'").feature) == {"GPF1", "GPF2", "GPF3"}


def truncate(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:500])


def edit_document(folder, change):
    document = json.loads((folder / "model.json").read_text())
    change(document)
    (folder / "model.json").write_text(json.dumps(document))


def edit_forest(folder, field, change):
    arrays = unpack(folder / "arrays.npz")
    name = json.loads((folder / "model.json").read_text())["model"]["fit"]["predictors"][0][field][
        "__array__"
    ]
    (folder / "arrays.npz").write_bytes(pack(arrays | {name: change(arrays[name])}))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda f: truncate(f, "model.json"), "damaged"),
        (lambda f: truncate(f, "arrays.npz"), "damaged"),
        (lambda f: (f / "arrays.npz").unlink(), "missing"),
        (lambda f: edit_document(f, lambda d: d.update(format=99)), "newer"),
        (lambda f: edit_document(f, lambda d: d["model"].update(__tag__="Popen")), "damaged"),
        (lambda f: edit_document(f, lambda d: d["model"]["training"].update(unit="GPa")), "changed after"),
        (lambda f: edit_forest(f, "right", lambda a: a * 0), "points outside"),
        (lambda f: edit_forest(f, "leaves", lambda a: a * 0.9), "no longer gives"),
        (lambda f: edit_forest(f, "leaves", lambda a: a.astype(object)), "damaged"),
    ],
)
def test_a_damaged_model_is_refused(results, tmp_path, damage, message):
    results["numbers"].model.save(tmp_path)
    damage(tmp_path)
    with pytest.raises(InputError, match=message):
        heacore.load_model(tmp_path)


def test_swapped_class_names_are_refused(results, tmp_path):
    results["classes"].model.save(tmp_path)
    edit_document(tmp_path, lambda document: document["model"]["output"]["classes"].reverse())
    with pytest.raises(InputError, match="changed after"):
        heacore.load_model(tmp_path)
