"""A grid of compositions that can be counted, and sliced, without ever being listed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from heacore.chemistry.activation import ActivationRule, activation_rule
from heacore.chemistry.alloys import Alloys
from heacore.chemistry.elements import element_symbols
from heacore.errors import InputError

MAX_LISTED = 10_000_000
MAX_PALETTE, MAX_COMPONENTS = 30, 12
STEPS = (0.5, 1, 2, 2.5, 4, 5, 10, 12.5, 20, 25, 50)


@dataclass(frozen=True)
class Space:
    """Every composition on a `step` at% grid with `count` elements present.

    Attributes:
        ranges: (least, most) at% per element. A least above zero makes the element required.
        activation: In words, the reduced-activation rule that is part of the ranges.
    """

    elements: Sequence[str]
    count: tuple[int, int]
    step: float
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    activation: str = ""

    @classmethod
    def of(
        cls,
        elements: str | Sequence[str],
        count: int | Sequence[int] | None = None,
        step: float = 5,
        ranges: Mapping[str, Sequence[float]] | None = None,
        required: str | Sequence[str] = (),
        activation: str | ActivationRule | None = None,
    ) -> "Space":
        """Check the user's choices, and fold required elements and activation limits into ranges."""
        palette = element_symbols(elements)
        if not 2 <= len(palette) <= MAX_PALETTE:
            raise InputError(f"Choose from 2 to {MAX_PALETTE} elements, not {len(palette)}.")
        if not 0.5 <= step <= 50 or abs(100 / step - round(100 / step)) > 1e-9:
            raise InputError(f"A step of {step:g} at% does not divide 100, or is under 0.5. Try 5 or 10.")
        counts = np.ravel((min(3, len(palette)), 5) if count is None else count).astype(int)
        least = int(counts[0])
        most = min(int(counts[-1]), len(palette))
        if not 1 <= least <= most <= MAX_COMPONENTS:
            raise InputError(
                f"Alloys of {least} to {counts[-1]} elements cannot be made from a palette of "
                f"{len(palette)}. Give a count from 1 to {min(len(palette), MAX_COMPONENTS)}, the smaller "
                "number first."
            )
        rule = activation_rule(activation)
        limits = _limits(palette, step, ranges or {}, required, rule)
        space = cls(palette, (least, most), step, limits, str(rule) if activation else "")
        if not space.size:
            raise InputError(space._why_empty())
        return space

    @property
    def searched(self) -> list[str]:
        """The palette, less the elements for which the ranges leave no room."""
        return [symbol for symbol in self.elements if self._allowed(symbol)[1:].any()]

    @property
    def units(self) -> int:
        return round(100 / self.step)

    def _allowed(self, symbol: str) -> np.ndarray:
        low, high = self.ranges.get(symbol, (0, 100))
        percent = self.step * np.arange(self.units + 1)
        return (low - 1e-9 <= percent) & (percent <= high + 1e-9)

    @cached_property
    def _ways(self) -> np.ndarray:
        """ways[i, k, s]: how elements i… can finish an alloy that has k elements and s units."""
        ways = np.zeros((len(self.elements) + 1, self.count[1] + 2, 2 * self.units + 1))
        ways[-1, self.count[0] : self.count[1] + 1, self.units] = 1
        for i in reversed(range(len(self.elements))):
            ways[i, :-1, : self.units + 1] = self._choices(ways[i + 1], self.elements[i]).sum(axis=2)
        return ways

    def _choices(self, following: np.ndarray, symbol: str) -> np.ndarray:
        """Return the finishes for each (elements used, units used, amount of this element)."""
        used = np.arange(self.units + 1)[:, None]
        amount = np.arange(self.units + 1)
        elements = np.arange(self.count[1] + 1)[:, None, None] + (amount > 0)
        return following[elements, used + amount] * self._allowed(symbol)

    @property
    def size(self) -> int:
        return int(self._ways[0, 0, 0])

    def take(self, numbers: np.ndarray) -> Alloys:
        """Return the candidates with these serial numbers, from 0 to size − 1."""
        rest = numbers.astype(float)
        amounts = np.zeros((len(numbers), len(self.elements)))
        rows = np.arange(len(numbers))
        (elements, used) = np.zeros((2, len(numbers)), dtype=int)
        for i, symbol in enumerate(self.elements):
            passed = self._choices(self._ways[i + 1], symbol).cumsum(axis=2)[elements, used]
            amounts[:, i] = amount = (passed <= rest[:, None]).sum(axis=1)
            rest = rest - np.where(amount > 0, passed[rows, amount - 1], 0)
            elements = elements + (amount > 0)
            used = used + amount
        return self.alloys(amounts)

    def alloys(self, steps: np.ndarray) -> Alloys:
        return Alloys(tuple(self.elements), steps / self.units)

    @cached_property
    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        """The fewest and the most steps of each element."""
        allowed = np.array([self._allowed(symbol) for symbol in self.elements])
        return allowed.argmax(axis=1), self.units - allowed[:, ::-1].argmax(axis=1)

    def holds(self, steps: np.ndarray) -> np.ndarray:
        """Return whether each row of steps is a candidate."""
        low, high = self.bounds
        counts = np.count_nonzero(steps, axis=1)
        in_range = ((low <= steps) & (steps <= high)).all(axis=1)
        return (
            in_range
            & (steps.sum(axis=1) == self.units)
            & (self.count[0] <= counts)
            & (counts <= self.count[1])
        )

    @property
    def is_listable(self) -> bool:
        return self.size <= MAX_LISTED

    def _why_empty(self) -> str:
        lows, highs = np.array([self.ranges.get(symbol, (0, 100)) for symbol in self.elements]).T
        if len(self.searched) < self.count[0]:
            left = ", ".join(self.searched) or "no element"
            return f"The ranges and the activation rule leave only {left}. Add elements, or lower the count."
        if lows.sum() > 100:
            return f"The ranges contradict: their minimums add up to {lows.sum():g} at%. Lower them."
        if (needed := np.count_nonzero(lows)) > self.count[1]:
            return (
                f"{needed} elements are required, but an alloy holds only {self.count[1]}. Raise the count."
            )
        if (most := np.sort(highs)[-self.count[1] :].sum()) < 100:
            return f"The ranges contradict: their maximums reach only {most:g} at%. Raise them."
        return f"No composition on the {self.step:g} at% grid fits. Use a finer step or wider ranges."


def _limits(
    palette: list[str],
    step: float,
    ranges: Mapping[str, Sequence[float]],
    required: str | Sequence[str],
    rule: ActivationRule,
) -> dict[str, tuple[float, float]]:
    given = {element_symbols([symbol])[0]: limits for symbol, limits in ranges.items()}
    needed = element_symbols(required)
    if strangers := ", ".join(sorted({*given, *needed} - set(palette))):
        raise InputError(f"{strangers} has a range or is required, but is not in the palette. Add it.")
    limits = {}
    for symbol in palette:
        low, high = given.get(symbol, (0, 100))
        if not 0 <= low <= high <= 100:
            remedy = "Give 0 ≤ minimum ≤ maximum ≤ 100"
            raise InputError(f"The range of {symbol}, {low:g} to {high:g} at%, is contradictory. {remedy}.")
        low = max(low, step * (symbol in needed))
        high = min(high, rule.limit(symbol))
        if low > high:
            raise InputError(
                f"{symbol} is required, but its range or the activation rule allows {high:g} at%."
            )
        limits[symbol] = (low, high)
    return limits
