"""What the computed energies miss, from metallurgy's own rules, each as a driving force in meV/atom.

A force is 15 at a solvus, and reaches 60 where a casting would be reported as two phases.
"""

from collections.abc import Mapping

import numpy as np

from heacore.chemistry.alloys import Alloys

# Hull, Weld. J. 52, 193s (1973), per wt%. Manganese does next to nothing against ferrite.
CHROMIUM_EQUIVALENT = {
    "Cr": 1,
    "Mo": 1.21,
    "Si": 0.48,
    "Nb": 0.14,
    "V": 2.27,
    "W": 0.72,
    "Ti": 2.2,
    "Al": 2.48,
}
NICKEL_EQUIVALENT = {"Ni": 1, "Co": 0.41, "Cu": 0.44, "N": 18.4, "C": 24.5}
# Eichelman and Hull, Trans. ASM 45, 77 (1953): °C by which each wt% lowers the start of martensite.
MARTENSITE = {"Cr": 42, "Ni": 61, "Mn": 33, "Si": 28, "C": 1667, "N": 1667}
# Morinaga et al., Superalloys 1984: the level of the d orbitals in eV.
D_LEVELS = {
    "V": 1.543,
    "Cr": 1.142,
    "Mn": 0.957,
    "Fe": 0.858,
    "Co": 0.777,
    "Ni": 0.717,
    "Cu": 0.615,
    "Mo": 1.55,
    "W": 1.655,
}
# The potential finds these BCC pairs ideal. Their phase diagrams have gaps that close at these kelvins.
GAPS = {("Cr", "W"): 1950, ("Cr", "Mo"): 1153}
_NONE = -300


def _weighted(alloys: Alloys, factors: Mapping[str, float]) -> np.ndarray:
    return 100 * alloys.weight_fractions @ np.array([factors.get(symbol, 0) for symbol in alloys.elements])


def _ramp(values: np.ndarray, start: float, end: float) -> np.ndarray:
    return np.clip((values - start) / (end - start), 0, 1)


def steel_forces(alloys: Alloys, kelvin: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the forces for BCC and for σ in austenite, which magnetism decides."""
    iron, chromium = alloys.over(["Fe", "Cr"]).T
    ferritizing, austenitizing = _weighted(alloys, CHROMIUM_EQUIVALENT), _weighted(alloys, NICKEL_EQUIVALENT)
    ferritic_below = 0.36 * ferritizing - 2.6  # On Schaeffler's diagram.
    has_austenite = _ramp(austenitizing + _weighted(alloys, {"Mn": 0.5}) - ferritic_below, -1, 1)
    applies = has_austenite * _ramp(chromium, 0.08, 0.11)

    ferrite = 3 * (ferritizing - 0.93 * austenitizing - 6.7)  # Percent, by Séférian.
    martensite_start = 1302 - _weighted(alloys, MARTENSITE)  # °C
    bcc = np.clip(np.maximum(5 * ferrite, (martensite_start - 25) / 2), _NONE, 250)

    shares = alloys.over(list(D_LEVELS))
    level = shares @ list(D_LEVELS.values()) / np.maximum(shares.sum(axis=1), 1e-9)
    sigma = 15 + 1000 * (level - 0.834 - 6.25e-5 * kelvin)
    return (
        _NONE + (bcc - _NONE) * applies * _ramp(iron, 0.4, 0.5),
        _NONE + (sigma - _NONE) * applies * _ramp(iron, 0.3, 0.4),
    )


def gap_force(alloys: Alloys, kelvin: np.ndarray) -> np.ndarray:
    """Return the force to unmix below the spinodal of a pair in `GAPS`, the other elements diluting it."""
    pairs = (alloys.over(pair).T for pair in GAPS)
    spinodals = [
        top * 4 * a * b / np.maximum(a + b, 1e-9) for top, (a, b) in zip(GAPS.values(), pairs, strict=True)
    ]
    spinodal = np.max(spinodals, axis=0)
    return _NONE + (15 + 0.06 * (spinodal - kelvin) - _NONE) * _ramp(spinodal, 200, 400)
