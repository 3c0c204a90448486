"""Files that invite a wrong reading. Each gives the right table, a question, or what was not read."""

import io

import pytest
import xlwt
from openpyxl import Workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

import heacore
from heacore import AmbiguityError, InputError, read_dataset
from heacore.data.target import Target, with_forms

STEEL, TITANIUM = "Cr19.2Fe73.3Ni7.54", "Al10.2Ti86.2V3.6"
WT_HEADER = ["Fe", "Cr (wt%)", "Ni (wt%)"]


def read(text, **options):
    return read_dataset(text.replace("⏎", "\n").encode(), **options)


def alloys(dataset):
    """The compositions, which must also be what the formulas read back as."""
    written = heacore.fractions(dataset.table.formula).to_numpy()
    assert written == pytest.approx(dataset.alloys.over(dataset.alloys.present), abs=1e-5)
    return " ".join(heacore.Dataset.of(dataset.table).alloys.formulas(3))


def column(dataset, name):
    return dataset.table[name].round().fillna(-1).tolist()


def unread(dataset):
    return dataset.notes.row[dataset.notes.kind == "not read"].tolist()


def workbook(rows, change=lambda sheet: None):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Fe,Cr (mass fraction),Ni (mass fraction)⏎bal.,0.18,0.08", STEEL),
        ("w(Fe),w(Cr),w(Ni)⏎0.74,0.18,0.08", STEEL),
        ("Fe,Cr* (wt%),Ni (wt%)⏎bal.,18,8", STEEL),
        ("Fe,Cr,Ni⏎bal.,18 wt%,8 wt%", STEEL),
        ("Fe,Cr,Ni,unit⏎bal.,18,8,wt⏎bal.,18,8,at", f"{STEEL} Cr18Fe74Ni8"),
        ("Fe,Cr,Ni,B⏎wt%,wt%,wt%,ppm⏎bal.,18,8,30", "B0.0153Cr19.1Fe73.3Ni7.54"),
        ("Fe,Cr (wt%),Ni (wt%),B⏎bal.,18,8,30 ppm", "B0.0153Cr19.1Fe73.3Ni7.54"),
        ("Co,Ni,B (ppm)⏎0.5,0.5,100", "B0.01Co50Ni50"),
        (",Composition (wt%),,⏎ID,Ti,Al,V⏎a,90,6,4", TITANIUM),
        ("ingot mass 20 g⏎Ti,Al,V⏎90,6,4", "Al6Ti90V4"),
        ("Purity,99.9 wt%⏎Ti,Al,V⏎90,6,4", "Al6Ti90V4"),
        ("from 99.9 wt% pure elements⏎formula,HV⏎Ti90Al6V4,300", "Al6Ti90V4"),
        ("All in wt%⏎formula,HV⏎Ti-6Al-4V,300⏎CoNi,100", f"{TITANIUM} Co50Ni50"),
        *(
            (f"{heading}⏎Ti90Al6V4", TITANIUM)
            for heading in ("Composition (wt)", "Alloy (% mass)", "成分(质量分数)")
        ),
        ("Zusammensetzung (Gew.-%);HV⏎Ti90Al6V4;300", TITANIUM),
        ("formula,unit⏎Ti90Al6V4,wt⏎Ti90Al6V4,at", f"{TITANIUM} Al6Ti90V4"),
        (
            "Composition (at%)⏎CoCrNiAl10⏎Al0.5CoNi⏎Al2CoCrNi",
            "Al10Co30Cr30Ni30 Al20Co40Ni40 Al40Co20Cr20Ni20",
        ),
        ("Ni⏎NiCo⏎NiCoCr", "Ni100 Co50Ni50 Co33.3Cr33.3Ni33.3"),
        ("Ni,100⏎NiCo,150", "Ni100 Co50Ni50"),
        ("Alloy,HV⏎Fe,150⏎Ni,100", "Fe100 Ni100"),
        ("Al10, Co30, Cr30, Ni30", "Al10Co30Cr30Ni30"),
        ("Fe bal., Cr 18, Ni 8 (wt%)", STEEL),
        ("CoNi, MoW", "Co50Ni50 Mo50W50"),
        ("Alloy,x,HV⏎AlxCoNi,0.5,200⏎,2,500⏎,0,100", "Al20Co40Ni40 Al50Co25Ni25 Co50Ni50"),
        ("Alloy;x (at%)⏎CoNiCx;1,5", "C1.5Co49.2Ni49.2"),
        ("Alloy,CoNi,MoW⏎HV,100,300⏎Phase,FCC,BCC", "Co50Ni50 Mo50W50"),
        ("Our heats⏎Element,A,B⏎Co,20,50⏎Ni,80,50⏎HV,100,120", "Co20Ni80 Co50Ni50"),
        ("ID,Co,Ni⏎A,20,80⏎B,50,50⏎C,80,20", "Co20Ni80 Co50Ni50 Co80Ni20"),
        ("Element,A,B,C⏎Co,20,50,80⏎Ni,80,50,20", "Co20Ni80 Co50Ni50 Co80Ni20"),
        ("Base,Alloy⏎Fe,Fe80Ni20⏎Ni,Fe20Ni80", "Fe80Ni20 Fe20Ni80"),
        ("Element,wt%⏎Fe,bal.⏎Cr,18⏎Ni,8", STEEL),
        ("Composition,S1,S2⏎Al,0.5,0⏎Co,1,1⏎Ni,1,1", "Al20Co40Ni40 Co50Ni50"),
        ('formula,note,HV⏎CoNi,cast,100⏎FeNi,",120⏎MoW,x,300⏎",",310', "Co50Ni50 Fe50Ni50 Mo50W50 Mo50W50"),
        ("Alloy,25,600,800⏎CoNi,300,200,100", "Co50Ni50"),
        ("formula,HV⏎CoNi,100⏎formula,HV⏎MoW,300", "Co50Ni50 Mo50W50"),
    ],
)
def test_compositions(text, expected):
    dataset = read(text)
    assert (alloys(dataset), len(dataset.rejected)) == (expected, 0)


