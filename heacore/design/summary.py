"""What is known of one alloy, as a Result to report."""

from collections.abc import Sequence

import pandas as pd

from heacore.chemistry.alloys import Alloys
from heacore.chemistry.descriptors import descriptors
from heacore.chemistry.rules import empirical_rules
from heacore.design.measured import nearest_measured
from heacore.design.recipe import weigh_out
from heacore.design.sweeps import sweep
from heacore.model import Model, Result
from heacore.model.model import predictions
from heacore.workbench.labels import measure


def alloy_summary(alloy: Alloys, models: Sequence[Model], ingot: float = 20, element: str = "") -> Result:
    """Gather predictions, rules, masses and nearby measurements; sweep an element, or the scarcest."""
    predicted, amounts = predictions(models, alloy), alloy.amounts()[0]
    element = element or min(amounts, key=lambda symbol: amounts[symbol])
    tables = {"predictions": predicted, "descriptors": descriptors(alloy), "rules": empirical_rules(alloy)}
    tables["weigh_out"] = weigh_out(alloy, ingot)
    for model in models:
        tables[f"nearest {model.target}"] = nearest_measured(model, alloy)
        tables[f"scores {model.target}"] = model.card["scores"]
        if set(amounts) - {element}:
            tables[f"sweep {model.target}"] = sweep(model, alloy, element)
    settings = {"formula": alloy.formulas(4)[0], "ingot_g": ingot, "swept_element": element}
    settings |= {"swept_at": 100 * amounts.get(element, 0), **describe_models(models)}
    return Result("alloy", tables, settings, [_statement(model, predicted.iloc[0]) for model in models])


def describe_models(models: Sequence[Model]) -> dict[str, object]:
    return {
        "builtin": any(model.card.get("builtin") for model in models),
        "models": {model.target: f"{model.card['method']}, on {model.card['data']}" for model in models},
        "units": {model.target: model.unit for model in models},
        "limits": list(dict.fromkeys(limit for model in models for limit in model.card["limits"])),
    }


def _statement(model: Model, row: pd.Series) -> str:
    name, value = model.target, row[model.target]
    if model.classes:
        text = f"{value} with probability {row[f'{name}_p_{value}']:.2f} (90% set: {row[f'{name}_set']})"
    else:
        low, high = measure(row[f"{name}_low"]), measure(row[f"{name}_high"])
        text = f"{measure(value, model.unit)} (90% interval {low} to {high})"
    warning = "" if row[f"{name}_in_domain"] else f" Outside the data: {row[f'{name}_domain_reason']}"
    return f"The predicted {name} is {text}.{warning}"
