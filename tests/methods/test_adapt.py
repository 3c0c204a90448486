from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from gplearn.genetic import SymbolicTransformer
from sklearn.model_selection import GridSearchCV

import heacore
from heacore import InputError
from heacore.chemistry.alloys import Alloys
from heacore.chemistry.features import feature, feature_matrix
from heacore.data.samples import Samples
from heacore.data.target import Target
from heacore.methods.adaptation import evidence, regressors, symbolic, weight
from heacore.methods.adaptation.domains import virtual_samples
from heacore.methods.adaptation.notation import latex, plain_text
from heacore.methods.adaptation.pipeline import Adapter
from heacore.methods.adaptation.settings import PRESETS
from heacore.model.expressions import Expression, Scaling, depth
from heacore.model.outputs import NumericOutput
from heacore.model.predictors import total_response
from heacore.progress import silent
from heacore.stats import pearson

PRINTED = {"inputs": "paper", "expressions": "free", "learner": "regressor"}


def test_a_five_element_alloy_has_the_papers_fifty_neighbours():
    samples, parents = virtual_samples(Alloys.parse(["TiVCrFeZr", "Ti90V5Cr5"]), np.random.default_rng(0))
    neighbours = samples.fractions[parents == 0][1:]
    assert len(np.unique(neighbours.round(6), axis=0)) == 50
    assert set(neighbours.round(6).ravel()) == {0.15, 0.2, 0.25}
    assert np.allclose(samples.fractions.sum(axis=1), 1)
    assert (samples[parents == 1].components == 3).all()


def test_filter_keeps_related_and_unlike_features(hardness):
    values = hardness.table.hardness.to_numpy()
    names, passed = symbolic.filter_features(hardness.alloys, values, PRESETS["as-published"])
    matrix = feature_matrix(hardness.alloys, names)
    assert passed
    assert np.abs(pearson(matrix, values)).min() >= 0.4
    assert np.abs(np.triu(np.corrcoef(matrix.T), 1)).max() <= 0.85


def test_search_recovers_a_planted_formula_within_the_depth_cap(hardness, quick_adapt):
    names = ["mismatch_radius", "mean_valence", "mean_melting_point", "mixing_entropy"]
    a, b, c, _ = (Scaling.fit(x, bounded=False)(x) for x in feature_matrix(hardness.alloys, names).T)
    settings = replace(quick_adapt, population=200, generations=12, max_depth=3)
    found = symbolic.evolve(hardness.alloys, a - b + c, names, symbolic.OPERATOR_SETS["GPF3"], settings, 0, 0)
    assert found.best_by_generation[-1] > 0.98
    assert max(map(depth, found.programs)) <= 3
    assert len(found.programs) == 10


def test_our_operators_agree_with_gplearn(hardness, quick_adapt):
    names = ["mixing_enthalpy", "mean_valence"]
    inputs = feature_matrix(hardness.alloys, names)
    search = symbolic._transformer(symbolic.OPERATOR_SETS["GPF3"], quick_adapt, 0).set_params(generations=1)
    assert isinstance(search, SymbolicTransformer)
    for program in search.fit(inputs, hardness.table.hardness)._programs[-1]:
        ours = Expression(symbolic._tokens(program, names), dict.fromkeys(names, Scaling()))(hardness.alloys)
        assert ours == pytest.approx(program.execute(inputs).clip(-1e6, 1e6))


def test_printed_gpf2_is_the_papers_sum(hardness):
    tokens = symbolic.PRINTED["Printed GPF2"]
    assert plain_text(tokens) == "2·D_Ra + M_ν + M_C12 + D_I1 + V_Hfus + F_ρ"
    assert (
        latex(["div", "mean_valence", "sub", 0.5, "add", "omega", 1.0])
        == r"\frac{M_{\mathrm{VEC}}}{0.5 - (\mathrm{Ω} + 1)}"
    )
    gpf = symbolic.fit_expression(tokens, hardness.alloys, hardness.table.hardness.to_numpy(), bounded=False)
    scores = {name: scaling(feature(hardness.alloys, name)) for name, scaling in gpf.inputs.items()}
    assert np.corrcoef(gpf(hardness.alloys), sum(scores.values()) + scores["mismatch_radius"])[
        0, 1
    ] == pytest.approx(1)


