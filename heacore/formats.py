"""Bring documents of an earlier format up to date. This is the only place that knows of them."""

from typing import Any

import pandas as pd

Document = dict[str, Any]

_TAGS = {
    "Dataset": "dataset",
    "Alloys": "alloys",
    "ElementTable": "elements",
    "Expression": "expression",
    "Scaling": "scaling",
    "ClassOutput": "classes",
    "NumericOutput": "numbers",
    "Forest": "forest",
    "Kernel": "kernel",
    "Linear": "linear",
    "Neighbours": "neighbours",
}
_ADDED: dict[str, Document] = {
    "Dataset": {"filters": []},
    "ClassOutput": {"reach": 0},
    "NumericOutput": {"stretch": 0, "aim": 0.9},
}
_DEFAULT: dict[str, Document] = {"mtl-amwo": {"pool": "bags", "averaged": 1}, "adapt": {"learner": "trend"}}
_AS_PUBLISHED: dict[str, Document] = {
    "mtl-amwo": {"fitness": "estimated", "rules": "printed"},
    "adapt": {"inputs": "paper", "expressions": "free", "learner": "regressor"},
}


def upgraded(document: Document, version: int) -> Document:
    if version > 1:
        return document
    if "model" in document:
        return document | {"model": _model(_tagged(document["model"]))}
    if "dataset" in document:
        return _tagged(document)
    if "tables" in document:
        return document | {"settings": _settings(document["kind"], dict(document["settings"]))}
    return document


def _tagged(value: Any) -> Any:
    """Format 1 named each object's class."""
    if isinstance(value, list):
        return list(map(_tagged, value))
    if not isinstance(value, dict):
        return value
    items = {key: _tagged(item) for key, item in value.items()}
    if (name := items.pop("__type__", "Model")) != "Model":
        items |= {"__tag__": _TAGS[name]} | _ADDED.get(name, {})
    return items


def _model(old: Document) -> Document:
    target = {"name": old["target"], "data": old["training"], "unit": old["unit"], "conditions": []}
    fit = {name: old[name] for name in ("features", "predictors", "expressions", "elements")}
    return {
        "__tag__": "model",
        "training": {"__tag__": "target", **target},
        "fit": {"__tag__": "fit", "conditions": [], "energies": None, "passed": [], **fit},
        "output": old["output"],
        "card": {"__tag__": "card", "data": "", "scores": pd.DataFrame(), "limits": [], "builtin": False}
        | old["card"],
    }


def _settings(kind: str, settings: Document) -> Document:
    settings |= _DEFAULT.get(kind, {})
    if kind in _AS_PUBLISHED and settings.pop("as_published"):
        settings |= {"preset": "as-published", **_AS_PUBLISHED[kind]}
    if kind == "explain":
        settings["method"] = settings.pop("model")
    return settings
