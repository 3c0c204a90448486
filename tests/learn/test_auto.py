import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier

import heacore
from heacore import InputError
from heacore.learn import validation
from heacore.model.predictors import Forest
from heacore.stats import conformal_quantile, grouped_folds


def test_exported_trees_predict_as_scikit_learn_does():
    rng = np.random.default_rng(0)
    known, new = rng.normal(size=(2, 300, 4))
    forest = RandomForestClassifier(20, random_state=0).fit(known, rng.integers(3, size=300))
    assert Forest.from_trees(forest.estimators_, 1 / 20)(new) == pytest.approx(forest.predict_proba(new))


def test_folds_keep_groups_together_and_spread_a_rare_class():
    groups, labels = np.arange(100) // 2, np.where(np.arange(100) < 10, "rare", "common")
    folds = grouped_folds(groups, 5, 0, labels)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(100))
    assert all(
        not set(groups[train]) & set(groups[test]) and (labels[test] == "rare").sum() == 2
        for train, test in folds
    )


def test_conformal_quantile_takes_the_finite_sample_rank():
    assert conformal_quantile(np.arange(1.0, 20)) == 18


@pytest.mark.parametrize(("name", "metric", "sign"), [("classes", "accuracy", 1), ("numbers", "mae", -1)])
def test_scores_stand_beside_baselines_and_intervals_cover(results, name, metric, sign):
    scores = results[name].scores.query("test == 'new element systems'").set_index("model")
    assert sign * scores[metric]["This model"] > sign * scores[metric]["Constant guess"]
    assert "Forest on five descriptors" in scores.index
    assert 0.83 < scores.coverage["This model"] < 0.99


def test_noise_gets_no_credit_even_when_every_row_is_repeated(hardness):
    table = pd.DataFrame(
        {"formula": hardness.table.formula, "noise": np.random.default_rng(0).normal(size=len(hardness))}
    )
    assert heacore.train(pd.concat([table, table]), "noise").scores.r2.max() < 0.1


def test_any_labels_are_learned_from_the_given_rows_alone(hardness):
    table = hardness.table.assign(grade=np.where(hardness.table.hardness > 450, "<b>hard</b>", "NA"))
    model = heacore.train(table, "Grade").model
    assert (sorted(model.classes), len(model.training)) == (["<b>hard</b>", "NA"], len(table))


def test_held_out_alloys_and_systems_leave_the_pool(hardness, monkeypatch):
    folds, hold_out = [], validation._hold_out
    monkeypatch.setattr(validation, "_hold_out", lambda *task: folds.append(task[1:4]) or hold_out(*task))
    result = heacore.train(hardness[slice(40)], "hardness", pool=True)
    assert len(result.model.training) > 300
    alloys = folds[0][0].alloys
    assert all(not alloys[train].isin(alloys[test]).any() and test.max() < 40 for _, train, test in folds)
    systems = alloys.systems()
    assert sum(not set(systems[train]) & set(systems[test]) for _, train, test in folds) >= 5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "magic"}, "no method"),
        ({"seed": -1}, "seed"),
        ({"target": "yield_strength", "pool": True}, "pooled only"),
    ],
)
def test_bad_options(hardness, options, message):
    with pytest.raises(InputError, match=message):
        heacore.train(hardness, **{"target": "hardness"} | options)
