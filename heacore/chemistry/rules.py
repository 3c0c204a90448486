"""The classic empirical phase rules. They use Guo's radii, on which their thresholds were set."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from heacore.chemistry.alloys import Alloys
from heacore.chemistry.descriptors import DESCRIPTORS, GAS_CONSTANT
from heacore.chemistry.elements import element_table
from heacore.chemistry.energies import energy_table
from heacore.chemistry.terms import Amounts

_KJ_PER_MOL = 0.096485  # In one meV/atom.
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
    "Φ": ("Φ > 1", "King et al. 2016, Acta Mater. 104, 172"),
    "κ": ("above 0 at Tm", "Senkov & Miracle 2016, J. Alloys Compd. 658, 603"),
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


def _solution(favoured: bool, enthalpy: float) -> str:
    return "solid solution" if favoured else "separates" if enthalpy > 0 else "compounds or glass"


def _size_rules(values: dict[str, float]) -> Iterator[Row]:
    delta, enthalpy, omega = values["size_mismatch_guo"], values["mixing_enthalpy"], values["omega"]
    entropy = values["mixing_entropy"] / GAS_CONSTANT
    size = f"δ = {delta:.1f}%"
    yield "Ω–δ", _solution(omega >= 1.1 and delta <= 6.6, enthalpy), f"Ω = {omega:.3g}, {size}"
    yield (
        "ΔH–δ",
        _solution(-11.6 < enthalpy < 3.2 and delta < 6.6, enthalpy),
        f"ΔH = {enthalpy:.1f} kJ/mol, {size}",
    )
    yield "δ", _solution(delta < 6.5, enthalpy), size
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
    enthalpy, entropy, melting = values["mixing_enthalpy"], values["mixing_entropy"], values["melting_point"]
    phi = (entropy - 1000 * abs(enthalpy) / melting) / max(excess_entropy(alloy), 1e-9)
    yield "φ", _solution(phi > 20, enthalpy), f"φ = {phi:.3g}"
    amounts = alloy.amounts()[0]
    if lacking := [symbol for symbol in amounts if symbol not in energy_table().positions]:
        yield from ((rule, _NOT_APPLICABLE, f"No energies for {', '.join(lacking)}") for rule in "Φκ")
        return
    thermal = melting * entropy / 1000
    rival = max(_rivals(amounts), key=abs)
    king = (thermal - enthalpy) / max(abs(rival), 0.01)
    yield "Φ", _solution(king > 1, rival), f"Φ = {king:.3g}"
    compounds = sum(
        4 * amounts[a] * amounts[b] * min(_compounds(a, b).values()) for a, b in combinations(amounts, 2)
    )
    margin = (compounds - 0.6 * thermal) - (enthalpy - thermal)
    yield "κ", _solution(margin > 0, enthalpy), f"G(IM) − G(SS) = {margin:.1f} kJ/mol"


def _compounds(first: str, second: str) -> dict[float, float]:
    """Return the lowest energy in kJ/mol at each share of the first element; zero stands for no compound."""
    return {0.5: 0.0} | {
        share: _KJ_PER_MOL * energy
        for share, energy in energy_table().binaries(first, second).items()
        if energy < 0
    }


def _rivals(amounts: Amounts) -> Iterator[float]:
    """Yield, per mole of alloy, the energy of as much of each compound as can form, and of each repulsion."""
    table = element_table()
    for (first, a), (second, b) in combinations(amounts.items(), 2):
        yield from (
            energy * min(a / share, b / (1 - share)) for share, energy in _compounds(first, second).items()
        )
        yield max(table.pair_enthalpies[tuple(table.positions([first, second]))], 0) * 4 * a * b / (a + b)
