"""What is known of one alloy, as a result to report."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import pandas as pd

from heacore.chemistry.descriptors import descriptors
from heacore.chemistry.melt import Prices, melt_warnings
from heacore.chemistry.phases import PHASE_WORDS
from heacore.chemistry.rules import empirical_rules
from heacore.data.properties import measure
from heacore.data.samples import Samples
from heacore.design.measured import nearest_measured
from heacore.design.recipe import weigh_out
from heacore.design.risks import force_curves, main_risk, stable_window
from heacore.design.sweeps import condition_sweep, sweep
from heacore.model.model import Model, predictions
from heacore.model.result import Result
from heacore.model.stability import Stability, lacking


@dataclass(frozen=True)
class Basis:
    """The models behind some predictions, by target, and the conditions that they took."""

    builtin: bool
    models: dict[str, str]
    units: dict[str, str]
    limits: list[str]
    conditions: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, models: Sequence[Model], sample: Samples) -> Self:
        taken = {c.name: c.values(sample).tolist()[0] for model in models for c in model.conditions}
        return cls(
            any(model.card.builtin for model in models),
            {model.target: f"{model.card.method}, on {model.card.data}" for model in models},
            {model.target: model.unit for model in models},
            list(dict.fromkeys(limit for model in models for limit in model.card.limits)),
            {name: values.tolist()[0] for name, values in sample.conditions.items()} | taken,
        )


@dataclass(frozen=True, kw_only=True, repr=False)
class AlloySummary(Result):
    """`nearest`, `scores`, `sweep` and `heating` hold a table for each target."""

    kind = "alloy"

    formula: str
    ingot_g: float
    swept_element: str
    swept_at: float
    basis: Basis
    predictions: pd.DataFrame
    descriptors: pd.DataFrame
    rules: pd.DataFrame
    weigh_out: pd.DataFrame
    nearest: dict[str, pd.DataFrame]
    scores: dict[str, pd.DataFrame]
    sweep: dict[str, pd.DataFrame]
    heating: dict[str, pd.DataFrame] = field(default_factory=dict)
    forces: pd.DataFrame | None = None

    @property
    def units(self) -> dict[str, str]:
        return self.basis.units


def alloy_summary(
    sample: Samples,
    models: Sequence[Model],
    ingot: float = 20,
    element: str = "",
    prices: Prices | None = None,
) -> AlloySummary:
    """Gather predictions, rules, masses and nearby measurements; sweep an element, or the scarcest."""
    alloy = sample.alloys
    amounts = alloy.amounts()[0]
    element = element or min(amounts, key=lambda symbol: amounts[symbol])
    stability = Stability(sample)
    known = not lacking(alloy)
    risks = [f"Main risk: {main_risk(sample, models)}.", *[stable_window(stability)] * known]
    risks += [f"In melting, {warning}." for warning in melt_warnings(alloy) if warning]
    return AlloySummary(
        formula=alloy.formulas(4)[0],
        ingot_g=ingot,
        swept_element=element,
        swept_at=100 * amounts.get(element, 0),
        basis=Basis.of(models, sample),
        predictions=predictions(models, sample),
        descriptors=descriptors(alloy, prices),
        rules=empirical_rules(alloy),
        weigh_out=weigh_out(alloy, ingot),
        nearest={model.target: nearest_measured(model, alloy) for model in models},
        scores={model.target: model.card.scores for model in models},
        sweep={model.target: sweep(model, sample, element) for model in models if set(amounts) - {element}},
        heating={
            m.target: condition_sweep(m, sample, c)
            for m in models
            for c in m.conditions
            if c.name == "temperature"
        },
        forces=force_curves(stability) if known else None,
        findings=[*(_statement(model, sample) for model in models), *risks],
    )


def _statement(model: Model, sample: Samples) -> str:
    prediction = model(sample)
    value, reason = prediction.value[0], prediction.reason[0]
    if model.training.is_forms:
        chances = ", ".join(f"{PHASE_WORDS[name]} {p[0]:.2f}" for name, p in prediction.probabilities.items())
        return f"The probabilities of the named phases are {chances}."
    if prediction.sets is not None:
        text = (
            f"{value} with probability {prediction.probabilities[value][0]:.2f} (90% set: "
            f"{prediction.sets[0]})"
        )
    else:
        low, high = (measure(end[0]) for end in prediction.interval)
        text = f"{measure(value, model.unit)} (90% interval {low} to {high})"
        text += "".join(
            f"; P({label.replace('_', ' ')}%) = {p[0]:.2f}" for label, p in prediction.probabilities.items()
        )
    return f"The predicted {model.target} is {text}." + f" Outside the data: {reason}" * bool(reason)
