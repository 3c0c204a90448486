import io
import json
import re
import zipfile
from dataclasses import replace
from xml.etree import ElementTree

import pandas as pd
import pytest
from PIL import Image
from pypdf import PdfReader

import heacore
from heacore import InputError
from heacore.data.samples import Samples
from heacore.design.screening import search
from heacore.design.space import Space
from heacore.design.summary import alloy_summary
from heacore.model.builtin import BUILTIN, resolve_models
from heacore.model.result import BareModel
from heacore.workbench.charts import basic, data
from heacore.workbench.charts.comparison import comparison
from heacore.workbench.charts.interactive import to_plotly
from heacore.workbench.charts.paper import export_figure
from heacore.workbench.charts.sizes import SIZES
from heacore.workbench.export import archive
from heacore.workbench.export.methods import methods
from heacore.workbench.export.report import all_sections, figure_bundle
from heacore.workbench.export.tables import brief, number_format, to_csv
from heacore.workbench.views import title

HOSTILE = "<img src=x onerror=alert(1)> $\\oops$ **x**"


@pytest.fixture(scope="module")
def every_result(results):
    return results | {
        "screen": search(
            Space.of("Al,Co,Cr,Ni", 4, 10), maximize=["hardness"], minimize=["density"], require=["vec>5"]
        ),
        "alloy": alloy_summary(Samples.of("Al0.5CoCrFeNi"), resolve_models(None)),
        "explain": heacore.explain("hardness", sample=3),
        "model": BareModel.of(results["numbers"].model),
    }


@pytest.mark.parametrize("size", SIZES)
def test_figures_have_their_true_size_and_editable_text(phases, size):
    chart, (width, _, points, *_) = data.descriptor_correlation(phases), SIZES[size]
    svg = export_figure(chart, "svg", size).decode()
    assert float(ElementTree.fromstring(svg).get("width").removesuffix("pt")) / 72 * 25.4 == pytest.approx(
        width, abs=0.05
    )
    assert re.search(rf"font-size: {points}px[^>]*>Pearson correlation<", svg)
    assert "<image" not in svg
    page = PdfReader(io.BytesIO(export_figure(chart, "pdf", size))).pages[0]
    assert float(page.mediabox.width) / 72 * 25.4 == pytest.approx(width, abs=0.05)
    assert "δ" in page.extract_text()
    assert not page.images
    png = Image.open(io.BytesIO(export_figure(chart, "png", size, dpi=100)))
    assert (png.width, png.getpixel((0, 0))) == (
        pytest.approx(width / 25.4 * 100, abs=1),
        (255, 255, 255, 255),
    )


def test_chart_data_is_what_is_plotted(phases):
    chart = data.counts_by_components(phases)
    assert (
        chart.data.drop(columns="Number of components").sum().to_dict()
        == phases.table.phase.value_counts().to_dict()
    )
    assert {
        trace.name: sum(trace.y) for trace in to_plotly(chart).data
    } == phases.table.phase.value_counts().to_dict()


def test_users_text_stays_text_in_figures_and_spreadsheets():
    chart = basic.bars("Title", pd.DataFrame({HOSTILE: [1], "other": [2]}, [HOSTILE]), HOSTILE, HOSTILE)
    assert "<img" not in json.dumps(to_plotly(chart).to_dict())
    assert HOSTILE in "".join(ElementTree.fromstring(export_figure(chart, "svg", "two columns")).itertext())
    assert (
        to_csv(pd.DataFrame({"=a": ["=1+1", "@x", "SS+IM"], "b": [-1.5, 2, 3]}))
        == "'=a,b\n'=1+1,-1.5\n'@x,2\nSS+IM,3\n"
    )


@pytest.mark.parametrize(
    "kind", ["classes", "numbers", "mtl-amwo", "adapt", "screen", "alloy", "explain", "model"]
)
def test_every_result_survives_saving_and_reports_itself(every_result, kind, tmp_path):
    every_result[kind].save(tmp_path)
    result = heacore.load_result(tmp_path)
    html, charts = (
        heacore.report_html(result),
        [chart for section in all_sections(result) for chart in section.charts],
    )
    assert html.count("<svg") == len(charts) > 0
    assert all(to_plotly(chart).to_json() and len(chart.data) for chart in charts)
    assert all(
        words in html
        for words in ("Methods", "Takeuchi", "scikit-learn: ", f"heacore: {heacore.__version__}")
    )
    assert not re.search(r"<script|<link(?! rel=\"icon\" href=\"data:)|src=", html)


def test_methods_are_written_from_what_was_run(results):
    paragraph, references = methods(results["mtl-amwo"])
    assert "12 walruses over 14 iterations and 2 seeds" in paragraph
    assert "Walrus Optimizer" in references[0]