@pytest.mark.parametrize(
    ("text", "option", "answer", "expected"),
    [
        ("Compositions in wt%⏎Ti,Al,V⏎90,6,4", "basis", {"basis": "wt%"}, TITANIUM),
        ("formula,HV⏎Ti90Al6V4,300⏎All amounts in wt.%", "basis", {"basis": "wt%"}, TITANIUM),
        ("formula,note⏎Ti90Al6V4,given in wt%", "basis", {"basis": "wt%"}, TITANIUM),
        ("Alloys in at%⏎formula,HV⏎Ti-48Al,300", "basis", {"basis": "at%"}, "Al48Ti52"),
        ("Composition (Ma.-%),HV⏎Ti90Al6V4,300", "basis", {"basis": "wt%"}, TITANIUM),
        ("Ti (at%),Al (at%),V (at%),unit⏎90,6,4,wt%", "basis", {"basis": "wt%"}, TITANIUM),
        ("Cr concentration,Ni concentration⏎18,8", "basis", {"basis": "wt%", "balance": "Fe"}, STEEL),
        ("Cr,Ni,Mn,Si⏎18,8,1,1", "basis", {"basis": "at%", "balance": "Fe"}, "Cr18Fe72Mn1Ni8Si1"),
        ("Fe,Cr (wt%),Ni (wt%),Nb+Ta (wt%)⏎bal.,18,8,1", "elements", {"elements": WT_HEADER}, STEEL),
        ("Fe,Cr (wt%),Ni (wt%),Mo max⏎bal.,18,8,1", "elements", {"elements": WT_HEADER}, STEEL),
        ("Fe,Cr (wt%),Ni (wt%),B⏎bal.,18,8,300", "elements", {"elements": WT_HEADER}, STEEL),
        ("Al,Co,Ni,H⏎0.5,1,1,2.0", "elements", {"elements": ["Al", "Co", "Ni"]}, "Al20Co40Ni40"),
        *(
            (f"Fe,Cr (wt%),Ni (wt%),{name}⏎bal.,18,8,1", "elements", {"elements": WT_HEADER}, STEEL)
            for name in ("Y2O3", "Gallium", "RE (wt%)", "Others")
        ),
        ("Al,Co,Ni,S⏎0.5,1,1,1.6", "elements", {"elements": ["Al", "Co", "Ni"]}, "Al20Co40Ni40"),
        ("Alloy,Al⏎CoNi,0.5", "formula", {"formula": "Alloy"}, "Co50Ni50"),
        ("Alloy,HV⏎CoNi,100⏎,YS (MPa)⏎MoW,900", "header_row", {"header_row": 1}, "Co50Ni50"),
        ("Al,Co,Ni,Y⏎0.5,1,1,45", "elements", {"elements": ["Al", "Co", "Ni"]}, "Al20Co40Ni40"),
        ("Alloy,HV,Alloy,HV⏎CoNi,100,MoW,300", "formula", {"formula": "Alloy #2"}, "Mo50W50"),
        ("CoNi,FeNi⏎MoW,TaW", "formula", {"formula": "column 2"}, "Fe50Ni50 Ta50W50"),
        (
            "Alloy,HV⏎CoNi,100⏎⏎Alloy,Yield strength (MPa)⏎MoW,900",
            "header_row",
            {"header_row": 1},
            "Co50Ni50",
        ),
        ("Co,Ni,HV⏎50,50,100⏎Mo,W,HV⏎50,50,300", "header_row", {"header_row": 3}, "Mo50W50"),
        (
            "Alloy,C (at%)⏎CoNi,2⏎CoNi,",
            "formula",
            {"formula": "Alloy", "elements": ["C (at%)"]},
            "C2Co49Ni49 Co50Ni50",
        ),
        ("Alloy,Hardness (HV),,⏎,25,600,800⏎CoNi,200,150,100", "hardness", {"hardness": "none"}, "Co50Ni50"),
        ("Alloy,HV,HV⏎CoNi,100,200", "hardness", {"hardness": "HV"}, "Co50Ni50"),
        ("Alloy,Hardness (HV),unit⏎CoNi,2,GPa", "hardness_unit", {"hardness_unit": "GPa"}, "Co50Ni50"),
        ("Alloy;YS⏎CoNi;250⏎MoW;1.250", "decimal", {"decimal": ","}, "Co50Ni50 Mo50W50"),
        ("Alloy;YS (MPa)⏎MoW;1.250", "decimal", {"decimal": ","}, "Mo50W50"),
    ],
)
def test_questions_and_their_answers(text, option, answer, expected):
    with pytest.raises(AmbiguityError) as raised:
        read(text)
    assert raised.value.option == option
    assert alloys(read(text, **answer)) == expected


