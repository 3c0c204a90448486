"""Named rules for screening reduced-activation alloys.

What counts as reduced-activation depends on the neutron spectrum and the waste rule, so these are
a first screen, not an activation calculation.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from heacore.chemistry.alloys import Alloys
from heacore.errors import InputError


@dataclass(frozen=True, kw_only=True)
class ActivationRule:
    """Elements that are allowed (all, if none are listed) or barred, and caps in at%."""

    basis: str = ""
    allowed: tuple[str, ...] = ()
    barred: tuple[str, ...] = ()
    caps: Mapping[str, float | None] = field(default_factory=dict)

    def limit(self, symbol: str) -> float:
        """Return the most of an element that passes, in at%."""
        if symbol in self.barred or (self.allowed and symbol not in self.allowed):
            return 0
        return 100 if (cap := self.caps.get(symbol)) is None else cap

    def allows(self, alloys: Alloys) -> np.ndarray:
        limits = np.array([self.limit(symbol) for symbol in alloys.elements])
        return (100 * alloys.fractions <= limits + 1e-9).all(axis=1)


COMMON = "common"
ACTIVATION_PRESETS = {
    COMMON: ActivationRule(
        allowed=("Ti", "V", "Cr", "Mn", "Fe", "Ta", "W", "Zr", "Hf", "Si", "Y", "C"),
        basis="The elements usual in papers on reduced-activation alloys.",
    ),
    "strict": ActivationRule(
        allowed=("Ti", "V", "Cr", "Mn", "Fe", "Ta", "W", "Zr"),
        basis="The usual elements without Hf, Si, Y and C, which only some authors admit.",
    ),
    "shallow-burial": ActivationRule(
        barred=("Nb", "Mo", "Ag", "Gd", "Tb", "Ho"),
        caps=dict.fromkeys(("Al", "Si", "Ni", "Zr", "Ta", "W")),
        basis="After Fetter, Cheng and Mann's study of US Class C waste. It also caps Al, Si, Ni, Zr, Ta "
        "and W between 0.1 and 10%; we do not have the single values, so enter your own.",
    ),
}


def activation_rule(rule: str | ActivationRule | None) -> ActivationRule:
    """Accept a preset's name or a rule; None allows everything."""
    if not isinstance(rule, str):
        return rule or ActivationRule()
    if rule not in ACTIVATION_PRESETS:
        names = ", ".join(ACTIVATION_PRESETS)
        raise InputError(f"There is no activation preset '{rule}'. Choose from: {names}.")
    return ACTIVATION_PRESETS[rule]
