"""Convert between at% and wt%, and weigh an alloy out."""

import numpy as np
import pandas as pd

from heacore.chemistry.alloys import Alloys
from heacore.chemistry.terms import Amounts
from heacore.errors import InputError


def from_percent(percent: Amounts, basis: str) -> Alloys:
    return Alloys.from_shares(list(percent), np.array([list(percent.values())], dtype=float), basis)


def to_percent(alloy: Alloys, basis: str) -> Amounts:
    shares = alloy.weight_fractions if basis == "wt%" else alloy.fractions
    return dict(zip(alloy.elements, (100 * shares[0]).tolist(), strict=True))


def check_ingot(grams: float) -> None:
    if not 0 < grams < np.inf:
        raise InputError(f"The ingot must weigh more than 0 g, not {grams}.")


def masses(alloys: Alloys, ingot: float) -> pd.DataFrame:
    """Return the grams of each element in ingots of this many grams, one row per alloy."""
    check_ingot(ingot)
    grams = pd.DataFrame(ingot * alloys.weight_fractions, columns=alloys.elements)
    return grams[alloys.present].add_suffix(" (g)").round(6)


def weigh_out(alloy: Alloys, ingot: float) -> pd.DataFrame:
    """Return one alloy's at%, wt% and grams, one row per element."""
    table = pd.DataFrame({basis: to_percent(alloy, basis) for basis in ("at%", "wt%")}).loc[alloy.present]
    table["mass (g)"] = masses(alloy, ingot).to_numpy()[0]
    return table.reset_index(names="element")
