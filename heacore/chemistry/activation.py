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
    """Elements that are allowed (all, if None) or barred, and caps in at%."""

    name: str = "own"
    basis: str = ""
    allowed: tuple[str, ...] | None = None
    barred: tuple[str, ...] = ()
    caps: Mapping[str, float] = field(default_factory=dict)

    def __str__(self) -> str:
        parts = [f"only {' '.join(self.allowed)}"] if self.allowed else []
        parts += [f"no {' '.join(self.barred)}"] if self.barred else []
        parts += [f"{symbol} at most {cap:g} at%" for symbol, cap in self.caps.items()]
        return f"the {self.name} activation rule ({'; '.join(parts) or 'no limits'})"

    def limit(self, symbol: str) -> float:
        """Return the most of an element that passes, in at%."""
        if symbol in self.barred or (self.allowed is not None and symbol not in self.allowed):
            return 0
        return self.caps.get(symbol, 100)

    def allows(self, alloys: Alloys) -> np.ndarray:
        limits = np.array([self.limit(symbol) for symbol in alloys.elements])
        return (100 * alloys.fractions <= limits + 1e-9).all(axis=1)


COMMON = "common"
ACTIVATION_PRESETS = {
    COMMON: ActivationRule(
        name=COMMON,
        allowed=("Ti", "V", "Cr", "Mn", "Fe", "Ta", "W", "Zr", "Hf", "Si", "Y", "C"),
        basis="The elements usual in papers on reduced-activation alloys.",
    ),
    "strict": ActivationRule(
        name="strict",
        allowed=("Ti", "V", "Cr", "Mn", "Fe", "Ta", "W", "Zr"),
        basis="The usual elements without Hf, Si, Y and C, which only some authors admit.",
    ),
    "shallow-burial": ActivationRule(
        name="shallow-burial",
        barred=("Nb", "Mo", "Ag", "Gd", "Tb", "Ho"),
        caps=dict.fromkeys(("Al", "Si", "Ni", "Zr", "Ta", "W"), 10),
        basis="After Fetter, Cheng and Mann's study of US Class C waste. It also caps Al, Si, Ni, Zr, Ta "
        "and W between 0.1 and 10%; we do not have the single values, so each cap is the loosest, 10 at%.",
    ),
}


def activation_rule(rule: str | ActivationRule | None) -> ActivationRule:
    """Accept a preset's name or a rule; None allows everything."""
    if isinstance(rule, ActivationRule) and rule.allowed == ():
        raise InputError("The activation rule allows no element. Add some, or choose no rule.")
    if not isinstance(rule, str):
        return rule or ActivationRule()
    if rule not in ACTIVATION_PRESETS:
        names = ", ".join(ACTIVATION_PRESETS)
        raise InputError(f"There is no activation preset '{rule}'. Choose from: {names}.")
    return ACTIVATION_PRESETS[rule]