@pytest.mark.parametrize(
    ("text", "rejected"),
    [
        ("CoCrFeNl⏎CoCrFeNi", "CoCrFeNl"),
        ("Inconel 718⏎CoCrFeNi", "Inconel 718"),
        ("Alloy,HV⏎Ti6Al4V,340⏎CoNi,100", "Ti6Al4V"),
        ("Alloy,x⏎AlxCoNi,0.3-0.5⏎AlxCoNi,1", "0.3-0.5"),
        ("formula,unit⏎Ti90Al6V4,wt%⏎Ti90Al6V4,vol%", "vol%"),
        *(
            (f"Fe,Cr (wt%),Ni (wt%)⏎bal.,{cell},8⏎bal.,{cell},9⏎bal.,18,8", cell)
            for cell in ("17-19", "≤2", "?", "#N/A")
        ),
    ],
)
def test_a_row_that_has_no_one_composition_is_rejected_by_name(text, rejected):
    dataset = read(text)
    assert (len(dataset), rejected in dataset.rejected.reason[0]) == (1, True)


@pytest.mark.parametrize(
    ("text", "name", "values", "rows"),
    [
        ("Alloy,Vickers hardness HV (N/mm2)⏎CoNi,1570", "hardness", [160], []),
        ("Alloy,Hardness (HV) at 500 g load⏎CoNi,160", "hardness", [160], []),
        ("Alloy,Hardness,Scale⏎CoNi,160,HV⏎MoW,52,HRC⏎FeNi,2,GPa", "hardness", [160, -1, 204], [3]),
        ("Alloy,HV,Phase⏎CoNi,not measured,FCC⏎MoW,300,BCC", "hardness", [-1, 300], [2]),
        ("Alloy,Hardness (HV),⏎,Predicted,Measured⏎CoNi,100,150", "hardness", [150], []),
        (",Hardness (HV),⏎Alloy,Predicted,Measured⏎CoNi,100,150", "hardness", [150], []),
        ("Composition,K1Cr,HV⏎CoNi,3,150", "hardness", [150], []),
        ("Alloy,YS⏎CoNi,1.2 GPa⏎MoW,1350 MPa⏎FeNi,100 ksi", "YS", [1200, 1350, 689], []),
        ("Alloy,YS (GPa)⏎CoNi,1.2⏎MoW,1350 MPa", "yield_strength", [1200, 1350], []),
        ("Alloy,YS (MPa)⏎CoNi,1.2⏎MoW,1350⏎FeNi,900", "yield_strength", [-1, 1350, 900], [2]),
        ("Alloy,HV,YS,Unit⏎CoNi,200,1.2,GPa⏎MoW,300,900,MPa", "yield_strength", [1200, 900], []),
        ("Alloy,Modulus⏎CoNi,200 GPa⏎MoW,300000 MPa⏎FeNi,150 GPa", "Modulus", [200, 300, 150], []),
        ("Alloy,Elongation⏎CoNi,45%⏎MoW,>50⏎FeNi,30 %", "ductility", [45, -1, 30], [3]),
        ("Alloy,T (°C)⏎CoNi,RT⏎CoNi,1073 K⏎CoNi,600", "T (°C)", [25, 800, 600], []),
        ("Alloy,Temperature,Unit⏎CoNi,1273,K⏎CoNi,600,°C", "Temperature", [1000, 600], []),
    ],
)
def test_measurements(text, name, values, rows):
    dataset = read(text)
    assert (column(dataset, name), unread(dataset), len(dataset.rejected)) == (values, rows, 0)


