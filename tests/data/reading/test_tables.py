import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

import heacore
from heacore import AmbiguityError, InputError, read_dataset
from heacore.workbench.export.tables import TEMPLATE

CLEAN = "formula,HV,phase\nAl0.5CoCrFeNi,250.5,FCC+BCC\nCoCrFeMnNi,160,FCC\nAlCoCrFeNi,520,BCC+σ\n"
ELEMENTS = "Al,Co,Ni,HV\n20,30,50,300\n0,50,50,150\n10.5,40,49.5,220\n"


def read(text, encoding="utf-8", **options):
    return read_dataset(text.encode(encoding), **options)


def workbook(**sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def assert_same(dataset, expected):
    assert heacore.fractions(dataset.table.formula).to_numpy() == pytest.approx(
        expected.alloys.fractions, abs=1e-5
    )
    assert dataset.table.hardness.tolist() == pytest.approx(expected.table.hardness.tolist(), rel=1e-3)
    assert dataset.rejected.empty


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace(",", " , "),
        CLEAN.upper().replace("Σ", "SIGMA"),
        "Hardness of our alloys, 2024\n,,\n" + CLEAN,
        CLEAN.replace("formula,HV,phase\n", "Alloy,Hardness,Phases\n,(HV),\n"),
        CLEAN.replace("160", "160 ± 12").replace("520", "~520 HV"),
        CLEAN.replace("HV", "Hardness (GPa)")
        .replace("250.5", "2.457")
        .replace("160", "1.569")
        .replace("520", "5.1"),
        CLEAN.replace("HV", "hardness/MPa")
        .replace("250.5", "2457")
        .replace("160", "1569")
        .replace("520", "5100"),
    ],
)
def test_saved_forms_give_the_same_table(text):
    assert_same(dataset := read(text), read(CLEAN))
    assert dataset.table.phase.tolist() == ["SS", "SS", "SS+IM"]


def test_units_stated_row_by_row():
    dataset = read("formula,basis,hardness,unit\nTi90Al6V4,wt%,3.4,GPa\nTi90Al6V4,at.%,300,HV\n")
    assert dataset.alloys.over(["Al"])[:, 0].tolist() == pytest.approx([0.102, 0.06], abs=1e-3)
    assert dataset.table.hardness.tolist() == pytest.approx([346.7, 300], abs=0.1)


def test_a_mean_row_is_rejected_and_a_stray_gigapascal_value_is_not_read():
    dataset = read("id,Co（at%）,Ni（at%）,HV\na,20,80,３００\nb,40,60,200\nc,50,50,4.5\nMean,30,70,250\n")
    assert dataset.table.hardness.fillna(0).tolist() == [300, 200, 0]
    assert (dataset.rejected.row.tolist(), dataset.notes.row.tolist()) == ([5], [4])


def test_chinese_headers():
    assert read("合金,硬度\nCoCrNi,200\n", "gb18030").table.hardness[0] == 200


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding):
    assert read("formula,HV,note\nCo–33Cr,450 ± 12,gegossen bei 1500 °C\n", encoding).table.hardness[0] == 450


@pytest.mark.parametrize(
    "text",
    [
        ELEMENTS.lower(),
        ELEMENTS.replace("Al,Co,Ni", "Al (at.%),Co (at.%),Ni (at.%)").replace("\n0,", "\n-,"),
        ELEMENTS.replace("Al,Co,Ni,HV", '"Content, at%",,,HV\nAl,Co,Ni,'),
        "Al,Co,Ni,HV\n0.2,0.3,0.5,300\n,0.5,0.5,150\n0.105,0.4,0.495,220\n",
        "Al at%,Co at%,Ni at%,HV\n20,30,bal.,300\n0,50,Bal,150\n10.5,40,bal,220\n",
        "Al ratio,Co ratio,Ni ratio,HV\n2,3,5,300\n0,1,1,150\n1.05,4,4.95,220\n",
        "y,Al,Co,Ni,Tm,B,HV\n3,20,30,50,1600,75,300\n9,0,50,50,1750,80,150\n4,10.5,40,49.5,1650,90,220\n",
    ],
)
def test_element_columns(text):
    assert_same(read(text), read(ELEMENTS))


def test_a_little_boron_is_an_element():
    dataset = read("Co,Ni,B,HV\n50,50,0.5,300\n50,50,0,150\n49,50,1,320\n")
    assert (dataset.alloys.over(["B"])[:, 0] > 0).tolist() == [True, False, True]


@pytest.mark.parametrize("text", ["Ti (wt%),Al (wt%),V (wt%)\n90,6,4\n", "Composition (wt.%)\nTi90Al6V4\n"])
def test_weight_percent_is_converted_and_reads_back(text):
    assert heacore.fractions(read(text).table.formula).iloc[0].tolist() == pytest.approx(
        [0.102, 0.862, 0.036], abs=1e-3
    )


@pytest.mark.parametrize(
    ("text", "option", "answer", "formula"),
    [
        (
            "C,Mn,Cr,HV\n0.4,0.8,1.1,250\n0.3,0.7,0.9,230\n",
            "basis",
            {"basis": "at%", "balance": "Fe"},
            "C0.4Mn0.8Cr1.1Fe97.7",
        ),
        ("Cr wt%,Ni wt%\n18,8\n", "balance", {"balance": "fe"}, "Cr19.15"),
        ("formula,Hardness\nCoCrNi,4.5\n", "hardness_unit", {"hardness_unit": "GPa"}, "CoCrNi"),
        ("formula,HV\nCoCrNi,4.5\n", "hardness_unit", {"hardness_unit": "GPa"}, "CoCrNi"),
        ("formula,HV cast,HV aged\nCoCrNi,200,300\n", "hardness", {"hardness": "hv aged"}, "CoCrNi"),
        ('formula,HV\nCoCrNi,"1,050"\n', "decimal", {"decimal": "."}, "CoCrNi"),
        ("alloy,Co,Ni\nCoNi,20,80\n", "formula", {"formula": "none"}, "Co20Ni80"),
    ],
)
def test_an_ambiguous_file_asks_one_question(text, option, answer, formula):
    with pytest.raises(AmbiguityError) as raised:
        read(text)
    assert raised.value.option == option
    assert read(text, **answer).table.formula[0].startswith(formula)


