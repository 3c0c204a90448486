import numpy as np
import pytest
from sklearn.datasets import load_iris, make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score

from benchmarks.density_peaks import density_peaks
from heacore.methods.amwo.brdpc import brdpc
from heacore.methods.amwo.transfer import Match, Representatives, best_match, transferred
from heacore.stats import mmd

CENTRES = [[0, 0], [10, 0], [0, 14]]


@pytest.mark.parametrize(
    ("data", "clusters", "least"),
    [
        (make_blobs([150, 40, 40], centers=CENTRES, cluster_std=[0.3, 1, 1.5], random_state=0), None, 0.99),
        (make_blobs(40, 20, centers=3, random_state=0), None, 0.99),
        (make_moons(200, noise=0.04, random_state=0), 2, 0.99),
        (load_iris(return_X_y=True), 3, 0.7),
    ],
)
def test_brdpc_recovers_known_clusters(data, clusters, least):
    assert adjusted_rand_score(data[1], brdpc(data[0], clusters)) >= least


def test_plain_density_peaks_recovers_even_blobs():
    points, labels = make_blobs(150, centers=CENTRES, random_state=0)
    assert adjusted_rand_score(labels, density_peaks(points, 3)) == 1


def test_identical_points_form_one_cluster():
    assert brdpc(np.ones((10, 3))).tolist() == [0] * 10


def test_mmd_of_two_points_has_its_closed_form():
    assert mmd(np.array([[0.0]]), np.array([[2.0]]), width=1) == pytest.approx(2 - 2 * np.exp(-2))


def test_the_history_from_the_same_distribution_is_matched():
    rng = np.random.default_rng(0)
    match = best_match(rng.normal(size=(40, 6)), [rng.normal(shift, size=(40, 6)) for shift in (3, 0, -5)])
    assert match.index == 1
    assert 0.5 < match.similarity <= 1


def test_between_a_tenth_and_half_are_replaced():
    assert [Match(0, s, np.zeros(0)).replacements(40) for s in (0, 0.5, 1, 14.5)] == [4, 12, 20, 20]


def test_transfer_approaches_the_source_unless_as_published():
    ours, theirs, rng = np.ones((5000, 1)), np.zeros((5000, 1)), np.random.default_rng(0)
    assert np.mean(transferred(ours, theirs, rng) ** 2) == pytest.approx(0.25, rel=0.1)
    assert np.mean(transferred(ours, theirs, rng, printed=True) ** 2) == pytest.approx(2, rel=0.1)


def test_representatives_follow_the_papers_four_cases():
    best = Representatives(np.array([[0.0], [0.5], [10]]), np.array([5.0, 1, 3]), np.array([0, 0, 1]))
    best.update(np.array([[1.0], [9], [-50]]), np.array([6.0, 2, 4]))
    assert best.positions.ravel().tolist() == [1, 10]
    best.update(np.array([[-50.0]]), np.array([7.0]))
    assert best.positions.ravel().tolist() == [1, -50]