@pytest.mark.parametrize("heading", ["Hardness (BHN)", "Hardness (HRC)", "Knoop hardness", "Hardness HBW"])
def test_other_scales_are_not_vickers(heading):
    assert "hardness" not in read(f"Alloy,{heading}⏎CoNi,200").table


def test_a_heading_states_its_conditions():
    dataset = read("Alloy,Tensile yield strength at 800 °C (MPa)⏎CoNi,200⏎MoW,600")
    target = Target.of(dataset, "yield_strength", least=2)
    assert {c.name: c.default for c in target.conditions} == {"temperature": 800, "test": "tension"}


@pytest.mark.parametrize(
    ("cells", "phase"),
    [
        ("BCC (minor sigma),", "SS+IM"),
        ("FCC-Laves,none", "SS+IM"),
        ("B2 precipitates in BCC matrix,-", "SS+IM"),
        ("FCC,Laves", "SS+IM"),
        ("FCC,BCC", "SS"),
        ("S.S.,", "SS"),
        ("FCC (sigma absent),", "SS"),
        ("BCC w/o Laves,", "SS"),
        ("sigma-free FCC,", "SS"),
        ("γ+γ',", "SS+IM"),
    ],
)
def test_phases_are_sets(cells, phase):
    dataset = read(f"Alloy,Phase,Secondary phase⏎CoNi,{cells}⏎FeCr,BCC,σ")
    assert dataset.table.phase.tolist() == [phase, "SS+IM"]
    assert with_forms(dataset).table.forms[1].startswith("BCC+sigma")


def test_a_column_that_ticks_a_phase_joins_the_label():
    assert read("Alloy,Phase,Laves⏎CoNi,FCC,no⏎CrTi,BCC,yes").table.phase.tolist() == ["SS", "SS+IM"]


LONG = """Metadata
Name:,A contributor
QuickGuide,ElementFraction(space)ElementFraction,phase1+phase2,Route,Any text,Its name,EXP or DFT,K,SI,SI
Example,Fe60 Ni20 Cr10 Zr10,BCC+FCC,AC,,hardness,EXP,298,3000000000,Pa
,Material,,,,Property
id/nickname,Composition,Structure,Processing,Material Comment,Name,Source,Temperature [K],Value [SI],Unit [SI]
1,Nb40 Ti40 Hf20,BCC,AC,,tensile yield stress,EXP,1073,700000000,Pa
2,Nb40 Ti40 Hf20,BCC,AAM+CR+A,,hardness,EXP,298,2.7e9,Pa
3,Nb50 Ti50,BCC,AC,,compressive yield stress,EXP,298,900,MPa
4,Nb50 Ti50,BCC,AC,,density,EXP,298,6500,kg/m^3
"""


