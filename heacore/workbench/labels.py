"""Readable names and units for every column and feature, in one place."""

import re
from collections.abc import Sequence

from heacore.chemistry.elements import PROPERTIES

# name: (letter, leading words, form of the unit)
_STATISTICS = {
    "mean": ("M", "Mean", "{}"),
    "variance": ("V", "Variance of", "({})²"),
    "deviation": ("F", "Deviation of", ""),
    "mismatch": ("D", "Mismatch of", "{}"),
}

# name: (symbol, words, unit); an underscore in a symbol starts its subscript.
_NAMES = {
    "mixing_enthalpy": ("ΔH_mix", "Mixing enthalpy", "kJ/mol"),
    "mixing_entropy": ("ΔS_mix", "Mixing entropy", "J/(mol·K)"),
    "size_mismatch": ("δ", "Size mismatch δ", "%"),
    "size_mismatch_guo": ("δ_Guo", "Size mismatch δ, Guo radii", "%"),
    "electronegativity_difference": ("Δχ", "Electronegativity difference Δχ", ""),
    "omega": ("Ω", "Ω", ""),
    "vec": ("VEC", "VEC", ""),
    "melting_point": ("T_m", "Mean melting point", "K"),
    "density": ("ρ", "Density", "g/cm³"),
    "hardness": ("HV", "Hardness", "HV"),
    "log_omega": ("logΩ", "log Ω", ""),
    "work_function_sixth": ("w_6", "Work function to the sixth", "eV⁶"),
    "free_energy": ("ΔG_mix", "Free energy of mixing at Tm", "kJ/mol"),
    "enthalpy_spread": ("σ_H", "Spread of pair enthalpies", "kJ/mol"),
    "attraction": ("H_att", "Strength of attracting pairs", "kJ/mol"),
    "strong_attraction": ("H_cmp", "Strength of compound-forming pairs", "kJ/mol"),
    "repulsion": ("H_rep", "Strength of repelling pairs", "kJ/mol"),
    "large_atoms": ("ε_large", "Strain of the large atoms", "%"),
    "small_atoms": ("ε_small", "Strain of the small atoms", "%"),
    "misfit_strength": ("τ_vol", "Volume-misfit strengthening", "GPa"),
    "size_strength": ("τ_size", "Shear modulus × size mismatch", "GPa"),
    "charge_strength": ("τ_χ", "Shear modulus × χ mismatch", "GPa"),
    "transition_vec": ("VEC_TM", "VEC of the transition metals", ""),
    "sigma_window": ("W_σ", "Nearness to the σ-phase VEC", ""),
    "fcc_window": ("W_FCC", "FCC tendency from VEC", ""),
    "bcc_share": ("c_BCC", "Share of BCC elements", ""),
    "fcc_share": ("c_FCC", "Share of FCC elements", ""),
    "hcp_share": ("c_HCP", "Share of HCP elements", ""),
    "metalloid_share": ("c_small", "Share of B, C, N, O, Si and P", ""),
    "refractory_share": ("c_refr", "Share of refractory metals", ""),
    "largest_share": ("c_max", "Share of the main element", ""),
} | {
    f"{kind}_{name}": (f"{letter}_{symbol}", f"{lead} {words}", unit and form.format(unit))
    for kind, (letter, lead, form) in _STATISTICS.items()
    for name, (symbol, words, unit) in PROPERTIES.items()
}
_HEADINGS = {
    "mae": "MAE",
    "rmse": "RMSE",
    "rmse_low": "RMSE, 95% from",
    "rmse_high": "RMSE, 95% to",
    "r2": "R²",
    "nrmse": "NRMSE",
    "nrmse_sd": "NRMSE SD",
    "mre": "MRE",
    "mmd": "MMD²",
    "doi": "DOI",
    "pcc_source": "PCC in source",
    "pcc_target": "PCC in target",
    "p_value": "Wilcoxon p",
    "improvement": "RMSE gain on NoGPF (%)",
    "coverage": "Coverage (aim 0.90)",
    "distance": "Differs by (at%)",
    "nearest_distance": "Differs by (at%)",
    "nearest_formula": "Nearest measured",
    "nearest_doi": "Its DOI",
    "spreadsheet_row": "Row",
    "read_as": "Read as (at%)",
    "at%": "at%",
    "wt%": "wt%",
    "label": "Reported phases",
}
_SUFFIXES = {
    "_low": ", 90% from",
    "_high": ", 90% to",
    "_set": ", 90% set",
    "_in_domain": " in domain",
    "_domain_reason": " domain warning",
}


def label(name: str, unit: str | None = None) -> str:
    """Return a name with its unit in brackets, such as "Mixing enthalpy (kJ/mol)".

    A unit that is given, even an empty one, wins over ours: a user's `density` need not be in g/cm³.
    """
    if name in _HEADINGS:
        return _HEADINGS[name] + (f" ({unit})" if unit and re.match("mae|rmse", name) else "")
    if unit is None and (match := re.fullmatch(r"(.+?)_p_(.+)", name)):
        return f"P({match[2]})" if match[1] == "phase" else f"P({match[1]} {match[2]})"
    if match := re.fullmatch(r"fraction_([A-Z][a-z]?)", name):
        return f"Atomic fraction of {match[1]}"
    for suffix, words in _SUFFIXES.items():
        if name.endswith(suffix):
            return label(name.removesuffix(suffix), unit if suffix in ("_low", "_high") else "") + words
    _, words, known_unit = _NAMES.get(name, ("", name[:1].upper() + name[1:].replace("_", " "), ""))
    return with_unit(words, known_unit if unit is None else unit)


def with_unit(words: str, unit: str) -> str:
    return f"{words} ({unit})" if unit and not re.search(rf"(?<!\w){re.escape(unit)}(?!\w)", words) else words


def unitless_label(name: str) -> str:
    return label(name).split(" (")[0]


def in_sentence(heading: str) -> str:
    """Lower a heading's first letter, unless it starts a symbol such as VEC or Al."""
    return (
        heading[:1].lower() + heading[1:]
        if heading[1:3].islower() and heading[1:3].isalpha() and heading[2:]
        else heading
    )


def described(name: str, filters: Sequence[str]) -> str:
    """Name a dataset with its row filters."""
    return f"{name}, where {' and '.join(filters)}" if filters else name


def measure(value: float, unit: str = "") -> str:
    """Write a value to three figures, or to the nearest whole number from 100 up, with its unit."""
    return f"{value:{'.0f' if 100 <= abs(value) < 1e7 else '.3g'}} {unit}".strip()


def symbol(name: str) -> tuple[str, str]:
    """Return a feature's symbol and its subscript, such as ("D", "Ra")."""
    main, _, subscript = _NAMES.get(name, (name,))[0].partition("_")
    return main, subscript
