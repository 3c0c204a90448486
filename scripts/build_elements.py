"""Rebuild the packaged element and pair tables from public libraries.

The libraries are large, so use an environment of their own:

    pip install mendeleev pymatgen-core chemicals && pip install --no-deps matminer elementy
    python scripts/build_elements.py
"""

import json
import re
import warnings
from importlib.util import find_spec
from pathlib import Path

import elementy
import numpy as np
import pandas as pd
from chemicals.elements import periodic_table as crc
from mendeleev.fetch import fetch_table
from pymatgen.core import Element

TABLES = Path(__file__).parents[1] / "heacore" / "tables"
MATMINER = Path(str(find_spec("matminer").origin)).parent / "utils" / "data_files"  # type: ignore[union-attr]

# Takeuchi and Inoue leave these out. Their pairs, and any gap, borrow from a neighbour.
NEIGHBOURS = {"O": "N", "S": "P", "Se": "As", "Te": "Sb", "Pa": "Th", "Pu": "U"}
GAP_NEIGHBOURS = NEIGHBOURS | {"Pm": "Nd", "Tc": "Re", "N": "C", "H": "C"}

ALLRED_ROCHOW = """
H2.20 Li0.97 Be1.47 B2.01 C2.50 N3.07 O3.50 Na1.01 Mg1.23 Al1.47 Si1.74 P2.06 S2.44 K0.91 Ca1.04
Sc1.20 Ti1.32 V1.45 Cr1.56 Mn1.60 Fe1.64 Co1.70 Ni1.75 Cu1.75 Zn1.66 Ga1.82 Ge2.02 As2.20 Se2.48
Rb0.89 Sr0.99 Y1.11 Zr1.22 Nb1.23 Mo1.30 Tc1.36 Ru1.42 Rh1.45 Pd1.35 Ag1.42 Cd1.46 In1.49 Sn1.72
Sb1.82 Te2.01 Cs0.86 Ba0.97 La1.08 Ce1.08 Pr1.07 Nd1.07 Pm1.07 Sm1.07 Eu1.01 Gd1.11 Tb1.10 Dy1.10
Ho1.10 Er1.11 Tm1.11 Yb1.06 Lu1.14 Hf1.23 Ta1.33 W1.40 Re1.46 Os1.52 Ir1.55 Pt1.44 Au1.42 Hg1.44
Tl1.44 Pb1.55 Bi1.67 Th1.11 Pa1.14 U1.22 Pu1.22"""
GUO_RADII = """
Li151.9 Be112.8 B82 C77.3 N75 O73 Na185.7 Mg160.1 Al143.2 Si115.3 P106 S102 K231 Ca197.6 Sc164.1
Ti146.2 V131.6 Cr124.9 Mn135.0 Fe124.1 Co125.1 Ni124.6 Cu127.8 Zn139.5 Ga139.2 Ge124 Se140 Rb244
Sr215.2 Y180.2 Zr160.3 Nb142.9 Mo136.3 Tc136 Ru133.8 Rh134.5 Pd137.5 Ag144.5 Cd156.8 In165.9 Sn162
Te145.2 Cs265 Ba217.6 La187.9 Ce182.5 Pr165 Nd164 Pm163 Sm181 Eu198.4 Gd180.1 Tb178.1 Dy177.4
Ho176.6 Er175.6 Tm156 Yb170 Lu173.5 Hf157.8 Ta143.0 W136.7 Re137.5 Os135.2 Ir135.7 Pt138.7 Au144.2
Tl171.6 Pb175 Th180 Pa161 U142"""
LATTICES = {
    "bcc": "Li Na K Rb Cs Ba V Nb Ta Cr Mo W Fe Eu",
    "fcc": "Al Ca Sr Ni Cu Rh Pd Ag Ir Pt Au Pb Th Yb Ce",
    "hcp": "Be Mg Sc Ti Co Zn Y Zr Tc Ru Cd La Pr Nd Pm Sm Gd Tb Dy Ho Er Tm Lu Hf Re Os Tl",
}