def test_a_long_table_gives_a_column_for_each_property():
    dataset = read(LONG)
    assert (dataset.rows.tolist(), unread(dataset)) == ([7, 8, 9, 10], [4])
    assert column(dataset, "hardness") == [-1, 275, -1, -1]
    assert column(dataset, "density (kg/m^3)") == [-1, -1, -1, 6500]
    table = Target.of(dataset, "yield_strength", least=2).data.table
    assert table[["yield_strength", "temperature", "test"]].round().to_numpy().tolist() == [
        [700, 800, "tension"],
        [900, 25, "compression"],
    ]


def formatted(number_format, *cells):
    def change(sheet):
        for cell in cells:
            sheet[cell].number_format = number_format

    return change


def test_excel_formats_are_units():
    percent = workbook([WT_HEADER, ["bal.", 0.18, 0.08]], formatted("0.0%", "B2", "C2"))
    literal = workbook([WT_HEADER, ["bal.", 18, 8]], formatted('0"%"', "B2", "C2"))
    assert [alloys(read_dataset(data)) for data in (percent, literal)] == [STEEL] * 2
    stress = workbook([["Alloy", "YS"], ["CoNi", 1.2]], formatted('0.0 "GPa"', "B2"))
    assert column(read_dataset(stress), "yield_strength") == [1200]


def test_percent_formats_of_an_old_workbook():
    sheet = (book := xlwt.Workbook()).add_sheet("Steel")
    for place, (heading, cell) in enumerate(zip(WT_HEADER, ["bal.", 0.18, 0.08], strict=True)):
        sheet.write(0, place, heading)
        sheet.write(1, place, cell, xlwt.easyxf(num_format_str="0%"))
    book.save(buffer := io.BytesIO())
    assert alloys(read_dataset(buffer.getvalue())) == STEEL


@pytest.mark.parametrize("cell", ["#DIV/0!", "#N/A", "=9*2", "#MERGED"])
def test_an_excel_cell_without_a_value_rejects_its_alloy(cell):
    rows = [WT_HEADER, ["bal.", 18, 8], ["bal.", 18 if cell == "#MERGED" else cell, 8]]
    dataset = read_dataset(workbook(rows, lambda sheet: cell == "#MERGED" and sheet.merge_cells("B3:C3")))
    assert (alloys(dataset), dataset.rejected.row.tolist()) == (STEEL, [3])
    assert cell.replace("=9*2", "#UNCALCULATED") in dataset.rejected.reason[0]


def test_excel_superscripts_are_not_digits():
    def marked(text, mark, place="superscript"):
        return CellRichText(text, TextBlock(InlineFont(vertAlign=place), mark))

    rows = [
        ["Alloy", "HV"],
        [marked("CoCrFeNi", "3"), 150],
        [marked("CoNi", "3", "subscript"), marked("450", "2")],
    ]
    dataset = read_dataset(workbook([*rows, ["MoW", 300]]))
    assert (alloys(dataset), dataset.rejected.row.tolist(), unread(dataset)) == ("Co25Ni75 Mo50W50", [2], [3])


def test_a_sheets_name_is_a_hint():
    data = workbook([["Ti", "Al", "V"], [90, 6, 4]], lambda sheet: setattr(sheet, "title", "wt%"))
    with pytest.raises(AmbiguityError, match=r"Ti86.2Al10.2V3.6 in at%, and otherwise Ti90Al6V4"):
        read_dataset(data)


@pytest.mark.parametrize(
    "text",
    ["Alloy,Härte\nCoNi,200", "Co–Ni,200", "Alloy,T (°C)\n" + "CoNi,2\n" * 40_000 + "Co–Ni,2"],
    ids=len,
)
def test_western_text_is_not_taken_for_chinese(text):
    assert read_dataset(text.encode("cp1252")).table.equals(read(text).table)


def test_stray_quotation_marks_never_swallow_rows():
    with pytest.raises(InputError, match="Row 2 opens a quotation mark"):
        read('Alloy,HV,note⏎CoNi,100,"soft⏎FeNi,120,⏎MoW,300,"hard')
    assert len(read('Alloy,HV,note⏎CoNi,100,"soft,⏎and pale"⏎MoW,300,"1/2"" rod,"')) == 2
