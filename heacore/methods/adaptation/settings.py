"""The two presets of the adaptation."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Sizes and rules of one run.

    Attributes:
        as_published: The paper's 91 features, unbounded expressions, and the best of its seven
            regressors on the generated features alone.
        generators: Symbolic searches per operator set, of which Ridge picks one.
        holdouts: Random tenths of the source on which the seven regressors are compared, each
            with its own filter, searches and tuning. Zero skips the comparison.
        grid_folds: Cross-validation folds of each grid search.
        trees: Size of the forests and of the boosted model among the seven.
    """

    as_published: bool = False
    population: int = 250
    generations: int = 10
    tournament: int = 10
    max_depth: int = 5
    generators: int = 3
    holdouts: int = 6
    grid_folds: int = 2
    trees: int = 30


PRESETS = {
    "default": Settings(),
    "as-published": Settings(
        as_published=True,
        population=500,
        generations=50,
        tournament=20,
        generators=10,
        holdouts=10,
        grid_folds=10,
        trees=100,
    ),
}