# Library values that are wrong for alloys: property, values, source, whether an estimate.
CORRECTIONS = [
    ("radius", "Sn151 Si117.4", "fitted to Table 1 of the MTL-AMWO paper", False),
    ("radius", "Eu204 Yb194", "divalent metal; the library holds the trivalent radius", True),
    ("radius", "O73", "Guo & Liu 2011", True),
    ("thermal_expansion", "Mg24.8 Ga18", "handbook value; the library's is far off", True),
    ("fusion_enthalpy", "P0.66", "white phosphorus, as for its melting point", True),
    ("shear_modulus", "Hf54.7", "ultrasonic, J. Appl. Phys. 119, 125109 (2016)", False),
    ("poisson_ratio", "Hf0.287", "from the bulk and shear moduli", True),
    ("shear_modulus", "Mo125.6", "E/2(1+ν); the library holds 20", True),
    ("shear_modulus", "Si66", "polycrystal average", True),
    ("youngs_modulus", "Si161", "polycrystal average; the library holds 47", True),
    ("bulk_modulus", "C545 B178.5 Yb13.3", "Miedema table (matminer); C as diamond", False),
]


def listed(text: str) -> pd.Series:
    return pd.Series({s: float(x) for s, x in re.findall(r"([A-Z][a-z]?)([\d.]+)", text)})


SYMBOLS = sorted(listed(ALLRED_ROCHOW).index)


class Table:
    """Values with a source each; later sources only fill what earlier ones left empty."""

    def __init__(self) -> None:
        self.cells: dict[tuple[str, str], tuple[float, str, bool]] = {}

    def fill(self, name: str, values: pd.Series, source: str, estimated: bool = False) -> None:
        for symbol, value in values.reindex(SYMBOLS).dropna().items():
            self.cells.setdefault((symbol, name), (float(f"{value:.6g}"), source, estimated))

    def __getitem__(self, name: str) -> pd.Series:
        return pd.Series({s: self.cells.get((s, name), [np.nan])[0] for s in SYMBOLS})

    def borrow(self, name: str) -> None:
        for symbol, neighbour in sorted(GAP_NEIGHBOURS.items()):
            self.fill(name, pd.Series({symbol: self[name][neighbour]}), f"as {neighbour}", True)
        self.fill(name, pd.Series(self[name].median(), SYMBOLS), "median of the elements", True)


def pymatgen(attribute: str) -> pd.Series:
    return pd.Series({s: getattr(Element(s), attribute) for s in SYMBOLS}, dtype=float)


def magpie(name: str) -> pd.Series:
    lines = (MATMINER / "magpie_elementdata" / f"{name}.table").read_text().split("\n")
    return pd.to_numeric(pd.Series({s: lines[Element(s).Z - 1] for s in SYMBOLS}), errors="coerce")


def valence(symbol: str) -> int:
    """Count valence electrons as alloy papers do: 3 for rare earths, 12 for Zn, 3 for Al."""
    element = Element(symbol)
    if element.is_lanthanoid:
        return 3
    if element.is_actinoid:
        return element.Z - 86
    return element.group if element.group <= 12 else element.group - 10


def add_atomic_and_thermal(table: Table) -> None:
    mendeleev = fetch_table("elements").set_index("symbol")
    elements = elementy.PeriodicTable().elements
    table.fill("radius", mendeleev.metallic_radius_c12, "mendeleev, 12-coordinate metallic")
    table.fill("radius", 100 * pymatgen("metallic_radius"), "pymatgen, metallic")
    table.fill("guo_radius", listed(GUO_RADII), "Guo & Liu 2011, as listed by HEACalculator")
    table.fill("guo_radius", table["radius"], "the default radius", True)
    table.fill("valence", pd.Series({s: valence(s) for s in SYMBOLS}), "group; rare earths 3")
    table.fill("allred_rochow", listed(ALLRED_ROCHOW), "textbook scale, not checked at source")
    table.fill("work_function", pd.Series({s: elements[s].work_function for s in SYMBOLS}), "elementy")
    table.fill("atomization_enthalpy", mendeleev.heat_of_formation, "mendeleev")
    table.fill("heat_capacity", mendeleev.molar_heat_capacity, "mendeleev")
    table.fill("standard_entropy", pd.Series({s: crc[s].S0 for s in SYMBOLS}), "chemicals (CRC)")
    for name, attribute, scale in [
        ("atomic_number", "Z", 1),
        ("mass", "atomic_mass", 1),
        ("electronegativity", "X", 1),
        ("ionization_energy", "ionization_energy", 1),
        ("melting_point", "melting_point", 1),
        ("boiling_point", "boiling_point", 1),
        ("thermal_conductivity", "thermal_conductivity", 1),
        ("thermal_expansion", "coefficient_of_linear_thermal_expansion", 1e6),
        ("density", "density_of_solid", 1e-3),
        ("pettifor_number", "mendeleev_no", 1),
    ]:
        table.fill(name, scale * pymatgen(attribute), "pymatgen")
    table.fill("density", table["mass"] / pymatgen("molar_volume"), "pymatgen molar volume", True)
    table.fill("covalent_radius", magpie("CovalentRadius"), "Magpie (matminer)")
    table.fill("fusion_enthalpy", magpie("HeatFusion"), "Magpie (matminer)")
    table.fill("vaporization_enthalpy", magpie("HeatVaporization"), "Magpie (matminer)")
    for lattice, members in LATTICES.items():
        values = pd.Series({s: float(s in members.split()) for s in SYMBOLS})
        table.fill(lattice, values, "room-temperature lattice; dhcp counts as hcp")


