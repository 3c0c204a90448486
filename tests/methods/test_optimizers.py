import numpy as np
import pytest

from heacore.methods.amwo.optimizers import AdaptiveWalrus, DifferentialEvolution, Walrus

OPTIMIZERS = [Walrus, AdaptiveWalrus, DifferentialEvolution]
BOX = np.full(10, -100.0), np.full(10, 100.0)


def run(kind, fitness, seed=0, box=BOX, iterations=100, **options):
    optimizer = kind(fitness, box, np.random.default_rng(seed), iterations=iterations, **options)
    for _ in range(iterations):
        optimizer.step()
    return optimizer


def sphere(centre):
    return lambda x: -((x - centre) ** 2).sum(axis=1)


@pytest.mark.parametrize("kind", OPTIMIZERS)
def test_finds_a_shifted_optimum(kind):
    centres = np.random.default_rng(1).uniform(-80, 80, (7, 10))
    errors = [-run(kind, sphere(centre), seed).leader_scores[0] for seed, centre in enumerate(centres)]
    assert np.median(errors) < 20  # The best of 4,000 random points is off by several thousand.


@pytest.mark.parametrize("kind", OPTIMIZERS)
def test_translating_box_and_objective_together_changes_nothing(kind):
    here = run(kind, sphere(7), iterations=12)
    there = run(kind, sphere(1007), box=(BOX[0] + 1000, BOX[1] + 1000), iterations=12)
    assert there.leaders[0] - 1000 == pytest.approx(here.leaders[0], abs=1e-6)


def test_printed_rules_favour_the_origin():
    at_origin, shifted = (-run(Walrus, sphere(c), printed=True).leader_scores[0] for c in (0, 60))
    assert at_origin < 1e-10 < shifted


@pytest.mark.parametrize("kind", OPTIMIZERS)
def test_budgets_are_equal_and_stay_in_the_box(kind):
    seen = []
    run(kind, lambda x: seen.append(x.copy()) or sphere(99)(x))
    assert np.vstack(seen).shape == (4000, 10)
    assert np.abs(seen).max() <= 100


def test_stagnation_forces_migration_and_latches_as_published():
    def migrations(kind, **options):
        return np.mean(
            [run(kind, lambda x: np.ones(len(x)), seed, **options).migrations for seed in range(8)]
        )

    assert migrations(Walrus) < 30 < migrations(AdaptiveWalrus, printed=True) <= 50
    assert migrations(AdaptiveWalrus) > 50  # To the end of the search.
