from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import heacore
from heacore import InputError
from heacore.chemistry.alloys import Alloys
from heacore.data.dataset import Dataset
from heacore.data.target import Target
from heacore.methods.amwo.ensemble import Bags, Validator, decode
from heacore.methods.amwo.history import seeded_library
from heacore.methods.amwo.settings import PRESETS
from heacore.methods.amwo.train import Partition, train_mtl_amwo
from heacore.workbench.workspace.library import load_library


def draw(phases, settings):
    return Bags.draw(
        Target.of(phases, "phase"), np.arange(0, len(phases), 2), settings, np.random.default_rng(0)
    )


def test_underbagging_is_balanced_and_ordered_by_size_mismatch(phases):
    bags = draw(phases, PRESETS["as-published"])
    rows, _ = bags.members(0)
    assert set(np.bincount(bags.classes[rows])) == {np.bincount(bags.classes[bags.rows]).min()}
    assert set(rows) <= set(bags.rows)
    assert (np.diff(bags.statistics()[:, 2]) >= 0).all()


def test_a_walrus_never_uses_a_bag_twice():
    assert decode(np.ones((1, 20)), PRESETS["as-published"])[0, :, 0].tolist() == [0, 1, 2, 3, 29]


def test_cached_fitness_equals_training_the_trees(phases, quick_phase):
    bags, rows = draw(phases, quick_phase), np.arange(1, len(phases), 2)
    walruses = np.random.default_rng(1).random((6, 12))
    walruses[:, 1::4] = 1  # At full depth the trees are the very same.
    measure = Validator(bags, rows)
    guesses = [
        bags.fit(slots, bags.rows).predictors[0](bags.features[rows]).argmax(axis=1)
        for slots in decode(walruses, quick_phase)
    ]
    assert measure(walruses) == pytest.approx((np.array(guesses) == bags.classes[rows]) @ measure.weights)


@pytest.mark.parametrize("preset", PRESETS)
def test_test_rows_cannot_influence_the_chosen_model(phases, quick_phase, preset):
    strategies = {name: getattr(PRESETS[preset], name) for name in ("inputs", "bagging", "fitness", "rules")}
    settings = replace(quick_phase, **strategies, feature_counts=(2, 4))
    test = Partition.of(Target.of(phases, "phase"), 0).test
    spoiled = phases.table.copy()
    spoiled.loc[test, "phase"] = spoiled.phase[test].to_numpy()[::-1]
    spoiled.loc[test, "formula"] = [f"Ag{i + 1}Au30Pd20Pt10" for i in range(len(test))]
    (clean, entry), (other, _) = (
        train_mtl_amwo(Target.of(t, "phase"), settings, [], test=test) for t in (phases.table, spoiled)
    )
    for name in ("ensemble", "convergence", "meta_learner"):
        pd.testing.assert_frame_equal(clean.tables[name], other.tables[name])
    assert clean.model.output.sharpness == other.model.output.sharpness
    assert not clean.scores.accuracy.equals(other.scores.accuracy)
    assert not Alloys.parse(entry.formulas).isin(phases.alloys[test]).any()


@pytest.mark.parametrize("preset", PRESETS)
def test_first_run_transfers_from_the_seeded_library(phases, preset):
    result = heacore.train(
        phases, "phase", "mtl-amwo", preset=replace(PRESETS[preset], repeats=1, iterations=15)
    )
    transfer = result.tables["transfer"].set_index("method")
    assert transfer.replaced[["MTL-AMWO", "MTL-WO"]].between(4, 20).all()
    assert transfer.replaced["M-FNAS (DE)"] == 0
    assert transfer.history["MTL-AMWO"] != phases.name  # That history has seen the test alloys.
    assert (
        result.tables["convergence"]
        .groupby("method")
        .best.apply(lambda b: b.is_monotonic_increasing and len(b) == 15)
        .all()
    )


def test_library_grows_repeats_agree_and_damage_is_reported(phases, quick_phase, home):
    first, again = (heacore.train(phases, "phase", "mtl-amwo", preset=quick_phase) for _ in range(2))
    pd.testing.assert_frame_equal(first.tables["convergence"], again.tables["convergence"])
    assert len(load_library()[0]) == len(seeded_library()) + 1

    others = heacore.reference_dataset("D4 stand-in")
    others = others[~others.alloys.isin(phases.alloys)]
    options = {"method": "mtl-amwo", "preset": quick_phase, "skip_rare_classes": True}
    assert heacore.train(others, "phase", **options).tables["transfer"].history[0] == phases.name

    path = home / "history" / f"{first.settings['history_entry']}.json"
    path.write_bytes(path.read_bytes()[:200])
    assert any("damaged" in finding for finding in heacore.train(others, "phase", **options).findings)


@pytest.mark.parametrize(
    ("change", "target", "message"),
    [
        (lambda t: t.assign(phase="SS"), "phase", "only one class"),
        (lambda t: t.assign(phase=["rare", *t.phase[1:]]), "phase", "too small to split: rare has 1"),
        (lambda t: t.drop(columns="phase"), "phase", "no column 'phase'"),
        (lambda t: t.assign(formula=["CoCrXx", *t.formula[1:]]), "phase", "unknown element"),
        (lambda t: t.head(0), "phase", "Too few alloys"),
        (lambda t: t, "source_row", "numeric"),
    ],
)
def test_bad_input_names_the_cause(phases, change, target, message):
    with pytest.raises(InputError, match=message):
        heacore.train(change(phases.table), target, "mtl-amwo")


def test_the_smallest_usable_table_trains(phases, quick_phase):
    table = phases.table.groupby("phase").head(3)
    result = heacore.train(Dataset.of(table), "phase", "mtl-amwo", preset=quick_phase)
    assert sorted(result.model.classes) == sorted(table.phase.unique())
