"""Adjust an alloy's amounts, and weigh it out."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from heacore.chemistry.alloys import Alloys
from heacore.chemistry.formulas import Amounts
from heacore.errors import InputError


def rebalance(percent: Amounts, element: str, value: float, locked: Collection[str] = ()) -> Amounts:
    """Set one element; the unlocked others keep their ratios and make the total 100."""
    free = [s for s in percent if s != element and s not in locked]
    room = 100 - sum(x for s, x in percent.items() if s != element and s in locked)
    value = min(max(value, 0), room) if free else room
    total = sum(percent[s] for s in free)
    shares = {s: percent[s] / total if total > 1e-9 else 1 / len(free) for s in free}
    return percent | {element: value} | {s: (room - value) * share for s, share in shares.items()}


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
    return grams[alloys.present].add_suffix(" (g)").round(4)


def weigh_out(alloy: Alloys, ingot: float) -> pd.DataFrame:
    """Return one alloy's at%, wt% and grams, one row per element."""
    table = pd.DataFrame({basis: to_percent(alloy, basis) for basis in ("at%", "wt%")}).loc[alloy.present]
    table["mass (g)"] = masses(alloy, ingot).to_numpy()[0]
    return table.reset_index(names="element")
