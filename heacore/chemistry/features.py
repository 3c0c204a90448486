"""Inputs for learning, by name: statistics of element properties, and physical models.

The four statistics follow the domain-adaptation paper. For a property x of the elements:
`mean` is Σ c·x, `variance` Σ c·(x − mean)², `deviation` √variance/mean, and `mismatch`
Σ c_i·c_j·|x_i − x_j|. `mismatch_radius` is the paper's D_Ra.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from heacore.chemistry.alloys import Alloys
from heacore.chemistry.descriptors import DESCRIPTORS, mixing_enthalpy, mixing_entropy, omega
from heacore.chemistry.elements import PROPERTIES, SYMBOLS
from heacore.chemistry.strengthening import ROOM, fcc_window, pinning, solution_strength

Feature = Callable[[Alloys], np.ndarray]
METALLOIDS = ("B", "C", "N", "O", "Si", "P")


def _deviation(alloys: Alloys, name: str) -> np.ndarray:
    return np.sqrt(alloys.variance(name)) / alloys.mean(name)


def _mismatch(alloys: Alloys, name: str) -> np.ndarray:
    values = alloys.values(name)
    return alloys.pair_sum(np.abs(values[:, None] - values))


def _fraction(alloys: Alloys, symbols: Sequence[str]) -> np.ndarray:
    return alloys.fractions @ np.array([symbol in symbols for symbol in alloys.elements], dtype=float)


def _refractory_share(alloys: Alloys) -> np.ndarray:
    melting = alloys.values("melting_point")
    return alloys.fractions @ ((melting >= 2400) & (melting <= 3700))  # Carbon melts higher.


def _enthalpy_spread(alloys: Alloys) -> np.ndarray:
    pairs = alloys.pair_enthalpies
    return np.sqrt(np.maximum(alloys.pair_sum(pairs**2) - alloys.pair_sum(pairs) ** 2, 0))


def _pairs_beyond(alloys: Alloys, sign: int, threshold: float = 0) -> np.ndarray:
    """Return the enthalpy of the pairs that attract (−1) or repel (+1) by more than a threshold."""
    return 2 * alloys.pair_sum(np.maximum(sign * alloys.pair_enthalpies - threshold, 0))


def _volume_misfit(alloys: Alloys) -> np.ndarray:
    volumes = alloys.values("radius") ** 3
    mean = alloys.fractions @ volumes
    return np.sqrt(np.maximum(alloys.fractions @ volumes**2 / mean**2 - 1, 0))


def _misfit_strength(alloys: Alloys) -> np.ndarray:
    """Return the form of Varvenne, Luque and Curtin's strength in GPa, without its constant."""
    poisson = alloys.mean("poisson_ratio")
    return alloys.mean("shear_modulus") * (_volume_misfit(alloys) * (1 + poisson) / (1 - poisson)) ** (4 / 3)


def _size_tail(alloys: Alloys, sign: int) -> np.ndarray:
    """Return the strain, in percent, of the atoms larger (+1) or smaller (−1) than the mean."""
    strain = np.maximum(sign * (alloys.values("radius") / alloys.mean("radius")[:, None] - 1), 0)
    squared = strain * strain
    return 100 * np.sqrt(np.sqrt((alloys.fractions * squared * squared).sum(axis=1)))


def _times_shear(alloys: Alloys, name: str) -> np.ndarray:
    return alloys.mean("shear_modulus") * _mismatch(alloys, name) / alloys.mean(name)


def _transition_vec(alloys: Alloys) -> np.ndarray:
    """Return the VEC with Al, Si and their like counted as making no d electrons."""
    valence = alloys.values("valence")
    return alloys.fractions @ np.where(alloys.values("pettifor_number") > 76, 0, valence)


def _log_solution_strength(alloys: Alloys) -> np.ndarray:
    stress, barrier = pinning(alloys)
    return np.log(solution_strength(stress, barrier, ROOM))


