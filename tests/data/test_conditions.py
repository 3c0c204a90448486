"""Conditions, from a file's columns to every kind of prediction."""

import numpy as np
import pandas as pd
import pytest

import heacore
from heacore import InputError
from heacore.data.conditions import condition_columns
from heacore.data.samples import Samples
from heacore.data.target import Target
from heacore.design.sweeps import condition_sweep
from heacore.workbench.cli import main
from heacore.workbench.workspace.uploads import Upload


@pytest.fixture(scope="module")
def table(hardness):
    """Strength that halves by 800 °C, is a third higher when rolled, and falls with grain size."""
    rows = hardness.table[["formula", "hardness"]].head(40)
    rows = rows.merge(pd.DataFrame({"T (K)": [298, 673, 1073]}), "cross")
    rows = rows.merge(pd.DataFrame({"Route": ["As-cast", "cold rolled"], "factor": [1, 4 / 3]}), "cross")
    softening = 1 - (rows["T (K)"] - 298) / 1550
    return rows.assign(**{"YS (MPa)": 3 * rows.hardness * rows.factor * softening}).drop(columns="factor")


@pytest.fixture(scope="module")
def result(table):
    return heacore.train(table, "YS (MPa)")


@pytest.mark.parametrize(
    ("heading", "cells", "name", "values"),
    [
        ("Test temperature (K)", [298.15, 1073.15], "temperature", [25, 800]),
        ("T_test (°F)", [77, 212], "temperature", [25, 100]),
        ("temperature_C", [25, 800], "temperature", [25, 800]),
        ("Temp.", ["RT", "1073.15 K"], "temperature", [25, 800]),
        ("Processing method", ["AC", "AC+CR+A"], "processing", ["cast", "wrought"]),
        ("State", ["homogenized", "SPS"], "processing", ["annealed", "powder"]),
        ("Type of test", ["C", "Tensile"], "test", ["compression", "tension"]),
    ],
)
def test_conditions_are_read_as_people_write_them(heading, cells, name, values):
    content = pd.DataFrame({"formula": ["FeNi", "CoNi"], heading: cells}).to_csv(index=False).encode()
    assert Samples.of(heacore.read_dataset(content)).conditions[name].tolist() == values


def test_no_outcome_or_other_temperature_is_a_condition_unasked():
    headings = [
        "Annealing temperature (°C)",
        "Melting temperature",
        "Tm",
        "Transition temperature",
        "t (h)",
        "T (mm)",
    ]
    table = pd.DataFrame(dict.fromkeys(headings, (1, 2)) | {"Phase": ["FCC", "BCC"], "State": ["NY", "TX"]})
    assert condition_columns(table) == {}


def test_a_bare_heading_over_kelvin_is_a_question(table):
    with pytest.raises(heacore.AmbiguityError, match="looks like kelvin"):
        heacore.train(table.rename(columns={"T (K)": "Temperature"}), "YS (MPa)")


def test_a_model_follows_its_conditions_and_names_them(result, table):
    formulas = [table.formula[0]] * 3
    found = heacore.predict(
        formulas, result.model, temperature=[25, 800, 25], processing=["cast", "cast", "rolled"]
    )
    assert (found["YS (MPa)"] / found["YS (MPa)"][0]).tolist() == pytest.approx([1, 0.5, 4 / 3], rel=0.1)
    assert found[["temperature", "processing"]].iloc[2].tolist() == [25, "wrought"]
    from_table = heacore.predict(table.iloc[[0, 4, 1]], result.model)
    assert from_table["YS (MPa)"].tolist() == pytest.approx(found["YS (MPa)"].tolist(), rel=0.01)


def test_all_rows_of_an_alloy_share_a_fold(result):
    assert result.held_out.groupby(["test", "formula"]).fold.nunique().max() == 1


