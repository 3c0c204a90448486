"""Filter features, evolve expressions with gplearn, and keep those that hide the domain."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from gplearn.functions import make_function
from gplearn.genetic import SymbolicTransformer
from sklearn.linear_model import LogisticRegression, Ridge

from heacore.chemistry.alloys import Alloys
from heacore.chemistry.features import PAPER_FEATURES, RICH_FEATURES, feature, feature_matrix
from heacore.learn.blend import system_weights
from heacore.methods.adaptation.domains import Virtual
from heacore.methods.adaptation.settings import Settings
from heacore.model.expressions import Expression, Scaling, Token, bounded_exp, depth
from heacore.stats import grouped_folds, pearson, rmse

LEAST_CORRELATION, LOW_VARIANCE_SHARE, REDUNDANT = 0.4, 0.15, 0.85
FALLBACK_FEATURES = 8
HALL_OF_FAME, COMPONENTS = 50, 10
FOLDS = 10
MAX_SEARCH_ROWS = 3000

OPERATOR_SETS = {
    "GPF1": ("add", "sub", "max", "min"),
    "GPF2": ("add", "sub", "mul", "div"),
    "GPF3": ("add", "sub", "mul", "div", "max", "min", "inv", "log", "sqrt", "exp"),
}

_PRINTED_SUM = (
    *("add", "mul", 2.0, "mismatch_radius", "add", "mean_poisson_ratio", "add", "mean_c12"),
    *("add", "mismatch_ionization_energy", "add", "variance_fusion_enthalpy"),
)
PRINTED: dict[str, Sequence[Token]] = {
    "Printed GPF1": (
        *_PRINTED_SUM,
        *("max", "add", "mismatch_radius", "mismatch_ionization_energy"),
        *("max", "mismatch_allred_rochow", "deviation_density"),
    ),
    "Printed GPF2": (*_PRINTED_SUM, "deviation_density"),
}


def filter_features(alloys: Alloys, values: np.ndarray, settings: Settings) -> tuple[list[str], bool]:
    """Apply the paper's three steps. Also say whether enough features passed the first of them."""
    names = (
        PAPER_FEATURES if settings.inputs == "paper" else tuple(dict.fromkeys(RICH_FEATURES + PAPER_FEATURES))
    )
    matrix = feature_matrix(alloys, names)
    relevance = np.abs(pearson(matrix, values))
    ranked = np.argsort(-relevance.round(12), kind="stable")
    passed = int((relevance >= LEAST_CORRELATION).sum())
    related = ranked[: passed if passed >= 2 else FALLBACK_FEATURES]
    # Z-scores all have variance 1, so the variances compared are those after min–max scaling.
    variance = matrix[:, related].var(axis=0) / np.maximum(np.ptp(matrix[:, related], axis=0), 1e-12) ** 2
    varied = np.delete(related, np.argsort(variance, kind="stable")[: int(LOW_VARIANCE_SHARE * len(related))])
    kept: list[int] = []
    for column in varied:
        if (np.abs(pearson(matrix[:, kept], matrix[:, column])) <= REDUNDANT).all():
            kept.append(int(column))
    return [names[column] for column in kept], passed >= 2


def fit_expression(
    tokens: Sequence[Token], alloys: Alloys, values: np.ndarray, *, bounded: bool
) -> Expression:
    """Standardize an expression's inputs and output on these alloys, signed to rise with the values."""
    names = [t for t in dict.fromkeys(tokens) if isinstance(t, str) and t not in OPERATOR_SETS["GPF3"]]
    raw = Expression(list(tokens), {n: Scaling.fit(feature(alloys, n), bounded=bounded) for n in names})
    output = raw(alloys)
    sign = -1 if pearson(output[:, None], values)[0] < 0 else 1
    return replace(raw, output=Scaling.fit(output, bounded=bounded, sign=sign))


@dataclass(frozen=True)
class Generator:
    """One search: its expressions, Ridge's error with them on rows it never saw, and its progress."""

    programs: list[list[Token]]
    error: float
    best_by_generation: list[float]


