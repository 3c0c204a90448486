"""The symbol, the words and the unit of each feature."""

from heacore.chemistry.elements import PROPERTIES

# name: (letter, leading words, form of the unit)
_STATISTICS = {
    "mean": ("M", "Mean", "{}"),
    "variance": ("V", "Variance of", "({})²"),
    "deviation": ("F", "Deviation of", ""),
    "mismatch": ("D", "Mismatch of", "{}"),
}

# name: (symbol, words, unit); an underscore in a symbol starts its subscript.
NAMES = {
    "mixing_enthalpy": ("ΔH_mix", "Mixing enthalpy", "kJ/mol"),
    "mixing_entropy": ("ΔS_mix", "Mixing entropy", "J/(mol·K)"),
    "size_mismatch": ("δ", "Size mismatch δ", "%"),
    "size_mismatch_guo": ("δ_Guo", "Size mismatch δ, Guo radii", "%"),
    "electronegativity_difference": ("Δχ", "Electronegativity difference Δχ", ""),
    "omega": ("Ω", "Ω", ""),
    "vec": ("VEC", "VEC", ""),
    "melting_point": ("T_m", "Mean melting point", "K"),
    "density": ("ρ", "Density", "g/cm³"),
    "cost": ("$", "Cost", "USD/kg"),
    "boiling_margin": ("ΔT_boil", "Lowest boiling point above highest melting point", "K"),
    "specific_strength": ("σ/ρ", "Specific yield strength", "MPa·cm³/g"),
    "solution_stress": ("σ_0", "Solid-solution strength at 0 K", "MPa"),
    "solution_barrier": ("ΔE_b", "Barrier to dislocation glide", "K"),
    "log_solution_strength": ("lnσ_ss", "Log of solid-solution strength", ""),
    "homologous_temperature": ("T/T_m", "Homologous temperature", ""),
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
    "force_Laves": ("D_Laves", "Driving force for Laves", "meV/atom"),
    "force_sigma": ("D_σ", "Driving force for σ", "meV/atom"),
    "force_B2": ("D_B2", "Driving force for B2", "meV/atom"),
    "force_L12": ("D_L12", "Driving force for L1₂", "meV/atom"),
    "force_other_compound": ("D_IM", "Driving force for other compounds", "meV/atom"),
    "force_miscibility_gap": ("D_gap", "Driving force to unmix", "meV/atom"),
    "force_second_lattice": ("D_lattice", "Driving force for a second lattice", "meV/atom"),
    "covered_share": ("c_table", "Share of elements with computed energies", ""),
    "formers_Laves": ("c_Laves", "Share that fits the Laves formula", ""),
    "formers_sigma": ("c_σ", "Share that fits the σ formula", ""),
    "formers_B2": ("c_B2", "Share that fits the B2 formula", ""),
    "formers_L12": ("c_L12", "Share that fits the L1₂ formula", ""),
} | {
    f"{kind}_{name}": (f"{letter}_{symbol}", f"{lead} {words}", unit and form.format(unit))
    for kind, (letter, lead, form) in _STATISTICS.items()
    for name, (symbol, words, unit) in PROPERTIES.items()
}


def symbol(name: str) -> tuple[str, str]:
    """Return a feature's symbol and its subscript, such as ("D", "Ra")."""
    main, _, subscript = NAMES.get(name, (name,))[0].partition("_")
    return main, subscript
