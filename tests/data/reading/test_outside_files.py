"""Other people's files, as they saved them."""

import pytest

from heacore import AmbiguityError, read_dataset


@pytest.mark.parametrize(
    ("name", "rows", "rejected", "measurement"),
    [
        ("phase_miracle.csv", 648, 0, "phase"),
        ("phase_machaka.csv", 1352, 8, "phase"),
        ("phase_outside.csv", 112, 0, "phase"),
        ("phase_three_class.csv", 535, 6, "phase"),
        ("hardness_wen.csv", 155, 0, "hardness"),
        ("hardness_gorsse.csv", 242, 0, "hardness"),
        ("hardness_yang.csv", 370, 0, "hardness"),
        ("hardness_detor_gpa.csv", 86, 0, "hardness"),
        ("hardness_reduced_activation.csv", 23, 0, "hardness"),
        ("hardness_named_y.csv", 173, 0, "y"),
        ("candidates.xlsx", 6, 0, "formula"),
    ],
)
def test_file_reads(outside, name, rows, rejected, measurement):
    dataset = read_dataset(outside / name)
    assert (len(dataset), len(dataset.rejected)) == (rows, rejected)
    assert dataset.table[measurement].notna().mean() > 0.95


def test_traps(outside):
    machaka = read_dataset(outside / "phase_machaka.csv")
    assert machaka.table.phase.value_counts()[["SS+IM", "IM"]].tolist() == [456, 6]
    assert (machaka.notes.kind == "mismatch").sum() > 50
    assert "Y" not in read_dataset(outside / "hardness_named_y.csv").alloys.elements
    assert read_dataset(outside / "hardness_detor_gpa.csv").table.hardness.between(200, 1400).all()


def test_steel_asks_for_basis_and_balance(outside):
    with pytest.raises(AmbiguityError, match=r"basis.*balance"):
        read_dataset(outside / "steel_wt_no_balance.csv")
    steel = read_dataset(outside / "steel_wt_no_balance.csv", basis="wt%", balance="Fe")
    assert len(steel) == 360
    assert steel.alloys.over(["Fe"]).min() > 0.9