def evolve(
    alloys: Alloys,
    values: np.ndarray,
    names: list[str],
    operators: Sequence[str],
    settings: Settings,
    seed: int,
    number: int,
    watch: Callable[[int, float], None] = lambda generation, best: None,
) -> Generator:
    """Search on all but one fold of the rows, and let Ridge judge the outcome on that fold."""
    folds = grouped_folds(alloys.groups(), min(max(settings.generators, 5), FOLDS), seed)
    train, unseen = folds[number % len(folds)]
    train = train[:: 1 + len(train) // MAX_SEARCH_ROWS]
    known = alloys[train]
    bounded = settings.bounded
    inputs = np.column_stack([Scaling.fit(x, bounded=False)(x) for x in feature_matrix(known, names).T])
    weights = system_weights(known) if bounded else None
    search = _transformer(operators, settings, seed * 1000 % 2**31 + number)
    history = []
    for generation in range(1, settings.generations + 1):
        search.set_params(generations=generation).fit(inputs, values[train], sample_weight=weights)
        population = _cap_depth(search, names, settings.max_depth)
        history.append(max(program.raw_fitness_ for program in population))
        watch(generation, history[-1])
    programs = _components(population, names, inputs)
    expressions = [fit_expression(program, known, values[train], bounded=bounded) for program in programs]
    features = np.column_stack([expression(alloys) for expression in expressions])
    guess = Ridge().fit(features[train], values[train]).predict(features[unseen])
    # Against the fold's own spread, so that an easy fold does not win for its generator.
    spread = rmse(values[unseen], np.full(len(unseen), values[train].mean())) or 1
    return Generator(programs, rmse(values[unseen], guess) / spread, history)


def _transformer(operators: Sequence[str], settings: Settings, seed: int) -> SymbolicTransformer:
    exp = make_function(function=bounded_exp, name="exp", arity=1, wrap=False)
    return SymbolicTransformer(
        population_size=settings.population,
        tournament_size=settings.tournament,
        function_set=[exp if name == "exp" else name for name in operators],
        init_depth=(2, 4 if settings.bounded else settings.max_depth),
        parsimony_coefficient=0.001,
        p_crossover=0.7,
        p_subtree_mutation=0.1,
        p_hoist_mutation=0.1,
        p_point_mutation=0.1,
        hall_of_fame=2,  # gplearn would redo this choice every generation; `_components` makes it once.
        n_components=2,
        warm_start=True,
        low_memory=True,
        random_state=seed,
    )


def _tokens(program: Any, names: list[str]) -> list[Token]:
    return [
        node.name if callable(node) else names[node] if isinstance(node, int | np.integer) else float(node)
        for node in program.program
    ]


def _cap_depth(search: SymbolicTransformer, names: list[str], limit: int) -> list[Any]:
    """Replace offspring that are too deep, since gplearn limits only the first generation."""
    population = search._programs[-1]
    allowed = [p for p in population if len(p.program) <= limit or depth(_tokens(p, names)) <= limit]
    population[:] = [allowed[i % len(allowed)] for i in range(len(population))]
    return allowed


def _components(population: list[Any], names: list[str], inputs: np.ndarray) -> list[list[Token]]:
    """From the hall of fame, drop the worse of the most alike pair until ten are left."""
    ranked = sorted(population, key=lambda program: -program.fitness_)
    distinct = {tuple(_tokens(program, names)): program for program in ranked}
    fame = list(distinct)[:HALL_OF_FAME]
    outputs = np.column_stack([distinct[tokens].execute(inputs) for tokens in fame])
    likeness = np.triu(np.abs([pearson(outputs, column) for column in outputs.T]), 1)
    kept = list(range(len(fame)))
    while len(kept) > COMPONENTS:
        kept.pop(int(likeness[np.ix_(kept, kept)].max(axis=0)[1:].argmax()) + 1)
    return [list(fame[i]) for i in kept]


def domain_accuracy(source: np.ndarray, target: np.ndarray, parents: np.ndarray) -> float:
    """Return how well logistic regression tells the domains apart by one feature; 0.5 is not at all.

    Virtual samples stay in their parent's fold, unless there is only one parent.
    """
    values = np.r_[source, target].clip(-10, 10)[:, None]
    is_target = np.arange(len(values)) >= len(source)
    groups = np.unique(parents, return_inverse=True)[1] if len(set(parents)) > 1 else np.arange(len(target))
    halves = np.r_[np.arange(len(source)), groups] % 2 == 0
    guess = np.zeros(len(values), dtype=bool)
    for half in (halves, ~halves):
        if is_target[half].any():
            classifier = LogisticRegression(class_weight="balanced")
            guess[~half] = classifier.fit(values[half], is_target[half]).predict(values[~half])
    return float((guess[is_target].mean() + 1 - guess[~is_target].mean()) / 2)


def plain_accuracy(source: np.ndarray, target: np.ndarray) -> float:
    """Return the paper's measure: the share of all rows whose domain logistic regression gets right."""
    values = np.r_[source, target].clip(-10, 10)[:, None]
    is_target = np.arange(len(values)) >= len(source)
    return LogisticRegression().fit(values, is_target).score(values, is_target)


def offered(
    programs: list[list[Token]], source: Alloys, values: np.ndarray, settings: Settings
) -> list[Expression]:
    """The paper offers the discriminator every expression. We offer the best, as noise hides any domain."""
    expressions = [fit_expression(p, source, values, bounded=settings.bounded) for p in programs]
    if not settings.bounded:
        return expressions
    relevance = pearson(np.column_stack([e(source) for e in expressions]), values)
    return [e for e, r in zip(expressions, relevance, strict=True) if r >= 0.95 * relevance.max()]


def most_invariant(
    expressions: list[Expression], source: Alloys, target: Virtual, settings: Settings
) -> Expression:
    """Return the expression that least reveals which domain an alloy is from."""

    def revealed(expression: Expression) -> float:
        values = expression(source), expression(target.alloys)
        if settings.discriminator == "lowest accuracy":
            return plain_accuracy(*values)
        return abs(domain_accuracy(*values, target.parents) - 0.5)

    return min(expressions, key=revealed)
