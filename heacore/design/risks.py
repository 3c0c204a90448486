"""What is most likely to go wrong with an alloy."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from heacore.chemistry.phases import phase_in_words
from heacore.data.properties import ZERO_CELSIUS
from heacore.data.samples import Samples
from heacore.errors import InputError
from heacore.model.builtin import builtin_model
from heacore.model.model import Model
from heacore.model.stability import Stability, lacking

DOUBTFUL = 0.2  # Probability from which a second phase in the casting is worth a warning.
MOST_CURVES = 4
FROZEN = 0.35  # Share of the melting point below which atoms are too slow to form anything.


def main_risks(stability: Stability, reasons: Sequence[np.ndarray]) -> list[str]:
    """Put first a second phase in the casting, then extrapolation, then a phase that ageing would bring.

    Args:
        reasons: Why the alloys lie outside the data, for each prediction that matters.
    """
    samples = stability.samples
    doubt = 1 - stability.chance
    glassy = builtin_model("phase")(samples).value == "AM"
    outside = [next(filter(None, texts), "") for texts in zip(*reasons, strict=True)]
    solvus = stability.solvus.max(axis=1)
    ages = solvus + ZERO_CELSIUS > FROZEN * stability.melting_point
    risks = []
    for row, competitor in enumerate(stability.competitor(stability.as_cast)):
        rival = phase_in_words(*stability.describe(row, competitor))
        if unknown := lacking(samples.alloys[[row]]):
            risks.append(f"Stability unknown: no energies for {', '.join(unknown)}")
        elif glassy[row]:
            risks.append("Glassy only if cooled fast")
        elif not stability.single[row]:
            risks.append(f"Casts with {rival}")
        elif doubt[row] >= DOUBTFUL:
            risks.append(f"Second phase as cast ({doubt[row]:.0%}), perhaps {rival}")
        elif outside[row]:
            risks.append(f"Outside the data. {outside[row]}".removesuffix("."))
        elif ages[row]:
            below = _roughly(solvus[row])
            risks.append(f"Ageing below {below} °C may bring {rival}")
        else:
            risks.append("None found")
    return risks


def force_curves(stability: Stability) -> pd.DataFrame:
    """Return the first alloy's forces from room temperature to melting, for the phases that could form."""
    if unknown := lacking(stability.samples.alloys):
        raise InputError(f"Stability is unknown: there are no computed energies for {', '.join(unknown)}.")
    solvus = stability.solvus[0]
    melting = stability.melting_point[0] - ZERO_CELSIUS
    coldest = min(0, melting - 100)
    celsius = np.unique(np.r_[np.linspace(coldest, melting, 40), solvus.clip(coldest, melting)])
    forces = stability.at(celsius)
    likeliest = stability.competitor(stability.as_cast)[0]
    shown = {likeliest, *np.lexsort((-forces[len(forces) // 3], -solvus))[:MOST_CURVES].tolist()}
    names = {
        phase_in_words(*stability.describe(0, i)): i
        for i in sorted(shown)
        if i == likeliest or solvus[i] > coldest
    }
    frame = pd.DataFrame({name: forces[:, i] for name, i in names.items()}).assign(temperature=celsius)
    return frame.melt("temperature", var_name="competing_phase", value_name="driving_force")


def stable_window(stability: Stability) -> str:
    """Say how the first alloy casts, and where it is one phase in equilibrium."""
    solvus = stability.solvus[0].max()
    cast = f"It {'casts' if stability.single[0] else 'does not cast'} as one solid solution."
    if solvus == np.inf:
        return f"{cast} No heat treatment makes it one, up to its melting point."
    if solvus + ZERO_CELSIUS <= FROZEN * stability.melting_point[0]:
        return f"{cast} It stays one wherever its atoms can move."
    return f"{cast} In equilibrium it is one above about {_roughly(solvus)} °C."


def _roughly(celsius: float) -> int:
    return round(celsius / 50) * 50


def main_risk(sample: Samples, models: Sequence[Model]) -> str:
    """Return one alloy's risk. Its conditions are left to each prediction's own warning."""
    plain = Samples(sample.alloys)
    return main_risks(Stability(sample), [model.domain.assess(plain)[1] for model in models])[0]
