"""Phases and properties of high-entropy alloys. Names load on first use, to keep start-up quick."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

_MODULES = {
    "AmbiguityError": "errors",
    "Dataset": "data.dataset",
    "InputError": "errors",
    "Model": "model.model",
    "Result": "model.result",
    "adapt": "methods.adaptation.train",
    "cluster": "parallel",
    "describe": "data.inputs",
    "explain": "design.explanation",
    "find_reports": "data.literature",
    "fractions": "data.inputs",
    "load_model": "model.storage",
    "load_result": "results",
    "predict": "model.builtin",
    "report_html": "workbench.export.report",
    "read_dataset": "data.reading",
    "reference_dataset": "data.reference",
    "screen": "design.screening",
    "split_dataset": "methods.adaptation.domains",
    "stability": "model.stability",
    "suggest": "design.experiments",
    "train": "workbench.training",
}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'heacore' has no attribute '{name}'")
    return getattr(import_module(f"heacore.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
