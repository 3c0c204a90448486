"""One self-contained HTML report of a Result, and one zip of all its figures and tables."""

import re
from collections.abc import Iterable, Iterator, Mapping
from html import escape
from pathlib import Path

import pandas as pd

from heacore.model.result import Result
from heacore.workbench.charts import data
from heacore.workbench.charts.chart import Chart, safe_name
from heacore.workbench.charts.explanation import with_meanings
from heacore.workbench.charts.paper import export_figure
from heacore.workbench.charts.sizes import FORMATS
from heacore.workbench.export.methods import methods
from heacore.workbench.export.tables import csv_file, headings, number_format, zipped
from heacore.workbench.labels import label
from heacore.workbench.views import Section, sections, title

MAX_ROWS = 60

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_HEAD = f"""<!DOCTYPE html><html lang="en"><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}"><link rel="icon" href="data:,">
<style>{Path(__file__).with_suffix(".css").read_text("utf-8")}</style>"""


def all_sections(result: Result) -> list[Section]:
    """Return the result's sections, after a summary of its training data if it has any."""
    if not result.model:
        return sections(result)
    training = result.model.training.data
    charts = [data.element_occurrence(training), data.counts_by_components(training)]
    return [Section("Data", result.model.card.data, charts), *sections(result)]


def _table(table: pd.DataFrame, units: Mapping[str, str]) -> str:
    shown = table.head(MAX_ROWS).copy()
    for name in shown.select_dtypes("float"):
        shown[name] = shown[name].map(number_format(shown[name]).__mod__, na_action="ignore")
    more = f"<p>The first {MAX_ROWS} of {len(table):,} rows.</p>" if len(table) > MAX_ROWS else ""
    cells = shown.astype(object).where(shown.notna(), "").rename(columns=headings(table, units))
    return cells.to_html(index=False, escape=True, border=0) + more


def _figure(chart: Chart) -> str:
    svg = export_figure(chart, "svg").decode()
    drawing = re.sub(r"(?s)<metadata>.*?</metadata>", "", svg[svg.index("<svg") :])
    return f"<figure><figcaption>{escape(chart.title)}</figcaption>{drawing}</figure>"


def _items(lines: Iterable[str], tag: str = "ul") -> str:
    return f"<{tag}>{''.join(f'<li>{escape(line)}</li>' for line in lines)}</{tag}>"


def _body(result: Result) -> Iterator[str]:
    heading = escape(title(result))
    yield f"<title>{heading}</title><h1>{heading}</h1>{_items(result.findings)}"
    for section in all_sections(result):
        yield f"<h2>{escape(section.title)}</h2><p>{escape(section.caption)}</p>"
        yield from map(_figure, section.charts)
        for name, table in section.tables.items():
            yield f"<h3>{escape(name)}</h3>{_table(table, result.units)}"
    if limits := result.model.card.limits if result.model else result.settings.get("limits"):
        yield f"<h2>Limits</h2>{_items(limits)}"
    paragraph, references = methods(result)
    yield f"<h2>Methods</h2><p>{escape(paragraph)}</p>{_items(references, 'ol')}"
    settings = [f"{label(key)}: {value}" for key, value in result.settings.items() if key != "limits"]
    versions = [f"{name}: {version}" for name, version in result.versions.items()]
    yield f"<h2>Settings and versions</h2>{_items(settings + versions)}</html>"


def report_html(result: Result) -> str:
    """Return a page with no scripts and no outside resources."""
    return "\n".join([_HEAD, *_body(result)])


def figure_bundle(result: Result, size: str = "one column", dpi: int = 600) -> bytes:
    """Return a zip of every figure in every format, with its data, and every table."""
    files = {
        f"tables/{safe_name(name)}.csv": csv_file(with_meanings(table))
        for name, table in result.tables.items()
    }
    for number, chart in enumerate((c for section in all_sections(result) for c in section.charts), 1):
        stem = f"figures/{number:02}-{chart.file_name}"
        files[f"{stem}.csv"] = csv_file(chart.data)
        files |= {f"{stem}.{kind}": export_figure(chart, kind, size, dpi) for kind in FORMATS}
    return zipped(files)
