"""A run's title, which says its data, row filter, units, rules and preset."""

from typing import Any

from heacore.design.space import Space
from heacore.workbench.labels import described, in_sentence, label, with_unit

Settings = dict[str, Any]


def quantity(settings: Settings) -> str:
    return with_unit(settings["target"], settings.get("unit", ""))


def source(settings: Settings) -> str:
    return described(settings["dataset"], settings.get("filters", ()))


def goals(settings: Settings) -> str:
    return " and ".join(
        f"{'highest' if sign > 0 else 'lowest'} {in_sentence(label(name, settings['units'].get(name)))}"
        for name, sign in settings["objectives"].items()
    )


def limits(settings: Settings) -> str:
    """Return a search's constraints, ranges and activation rule as a clause."""
    words = [*settings["require"], *Space.recorded(settings).limits_in_words]
    return f", subject to {', '.join(words)}" if words else ""


def title(kind: str, settings: Settings) -> str:
    preset = " (as published)" if settings.get("as_published") else ""
    match kind:
        case "auto":
            pooled = ", with the reference alloys" if settings.get("pooled_rows") else ""
            return f"Model of {quantity(settings)} on {source(settings)}{pooled}"
        case "mtl-amwo":
            return f"MTL-AMWO{preset} for {quantity(settings)} on {source(settings)}"
        case "adapt":
            target = described(settings["target_alloys"], settings.get("target_filters", ()))
            return f"Adaptation{preset} of {quantity(settings)} to {target}, from {source(settings)}"
        case "screen":
            palette = "-".join(Space.recorded(settings).searched)
            return f"Search of {palette} for {goals(settings)}{limits(settings)}"
        case "explain":
            return f"Explanation of {quantity(settings)}"
        case "alloy":
            return f"Alloy {settings['formula']}"
    return f"Model of {quantity(settings)}"
