"""Spellings with a second meaning: the plausible one is taken, or else the writer is asked."""

import re

import pandas as pd
import pytest

import heacore
from heacore import AmbiguityError, InputError
from heacore.chemistry.formulas import parse_formula, write_formula
from heacore.data.samples import Samples

TWO_READINGS = """
Ti6Al4V Ti6Al7Nb Fe18Cr8Ni Co28Cr6Mo Ni20Cr Zr2.5Nb Sn3Ag0.5Cu Mg3Al1Zn Fe0.2C1.5Mn2Si V4Cr4Ti
AlSi10Mg CuZn37 FeMn30Co10Cr10 TiAl6V4 AlMg3 CuSn8 NiCr20 AlMg1SiCu CuNi10Fe1Mn
Al15CoCrFeNi Al16CoCrFeNi AlCoCrFeNi21 CoCrFeMnNiC1 CoCrNi30 CoCrFeNiAl5
""".split()


@pytest.mark.parametrize("text", [*TWO_READINGS, "Fe18Cr8Ni (wt%)", "Fe 18Cr 8Ni", "CoCrFeNiTi2 (at%)"])
def test_a_question_shows_how_to_write_each_reading(text):
    with pytest.raises(AmbiguityError) as raised:
        heacore.fractions([text])
    first, second = re.search("Write (.+?) for .*, or (.+?) for molar", str(raised.value)).groups()
    assert parse_formula(first) != pytest.approx(parse_formula(second), abs=0.02)


@pytest.mark.parametrize(
    "text",
    [
        *"Ti64 In718 SS316 H13 P91 NaN BCC HV HCP Al7075 Ni200 C276 S1 B2 W1 SUS304 YS As-cast".split(),
        *"CoCrFeNi-24H CoCrFeMnNi-0.5C Al05CoCrFeNi CoCrFeNiMo02 CoCrFeNi-B CoCrFeNi-S1 CoCrFeNi_2".split(),
        *"CoCrFeNi-Al CoCrFeNi/WC CoCrFeNi(H) CoCrFeNiSPS CoCrFeNiCo Fe50Ni50-S1 CoCrFeNi^3".split(),
        "CoCrFeNi-24H (at%)",
        "Fe40Mn40Co10Cr10C",
        "CoCrFeNi, MoNbTaW",
        "CoCrFeNi MoNbTaW",
        "CoCrFeNiAl0.3 MoNbTaW",
        "Fe50Ni50 Co50Cr50",
        "MoNbTaW 4.5",
        "CoCrFeNi + TiC",
        "CoCrFeNi + 5 vol% TiC",
        "CoCrFeNi + 1% C",
        "CoCrFeNi (cast, Al-doped)",
        "CoCrFeNi annealed, MoNbTaW",
    ],
)
def test_text_that_is_not_just_one_alloy_is_refused(text):
    with pytest.raises(InputError, match="Cannot read"):
        heacore.fractions([text])


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("Ni3Al", "Ni75Al25"),
        ("Fe2Ni2Cr", "Fe40Ni40Cr20"),
        ("Mo0.5Nb0.5Ti2Zr", "Mo12.5Nb12.5Ti50Zr25"),
        ("Al0.5 CoCrFeNi", "Al11.1Co22.2Cr22.2Fe22.2Ni22.2"),
        ("CoCrFeNi-Mo0.2", "Co23.8Cr23.8Fe23.8Ni23.8Mo4.76"),
        ("CuZn37 (wt%)", "Cu63.7Zn36.3"),
        ("FeMn30Co10Cr10 (at%)", "Fe50Mn30Co10Cr10"),
        ("CoCrFeNiAl5 (at%)", "Co23.8Cr23.8Fe23.8Ni23.8Al5"),
        ("CoCrFeMnNi + 1 at% C", "Co19.8Cr19.8Fe19.8Mn19.8Ni19.8C1"),
        ("CoCrFeMnNi-1at.%C", "Co19.8Cr19.8Fe19.8Mn19.8Ni19.8C1"),
        ("CoCrFeMnNiCx (x=1 at%)", "Co19.8Cr19.8Fe19.8Mn19.8Ni19.8C1"),
        ("Fe50Mn30Co10Cr10 + 2 at% C + 2 at% N", "Fe48Mn28.8Co9.6Cr9.6C2N2"),
        ("CoCrNi with 1 wt% C", "Co31.8Cr31.8Ni31.8C4.54"),
        ("Ti-6Al-4V + 1 at% B", "Ti85.3Al10.1V3.56B1"),
        ("(CoCrNi)100-xAlx (x=10 at%)", "Co30Cr30Ni30Al10"),
    ],
)
def test_the_one_plausible_reading_is_taken(text, meant):
    assert write_formula(parse_formula(text), 3) == meant


@pytest.mark.parametrize(
    ("text", "route"),
    [
        ("CoCrFeNi-SPS", "powder"),
        ("CoCrFeNi CW", "wrought"),
        ("CoCrFeNi (annealed)", "annealed"),
        ("CoCrFeNi_HIP", "annealed"),
        ("CoCrFeNi, cold-rolled 80%", "wrought"),
        ("CoCrFeNi (aged at 800 °C, 24 h)", "annealed"),
        ("as-cast CoCrFeNi", "cast"),
    ],
)
def test_a_remark_is_a_condition_and_no_part_of_the_alloy(text, route):
    assert parse_formula(text) == parse_formula("CoCrFeNi")
    assert Samples.of([text]).conditions["processing"][0] == route
    assert heacore.read_dataset(f"Alloy\tHV\n{text}\t200".encode()).table.processing[0] == route


AMOUNTS = {"Co": 50, "Ni": 30, "Cr": 20}


@pytest.mark.parametrize(
    "alloy",
    [
        AMOUNTS,
        [AMOUNTS],
        pd.Series(AMOUNTS),
        pd.DataFrame([AMOUNTS | {"HV": 200}]),
        {"formula": ["Co5Ni3Cr2"]},
    ],
)
@pytest.mark.parametrize(
    "function", [heacore.fractions, heacore.describe, heacore.predict, heacore.stability]
)
def test_amounts_by_element_are_one_alloy(function, alloy):
    ours, expected = (function(x).select_dtypes("number") for x in (alloy, "Co50Ni30Cr20"))
    pd.testing.assert_frame_equal(ours, expected)


def test_a_frame_loses_no_row_in_silence():
    with pytest.raises(InputError, match="Row 2: The amounts add up to 60"):
        heacore.fractions(pd.DataFrame({"Co": [50, 20, 30], "Ni": [50, 80, 30]}))
