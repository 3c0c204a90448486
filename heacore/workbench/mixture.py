"""The arithmetic of the composition sliders."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from heacore.chemistry.formulas import parse_formula
from heacore.chemistry.terms import Amounts
from heacore.design.recipe import from_percent, to_percent


@dataclass(frozen=True)
class Mixture:
    """An alloy under adjustment: it always totals 100, and its locked elements never move.

    Attributes:
        atomic: at% of each element, which may be zero.
        earlier: The amounts before the unlocked elements were last squeezed out, to return in ratio.
        remark: Why the last change could not be made in full.
    """

    atomic: Amounts
    locked: frozenset[str] = frozenset()
    earlier: Amounts = field(default_factory=dict)
    remark: str = ""

    @classmethod
    def of(cls, formula: str, locked: Collection[str] = ()) -> "Mixture":
        atomic = {symbol: 100 * x for symbol, x in parse_formula(formula).items()}
        return cls(atomic, frozenset(atomic).intersection(locked))

    def formula(self, digits: int = 6) -> str:
        return from_percent(self.atomic, "at%").formulas(digits)[0]

    def percent(self, basis: str) -> Amounts:
        return to_percent(from_percent(self.atomic, "at%"), basis)

    def with_lock(self, element: str, locked: bool) -> "Mixture":
        return replace(self, locked=self.locked | {element} if locked else self.locked - {element}, remark="")

    def with_amount(self, element: str, value: float, basis: str) -> "Mixture":
        """Set or add one element; the unlocked others keep their ratios and make up the rest."""
        if element in self.locked:
            return self
        percent = self.percent(basis)
        free = [s for s in percent if s != element and s not in self.locked]
        room = max(100 - sum(percent[s] for s in self.locked), 0)
        reached = min(max(value, 0), room) if free else room
        earlier = self.atomic if sum(percent[s] for s in free) > 1e-9 else self.earlier
        percent |= {element: reached} | _shared(room - reached, free, earlier, basis)
        remark = "" if abs(reached - value) < 0.005 else self._why_not(element, reached, basis)
        return Mixture(to_percent(from_percent(percent, basis), "at%"), self.locked, earlier, remark)

    def without(self, element: str, basis: str) -> "Mixture":
        emptied = self.with_lock(element, False).with_amount(element, 0, basis)
        if emptied.remark:
            return replace(self, remark=f"No unlocked element can take the place of {element}.")
        return replace(emptied, atomic={s: x for s, x in emptied.atomic.items() if s != element})

    def _why_not(self, element: str, reached: float, basis: str) -> str:
        locks = " and ".join(s for s in self.atomic if s in self.locked)
        reason = f"{locks} {'are' if len(self.locked) > 1 else 'is'} locked" if locks else "the total is 100"
        return f"{element} stops at {reached:.4g} {basis}, because {reason}."


def _shared(amount: float, elements: list[str], atomic: Amounts, basis: str) -> Amounts:
    """Divide an amount among elements in the ratios that `atomic` gives them, or else equally."""
    parts = {symbol: atomic.get(symbol, 0) for symbol in elements}
    if not any(parts.values()):
        return {symbol: amount / len(elements) for symbol in elements}
    return {symbol: amount * x / 100 for symbol, x in to_percent(from_percent(parts, "at%"), basis).items()}