def test_rejected_rows_carry_the_spreadsheets_row_numbers():
    dataset = read(
        "Title\n\nformula,HV\nCoCrNi,200\n\nCoCrXx,300\nFeNi,hard\nFeCo,-5\nFeCr,1,5\n,120\nMoW,\nFeV,300\n"
    )
    assert dataset.rejected.row.tolist() == [6, 9, 10]
    assert dataset.notes.row[dataset.notes.kind == "not read"].tolist() == [7, 8]
    assert "unknown element 'Xx'" in dataset.rejected.reason[0]
    assert dataset.rows.tolist() == [4, 7, 8, 11, 12]


def test_habitual_blanks_mean_the_alloy_above():
    text = "formula,state,HV\nCoCrNi,cast,200\n,aged,260\nFeNi,cast,120\n,aged,130\n"
    assert read(text).table.formula.tolist() == ["CoCrNi", "CoCrNi", "FeNi", "FeNi"]
    assert read(text, blank_formula="reject").rejected.row.tolist() == [3, 5]
    assert read(text, where={"State": "AGED"}).table.hardness.tolist() == [260, 130]


def test_notes_list_duplicates_conflicts_mismatches_and_unclear_labels():
    text = "formula,Co,Ni,HV,Phases\nCoNi,50,50,100,FCC\nCo50Ni50,50,50,300,FCC\n"
    text += "CoNi3,60,40,120,FCC+Unk\nCo3Ni,75,25,110,FCC\nCo3Ni,75,25,112,FCC\n"
    dataset = read(text)
    assert set(zip(dataset.notes.row, dataset.notes.kind, strict=True)) == {
        (2, "conflict"),
        (4, "mismatch"),
        (4, "unclear phase"),
        (5, "duplicate"),
    }
    assert dataset.table.phase.isna().tolist() == [False, False, True, False, False]
    assert read(text, phase_labels={"fcc+unk": "SS+IM"}).table.phase[2] == "SS+IM"


def test_a_vague_im_is_refined_by_a_more_detailed_column():
    dataset = read("formula,Microstructure,Phases\nCoCrNi,FCC,FCC_SS\nAlCoNi,BCC + Im,Im\nAlNi,Im,Im\n")
    assert dataset.table.phase.tolist() == ["SS", "SS+IM", "IM"]


def test_workbook_sheets():
    rows = [[], ["Our alloys"], [None, "formula", "hardness (GPa)"], [None, "CoCrNi", 1.961]]
    single = read_dataset(workbook(notes=[["Read me"]], alloys=rows))
    assert (single.rows.tolist(), single.table.hardness[0]) == ([4], pytest.approx(200, abs=0.1))
    both = workbook(cast=rows, aged=[["formula"], ["FeNi"]])
    with pytest.raises(AmbiguityError, match="cast, aged"):
        read_dataset(both)
    assert read_dataset(both, sheet="aged").table.formula.tolist() == ["FeNi"]


def test_pasted_formulas_and_the_template():
    assert read("Al0,5CoCrFeNi\nMoNbTaW").table.formula.tolist() == ["Al0,5CoCrFeNi", "MoNbTaW"]
    assert len(read(TEMPLATE)) == 4


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "empty"),
        (b"formula,HV\n", "no alloys"),
        (b"name,age\nfirst,3\nsecond,4\n", "No compositions"),
        (b'formula,note\nFeNi,"open\nFeCo,x\n', "quotation mark"),
        (b"PK\x03\x04broken", "cannot be opened"),
    ],
)
def test_unusable_files_name_the_cause(data, message):
    with pytest.raises(InputError, match=message):
        read_dataset(data)


CELLS = [
    "",
    "formula",
    "HV",
    "Al",
    "Co",
    "Ni",
    "y",
    "phase",
    "CoCrNi",
    "FeNi",
    "FCC",
    "bal",
    "50",
    "0",
    "1",
    "-3",
    "wt%",
    "1.234",
    "450",
]


@given(st.lists(st.lists(st.sampled_from(CELLS), min_size=1, max_size=5), max_size=5))
def test_any_grid_gives_a_dataset_or_an_input_error(grid):
    try:
        dataset = read("\n".join(map(",".join, grid)))
    except InputError:
        return
    assert np.allclose(dataset.alloys.fractions.sum(axis=1), 1)
    assert len(dataset.table) == len(dataset.alloys) == len(dataset.rows) > 0


def test_an_open_file_and_a_numeric_filter(tmp_path):
    (path := tmp_path / "mine.csv").write_bytes("formula,Härte (HV)\nFeNi,125\nCoNi,2.16 GPa\n".encode())
    for mode in ("r", "rb"):
        with path.open(mode) as file:
            dataset = heacore.read_dataset(file, where={"Härte (HV)": 125})
        assert (dataset.name, dataset.table.formula.tolist()) == ("mine", ["FeNi"])
    assert heacore.read_dataset(path).table["Härte (HV)"].tolist() == pytest.approx([125, 220.3], abs=0.1)