def test_a_hostile_dataset_name_is_text_in_the_report(hardness):
    html = heacore.report_html(heacore.train(replace(hardness[slice(20)], name=HOSTILE), "hardness"))
    assert "<img" not in html
    assert "&lt;img src=x" in html


def test_bundle_holds_every_figure_and_table(results):
    names = zipfile.ZipFile(io.BytesIO(figure_bundle(results["classes"], dpi=72))).namelist()
    assert {f"figures/04-confusion-matrix.{kind}" for kind in ("svg", "pdf", "png", "csv")} | {
        "tables/scores.csv"
    } <= set(names)


def test_an_archive_gives_identical_predictions(results):
    opened = archive.open_archive(archive.pack_archive(results["adapt"]))
    pd.testing.assert_frame_equal(
        opened.model.predict("HfNbTiV"), results["adapt"].model.predict("HfNbTiV"), check_exact=True
    )
    assert set(opened.companions) == {"NoGPF", "GPFOnly"}


def rezipped(original, **changes):
    with zipfile.ZipFile(io.BytesIO(original)) as old, zipfile.ZipFile(buffer := io.BytesIO(), "w") as new:
        for name, content in ({name: old.read(name) for name in old.namelist()} | changes).items():
            new.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda good: good[:1000], "damaged"),
        (lambda good: rezipped(good, **{"../escape.txt": b"x"}), "no HEA Workbench archive"),
        (lambda good: rezipped(good, **{"result.json": b'{"format": 99}'}), "newer"),
        (lambda good: rezipped(good, **{"arrays.npz": b"\x80\x04."}), "damaged"),
        (lambda good: rezipped(good, **{"model.json": bytes(6_000_000)}), "limit"),
    ],
)
def test_a_bad_archive_is_refused(results, monkeypatch, spoil, message):
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 5_000_000)
    with pytest.raises(InputError, match=message):
        archive.open_archive(spoil(archive.pack_archive(results["numbers"])))


def test_a_brief_table_drops_probabilities_but_no_property_with_a_like_name():
    table = heacore.predict(["CoCrNi"]).rename(columns=lambda name: name.replace("hardness", "R_p_02"))
    shown = brief(table, [name.replace("hardness", "R_p_02") for name in BUILTIN])
    assert list(shown.filter(like="_p_")) == ["R_p_02", "R_p_02_low", "R_p_02_high"]


def test_elsevier_text_is_7_points_and_its_subscripts_6(phases):
    svg = export_figure(data.descriptor_correlation(phases), "svg", "Elsevier one column").decode()
    sizes = {float(size): text for size, text in re.findall(r"font-size: ([\d.]+)px[^>]*>([^<]*)<", svg)}
    assert min(sizes) >= 6
    assert all(text in "mix m" for size, text in sizes.items() if size < 7)


@pytest.mark.parametrize(
    ("values", "first"),
    [
        ([1.4e-5, 2e-5], "1.40e-05"),
        ([0.0123, 0.02], "0.0123"),
        ([452.3, 600], "452"),
        ([0.004, 80, 90], "0.004"),
    ],
)
def test_tables_show_significant_figures(values, first):
    assert number_format(pd.Series(values, name="x")) % values[0] == first


def test_a_report_says_its_filter_and_the_users_own_unit(hardness):
    table = hardness.table.assign(
        density=heacore.describe(hardness.table.formula).density * 1000, oven=[20, 800] * 54
    )
    result = heacore.train(heacore.Dataset.of(table).where({"oven": "500..900"}), "density")
    html = heacore.report_html(result)
    assert "<h1>Model of density on Table, where oven is 500 to 900</h1>" in html
    assert "54 rows of Table, where oven is 500 to 900" in methods(result)[0]
    assert "g/cm³" not in html


def test_a_search_reports_its_rule_and_only_the_elements_searched():
    result = search(Space.of("Ti,V,Cr,Nb", 3, 10, {"V": (10, 40)}, activation="strict"))
    for text in (title(result), methods(result)[0]):
        assert "Nb" not in text
        assert "V 10–40 at%, the strict activation rule (only Ti V" in text


def test_compared_runs_never_share_an_axis_across_units(results, hardness):
    strength = heacore.train(hardness.table.rename(columns={"yield_strength": "YS (MPa)"}), "YS (MPa)")
    _, charts = comparison(
        [("same name", result) for result in (results["numbers"], strength, results["adapt"])]
    )
    assert {chart.x.label: len(chart.data) for chart in charts} == {
        "RMSE, hardness (HV)": 2,
        "RMSE, YS (MPa)": 1,
    }
