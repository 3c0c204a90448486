"""The classic alloy descriptors. Equation numbers are those of the MTL-AMWO paper."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from heacore.chemistry.alloys import Alloys
from heacore.chemistry.melt import Prices, boiling_margin, cost

GAS_CONSTANT = 8.314  # J/(mol·K)
ENTHALPY_FLOOR = 0.01  # kJ/mol; keeps Ω finite.


def mixing_enthalpy(alloys: Alloys) -> np.ndarray:
    """Return ΔHmix in kJ/mol (Eq. 1, with each pair counted once, as the paper's Table 1 does)."""
    return 2 * alloys.pair_sum(alloys.pair_enthalpies)


def mixing_entropy(alloys: Alloys) -> np.ndarray:
    """Return ΔSmix in J/(mol·K) (Eq. 2)."""
    c = alloys.fractions
    return GAS_CONSTANT * np.abs(np.einsum("ij,ij->i", c, np.log(c + (c == 0))))


def size_mismatch(alloys: Alloys, radii: str = "radius") -> np.ndarray:
    """Return δ in percent (Eq. 3), on 12-coordinate metallic radii unless told otherwise."""
    return 100 * np.sqrt(alloys.variance(radii)) / alloys.mean(radii)


def electronegativity_difference(alloys: Alloys) -> np.ndarray:
    """Return Δχ on the Pauling scale (Eq. 4)."""
    return np.sqrt(alloys.variance("electronegativity"))


def omega(alloys: Alloys) -> np.ndarray:
    """Return Ω = Tm·ΔSmix/|ΔHmix| (Eq. 5)."""
    enthalpy = np.maximum(np.abs(mixing_enthalpy(alloys)), ENTHALPY_FLOOR)
    return alloys.mean("melting_point") * mixing_entropy(alloys) / (1000 * enthalpy)


def density(alloys: Alloys) -> np.ndarray:
    """Return the density in g/cm³, if the elements keep their own volumes."""
    return alloys.mean("mass") / (alloys.fractions @ (alloys.values("mass") / alloys.values("density")))


DESCRIPTORS: dict[str, Callable[[Alloys], np.ndarray]] = {
    "mixing_enthalpy": mixing_enthalpy,
    "mixing_entropy": mixing_entropy,
    "size_mismatch": size_mismatch,
    "electronegativity_difference": electronegativity_difference,
    "omega": omega,
    "vec": lambda alloys: alloys.mean("valence"),
    "melting_point": lambda alloys: alloys.mean("melting_point"),
    "density": density,
    "size_mismatch_guo": lambda alloys: size_mismatch(alloys, "guo_radius"),
    "cost": cost,
    "boiling_margin": boiling_margin,
}


def descriptors(alloys: Alloys, prices: Prices | None = None) -> pd.DataFrame:
    return pd.DataFrame({name: descriptor(alloys, name, prices) for name in DESCRIPTORS})


def descriptor(alloys: Alloys, name: str, prices: Prices | None = None) -> np.ndarray:
    return cost(alloys, prices) if name == "cost" else DESCRIPTORS[name](alloys)