def test_a_condition_outside_the_measured_ones_is_flagged(result, table):
    found = heacore.predict(
        [table.formula[0]] * 3, result.model, temperature=[800, 1000, 25], processing=[None, None, "powder"]
    )
    reasons = found["YS (MPa)_domain_reason"].tolist()
    assert reasons == [
        "",
        "The measured temperature is 24.9 to 800 °C.",
        "The measured processing is cast or wrought.",
    ]
    assert not heacore.predict("CoCrFeNi", "hardness", temperature=800).hardness_in_domain[0]
    with pytest.raises(InputError, match="no processing 'kneaded'"):
        heacore.predict("CoCrFeNi", result.model, processing="kneaded")


@pytest.mark.parametrize(
    ("names", "taken", "unseen"),
    [
        (None, ["temperature", "processing"], None),
        (["batch"], ["temperature", "processing", "batch"], None),
        (["T (K)"], ["temperature"], "'Route'"),
        ([], [], "'T (K)'"),
    ],
)
def test_conditions_can_be_chosen_and_an_unused_one_is_named(table, names, taken, unseen):
    target = Target.of(table.assign(batch=table.hardness // 300), "YS (MPa)", names)
    assert [condition.name for condition in target.conditions] == taken
    assert [unseen in note for note in target.notes] == [True] * bool(unseen)


def test_any_column_can_be_a_condition_and_survives_saving(table, tmp_path):
    renamed = table.rename(columns={"T (K)": "Grain size"})
    heacore.train(renamed, "YS (MPa)", conditions=["grain size"]).save(tmp_path)
    found = heacore.predict([table.formula[0]] * 2, tmp_path, conditions={"Grain size": [298, 1073]})
    assert found["YS (MPa)"][1] / found["YS (MPa)"][0] == pytest.approx(0.5, rel=0.1)


def test_shap_searches_and_sweeps_take_conditions(result, table):
    values = heacore.explain(result.model, [table.formula[0]], temperature=800).shap
    assert values.shap[values.feature.str.contains("temperature")].sum() < -50
    hot, cold = (
        heacore.screen("Co,Cr,Ni", 3, 20, maximize="YS (MPa)", model=result.model, temperature=t)
        for t in (800, 25)
    )
    assert hot["YS (MPa)"].max() < 0.7 * cold["YS (MPa)"].max()
    swept = condition_sweep(result.model, Samples.of(table.formula[0]), result.model.conditions[0])
    assert {25, 400, 800} == set(swept.temperature[swept.kind == "measured"].round())


def test_both_papers_methods_take_conditions(table, quick_adapt, quick_phase):
    source, target = heacore.split_dataset(table, with_elements=["Mn"])
    adapted = heacore.adapt(source, target, "YS (MPa)", preset=quick_adapt, holdouts=1).held_out
    ratios = adapted["Adapted"].to_numpy().reshape(-1, 3, 2)
    assert np.median(ratios[:, 2] / ratios[:, 0]) == pytest.approx(0.5, abs=0.12)
    graded = table.assign(grade=np.where(table["T (K)"] > 1000, "soft", "strong"))
    assert heacore.train(graded, "grade", "mtl-amwo", preset=quick_phase, history=[]).scores.accuracy[0] > 0.9


def test_a_campaign_plans_and_records_at_its_conditions(table):
    content = table.to_csv(index=False).encode()
    upload = Upload.save(heacore.read_dataset(content), content, "hot.csv", {})
    hot, cold = (heacore.suggest(upload.load(), "YS (MPa)", ["AlCoNi"], temperature=t) for t in (800, 25))
    assert hot["YS (MPa)"][0] < cold["YS (MPa)"][0]
    upload.campaign.add_round(1, hot, "YS (MPa)", {"temperature": 800, "processing": "cast"}, maximize=True)
    upload.campaign.record("1-1", upload.load(), measured=hot["YS (MPa)"][0])
    assert upload.load().table[["T (K)", "Route"]].iloc[-1].tolist() == [1073.15, "cast"]


def test_the_command_line_takes_conditions(result, table, tmp_path, capsys):
    result.save(tmp_path)
    main(
        [
            "predict",
            table.formula[0],
            "--model",
            str(tmp_path),
            "--temperature",
            "800",
            "--processing",
            "wrought",
        ]
    )
    expected = heacore.predict(table.formula[0], result.model, temperature=800, processing="wrought")
    assert f"{expected['YS (MPa)'][0]:.10g}" in capsys.readouterr().out
