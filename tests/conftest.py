from pathlib import Path

import pytest
from hypothesis import settings

import heacore
from heacore.methods.adaptation.settings import Settings as AdaptSettings
from heacore.methods.amwo.settings import Settings as PhaseSettings

settings.register_profile("quick", derandomize=True, max_examples=150, deadline=None, database=None)
settings.load_profile("quick")

OUTSIDE = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HEACORE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def outside():
    if not OUTSIDE.is_dir():
        pytest.skip("The third-party sample files are not redistributed with the project.")
    return OUTSIDE


@pytest.fixture(scope="session")
def phases():
    return heacore.reference_dataset("D3 stand-in")


@pytest.fixture(scope="session")
def hardness():
    return heacore.reference_dataset("Hardness, as-cast")[slice(None, None, 3)]


@pytest.fixture(scope="session")
def quick_phase():
    return PhaseSettings(bags=8, slots=3, trees=4, meta_samples=40, population=12, iterations=14, repeats=2)


@pytest.fixture(scope="session")
def quick_adapt():
    return AdaptSettings(population=40, generations=3, generators=1, holdouts=0, trees=5)


@pytest.fixture(scope="session")
def domains(hardness):
    return heacore.split_dataset(hardness, with_elements=["Hf"])


@pytest.fixture(scope="session")
def results(phases, hardness, domains, quick_phase, quick_adapt):
    """One result of every kind that holds a model."""
    return {
        "classes": heacore.train(phases, "phase"),
        "numbers": heacore.train(hardness, "hardness"),
        "mtl-amwo": heacore.train(phases, "phase", "mtl-amwo", preset=quick_phase, history=[]),
        "adapt": heacore.adapt(*domains, preset=quick_adapt, holdouts=2),
    }
