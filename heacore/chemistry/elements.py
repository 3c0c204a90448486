"""Element properties and pair enthalpies. `tables/elements.csv` gives each value's source."""

import csv
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from heacore.errors import InputError
from heacore.schema import stored

TABLES = Path(__file__).parents[1] / "tables"

# name: (symbol, words, unit)
PROPERTIES = {
    "atomic_number": ("Z", "atomic number", ""),
    "radius": ("Ra", "atomic radius", "pm"),
    "covalent_radius": ("Rc", "covalent radius", "pm"),
    "valence": ("VEC", "valence electrons", ""),
    "electronegativity": ("χp", "Pauling electronegativity", ""),
    "allred_rochow": ("χar", "Allred–Rochow electronegativity", ""),
    "work_function": ("Fw", "work function", "eV"),
    "ionization_energy": ("I1", "ionization energy", "eV"),
    "melting_point": ("Tm", "melting point", "K"),
    "fusion_enthalpy": ("Hfus", "heat of fusion", "kJ/mol"),
    "vaporization_enthalpy": ("Hvap", "heat of vaporization", "kJ/mol"),
    "atomization_enthalpy": ("Hatm", "heat of atomization", "kJ/mol"),
    "standard_entropy": ("S0", "standard entropy", "J/(mol·K)"),
    "heat_capacity": ("Cp", "heat capacity", "J/(mol·K)"),
    "thermal_conductivity": ("K", "thermal conductivity", "W/(m·K)"),
    "thermal_expansion": ("Lt", "thermal expansion", "µm/(m·K)"),
    "c12": ("C12", "elastic constant C12", "GPa"),
    "bulk_modulus": ("B", "bulk modulus", "GPa"),
    "youngs_modulus": ("E", "Young's modulus", "GPa"),
    "shear_modulus": ("G", "shear modulus", "GPa"),
    "poisson_ratio": ("ν", "Poisson's ratio", ""),
    "density": ("ρ", "density", "g/cm³"),
    "miedema_potential": ("φ", "Miedema potential", "V"),
    "electron_density": ("nws", "Miedema electron density", ""),
    "pettifor_number": ("P", "Pettifor number", ""),
}


@stored("elements", "symbols properties pair_enthalpies")
@dataclass(frozen=True, eq=False)
class ElementTable:
    """Element values. A saved model carries its own copy, so corrections never change it."""

    symbols: tuple[str, ...]
    properties: dict[str, np.ndarray]
    pair_enthalpies: np.ndarray  # Equiatomic liquid, kJ/mol (Takeuchi & Inoue 2005).

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {symbol: i for i, symbol in enumerate(self.symbols)}

    def positions(self, symbols: Sequence[str]) -> np.ndarray:
        return np.array([self._positions[symbol] for symbol in symbols], dtype=int)

    def values(self, name: str, symbols: Sequence[str]) -> np.ndarray:
        return self.properties[name][self.positions(symbols)]


def _rows(name: str) -> list[list[str]]:
    with (TABLES / name).open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))[1:]


@cache
def element_table() -> ElementTable:
    """Return the packaged table."""
    cells = _rows("elements.csv")
    position = {symbol: i for i, symbol in enumerate(sorted({row[0] for row in cells}))}
    properties = {name: np.zeros(len(position)) for name in sorted({row[1] for row in cells})}
    for symbol, name, value, *_ in cells:
        properties[name][position[symbol]] = float(value)
    pairs = np.zeros((len(position), len(position)))
    for first, second, enthalpy, _ in _rows("pairs.csv"):
        pairs[position[first], position[second]] = float(enthalpy)
    return ElementTable(tuple(position), properties, pairs + pairs.T)


SYMBOLS = frozenset(element_table().symbols)


def element_symbols(names: str | Iterable[str]) -> list[str]:
    """Return distinct symbols, in any letter case, from a list or from text such as "Ti, V-Cr"."""
    words = re.findall(r"[^\s,;-]+", names) if isinstance(names, str) else [str(n).strip() for n in names]
    for word in words:
        if word.title() not in SYMBOLS:
            raise InputError(f"Unknown element '{word}'. Give symbols apart, as in Ti,V,Cr.")
    return list(dict.fromkeys(word.title() for word in words))
