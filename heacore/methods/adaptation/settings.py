"""The two presets of the adaptation."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Sizes and rules of one run.

    Attributes:
        inputs: The "paper"'s 91 features, or those and our "physical" ones.
        expressions: "free" as in the paper, or "bounded" to the source range, shallower at first, fitted on a
            log scale with element systems weighted evenly, and offered only if near the best.
        discriminator: It keeps the expression of "lowest accuracy", as in the paper, or that whose balanced
            accuracy is "nearest chance".
        learner: The best "regressor" of the seven on the GPFs alone, or our "blend". A saved run may also
            say "trend", a blend with a fixed weight.
        generators: Symbolic searches per operator set, spread over ten folds, of which Ridge picks one.
        holdouts: Random tenths of the source on which the seven regressors are compared, each
            with its own filter, searches and tuning. Zero skips the comparison.
        grid_folds: Cross-validation folds of each grid search.
        trees: Size of the forests and of the boosted model among the seven.
    """

    preset: str = "default"
    inputs: Literal["paper", "physical"] = "physical"
    expressions: Literal["free", "bounded"] = "bounded"
    discriminator: Literal["lowest accuracy", "nearest chance"] = "nearest chance"
    learner: Literal["regressor", "blend", "trend"] = "blend"
    population: int = 250
    generations: int = 10
    tournament: int = 10
    max_depth: int = 5
    generators: int = 3
    holdouts: int = 0
    grid_folds: int = 2
    trees: int = 30

    @property
    def bounded(self) -> bool:
        return self.expressions == "bounded"


USUAL_HOLDOUTS = 6  # Where the default preset is asked for the comparison.
PRESETS = {
    "default": Settings(),
    "as-published": Settings(
        preset="as-published",
        inputs="paper",
        expressions="free",
        discriminator="lowest accuracy",
        learner="regressor",
        population=500,
        generations=50,
        tournament=20,
        generators=100,
        holdouts=10,
        grid_folds=10,
        trees=100,
    ),
}
