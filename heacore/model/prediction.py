"""What a model says of some samples, and the one place where its columns are named."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

SET_SEPARATOR = " | "


class Column(NamedTuple):
    """A column of a prediction. `label` is the class whose probability the part "p" holds."""

    target: str
    part: str = ""  # Or "low", "high", "p", "set", "in_domain", "domain_reason".
    label: str = ""

    @property
    def name(self) -> str:
        return "_".join(filter(None, self))

    @classmethod
    def parse(cls, name: str, targets: Iterable[str]) -> Self | None:
        """Return the column of one of these targets that has this name."""
        for target in sorted(targets, key=len, reverse=True):
            for part in ("", "low", "high", "set", "in_domain", "domain_reason"):
                if name == cls(target, part).name:
                    return cls(target, part)
            if name.startswith(prefix := f"{target}_p_"):
                return cls(target, "p", name.removeprefix(prefix))
        return None


@dataclass(frozen=True)
class Prediction:
    """Numbers with 90% intervals, or classes with probabilities and 90% sets.

    Attributes:
        reason: Why each sample lies outside the data; empty for those inside.
    """

    target: str
    value: np.ndarray
    reason: np.ndarray
    interval: tuple[np.ndarray, ...] = ()
    probabilities: Mapping[str, np.ndarray] = field(default_factory=dict)
    sets: np.ndarray | None = None

    @property
    def in_domain(self) -> np.ndarray:
        return self.reason == ""

    def parts(self) -> dict[Column, np.ndarray]:
        parts = {Column(self.target): self.value}
        parts |= {Column(self.target, end): x for end, x in zip(("low", "high"), self.interval, strict=False)}
        parts |= {Column(self.target, "p", label): p for label, p in self.probabilities.items()}
        if self.sets is not None:
            parts[Column(self.target, "set")] = self.sets
        parts[Column(self.target, "in_domain")] = self.in_domain
        return parts | {Column(self.target, "domain_reason"): self.reason}

    def columns(self) -> dict[str, np.ndarray]:
        return {column.name: values for column, values in self.parts().items()}

    @classmethod
    def from_columns(cls, target: str, table: Any) -> Self:
        """Read a prediction back from a table, or from a mapping of arrays."""
        found = {
            column: np.asarray(table[name]) for name in table if (column := Column.parse(name, [target]))
        }
        interval = tuple(found[c] for c in (Column(target, "low"), Column(target, "high")) if c in found)
        probabilities = {column.label: values for column, values in found.items() if column.part == "p"}
        value = found[Column(target)]
        reason = found[Column(target, "domain_reason")]
        return cls(target, value, reason, interval, probabilities, found.get(Column(target, "set")))
