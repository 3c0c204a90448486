"""The same results for any number of workers, and on a cluster."""

import pandas as pd
import pytest
from distributed import LocalCluster

import heacore


@pytest.fixture
def work(hardness, phases, domains, quick_phase, quick_adapt):
    return lambda: [
        heacore.train(hardness[slice(40)], "hardness").tables["held_out"],
        heacore.train(phases, "phase", "mtl-amwo", preset=quick_phase, history=[]).tables["convergence"],
        heacore.adapt(domains[0], ["HfNbTiZr"], preset=quick_adapt).tables["predictions"],
        heacore.screen("Co,Cr,Fe,Ni,Al,Ti", count=(4, 5)),
    ]


def test_workers_and_clusters_change_nothing(work, monkeypatch):
    monkeypatch.setenv("HEACORE_WORKERS", "1")
    expected = work()
    monkeypatch.setenv("HEACORE_WORKERS", "3")
    several = work()
    options = {"n_workers": 1, "threads_per_worker": 2, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as local, heacore.cluster(local.scheduler_address):
        remote = work()
        assert local.scheduler.n_tasks > 20
    for one, many, far in zip(expected, several, remote, strict=True):
        pd.testing.assert_frame_equal(one, many)
        pd.testing.assert_frame_equal(one, far)


@pytest.mark.parametrize("workers", ["0", "many"])
def test_a_bad_number_of_workers_is_named(workers, monkeypatch):
    monkeypatch.setenv("HEACORE_WORKERS", workers)
    with pytest.raises(heacore.InputError, match="HEACORE_WORKERS"):
        heacore.screen("Ti,V,Cr")
