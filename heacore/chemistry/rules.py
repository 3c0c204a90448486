"""The classic empirical phase rules. They use Guo's radii, on which their thresholds were set."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from heacore.chemistry.alloys import Alloys
from heacore.chemistry.descriptors import DESCRIPTORS, GAS_CONSTANT

_PACKING = (0.68, 0.74)  # BCC and FCC.
_REFRACTORY = {"Ti", "Zr", "Hf", "V", "Nb", "Ta", "Cr", "Mo", "W"}
_NOT_APPLICABLE = "does not apply"

# rule: (criterion, source)
RULES = {
    "Ω–δ": ("Ω ≥ 1.1, δ ≤ 6.6%", "Yang & Zhang 2012, Mater. Chem. Phys. 132, 233"),
    "ΔH–δ": ("−11.6 < ΔH < 3.2 kJ/mol, δ < 6.6%", "Guo et al. 2013, Intermetallics 41, 96"),
    "δ": ("δ < 6.5%", "Zhang et al. 2008, Adv. Eng. Mater. 10, 534"),
    "Entropy": ("high above 1.5 R", "Yeh et al. 2004, Adv. Eng. Mater. 6, 299"),
    "VEC": ("FCC from 8, BCC below 6.87", "Guo et al. 2011, J. Appl. Phys. 109, 103505"),
    "σ phase": ("6.88 ≤ VEC ≤ 7.84, with Cr or V", "Tsai et al. 2013, Mater. Res. Lett. 1, 207"),
    "Ductility": ("VEC < 4.5, groups 4–6 only", "Sheikh et al. 2016, J. Appl. Phys. 120, 164902"),
    "φ": ("φ > 20", "Ye et al. 2015, Scr. Mater. 104, 53"),
    "Φ (approximate)": ("Φ > 1", "King et al. 2016, Acta Mater. 104, 172"),
    "κ (approximate)": ("above 0 at Tm", "Senkov & Miracle 2016, J. Alloys Compd. 658, 603"),
}

Row = tuple[str, str, str]  # Rule, verdict, this alloy's values.


def excess_entropy(alloy: Alloys) -> float:
    """Return the size of Mansoori's hard-sphere excess entropy in J/(mol·K), mean of BCC and FCC."""
    c = alloy.fractions[0]
    d = alloy.values("guo_radius")
    second, third = c @ d**2, c @ d**3
    gaps = np.outer(c, c) * (d[:, None] - d) ** 2 / 2
    y1 = (gaps * (d[:, None] + d)).sum() / third
    y2 = second / third**2 * (gaps * np.outer(d, d)).sum()
    zeta = 1 / (1 - np.array(_PACKING))
    shrinkage = ((zeta - 1) * (zeta - 3) / 2 + np.log(zeta)) * (1 - second**3 / third**2)
    entropy = 1.5 * (zeta**2 - 1) * y1 + 1.5 * (zeta - 1) ** 2 * y2 - shrinkage
    return GAS_CONSTANT * abs(float(entropy.mean()))


def empirical_rules(alloy: Alloys) -> pd.DataFrame:
    """Return each rule's verdict on one alloy, with the values, the criterion and the source."""
    values = {name: float(compute(alloy)[0]) for name, compute in DESCRIPTORS.items()}
    present = set(alloy.present)
    rows = [*_size_rules(values), *_valence_rules(values["vec"], present)]
    if len(present) > 1:
        rows += _energy_rules(alloy, values)
    table = [(*row, *RULES[row[0]]) for row in rows]
    return pd.DataFrame(table, columns=["rule", "verdict", "this_alloy", "criterion", "source"])


def _solution(favoured: bool) -> str:
    return "solid solution" if favoured else "compounds or glass"


def _size_rules(values: dict[str, float]) -> Iterator[Row]:
    delta, enthalpy, omega = values["size_mismatch_guo"], values["mixing_enthalpy"], values["omega"]
    entropy = values["mixing_entropy"] / GAS_CONSTANT
    size = f"δ = {delta:.1f}%"
    yield "Ω–δ", _solution(omega >= 1.1 and delta <= 6.6), f"Ω = {omega:.3g}, {size}"
    yield "ΔH–δ", _solution(-11.6 < enthalpy < 3.2 and delta < 6.6), f"ΔH = {enthalpy:.1f} kJ/mol, {size}"
    yield "δ", _solution(delta < 6.5), size
    level = "high" if entropy > 1.5 else "medium" if entropy >= 1 else "low"
    yield "Entropy", f"{level} entropy", f"ΔS = {entropy:.2f} R"


def _valence_rules(vec: float, present: set[str]) -> Iterator[Row]:
    vec, value = round(vec, 9), f"VEC = {vec:.2f}"
    lattice = "FCC" if vec >= 8 else "BCC" if vec < 6.87 else "FCC+BCC"
    yield "VEC", f"{lattice}, if a solid solution", value
    sigma = "prone to σ phase" if 6.88 <= vec <= 7.84 else "σ phase unlikely"
    yield "σ phase", sigma if present & {"Cr", "V"} else _NOT_APPLICABLE, value
    ductility = "ductile" if vec < 4.5 else "brittle" if vec >= 4.6 else "borderline"
    yield "Ductility", ductility if present <= _REFRACTORY else _NOT_APPLICABLE, value


def _energy_rules(alloy: Alloys, values: dict[str, float]) -> Iterator[Row]:
    """The most attractive liquid pair stands in for the competing compound, which these rules want."""
    enthalpy, entropy, melting = values["mixing_enthalpy"], values["mixing_entropy"], values["melting_point"]
    thermal = melting * entropy / 1000
    pair = min(alloy.pair_enthalpies[i, j] for i, j in combinations(np.flatnonzero(alloy.fractions[0]), 2))
    phi = (entropy - 1000 * abs(enthalpy) / melting) / max(excess_entropy(alloy), 1e-9)
    yield "φ", _solution(phi > 20), f"φ = {phi:.3g}"
    king = (thermal - enthalpy) / max(abs(pair), 0.01)
    yield "Φ (approximate)", _solution(king > 1), f"Φ = {king:.3g}"
    margin = (pair - 0.6 * thermal) - (enthalpy - thermal)
    yield "κ (approximate)", _solution(margin > 0), f"G(IM) − G(SS) = {margin:.1f} kJ/mol"