def test_discriminator_tells_a_shift_from_none():
    rng, parents = np.random.default_rng(0), np.arange(400) // 20
    assert symbolic.domain_accuracy(rng.normal(size=400), rng.normal(size=400), parents) == pytest.approx(
        0.5, abs=0.06
    )
    assert symbolic.domain_accuracy(rng.normal(size=400), rng.normal(4, size=400), parents) > 0.95


@pytest.mark.parametrize("name", regressors.REGRESSORS)
def test_exported_regressors_predict_as_scikit_learn_does(name, quick_adapt, monkeypatch):
    rng, searches = np.random.default_rng(0), []
    monkeypatch.setattr(
        regressors, "GridSearchCV", lambda *a, **k: searches.append(GridSearchCV(*a, **k)) or searches[0]
    )
    known, new = rng.uniform(size=(2, 60, 3))
    values = 300 + 100 * known[:, 0] * known[:, 1]
    predictors, _ = regressors.fit_regressor(name, known, values, np.arange(60), quick_adapt, 0)
    inputs = (new - known.mean(axis=0)) / known.std(axis=0) if name in ("KNR", "SVR", "Ridge") else new
    assert total_response(predictors, new)[:, 0] == pytest.approx(
        values.mean() + values.std() * searches[0].predict(inputs)
    )


def test_target_measurements_never_guide_the_features_but_improve_the_model(domains, results, quick_adapt):
    source, target = domains
    blind, informed = heacore.adapt(source, list(target.table.formula), preset=quick_adapt), results["adapt"]
    assert blind.model.fit.expressions == informed.model.fit.expressions
    scored = informed.tables["held_out"]["Adapted"].tolist()  # With fewer trees.
    assert blind.tables["predictions"].hardness.tolist() == pytest.approx(scored, rel=0.06)
    errors = [
        np.abs(r.tables["predictions"].hardness - target.table.hardness).mean() for r in (informed, blind)
    ]
    assert errors[0] < errors[1]
    assert "no measurements" in blind.findings[0]


@pytest.mark.parametrize("strategies", [{}, PRINTED])
def test_held_out_source_values_never_reach_their_own_predictions(domains, quick_adapt, strategies):
    source, settings = domains[0], replace(quick_adapt, **strategies)
    virtual = virtual_samples(domains[1].alloys, np.random.default_rng(0))
    _, first = weight.families(source.alloys, virtual.alloys)[0]
    true = source.table.hardness.to_numpy()
    spoiled = np.where(np.isin(np.arange(len(true)), first), 3000, true)
    adapters = [
        Adapter.find(Target.of(source.table.assign(hardness=v), "hardness"), virtual, settings, 0)
        for v in (true, spoiled)
    ]
    before, after = (weight.source_trial(adapter, virtual, silent).held_out.raw for adapter in adapters)
    assert np.isclose(before, after)[: len(first)].all()
    assert not np.isclose(before, after).all()


def test_every_comparison_is_reported(results):
    tables = results["adapt"].tables
    assert len(tables["regressors"]) == 7 * 3
    assert tables["regressors"].query("features != 'NoGPF'").p_value.between(0, 1).all()
    on_target = tables["scores"].query("test == 'target alloys'")
    assert {"Source only", "Target only", "Pooled", "Adapted"} <= set(on_target.model)
    assert (on_target.rmse_low < on_target.rmse_high).all()


def test_verdict_admits_when_adaptation_did_not_help(hardness):
    target = Target.of(hardness.table.head(10).assign(y=np.arange(10.0)), "y")
    good, bad = target.observed + 1, target.observed + 9
    findings, recommended = evidence.verdict(target, {"Adapted": bad, "Source only": good}, "HV")
    assert "did not help here" in findings[0]
    assert recommended == "Source only"
    findings, recommended = evidence.verdict(target, {"Adapted": good, "Source only": bad}, "HV")
    assert "helped here:" in findings[0]
    assert recommended == "Adapted"
    barely_worse = good + np.r_[0.5, np.zeros(9)]
    assert evidence.verdict(target, {"Adapted": barely_worse, "Source only": good}, "HV")[1] == "Source only"


