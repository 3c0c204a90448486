import pytest

import heacore
from heacore import InputError
from heacore.workbench.workspace.entries import erase
from heacore.workbench.workspace.uploads import Upload

FILE = b"formula,Hardness (GPa)\nCoCrNi,2\nFeNi,1.5\nAlCoNi,5\nAlFeNi,4.5\nCoFeNi,1.6\nAlCrNi,5.5\n"


@pytest.fixture
def upload():
    upload = Upload.save(heacore.read_dataset(FILE), FILE, "mine.csv", {})
    for _ in range(2):  # As after a double click.
        upload.campaign.add_round(
            1, heacore.suggest(upload.load(), "hardness", batch=3), "hardness", {}, maximize=True
        )
    return upload


def states(upload):
    return [melt.state for melt in upload.campaign.melts]


def test_results_join_the_dataset_in_both_units_and_can_be_taken_back(upload):
    upload.campaign.record("1-3", upload.load(), measured=500.0)
    added = upload.load().table.iloc[-1]
    assert [added["Hardness (GPa)"], added.hardness] == pytest.approx([4.903, 500], rel=1e-3)
    assert upload.load().identity.spreadsheet_row.isna().tolist() == [False] * 6 + [True]
    upload.campaign.record("1-3", upload.load(), failed=True)
    assert (states(upload), len(upload.load())) == (["waiting", "waiting", "failed"], 6)


@pytest.mark.parametrize("value", [-500, 0, 20_000, float("inf"), float("nan")])
def test_an_impossible_result_is_refused(upload, value):
    with pytest.raises(InputError, match="cannot measure"):
        upload.campaign.record("1-1", upload.load(), measured=value)
    assert states(upload) == ["waiting"] * 3


@pytest.mark.parametrize("value", [4900, 5.1])
def test_a_far_result_counts_only_once_it_is_confirmed(upload, value):
    upload.campaign.record("1-1", upload.load(), measured=value)
    assert (states(upload)[0], len(upload.load())) == ("to confirm", 6)
    upload.campaign.record("1-1", upload.load(), queried=False)
    assert upload.load().table.hardness[6] == value


def test_a_campaign_outlives_a_correction_a_withdrawal_and_a_deletion(upload):
    upload.campaign.record("1-2", upload.load(), measured=500.0)
    upload.correct({"basis": "at%"})
    withdrawn = upload.campaign.withdraw(1)
    assert states(upload) == ["measured"]
    upload.campaign.reinstate(withdrawn)
    for step in (upload.delete, upload.delete, upload.restore):
        step()
    assert (sorted(states(upload)), len(upload.load())) == (["measured", "waiting", "waiting"], 7)
    upload.delete()
    erase(Upload.deleted().values())
    assert Upload.deleted() == Upload.saved() == {}
