import pytest

from heacore.chemistry.phases import read_phase_label


@pytest.mark.parametrize(
    ("label", "phase", "structure"),
    [
        ("fcc", "SS", "FCC"),
        ("BCC_SS", "SS", "BCC"),
        ("single-phase HCP", "SS", "HCP"),
        ("FCC_PLUS_BCC", "SS", "FCC+BCC"),
        ("BCC1 + BCC2", "SS", "other"),
        ("2BCC", "SS", "other"),
        ("SS", "SS", None),
        ("2FCC+B2", "SS+IM", "other"),
        ("BCC + Laves", "SS+IM", "other"),
        ("FCC+L1₂", "SS+IM", "other"),
        ("FCC+s", "SS+IM", "other"),
        ("FCC + Ni3Al", "SS+IM", "other"),
        ("FCC+C14+Unk", "SS+IM", "other"),
        ("σ", "IM", "other"),
        ("B2", "IM", "other"),
        ("Amorphous", "AM", "other"),
        ("BCC+Unk", None, None),
        ("FCC or BCC", None, None),
        ("not FCC", None, None),
        ("FCC + amorphous", None, "other"),
        ("multi-phase", None, None),
    ],
)
def test_label(label, phase, structure):
    reading = read_phase_label(label)
    assert (reading.phase, reading.structure) == (phase, structure)


@pytest.mark.parametrize(
    ("label", "found"),
    [
        ("FCC without Laves", "FCC"),
        ("BCC, no sigma", "BCC"),
        ("Laves-free BCC", "BCC"),
        ("FCC (minor σ)", "FCC sigma"),
        ("FCC + minor BCC", "FCC BCC"),
        ("B2 precipitates in a BCC matrix", "B2 BCC"),
        ("FCC (80%) + BCC (20%)", "FCC BCC"),
        ("γ + γ′", "FCC L12"),
        ("BCC (B2)", "B2"),
        ("HCP Laves", "Laves"),
        ("FCC + Cu-rich FCC", "FCC FCC"),
        ("BCC + NiAl + Cr2Ta", "BCC B2 Laves"),
    ],
)
def test_a_label_is_a_set_of_phases(label, found):
    assert read_phase_label(label).found == tuple(found.split())


@pytest.mark.parametrize(
    ("label", "laves"),
    [("BCC+C14", True), ("BCC+B2", False), ("BCC+IM", None), ("BCC+Unk", None), ("FCC+IM, no Laves", False)],
)
def test_not_stated_is_not_absent(label, laves):
    assert read_phase_label(label).forms("Laves") is laves