PHYSICAL: dict[str, Feature] = {
    "log_omega": lambda a: np.log10(omega(a) + 0.01),
    "work_function_sixth": lambda a: a.mean("work_function") ** 6,
    "free_energy": lambda a: mixing_enthalpy(a) - a.mean("melting_point") * mixing_entropy(a) / 1000,
    "enthalpy_spread": _enthalpy_spread,
    "attraction": partial(_pairs_beyond, sign=-1),
    "strong_attraction": partial(_pairs_beyond, sign=-1, threshold=15),
    "repulsion": partial(_pairs_beyond, sign=1),
    "large_atoms": partial(_size_tail, sign=1),
    "small_atoms": partial(_size_tail, sign=-1),
    "misfit_strength": _misfit_strength,
    "size_strength": partial(_times_shear, name="radius"),
    "charge_strength": partial(_times_shear, name="electronegativity"),
    "transition_vec": _transition_vec,
    "sigma_window": lambda a: np.exp(-(((a.mean("valence") - 7.1) / 0.7) ** 2)),
    "fcc_window": fcc_window,
    "bcc_share": lambda a: a.mean("bcc"),
    "fcc_share": lambda a: a.mean("fcc"),
    "hcp_share": lambda a: a.mean("hcp"),
    "metalloid_share": partial(_fraction, symbols=METALLOIDS),
    "refractory_share": _refractory_share,
    "largest_share": lambda a: a.fractions.max(axis=1, initial=0),
}

STATISTICS: dict[str, Callable[..., np.ndarray]] = {
    "mean": Alloys.mean,
    "variance": Alloys.variance,
    "deviation": _deviation,
    "mismatch": _mismatch,
}

FEATURES: dict[str, Feature] = {
    **DESCRIPTORS,
    **PHYSICAL,
    "solution_stress": lambda a: pinning(a)[0],
    "solution_barrier": lambda a: pinning(a)[1],
    "log_solution_strength": _log_solution_strength,
    **{f"{kind}_{p}": partial(compute, name=p) for kind, compute in STATISTICS.items() for p in PROPERTIES},
    **{f"fraction_{symbol}": partial(_fraction, symbols=(symbol,)) for symbol in SYMBOLS},
}

FIVE_DESCRIPTORS = (
    "mixing_enthalpy",
    "mixing_entropy",
    "size_mismatch",
    "electronegativity_difference",
    "log_omega",
)
PAPER_FEATURES = (
    *(f"{kind}_{name}" for name in list(PROPERTIES)[:22] for kind in STATISTICS),
    "mixing_enthalpy",
    "mixing_entropy",
    "work_function_sixth",
)


PHYSICAL_FEATURES = (
    "mixing_enthalpy",
    "mixing_entropy",
    *PHYSICAL,
    "mean_valence",
    "mean_melting_point",
    "mean_shear_modulus",
    "deviation_radius",
    "mismatch_electronegativity",
    "mismatch_shear_modulus",
)
_SUMMARIES = [f"{kind}_{name}" for name in PROPERTIES for kind in ("mean", "deviation", "mismatch")]
RICH_FEATURES = tuple(dict.fromkeys([*PHYSICAL_FEATURES, *_SUMMARIES]))


def element_features(alloys: Alloys, least: int = 10) -> tuple[str, ...]:
    """Name the fraction of each element that enough of these alloys hold."""
    counts = (alloys.fractions > 0).sum(axis=0)
    return tuple(f"fraction_{s}" for s, n in sorted(zip(alloys.elements, counts, strict=True)) if n >= least)


def feature(alloys: Alloys, name: str) -> np.ndarray:
    if name not in alloys.computed:
        alloys.computed[name] = FEATURES[name](alloys)
    return alloys.computed[name]


def feature_matrix(alloys: Alloys, names: Sequence[str]) -> np.ndarray:
    """Return an alloys × features array."""
    return np.array([feature(alloys, name) for name in names]).reshape(len(names), len(alloys)).T
