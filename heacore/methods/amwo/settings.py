"""The two presets of MTL-AMWO."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Sizes and rules of one run.

    Attributes:
        pool: A slot holds a tree on one of the paper's class-balanced "bags", or one of our "learners".
        fitness: The accuracy that the meta-learner has "estimated", or one "measured" on unseen rows.
        rules: For moves, stagnation and transfer: as "printed", or "anchored" on the best walrus.
        bags: Size of the pool of bags (the paper's n).
        slots: Members of an ensemble (R).
        trees: In each slot that holds any.
        depths, leaf_sizes, feature_counts: The levels that a walrus chooses among for a bag's tree.
        averaged: Best walruses whose ensembles are averaged.
        meta_samples: Random ensembles measured to train the meta-learner (K).
        transfer_at: Iteration at which history is matched (ft).
        repeats: Seeds per optimizer.
    """

    preset: str = "default"
    pool: Literal["bags", "learners"] = "learners"
    fitness: Literal["estimated", "measured"] = "measured"
    rules: Literal["printed", "anchored"] = "anchored"
    bags: int = 30
    slots: int = 8
    trees: int = 40
    depths: tuple[int, ...] = tuple(range(1, 26))
    leaf_sizes: tuple[int, ...] = (1, 2, 3, 4, 5)
    feature_counts: tuple[int, ...] = (1, 2, 3, 4, 5)
    averaged: int = 10
    meta_samples: int = 200
    population: int = 40
    iterations: int = 100
    transfer_at: int = 10
    repeats: int = 3

    @property
    def layout(self) -> str:
        """Runs can share solutions only if this is the same."""
        if self.pool == "learners":
            return f"{self.slots} learners"
        return (
            f"{self.slots}×{self.trees} of {self.bags} CART {self.depths} {self.leaf_sizes} "
            f"{self.feature_counts}"
        )


PRESETS = {
    "default": Settings(),
    "as-published": Settings(
        preset="as-published", pool="bags", fitness="estimated", rules="printed", slots=5, trees=1, averaged=1
    ),
}
