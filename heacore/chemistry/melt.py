"""What a melt costs, and whether one of its elements boils away before another melts."""

import csv
from collections.abc import Mapping
from functools import cache
from numbers import Real

import numpy as np

from heacore.chemistry.alloys import Alloys
from heacore.chemistry.elements import TABLES, element_symbols
from heacore.errors import InputError

Prices = Mapping[str, float]  # USD/kg, by element.
PRICE_SOURCE = (
    "Wikipedia's list of element prices as of December 2024, mostly quotes of 2019–2020 for pure metal"
)
TRACE = 0.005  # Atomic fraction below which an element neither delays the melt nor is missed.
DISSOLVING = ("B", "C")  # They dissolve in the melt, and need not melt.


@cache
def list_prices() -> dict[str, float]:
    with (TABLES / "prices.csv").open(encoding="utf-8", newline="") as file:
        return {row["element"]: float(row["usd_per_kg"]) for row in csv.DictReader(file)}


def checked_prices(prices: Prices | None) -> dict[str, float]:
    for symbol, price in (prices or {}).items():
        if not isinstance(price, Real) or not 0 <= float(price) < np.inf:
            raise InputError(f"The price of {symbol} must be a number of USD/kg from 0 up, not {price}.")
    return {element_symbols([symbol])[0]: float(price) for symbol, price in (prices or {}).items()}


def cost(alloys: Alloys, prices: Prices | None = None) -> np.ndarray:
    """Return the raw materials' cost in USD/kg. `prices` replace the listed ones."""
    table = {**list_prices(), **(prices or {})}
    return alloys.weight_fractions @ np.array([table[symbol] for symbol in alloys.elements])


def _boiling_and_melting(alloys: Alloys) -> tuple[np.ndarray, np.ndarray]:
    """Return two alloys × elements arrays, in which an absent element never boils and is already molten."""
    held = alloys.fractions >= TRACE
    must_melt = held & ~np.isin(alloys.elements, DISSOLVING)
    return np.where(held, alloys.values("boiling_point"), np.inf), must_melt * alloys.values("melting_point")


def boiling_margin(alloys: Alloys) -> np.ndarray:
    """Return the lowest boiling point less the highest melting point, in K and at one atmosphere."""
    boiling, melting = _boiling_and_melting(alloys)
    return boiling.min(axis=1, initial=np.inf) - melting.max(axis=1, initial=0)


def melt_warnings(alloys: Alloys) -> list[str]:
    """Say which elements boil before the last one melts; nothing if none does."""
    warnings = []
    for boiling, melting in zip(*_boiling_and_melting(alloys), strict=True):
        early = [alloys.elements[i] for i in np.argsort(boiling) if boiling[i] < melting.max()]
        verb = "boils" if len(early) == 1 else "boil"
        last = alloys.elements[melting.argmax()]
        warnings.append(f"{', '.join(early)} {verb} before {last} melts" * bool(early))
    return warnings
