"""A batch of compositions. One alloy is a batch of one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from heacore.chemistry.elements import ElementTable, element_table
from heacore.chemistry.formulas import parse_formulas, write_formula
from heacore.chemistry.terms import Amounts
from heacore.schema import stored

SAME_ALLOY = 1e-3  # Compositions that agree to 0.1 at% count as one alloy.
Formulas = str | Iterable[str]


def as_list(formulas: Formulas) -> list[str]:
    return [formulas] if isinstance(formulas, str) else list(formulas)


@stored("alloys", "elements fractions")
@dataclass(frozen=True, eq=False)
class Alloys:
    """Elements, and an alloys × elements matrix of atomic fractions whose rows sum to one."""

    elements: tuple[str, ...]
    fractions: np.ndarray
    table: ElementTable = field(default_factory=element_table, repr=False)

    @classmethod
    def parse(cls, formulas: Formulas) -> Alloys:
        elements, fractions = parse_formulas(as_list(formulas))
        return cls(tuple(elements), fractions)

    @classmethod
    def from_amounts(cls, compositions: Sequence[Amounts]) -> Alloys:
        symbols = list(chain.from_iterable(compositions))
        position = {symbol: i for i, symbol in enumerate(sorted(set(symbols)))}
        rows = np.repeat(np.arange(len(compositions)), [len(c) for c in compositions])
        amounts = np.zeros((len(compositions), len(position)))
        amounts[rows, [position[s] for s in symbols]] = [x for c in compositions for x in c.values()]
        return cls.from_shares(list(position), amounts)

    @classmethod
    def from_shares(cls, elements: Sequence[str], shares: np.ndarray, basis: str = "at%") -> Alloys:
        """Take an alloys × elements array of amounts: by weight if the basis is "wt%", else by atoms."""
        moles = shares / element_table().values("mass", elements) if basis == "wt%" else shares
        return cls(tuple(elements), moles / moles.sum(axis=1, keepdims=True))

    @classmethod
    def concat(cls, *batches: Alloys) -> Alloys:
        elements = tuple(sorted({s for batch in batches for s in batch.elements}))
        return cls(elements, np.vstack([batch.over(elements) for batch in batches]))

    def __len__(self) -> int:
        return len(self.fractions)

    def __getitem__(self, rows: slice | np.ndarray | list[int]) -> Alloys:
        return replace(self, fractions=self.fractions[rows])

    def chunks(self, size: int) -> Iterator[Alloys]:
        return (self[start : start + size] for start in range(0, max(len(self), 1), size))

    def over(self, elements: Sequence[str]) -> np.ndarray:
        """Return the fractions of the given elements, zero for those that are absent."""
        position = {symbol: i for i, symbol in enumerate(self.elements)}
        chosen = np.zeros((len(self), len(elements)))
        shared = [i for i, symbol in enumerate(elements) if symbol in position]
        chosen[:, shared] = self.fractions[:, [position[elements[i]] for i in shared]]
        return chosen

    def values(self, name: str) -> np.ndarray:
        """Return an element property, one value per element."""
        return self.table.properties[name][self._positions]

    def mean(self, name: str) -> np.ndarray:
        """Return an element property's rule-of-mixtures mean, one value per alloy."""
        return self.fractions @ self.values(name)

    def variance(self, name: str) -> np.ndarray:
        values = self.values(name)
        return self.pair_sum((values[:, None] - values) ** 2) / 2

    def pair_sum(self, matrix: np.ndarray) -> np.ndarray:
        """Return Σ c_i c_j M_ij over ordered pairs, one value per alloy."""
        return np.einsum("ij,ij->i", self.fractions @ matrix, self.fractions)

    @cached_property
    def computed(self) -> dict[object, Any]:
        """What has been worked out for this batch, which several models can share."""
        return {}

    @cached_property
    def _positions(self) -> np.ndarray:
        return self.table.positions(self.elements)

    @cached_property
    def pair_enthalpies(self) -> np.ndarray:
        return self.table.pair_enthalpies[np.ix_(self._positions, self._positions)]

    @property
    def present(self) -> list[str]:
        """The elements that some alloy holds."""
        return [self.elements[i] for i in np.flatnonzero(self.fractions.any(axis=0))]

    @property
    def components(self) -> np.ndarray:
        return (self.fractions > 0).sum(axis=1)

    @property
    def weight_fractions(self) -> np.ndarray:
        return self.fractions * self.values("mass") / self.mean("mass")[:, None]

    def amounts(self) -> list[Amounts]:
        rows = self.fractions.tolist()
        return [{s: x for s, x in zip(self.elements, row, strict=True) if x} for row in rows]

    def formulas(self, digits: int = 6) -> list[str]:
        return [write_formula(amounts, digits) for amounts in self.amounts()]

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.fractions, columns=list(self.elements))

    def groups(self) -> np.ndarray:
        """Number the alloys so that repeats of a composition share a number."""
        steps = np.floor(self.fractions / SAME_ALLOY + 0.5001) + (self.fractions > 0)
        return _row_numbers(steps.astype(np.int16))

    def systems(self) -> np.ndarray:
        """Number the alloys so that those with the same set of elements share a number."""
        return _row_numbers(self.fractions > 0)

    def isin(self, other: Alloys) -> np.ndarray:
        groups = Alloys.concat(self, other).groups()
        return np.isin(groups[: len(self)], groups[len(self) :])


def _row_numbers(matrix: np.ndarray) -> np.ndarray:
    numbers: dict[bytes, int] = {}
    return np.array([numbers.setdefault(row.tobytes(), len(numbers)) for row in matrix], dtype=int)
