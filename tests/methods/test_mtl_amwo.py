from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import heacore
from heacore import InputError
from heacore.chemistry.alloys import Alloys
from heacore.data.dataset import Dataset
from heacore.data.target import Target
from heacore.methods.amwo.bags import Bags
from heacore.methods.amwo.ensemble import decode
from heacore.methods.amwo.history import seeded_library
from heacore.methods.amwo.learners import Learners
from heacore.methods.amwo.meta import MetaLearner
from heacore.methods.amwo.search import METHODS, Search, fittest
from heacore.methods.amwo.settings import PRESETS
from heacore.methods.amwo.train import train_mtl_amwo
from heacore.stats import grouped_folds
from heacore.workbench.workspace.library import load_library


def bags_of(phases, **sizes):
    return Bags(
        Target.of(phases, "phase"), np.arange(0, len(phases), 2), replace(PRESETS["as-published"], **sizes), 0
    )


def test_underbagging_is_balanced_and_ordered_by_size_mismatch(phases):
    bags = bags_of(phases)
    rows = bags.members(0, bags.train)
    assert set(np.bincount(bags.classes[rows])) == {np.bincount(bags.classes[bags.train]).min()}
    assert set(rows) <= set(bags.train)
    assert (np.diff(bags.statistics[:, 2]) >= 0).all()


def test_a_walrus_never_uses_a_bag_twice():
    assert decode(np.ones((1, 20)), (30, 25, 5, 5))[0, :, 0].tolist() == [0, 1, 2, 3, 29]


def test_as_published_each_optimizer_returns_its_own_optimum(phases):
    bags = bags_of(phases, meta_samples=40, iterations=12)
    meta = MetaLearner(bags, np.random.default_rng(0))
    chosen = set()
    for method in METHODS.values():
        search = Search(method, meta, [], [0])
        for _ in range(12):
            search.step()
        assert np.array_equal(fittest([search]), decode(search.optimizer.leaders[:1], bags.levels))
        chosen.add(fittest([search]).tobytes())
    assert len(chosen) > 2


def test_out_of_bag_votes_do_not_know_their_own_labels(phases, quick_phase):
    shuffled = phases.table.assign(phase=np.random.default_rng(0).permutation(phases.table.phase))
    pool = Learners(Target.of(shuffled, "phase"), np.arange(len(phases)), quick_phase, 0)
    assert sorted(pool.rows) == list(range(len(phases)))
    assert pool.statistics[:, 1].mean() < 1 / shuffled.phase.nunique() + 0.1


@pytest.mark.parametrize("preset", PRESETS)
def test_test_rows_cannot_influence_the_chosen_model(phases, quick_phase, preset):
    strategies = {name: getattr(PRESETS[preset], name) for name in ("pool", "fitness", "rules")}
    settings = replace(quick_phase, **strategies, feature_counts=(2, 4))
    test = grouped_folds(phases.alloys.groups(), 5, 0, phases.table.phase.to_numpy())[0][1]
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