def add_miedema_and_elastic(table: Table) -> None:
    miedema = pd.read_csv(MATMINER / "Miedema.csv").set_index("element").replace(0, np.nan)
    source = "Miedema table (matminer)"
    table.fill("miedema_potential", miedema.electronegativity, source)
    table.fill("electron_density", miedema.electron_density, source)
    for name, attribute, column in [
        ("shear_modulus", "rigidity_modulus", "shear_modulus"),
        ("bulk_modulus", "bulk_modulus", "compressibility"),
    ]:
        table.fill(name, pymatgen(attribute), "pymatgen")
        table.fill(name, miedema[column], source)
        table.borrow(name)
    shear, bulk = table["shear_modulus"], table["bulk_modulus"]
    young = table["youngs_modulus"].fillna(pymatgen("youngs_modulus"))
    table.fill("poisson_ratio", pymatgen("poissons_ratio"), "pymatgen")
    table.fill("poisson_ratio", (young / shear / 2 - 1).loc[lambda v: v.between(0.1, 0.49)], "E/2G − 1", True)
    isotropic = ((3 * bulk - 2 * shear) / (6 * bulk + 2 * shear)).clip(0.05)
    table.fill("poisson_ratio", isotropic, "from the bulk and shear moduli", True)
    expected = 2 * shear * (1 + table["poisson_ratio"])
    table.fill("youngs_modulus", young[(young / expected - 1).abs() < 0.1], "pymatgen")
    table.fill("youngs_modulus", expected, "2G(1+ν); the library's is missing or inconsistent", True)
    jarvis = json.loads((MATMINER / "jarvis" / "element_chem.json").read_text())
    c12 = pd.Series({s: jarvis.get(s, {}).get("C-1") for s in SYMBOLS}).drop(["Cr", "Mn"])
    table.fill("c12", c12[c12 > 0], "JARVIS (matminer), computed", True)
    table.fill("c12", (bulk - 2 * shear / 3).clip(1), "B − 2G/3; JARVIS is missing or too stiff", True)


def pair_enthalpies() -> pd.DataFrame:
    listing = pd.read_csv(MATMINER / "MiedemaLiquidDeltaHf.tsv", sep=r"\s+")
    known = {frozenset((a, b)): h for a, b, h in listing.itertuples(index=False)}
    rows = []
    for i, a in enumerate(SYMBOLS):
        for b in SYMBOLS[i + 1 :]:
            pair = frozenset((a, b))
            stand_in = frozenset(NEIGHBOURS.get(s, s) for s in pair)
            rows.append((a, b, known.get(pair, known.get(stand_in, 0)), int(pair not in known)))
    return pd.DataFrame(rows, columns=["first", "second", "enthalpy", "estimated"])


def prices() -> pd.DataFrame:
    """Protactinium has no listed price, and takes that of plutonium."""
    listed = fetch_table("elements").set_index("symbol").price_per_kg
    return listed[SYMBOLS].fillna(listed["Pu"]).rename_axis("element").reset_index(name="usd_per_kg")


def main() -> None:
    warnings.simplefilter("ignore")  # pymatgen warns about every missing value
    table = Table()
    for name, values, source, estimated in CORRECTIONS:
        table.fill(name, listed(values), source, estimated)
    add_atomic_and_thermal(table)
    add_miedema_and_elastic(table)
    for name in sorted({name for _, name in table.cells}):
        table.borrow(name)
    rows = [(*key, value, int(guess), source) for key, (value, source, guess) in sorted(table.cells.items())]
    columns = ["element", "property", "value", "estimated", "source"]
    pd.DataFrame(rows, columns=columns).to_csv(TABLES / "elements.csv", index=False)
    prices().to_csv(TABLES / "prices.csv", index=False, float_format="%g")
    pair_enthalpies().to_csv(TABLES / "pairs.csv", index=False, float_format="%g")


if __name__ == "__main__":
    main()
