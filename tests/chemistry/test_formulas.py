import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import heacore
from heacore import InputError
from heacore.chemistry.elements import SYMBOLS
from heacore.chemistry.formulas import MAX_LENGTH, parse_formula, write_formula
from heacore.chemistry.terms import MAX_DEPTH

LINES = [
    line.split("\t") for line in Path(__file__).with_name("formulas.tsv").read_text("utf-8").splitlines()[1:]
]
MORE = [
    ("cocrfeni", "Co25 Cr25 Fe25 Ni25"),
    ("AL0.5COCRFENI", "Al11.11 Co22.22 Cr22.22 Fe22.22 Ni22.22"),
    ("Al<sub>0.5</sub>CoCrFeNi²³", "Al11.11 Co22.22 Cr22.22 Fe22.22 Ni22.22"),
    ("Al(0.5)CoCrFeNi HEA", "Al11.11 Co22.22 Cr22.22 Fe22.22 Ni22.22"),
    ("AlxCoCrFeNi (x = 0.5)", "Al11.11 Co22.22 Cr22.22 Fe22.22 Ni22.22"),
    ("(CoCrNi)100-xAlx, x=10", "Co30 Cr30 Ni30 Al10"),
    ("Co: 20, Cr: 30, Ni: 50", "Co20 Cr30 Ni50"),
    ("20Co-80Ni (at%)", "Co20 Ni80"),
    ("Fe bal., Cr 18, Ni 8 (at%)", "Fe74 Cr18 Ni8"),
    ("Cr18Ni8Febal (wt.%)", "Fe73.31 Cr19.15 Ni7.54"),
    ("18Cr-8Ni-bal. Fe wt%", "Fe73.31 Cr19.15 Ni7.54"),
    ("(FeCoNi)86-Al7Ti7 [3, 5–7]", "Fe28.67 Co28.67 Ni28.67 Al7 Ti7"),
    ("Al16CuLiMgZn", "Al80 Cu5 Li5 Mg5 Zn5"),
    ("Dy46Al24Co18Fe2Y10", "Dy46 Al24 Co18 Fe2 Y10"),
]
compositions = st.dictionaries(st.sampled_from(sorted(SYMBOLS)), st.floats(1e-4, 1), min_size=1, max_size=9)


@pytest.mark.parametrize(("text", "expected"), [line for line in LINES if "error" not in line[1]] + MORE)
def test_spelling_gives_the_stated_composition(text, expected):
    percent = {symbol: float(x) for symbol, x in re.findall(r"([A-Za-z]+)([\d.]+)", expected)}
    assert {s: 100 * x for s, x in parse_formula(text).items()} == pytest.approx(percent, abs=0.011)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Al0.04(CoCrFeMnNi)", "ambiguous.*Co0.2Cr0.2.*Co1Cr1"),
        ("(CoCrNi)32Al3", "ambiguous"),
        ("NbTaTi30Zr", "ambiguous"),
        ("A10.5CoCrFeNi", "no element A.*Al0.5CoCrFeNi"),
        ("COCrFeNi", "write Co for CO"),
        ("AlxCoCrFeNi", "x has no value"),
        ("Al0.5(CoCrFeNi", "unclosed bracket"),
        ("Mo21.7NBCC0.6Ta15.6V21W21.1", "Nb20.6.*B2 with BCC"),
        ("CoCrFeNiX", "unknown element 'X'"),
        ("CoCrFeNiAr", "no alloy data"),
        ("20Co-80Ni", "wt% or at%"),
        ("Cr18Ni8 (wt%)", "Name the balance"),
        ("Fe-60Cr-50Ni", "no balance"),
        ("Fe0Ni0", "no element"),
        ("notes", "not an element"),
        ("", "empty"),
        ("Fe" * MAX_LENGTH, "limit"),
        ("(" * (MAX_DEPTH + 1) + "Fe" + ")" * (MAX_DEPTH + 1), "limit"),
    ],
    ids=lambda value: value[:20],
)
def test_refusal_names_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse_formula(text)


@given(compositions)
def test_writing_and_rereading_gives_the_composition_back(amounts):
    fractions = {s: x / sum(amounts.values()) for s, x in amounts.items()}
    assert parse_formula(write_formula(fractions)) == pytest.approx(fractions, rel=1e-4)


@given(compositions, st.floats(0.01, 500), st.randoms())
def test_order_and_scale_never_matter(amounts, scale, random):
    shuffled = random.sample(list(amounts), len(amounts))
    original = parse_formula("".join(f"{s}{x!r}" for s, x in amounts.items()))
    assert parse_formula("".join(f"{s}{scale * amounts[s]!r}" for s in shuffled)) == pytest.approx(original)


PIECES = [
    "Al",
    "Co",
    "C",
    "Fe",
    "x",
    "=",
    "(",
    ")",
    "[",
    "]",
    "-",
    "/",
    ".",
    ",",
    " ",
    "0",
    "5",
    "100",
    "e99",
    "wt%",
    "at%",
    "bal",
]


@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_gives_a_composition_or_an_input_error(text):
    try:
        fractions = parse_formula(text)
    except InputError:
        return
    assert sum(fractions.values()) == pytest.approx(1)
    assert min(fractions.values()) > 0


@given(
    st.lists(
        st.sampled_from(["Al", "Co", "X", "C", "O", "N", "B", " ", "0", "0.5", "2", "30"]), max_size=9
    ).map("".join)
)
def test_the_batch_path_agrees_with_the_full_grammar(text):
    try:
        expected = parse_formula(text + " [1]")  # The citation forces the full grammar.
    except InputError:
        with pytest.raises(InputError):
            heacore.fractions(["W", text])
    else:
        table = heacore.fractions([text, "Ti-6Al-4V"])
        assert table.iloc[0].loc[lambda x: x > 0].to_dict() == pytest.approx(expected)
        assert table.Ti[1] == pytest.approx(0.862, abs=1e-3)


def test_fractions_keep_order_and_length():
    table = heacore.fractions(["FeNi", "W", "FeNi"])
    assert table.to_dict("list") == {"Fe": [0.5, 0, 0.5], "Ni": [0.5, 0, 0.5], "W": [0, 1, 0]}
