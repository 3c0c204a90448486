"""Symbolic features: prefix token lists with exact constants, over a fixed operator table."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from heacore.chemistry.alloys import Alloys
from heacore.chemistry.features import feature
from heacore.schema import stored

T = TypeVar("T")
Token = str | float
UNBOUNDED = 1e6
_NEAR_ZERO = 0.001  # gplearn's protected operators give a fixed value within this of zero.


def _protected(
    values: np.ndarray, compute: Callable[[np.ndarray], np.ndarray], fallback: float
) -> np.ndarray:
    safe = np.abs(values) > _NEAR_ZERO
    return np.where(safe, compute(np.where(safe, values, 1)), fallback)


def bounded_exp(values: np.ndarray) -> np.ndarray:
    return np.exp(np.clip(values, -10, 10))


# name: (arity, function)
OPERATORS: dict[str, tuple[int, Callable[..., np.ndarray]]] = {
    "add": (2, np.add),
    "sub": (2, np.subtract),
    "mul": (2, np.multiply),
    "div": (2, lambda a, b: _protected(b, lambda safe: a / safe, 1)),
    "max": (2, np.maximum),
    "min": (2, np.minimum),
    "inv": (1, lambda a: _protected(a, np.reciprocal, 0)),
    "log": (1, lambda a: _protected(np.abs(a), np.log, 0)),
    "sqrt": (1, lambda a: np.sqrt(np.abs(a))),
    "exp": (1, bounded_exp),
}


def fold(tokens: Sequence[Token], leaf: Callable[[Token], T], apply: Callable[..., T]) -> T:
    """Reduce a prefix expression, calling `apply(operator, *operands)` at each operator."""
    stack: list[T] = []
    for token in reversed(tokens):
        if isinstance(token, str) and token in OPERATORS:
            stack.append(apply(token, *(stack.pop() for _ in range(OPERATORS[token][0]))))
        else:
            stack.append(leaf(token))
    (result,) = stack
    return result


def depth(tokens: Sequence[Token]) -> int:
    return fold(tokens, lambda _: 0, lambda _, *operands: 1 + max(operands))


@stored("scaling", "mean scale low high")
@dataclass(frozen=True)
class Scaling:
    """A z-score, held between two limits."""

    mean: float = 0
    scale: float = 1
    low: float = -UNBOUNDED
    high: float = UNBOUNDED

    @classmethod
    def fit(cls, values: np.ndarray, *, bounded: bool, sign: float = 1) -> Scaling:
        """Standardize the values; if bounded, never go beyond the range that they span."""
        mean = float(values.mean())
        scale = sign * (float(values.std()) or 1)
        scores = (values - mean) / scale
        return cls(mean, scale, float(scores.min()), float(scores.max())) if bounded else cls(mean, scale)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return np.clip(np.nan_to_num((values - self.mean) / self.scale), self.low, self.high)


@stored("expression", "tokens inputs output")
@dataclass(frozen=True)
class Expression:
    """A generated feature (GPF): operators over z-scored features, itself z-scored."""

    tokens: Sequence[Token]
    inputs: dict[str, Scaling]
    output: Scaling = Scaling()

    @property
    def signed_tokens(self) -> list[Token]:
        """The tokens, negated if the output is."""
        return ["mul", -1.0, *self.tokens] if self.output.scale < 0 else list(self.tokens)

    def __call__(self, alloys: Alloys) -> np.ndarray:
        def leaf(token: Token) -> np.ndarray:
            if isinstance(token, str):
                return self.inputs[token](feature(alloys, token))
            return np.full(len(alloys), token)

        with np.errstate(over="ignore", invalid="ignore"):
            return self.output(fold(self.tokens, leaf, lambda name, *values: OPERATORS[name][1](*values)))
