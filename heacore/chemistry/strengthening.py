"""Solid-solution strengthening by the misfit of atomic volumes, from the elements' values alone.

FCC follows Varvenne, Luque and Curtin (Acta Mater. 118, 164, 2016), and BCC the edge dislocations of
Maresca and Curtin (Acta Mater. 182, 235, 2020). Both reduce to one form, with other constants.
"""

from typing import NamedTuple

import numpy as np

from heacore.chemistry.alloys import Alloys

BOLTZMANN = 1.380649e-2  # GPa·Å³/K
TAYLOR = 3.06
RATE = np.log(1e4 / 1e-3)  # The reference strain rate, over that of a usual test.
ROOM = 298.15  # K
DISSOLVED_ALUMINIUM = 14.0  # Å³ among transition metals, against 16.6 in its own lattice.
FRICTION = 100  # MPa that a coarse-grained pure metal has.


class Theory(NamedTuple):
    stress: float
    barrier: float
    line_tension: float
    burgers_cubed: float  # In atomic volumes.


FCC = Theory(0.01785, 1.5618, 0.123, 2**0.5)
BCC = Theory(0.040, 2.00, 1 / 12, 0.75 * 3**0.5)


def _pinning(theory: Theory, alloys: Alloys) -> np.ndarray:
    """Return the yield stress at absolute zero in MPa, and the barrier to glide in kelvin."""
    volumes = 2**2.5 * (alloys.values("radius") / 100) ** 3  # Å³
    volumes[np.array(alloys.elements) == "Al"] = DISSOLVED_ALUMINIUM
    mean = alloys.fractions @ volumes
    cubed = theory.burgers_cubed * mean
    misfit = np.maximum(alloys.fractions @ volumes**2 - mean**2, 1e-6) / cubed**2
    shear, poisson = alloys.mean("shear_modulus"), alloys.mean("poisson_ratio")
    hold = ((1 + poisson) / (1 - poisson)) ** (2 / 3) * misfit ** (1 / 3)
    stress = theory.stress * theory.line_tension ** (-1 / 3) * shear * hold**2
    barrier = theory.barrier * theory.line_tension ** (1 / 3) * shear * cubed * hold
    return np.array([1000 * TAYLOR * stress, barrier / BOLTZMANN])


def fcc_window(alloys: Alloys) -> np.ndarray:
    """Return how far the VEC calls for FCC, from 0 to 1."""
    return 1 / (1 + np.exp(4 * (7.6 - alloys.mean("valence"))))


def pinning(alloys: Alloys) -> np.ndarray:
    """Return the stress and the barrier, between those of the two lattices."""
    share = fcc_window(alloys)
    return share * _pinning(FCC, alloys) + (1 - share) * _pinning(BCC, alloys)


def solution_strength(stress: np.ndarray, barrier: np.ndarray, kelvin: np.ndarray | float) -> np.ndarray:
    """Return the yield strength in MPa."""
    return FRICTION + stress * np.exp(-((kelvin * RATE / barrier) ** 0.91) / 0.55)
