"""Propose the next alloys to melt, by expected improvement under a Gaussian process."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import cholesky, solve_triangular
from scipy.stats import norm

from heacore.chemistry.alloys import Alloys, Formulas
from heacore.chemistry.features import PHYSICAL_FEATURES, element_features
from heacore.data.conditions import STANDARD
from heacore.data.dataset import Dataset
from heacore.data.inputs import as_alloys, formulas_of
from heacore.data.samples import Given, Samples, given_conditions
from heacore.data.target import Target
from heacore.design.recipe import masses
from heacore.design.space import MAX_COMPONENTS, Space
from heacore.errors import InputError
from heacore.learn.blend import stressed
from heacore.learn.result import check_seed
from heacore.model.model import Fit
from heacore.model.prediction import Column
from heacore.model.predictors import Kernel
from heacore.stats import COVERAGE

LEAST_MEASURED = 5
MAX_PALETTE = 8  # Of the default grid.
MAX_MEASURED, MAX_CANDIDATES, MAX_BATCH = 2000, 20_000, 100
LENGTH, NOISE = 1.0, 0.03  # Standard deviations per feature; share of the signal's variance.


def suggest(
    data: Dataset | pd.DataFrame,
    target: str,
    candidates: Space | Formulas | None = None,
    *,
    exclude: Formulas = (),
    batch: int = 5,
    maximize: bool = True,
    greedy: bool = False,
    ingot: float = 20,
    seed: int = 0,
    conditions: Given | Sequence[str] | None = None,
    **standard: Any,
) -> pd.DataFrame:
    """Return a batch that balances promise against uncertainty, learned from your alloys alone.

    Args:
        candidates: Formulas or a Space; by default, a grid over the elements of your best alloys.
            A larger Space than 20,000 candidates is sampled.
        exclude: Alloys not to propose, such as melts that failed or still await their result.
        greedy: Take the best predictions, and ignore uncertainty.
        conditions: Further columns to take as inputs, as in `train`; or those with the values to plan for.
        **standard: The `temperature`, `processing` and `test` to plan for.
    """
    check_seed(seed)
    stated = conditions if isinstance(conditions, Mapping) else {}
    names = (
        [name for name in stated if name not in STANDARD] or None
        if isinstance(conditions, Mapping)
        else conditions
    )
    known = Target.of(data, target, names, least=LEAST_MEASURED)
    if not known.numeric:
        raise InputError(f"'{known.name}' holds text. Choose a numeric property to improve.")
    if len(known.data) > MAX_MEASURED or not 1 <= batch <= MAX_BATCH:
        raise InputError(
            f"Planning takes up to {MAX_MEASURED:,} measured rows, and a batch of 1 to {MAX_BATCH}."
        )
    sign = 1 if maximize else -1
    planned = Samples.of(known.alloys[:1], given_conditions(known.conditions, stated, standard))
    for condition in known.conditions:
        if condition.excludes(condition.values(planned))[0]:
            raise InputError(f"{condition.extent} Plan within that, or add measurements.")
    alike = known.matching(planned)
    if candidates is None:
        candidates = space_around(
            known.alloys, pd.Series(sign * known.observed).rank(pct=True).to_numpy() + alike
        )
    options, spellings = _options(candidates, Alloys.concat(known.alloys[alike], Alloys.parse(exclude)), seed)
    process = _Process(known, sign, planned.for_alloys(options))
    spread = np.hypot(process.spread, process.noise)
    gain = process.expected_improvement()
    chosen = process.choose(min(batch, len(options)), greedy=greedy)
    value = sign * process.mean[chosen]
    half = norm.ppf(0.5 + COVERAGE / 2) * spread[chosen]
    ends = {"": value, "low": value - half, "high": value + half}
    table = pd.DataFrame({Column(known.name, part).name: values for part, values in ends.items()})
    table = table.clip(lower=0 if known.observed.min() >= 0 else None).assign(expected_gain=gain[chosen])
    table.insert(0, "formula", options[chosen].formulas() if spellings is None else spellings[chosen])
    table = table.assign(**{c.name: c.values(planned)[0] for c in known.conditions if c.varies})
    return table.join(masses(options[chosen], ingot))


def space_around(alloys: Alloys, merit: np.ndarray, step: float = 5) -> Space:
    """Return a grid over the elements of the best alloys, up to a step beyond their measured ranges."""
    ranked = alloys[np.argsort(-merit, kind="stable")]
    major = ranked.fractions >= step / 200  # Traces cannot be put on the grid.
    palettes = np.logical_or.accumulate(major)
    fitting = max(1, int((palettes.sum(axis=1) <= MAX_PALETTE).sum()))
    if (chosen := palettes[fitting - 1]).sum() < 2:
        raise InputError(f"These alloys are too dilute for a {step:g} at% grid. Give a list of candidates.")
    percent = 100 * ranked.fractions[:, chosen]
    counts = major[:fitting].sum(axis=1)
    limits = np.c_[percent.min(axis=0) - step, percent.max(axis=0) + step].clip(0, 100).tolist()
    ranges = dict(zip(np.array(alloys.elements)[chosen].tolist(), limits, strict=True))
    count = min(counts.min(), MAX_COMPONENTS), min(counts.max(), MAX_COMPONENTS)
    return Space.of(list(ranges), count, step, ranges)


def _options(candidates: Space | Formulas, done: Alloys, seed: int) -> tuple[Alloys, np.ndarray | None]:
    """Return the distinct candidates that are not done, and their formulas if the user wrote them."""
    if isinstance(candidates, Space):
        size = min(candidates.size, 2**52)
        numbers = np.random.default_rng(seed).choice(size, min(size, MAX_CANDIDATES), replace=False)
        alloys = candidates.take(np.sort(numbers))
        spellings = None
    else:
        spellings = np.array(formulas_of(as_alloys(candidates)), dtype=object)
        alloys = Alloys.parse(spellings)
    if len(alloys) > MAX_CANDIDATES:
        raise InputError(f"Planning takes up to {MAX_CANDIDATES:,} candidate formulas. Shorten the list.")
    fresh = ~alloys.isin(done) & ~pd.Series(alloys.groups()).duplicated().to_numpy()
    if not fresh.any():
        raise InputError("Every candidate has been measured or proposed already. Widen the space.")
    return alloys[fresh], None if spellings is None else spellings[fresh]


class _Process:
    """A Gaussian process on physical features, which can pretend that a candidate was measured."""

    def __init__(self, measured: Target, sign: int, options: Samples) -> None:
        composition = PHYSICAL_FEATURES + element_features(
            Alloys.concat(measured.alloys, options.alloys), least=2
        )
        inputs = Fit.on(composition, measured)
        known = inputs.featurize(measured.samples)
        self._features = inputs.featurize(options)
        self._kernel = Kernel.unfitted(np.vstack([known, self._features]), range(len(composition)), LENGTH)
        if columns := stressed(inputs):  # The options are all alike in these.
            self._kernel = self._kernel.joined(Kernel.unfitted(known, columns, LENGTH))
        values = sign * measured.observed
        factor = cholesky(self._similarities(known, known) + NOISE * np.eye(len(known)), lower=True)
        whitened = solve_triangular(factor, values - values.mean(), lower=True)
        self._explained = solve_triangular(factor, self._similarities(self._features, known).T, lower=True)
        self._variance = 1 - (self._explained**2).sum(axis=0)
        self._scale = float(np.sqrt(np.mean(whitened**2)))
        self.mean = values.mean() + whitened @ self._explained
        alike = measured.matching(options)
        self.best = float(values[alike].max() if alike.any() else np.median(self.mean))
        self.noise = self._scale * NOISE**0.5

    def _similarities(self, features: np.ndarray, centres: np.ndarray) -> np.ndarray:
        return self._kernel.centred_on(centres).similarities(features)

    @property
    def spread(self) -> np.ndarray:
        return self._scale * np.sqrt(np.maximum(self._variance, 1e-12))

    def expected_improvement(self) -> np.ndarray:
        z = (self.mean - self.best) / self.spread
        return self.spread * (z * norm.cdf(z) + norm.pdf(z))

    def choose(self, count: int, *, greedy: bool) -> list[int]:
        chosen: list[int] = []
        for _ in range(count):
            merit = self.mean.copy() if greedy else self.expected_improvement()
            merit[chosen] = -np.inf
            chosen.append(int(merit.argmax()))
            self._assume(chosen[-1])
        return chosen

    def _assume(self, option: int) -> None:
        """Suppose that it measures as predicted, so that the next choice looks elsewhere."""
        shared = self._similarities(self._features, self._features[[option]])[:, 0]
        covariance = shared - self._explained[:, option] @ self._explained
        row = covariance / np.sqrt(self._variance[option] + NOISE)
        self._explained = np.vstack([self._explained, row])
        self._variance = self._variance - row**2
        self.best = max(self.best, float(self.mean[option]))
