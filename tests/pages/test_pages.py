"""Every page and tab, run without a browser against a data folder that holds each kind of run."""

import pytest
from streamlit.testing.v1 import AppTest

from heacore.chemistry.formulas import parse_formula
from heacore.figures.sections import sections
from heacore.workspace.runs import Run, list_runs, new_run_folder
from heacore.workspace.uploads import Upload, list_uploads
from scripts.browser import ROOT

TABS = {
    "what_if": (
        "view",
        [
            "Sweep",
            "Map",
            "Nearest measured",
            "Descriptors and rules",
            "Weigh out",
            "Many alloys",
            "Model cards",
        ],
    ),
    "design": ("design-view", ["Search a space", "Next experiments"]),
    "explain": ("explain-view", ["One alloy", "Whole model"]),
    "runs": ("runs-view", ["Open", "Compare", "Import", "History library"]),
}


def open_page(name, query=None, **state):
    app = AppTest.from_file(str(ROOT / "pages" / f"{name}.py"), default_timeout=120)
    app.query_params.update(query or {})
    for key, value in state.items():
        app.session_state[key] = value
    app.run()
    assert not app.exception
    return app


@pytest.fixture
def saved(results):
    runs = {}
    for name, result in results.items():
        result.save(folder := new_run_folder())
        runs[name] = Run.adopt(folder, result)
    return runs


@pytest.mark.parametrize(("name", "tab"), [(name, tab) for name, (_, tabs) in TABS.items() for tab in tabs])
def test_every_tab_shows_something(saved, name, tab):
    app = open_page(name, **{TABS[name][0]: tab})
    assert not app.error
    assert next(t for t in app.tabs if t.label == tab).children


@pytest.mark.parametrize("kind", ["classes", "numbers", "mtl-amwo", "adapt"])
def test_a_trained_model_is_shown_and_can_be_used_everywhere(saved, results, kind):
    from pages._ui import plain

    run, result = saved[kind], results[kind]
    for section in sections(result):
        app = open_page("runs", {"run": run.name}, **{f"tabs-{result.kind}": plain(section.title)})
        assert len(app.get("plotly_chart")) == len(section.charts)
    for tab in ("Sweep", "Map", "Nearest measured", "Model cards"):
        assert not open_page("what_if", models=run.name, view=tab).error
    assert len(open_page("explain", model=run.name).get("plotly_chart")) == 2


@pytest.mark.parametrize(("alloy", "tab"), [("W", "Sweep"), ("FeNi", "Map")])
def test_too_few_elements_get_a_message(alloy, tab):
    assert "Add" in open_page("what_if", {"alloy": alloy}, view=tab).error[0].value


def test_adding_by_weight_and_pinning():
    app = open_page("what_if", {"alloy": "Ti-6Al-4V", "pin": "TiNb"}, basis="wt%")
    app.selectbox(key="added").select("Mo").run()
    expected = parse_formula("Ti85.5Al5.7V3.8Mo5 (wt%)")
    assert parse_formula(app.text_input(key="formula").value) == pytest.approx(expected, rel=1e-3)
    assert "Pinned: Nb50Ti50" in [caption.value for caption in app.caption]


def test_next_experiments_go_round_again(hardness):
    Upload.save(hardness[slice(12)], b"", "mine.csv", {})
    app = open_page("design", **{"design-view": "Next experiments"})
    first = app.dataframe[0].value.formula[0]
    next(field for field in app.number_input if field.label == first).set_value(555.0)
    app.session_state["design-view"] = "Next experiments"
    next(button for button in app.button if "go round again" in button.label).click().run()
    latest = list_uploads()[0].load()
    assert (latest.name[-7:], latest.table.formula.iloc[-1], latest.table.hardness.iloc[-1]) == (
        "round 2",
        first,
        555,
    )
    assert first not in set(app.dataframe[0].value.formula)


def test_a_damaged_run_is_explained_and_can_be_deleted(saved):
    (saved["adapt"].folder / "arrays.npz").write_bytes(b"cut short")
    app = open_page("runs", {"run": saved["adapt"].name})
    assert "damaged" in app.error[0].value
    next(button for button in app.button if button.label == "Delete this run").click().run()
    assert len(list_runs()) == len(saved) - 1


def test_an_explanation_is_shown_only_under_its_own_model(saved, monkeypatch):
    monkeypatch.setattr(Run, "launch", lambda run: None)
    tab = {"explain-view": "Whole model"}
    app = open_page("explain", **tab)
    app.session_state["explain-view"] = "Whole model"
    app.button[0].click().run()
    assert len(open_page("explain", **tab).subheader) == 1
    app.session_state["explain-view"] = "Whole model"
    app.selectbox(key="model").select(saved["numbers"].name).run()
    assert (app.button[0].label, len(app.subheader)) == ("Explain the model", 0)


def test_a_list_shows_hardness_and_its_warning_first():
    app = open_page("what_if", view="Many alloys", **{"paste-many": "CoCrFeNi\nCoCrFeNiO0.1"})
    shown = app.dataframe[0].value
    assert list(shown).index("hardness") < 7
    assert shown.outside_the_data.tolist() == ["", "No measured alloy holds O."]