def test_adaptation_keeps_the_unadapted_level_over_the_target(domains, quick_adapt):
    source = Target.of(domains[0], "hardness")
    adapter = Adapter.find(
        source, virtual_samples(domains[1].alloys, np.random.default_rng(0)), quick_adapt, 0
    )
    plain, adapted = (adapter.mixed(source, share)(Samples.of(adapter.target)) for share in (0, 1))
    assert adapted.mean() == pytest.approx(plain.mean())
    assert not np.allclose(adapted, plain)


@pytest.mark.parametrize(("closer", "move", "expected"), [(-1, 0.1, 0), (1, 0.1, weight.MOST), (1, 12, 0.01)])
def test_the_weight_follows_the_families_but_never_moves_the_target_far(closer, move, expected):
    truth = np.arange(1.0, 9)
    responses = np.c_[truth + 1, truth + 1 - closer]
    trial = SimpleNamespace(held_out=SimpleNamespace(raw=responses, observed=truth), folds=truth > 4)
    adapter = SimpleNamespace(settings=PRESETS["default"], output=NumericOutput.for_values(truth, "linear"))
    assert weight.Weight.of(adapter, trial, np.array([[0, move]])).value == pytest.approx(expected)


def test_measurements_outweigh_the_source_as_they_grow():
    responses, truth = np.array([[0.0, 1.0]]), np.ones(1)
    assert [weight.Weight(0).refined(responses, truth, n) for n in (0, 10, 90)] == pytest.approx(
        [0, 0.5, 0.9]
    )


def test_curves_move_with_each_generation(domains, quick_adapt):
    batches = []
    heacore.adapt(*domains, preset=quick_adapt, progress=lambda *args: batches.extend(args[2:]))
    assert [len(rows) for rows in batches if rows] == [1] * 3 * quick_adapt.generations


@pytest.mark.parametrize("strategies", [{}, PRINTED])
def test_awkward_domains_give_finite_predictions_and_say_so(hardness, quick_adapt, strategies):
    source = pd.DataFrame(
        {"formula": hardness.table.formula, "noise": np.random.default_rng(0).normal(size=len(hardness))}
    )
    result = heacore.adapt(
        source, [source.formula[0], "UPd3", "W"], "noise", preset=replace(quick_adapt, **strategies)
    )
    assert np.isfinite(result.tables["predictions"].select_dtypes("number")).all(axis=None)
    assert all(
        words in " ".join(result.findings)
        for words in ("removed from the source", "U", "Fewer than two features")
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.head(8), "Too few alloys"),
        (lambda t: t.assign(hardness=300.0), "only one value"),
        (lambda t: t.assign(hardness=np.where(t.hardness > 400, "hard", "soft")), "holds text"),
    ],
)
def test_bad_source_names_the_cause(hardness, change, message):
    with pytest.raises(InputError, match=message):
        heacore.adapt(change(hardness.table), ["TiVCr"])


def test_built_in_example_has_seven_reduced_activation_alloys():
    source, target = heacore.split_dataset(
        heacore.reference_dataset("Hardness, any processing"), reduced_activation=True
    )
    assert (len(source), len(target)) == (405, 7)


@pytest.mark.parametrize(
    ("name", "scale", "column"), [("Hardness (GPa)", 0.00980665, None), ("y", 1, "hardness")]
)
def test_the_target_alloys_column_may_have_another_name_or_unit(domains, quick_adapt, name, scale, column):
    source, target = (domain.table[["formula", "hardness"]] for domain in domains)
    content = source[["formula"]].assign(**{name: source.hardness * scale}).to_csv(index=False).encode()
    result = heacore.adapt(
        heacore.read_dataset(content), target, name, target_column=column, preset=quick_adapt
    )
    assert result.tables["held_out"].observed.tolist() == pytest.approx((target.hardness * scale).tolist())
