"""The two presets of MTL-AMWO."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Sizes and rules of one run.

    Attributes:
        inputs: The paper's "five" descriptors with best splits, or "rich" ones with random thresholds.
        bagging: "undersample" each class to the smallest, or "resample" them with replacement.
        fitness: The accuracy that the meta-learner has "estimated", or the "measured" balanced accuracy.
        rules: For moves, stagnation and transfer: as "printed", or "anchored" on the best walrus.
        slots: Members of an ensemble (the paper's R); each is `trees` CARTs on one bag.
        depths, leaf_sizes, feature_counts: The levels that a walrus chooses among.
        meta_samples: Random ensembles measured to train the meta-learner (K).
        transfer_at: Iteration at which history is matched (ft).
        repeats: Seeds per optimizer.
    """

    preset: str = "default"
    inputs: Literal["five", "rich"] = "rich"
    bagging: Literal["undersample", "resample"] = "resample"
    fitness: Literal["estimated", "measured"] = "measured"
    rules: Literal["printed", "anchored"] = "anchored"
    bags: int = 24
    slots: int = 12
    trees: int = 8
    depths: tuple[int, ...] = tuple(range(6, 26))
    leaf_sizes: tuple[int, ...] = (1, 3)
    feature_counts: tuple[int, ...] = (12, 36)
    meta_samples: int = 200
    population: int = 40
    iterations: int = 100
    transfer_at: int = 10
    repeats: int = 3

    @property
    def levels(self) -> tuple[int, int, int, int]:
        return self.bags, len(self.depths), len(self.leaf_sizes), len(self.feature_counts)

    @property
    def layout(self) -> str:
        """Runs can share solutions only if this is the same."""
        return f"{self.slots}×{self.trees} CART {self.depths} {self.leaf_sizes} {self.feature_counts}"


PRESETS = {
    "default": Settings(),
    "as-published": Settings(
        preset="as-published",
        inputs="five",
        bagging="undersample",
        fitness="estimated",
        rules="printed",
        bags=30,
        slots=5,
        trees=1,
        depths=tuple(range(1, 26)),
        leaf_sizes=(1, 2, 3, 4, 5),
        feature_counts=(1, 2, 3, 4, 5),
    ),
}
