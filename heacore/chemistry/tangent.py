"""The parallel-tangent construction, compiled. Energies are in meV/atom.

A phase of composition y gains Σ yᵢμᵢ − G(y) by forming from a matrix whose chemical potentials are μ.
Its driving force is the most that any y gains.
"""

from math import exp, log

import numpy as np

from heacore.compiled import compiled

SCARCE = 0.005  # Atomic fraction below which an element can make too little of a phase to count.
ORDERED = 0.5  # Sublattices that differ by less than this share of their atoms count as disordered,
DISORDER = 200  # and lose this much for each unit that they lack.
STEPS, SETTLED = 8, 0.3
BCC, SOLUTIONS = 1, 3  # Places among the phases.


@compiled
def _potentials(
    held: np.ndarray, x: np.ndarray, kt: float, ends: np.ndarray, matrix: np.ndarray, mu: np.ndarray
) -> int:
    """Fill in the chemical potentials of the regular solution of lowest energy; return its lattice."""
    lowest, lattice, excess = np.inf, 0, 0.0
    for option in range(SOLUTIONS):
        pure = mixed = 0.0
        for i in held:
            pure += x[i] * ends[option, i, 0]
            for j in held:
                mixed += x[i] * x[j] * matrix[option, i, j] / 2
        if pure + mixed < lowest:
            lowest, lattice, excess = pure + mixed, option, mixed
    for place, i in enumerate(held):
        mu[place] = ends[lattice, i, 0] - excess + kt * (log(x[i]) - SCARCE / x[i])
        for j in held:
            mu[place] += x[j] * matrix[lattice, i, j]
    return lattice


@compiled
def _start(
    held: np.ndarray,
    phase: int,
    member: tuple[int, int],
    mixing: np.ndarray,
    local: np.ndarray,
    y: np.ndarray,
) -> None:
    """Set `y` to an end member, and gather the interactions. The last cell takes the most attractive."""
    for side in range(2):
        lowest = 0.0
        for i in range(len(held)):
            y[side, i] = i == member[side]
            y[side + 2, i] = 3 * y[side, i]
            for j in range(len(held)):
                local[side, i, j] = mixing[phase, side, held[i], held[j]]
                lowest = min(lowest, local[side, i, j])
        local[side, -1, -1] = lowest


@compiled
def _climb(
    count: int, kt: float, shares: tuple[float, float], gains: np.ndarray, mixing: np.ndarray, y: np.ndarray
) -> float:
    """Let atoms mix on each sublattice in turn, starting from `y`, and return the largest gain on the way.

    `y[side + 2]` holds the logarithms of `y[side]`. Strong attraction would overshoot, so it damps the step.
    """
    best = -np.inf
    for _ in range(STEPS):
        gain = order = 0.0
        for side in range(2 if shares[1] else 1):
            heat = shares[side] * kt
            step = heat / (heat - 0.4 * mixing[side, -1, -1])
            top, total = -np.inf, 0.0
            for i in range(count):
                pull = 0.0
                for j in range(count):
                    pull += gains[side, i, j] * y[1 - side, j] - mixing[side, i, j] * y[side, j]
                y[side + 2, i] += step * (pull / heat - y[side + 2, i])
                top = max(top, y[side + 2, i])
            for i in range(count):
                y[side, i] = exp(y[side + 2, i] - top)
                total += y[side, i]
            top += log(total)
            for i in range(count):
                y[side, i] /= total
                y[side + 2, i] -= top
        for i in range(count):
            order += abs(y[0, i] - y[1, i]) / 2
            gain -= kt * (shares[0] * y[0, i] * y[2, i] + shares[1] * y[1, i] * y[3, i])
            for j in range(count):
                gain += y[0, i] * (gains[0, i, j] * y[1, j] - mixing[0, i, j] * y[0, j] / 2)
                gain -= y[1, i] * mixing[1, i, j] * y[1, j] / 2
        if shares[1]:
            gain -= DISORDER * max(ORDERED - order, 0)
        if gain < best + SETTLED:
            return max(gain, best)
        best = gain
    return best


@compiled
def largest_forces(
    fractions: np.ndarray,
    kts: np.ndarray,
    matrix: np.ndarray,
    shares: np.ndarray,
    ends: np.ndarray,
    mixing: np.ndarray,
    fixed: np.ndarray,
    families: np.ndarray,
    enough: float,
    forces: np.ndarray,
    culprits: np.ndarray,
) -> None:
    """Raise each family's force to that of its best phase, and note that phase and its end member.

    A solution that is packed unlike the matrix belongs to the next family. An alloy is left as soon as
    one force exceeds `enough`.
    """
    count = fractions.shape[1]
    elements = np.empty(count, np.uint32)
    mu = np.empty(count)
    gains = np.empty((2, count, count))
    local = np.empty((2, count + 1, count + 1))
    y = np.empty((4, count))
    for row in range(len(fractions)):
        x, kt = fractions[row], kts[row]
        present = 0
        for element in range(count):
            elements[present] = element
            present += x[element] > 0
        held = elements[:present]
        most_entropy = 0.8 * log(present + 1)
        lattice = _potentials(held, x, kt, ends, matrix, mu)
        for phase in range(len(ends)):
            if fixed[phase] >= 0 and not x[fixed[phase]]:
                continue
            a, b = shares[phase, 0], shares[phase, 1]
            rest = (1 - a - b) * mu[np.searchsorted(held, fixed[phase])] if fixed[phase] >= 0 else 0.0
            force, first, second = -np.inf, 0, 0
            for i in range(present):
                for j in range(present):
                    gain = a * mu[i] + b * mu[j] + rest - ends[phase, elements[i], elements[j]]
                    gains[0, i, j] = gains[1, j, i] = gain
                    if gain > force and (i != j or not b):
                        force, first, second = gain, i, j
            family = families[phase] + (phase < SOLUTIONS and (phase == BCC) != (lattice == BCC))
            if force + kt * most_entropy + 30 < forces[row, family]:  # Mixing cannot make up so much.
                continue
            if force <= enough:
                _start(held, phase, (first, second), mixing, local, y)
                force = max(force, _climb(present, kt, (a, b), gains, local, y))
            if force > forces[row, family]:
                forces[row, family] = force
                culprits[row, family, 0] = phase
                culprits[row, family, 1] = elements[first]
                culprits[row, family, 2] = elements[second]
            if force > enough:
                break
