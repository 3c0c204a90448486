"""An alloy's own measurements, in words."""

from collections import Counter
from typing import Any

import pandas as pd

from heacore.data.properties import measure
from heacore.data.reference import MODEL_EXTRACTED
from heacore.data.samples import Samples
from heacore.design.measured import own_reports
from heacore.model.model import Model
from heacore.workbench.labels import condition_in_words


def reports_in_words(model: Model, sample: Samples) -> list[str]:
    """Return reports such as "FCC (cast)": those nearest to the sample's conditions, then the commonest."""
    reports = own_reports(model, sample.alloys)
    counts = Counter(_in_words(model, report) for report in reports)
    reports.sort(key=lambda report: (_mismatch(model, report, sample), -counts[_in_words(model, report)]))
    return list(dict.fromkeys(_in_words(model, report) for report in reports))


def _mismatch(model: Model, report: dict[str, Any], sample: Samples) -> float:
    total = 0.0
    for condition in model.conditions:
        theirs = report.get(condition.name, condition.default)
        ours = condition.values(sample)[0]
        total += (
            0.1 * (theirs != ours)
            if condition.levels
            else abs(theirs - ours) / (condition.high - condition.low)
        )
    return total


def _in_words(model: Model, report: dict[str, Any]) -> str:
    value = report[model.target]
    text = str(report.get("label", value)) if model.classes else measure(value, model.unit)
    text += " or more" * bool(report.get("stopped"))
    names = dict.fromkeys([*(condition.name for condition in model.conditions), "processing"])
    details = [condition_in_words(name, report[name]) for name in names if pd.notna(report.get(name))]
    details += ["model-labelled"] * (report.get("source") == MODEL_EXTRACTED)
    return f"{text} ({', '.join(details)})" if details else text
