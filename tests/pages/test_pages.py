"""Every page and tab, run without a browser against a data folder that holds each kind of run."""

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

import heacore
from heacore.workbench.views import sections
from heacore.workbench.workspace.prices import save_prices
from heacore.workbench.workspace.runs import Run
from heacore.workbench.workspace.uploads import Upload
from pages._ui import plain
from scripts.browser import ROOT

TABS = {
    "what_if": "Sweep; Against temperature; Stability; Map; Nearest measured; "
    "Descriptors and rules; Weigh out; Many alloys; Model cards",
    "design": "Search a space; Next experiments",
    "data": "Charts; Table; Search the literature",
    "explain": "One alloy; Whole model",
    "runs": "Open; Compare; Import; History library; Deleted",
}


def open_page(name, **address):
    app = AppTest.from_file(str(ROOT / "pages" / f"{name}.py"), default_timeout=120)
    app.query_params.update({key.replace("_", "-"): value for key, value in address.items()})
    app.run()
    assert not app.exception
    return app


def labelled(elements, label):
    return next(element for element in elements if element.label == label)


def save(text):
    return Upload.save(heacore.read_dataset(text.encode(), name="mine"), text.encode(), "mine.csv", {})


@pytest.fixture
def saved(results):
    return {name: Run.adopt(result) for name, result in results.items()}


@pytest.fixture
def unlaunched(monkeypatch):
    monkeypatch.setattr(Run, "launch", lambda run: None)


@pytest.mark.parametrize(("name", "tab"), [(name, tab) for name in TABS for tab in TABS[name].split("; ")])
def test_every_tab_shows_something(saved, name, tab):
    app = open_page(name, tab=tab)
    assert not app.error
    assert labelled(app.tabs, tab).children


@pytest.mark.parametrize("kind", ["classes", "numbers", "mtl-amwo", "adapt"])
def test_a_trained_model_is_shown_and_can_be_used_everywhere(saved, results, kind):
    run, result = saved[kind], results[kind]
    for section in sections(result):
        app = open_page("runs", run=run.id, section=section.title)
        assert len(app.get("plotly_chart")) == len(section.charts)
    for tab in ("Sweep", "Map", "Nearest measured", "Model cards"):
        assert not open_page("what_if", model=run.id, tab=tab, **{"compared model": "built-in"}).error
    assert len(open_page("explain", model=run.id).get("plotly_chart")) == 2


@pytest.mark.parametrize(("alloy", "tab"), [("W", "Sweep"), ("FeNi", "Map")])
def test_too_few_elements_get_a_message(alloy, tab):
    assert "Add" in open_page("what_if", alloy=alloy, tab=tab).error[0].value


def test_adding_by_weight():
    app = open_page("what_if", alloy="Ti-6Al-4V", basis="wt%")
    labelled(app.selectbox, "Add an element").select("Mo").run()
    expected = heacore.fractions("Ti85.5Al5.7V3.8Mo5 (wt%)")
    assert heacore.fractions(app.query_params["alloy"]).to_numpy() == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ({"activation": "strict", "allowed_strict": ""}, "allows no element"),
        ({"constrain": "density"}, "Give a limit for Density"),
        ({"required": "Nb"}, "not in the palette"),
        ({"constrain": "gone", "limit_gone": "3"}, "no column"),
        ({"own_models": "deleted"}, "has been deleted"),
        ({"maximize": "", "minimize": ""}, "Choose something"),
    ],
)
def test_no_search_starts_without_a_limit_that_was_asked_for(address, message):
    app = open_page("design", **address)
    assert message in app.error[0].value
    assert all(button.disabled for button in app.button if button.label == "Search")


def test_a_link_to_a_model_that_is_gone_says_so():
    assert "no longer saved" in open_page("what_if", model="20200101-000000").warning[0].value


def test_a_damaged_run_is_explained_and_can_be_deleted(saved):
    (saved["adapt"].folder / "arrays.npz").write_bytes(b"cut short")
    app = open_page("runs", run=saved["adapt"].id)
    assert "damaged" in app.error[0].value
    labelled(app.button, "Delete this run").click().run()
    assert set(Run.deleted()) == {saved["adapt"].id}


def test_an_explanation_is_shown_only_under_its_own_model(saved, unlaunched):
    app = open_page("explain", tab="Whole model")
    labelled(app.button, "Explain the model").click().run()
    assert [box.label for box in app.selectbox] == ["Model", "Run"]
    app.selectbox[0].select(saved["numbers"].id).run()
    assert [box.label for box in app.selectbox] == ["Model"]


def test_a_list_shows_hardness_and_its_warning_first():
    shown = open_page("what_if", tab="Many alloys", pasted="CoCrFeNi\nCoCrFeNiO0.1").dataframe[0].value
    assert list(shown).index("hardness") < 8
    assert shown.outside_the_data.tolist() == ["", "No measured alloy holds O."]


def test_the_columns_on_offer_are_those_that_were_read(unlaunched):
    rows = [
        f"Fe{i}Ni50,{'FCC+B2' if i % 2 else 'BCC'},{200 + i},{i % 2},{700 + 100 * (i % 3)}"
        for i in range(1, 31)
    ]
    save("\n".join(["formula,Phase,Hardness (HV),cracked,T", "CoCrNi,FCC,2.16 GPa,0,800", *rows]))
    app = open_page("train", target="hardness", filter="T", **{"from-T": "800"})
    offered = labelled(app.selectbox, "Column to predict").options
    assert offered == [
        "Phase class (SS, IM, AM, SS+IM)",
        "Hardness (HV)",
        "Structure",
        "Phase, as written",
        "cracked",
        "T",
        "Named phases (Laves, σ, B2, L1₂)",
    ]
    labelled(app.button, "Train").click().run()
    assert [run.name for run in Run.saved().values()] == [
        "Model of hardness (HV) by temperature on mine, where T is >=800"
    ]
    app = open_page("train", target="cracked")
    assert [(box.label, box.value) for box in app.checkbox] == [("Its numbers are classes", True)]
    assert "cracked" in labelled(open_page("phase").selectbox, "Label column").options


def test_what_if_offers_a_models_conditions_and_sweeps_them(hardness):
    cold = hardness.table[["formula", "hardness"]].head(30).assign(temperature=25)
    run = Run.adopt(
        heacore.train(pd.concat([cold, cold.assign(temperature=800, hardness=cold.hardness / 2)]), "hardness")
    )
    app = open_page("what_if", model=run.id, vary="at-temperature", at_temperature="600")
    assert labelled(app.number_input, plain("Test temperature (°C)")).value == 600
    assert "**Hardness against test temperature**" in [text.value for text in app.markdown]
    app = open_page("design", own_models=run.id, at_temperature="600", step="10")
    assert not app.error


@pytest.mark.parametrize(
    ("example", "goal", "limit"),
    [
        (0, {"maximize": ["yield_strength@800"], "stable_at": 800}, "W >= 30"),
        (1, {"maximize": ["yield_strength@1000"], "minimize": []}, "ductility_p_over_10 >= 0.6"),
        (2, {"minimize": ["cost"], "forbid": ["sigma"], "stable_at": 700}, "Cr+Mn <= 35"),
    ],
)
def test_each_example_states_its_problem_in_two_clicks(unlaunched, example, goal, limit):
    save_prices({"Cr": 12})
    app = open_page("design")
    app.button[example].click().run()
    labelled(app.button, "Search").click().run()
    (run,) = Run.saved().values()
    arguments = run.spec["arguments"]
    assert {name: arguments[name] for name in goal} == goal
    assert (limit in arguments["require"], arguments["prices"]) == (True, {"Cr": 12})
