"""Show text, tables and charts, always with users' text kept as text."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar
from urllib.parse import quote

import pandas as pd
import streamlit as st

from heacore.errors import InputError
from heacore.export.tables import csv_file, decimals, headings
from heacore.figures.chart import Chart, safe_name
from heacore.figures.screen import plotly_spec, to_plotly
from heacore.figures.sizes import FORMATS, SIZES
from pages._ui.components import ASSETS, live_plot

T = TypeVar("T")
LINK: dict[str, Any] = {"type": "tertiary", "icon": ":material/download:"}  # A download's quiet look.
UNLABELLED: dict[str, Any] = {"label_visibility": "collapsed"}
MAX_ROWS = 5000  # On screen; downloads hold every row.
_STYLE = ASSETS / "style.css"
_PLOTLY = {"displaylogo": False, "modeBarButtonsToRemove": ["toImage", "lasso2d", "select2d"]}


def page(title: str, purpose: str = "") -> None:
    st.html(_STYLE)
    if purpose:
        st.title(title, anchor=False)
        st.caption(purpose)


def plain(text: object) -> str:
    """Escape text for any element that renders Markdown."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(str(text).split()))
    return re.sub(r"(?i)(https?|www|\\@)", "\\1\u2060", escaped)  # Or it would become a link.


@contextmanager
def input_errors() -> Iterator[None]:
    """Show an InputError as a message, and carry on after the block."""
    try:
        yield
    except InputError as error:
        st.error(plain(error))


def select(title: str, names: Mapping[T, str], **options: Any) -> T:
    """Offer choices by their readable names."""
    return st.selectbox(title, list(names), format_func=names.__getitem__, **options)


def tabs(views: Mapping[str, Callable[[], None]], key: str, default: str | None = None) -> None:
    """Show tabs, computing only the one that is open."""
    shown = st.tabs([plain(name) for name in views], default=default, key=key, on_change="rerun")
    for tab, show in zip(shown, views.values(), strict=True):
        if tab.open:
            with tab, input_errors():
                show()


def download_button(label: str, contents: Callable[[], bytes], file_name: str, **options: Any) -> None:
    """Offer a file that is made only when it is asked for."""
    st.download_button(label, contents, file_name, on_click="ignore", **options)


def table(
    data: pd.DataFrame,
    *,
    unit: str = "",
    download: str = "",
    fuller: pd.DataFrame | None = None,
    links: bool = False,
) -> None:
    """Show a table under readable headings. `links` opens each formula in the what-if page."""
    shown, config = data.head(MAX_ROWS).dropna(axis=1, how="all"), dict[str, Any]()
    for name, heading in headings(shown, unit).items():
        if pd.api.types.is_float_dtype(shown[name]):
            config[name] = st.column_config.NumberColumn(heading, format=f"%.{decimals(shown[name])}f")
        elif name.endswith("doi") and shown[name].dropna().astype(str).str.match(r"10\.\d+/").all():
            shown = shown.assign(**{name: "https://doi.org/" + shown[name]})
            config[name] = st.column_config.LinkColumn(heading, display_text=r"https://doi\.org/(.*)")
        else:
            config[name] = heading
    if links and "formula" in shown:
        addresses = [f"./?alloy={quote(formula)}" for formula in shown.formula]
        shown.insert(shown.columns.get_loc("formula") + 1, "_link", addresses)
        config["_link"] = st.column_config.LinkColumn("What if", display_text="Open")
    height: Any = "content" if len(shown) <= 25 else "auto"
    st.dataframe(shown, hide_index=True, column_config=config, placeholder="", height=height)
    if download:
        whole, name = data if fuller is None else fuller, safe_name(download)
        label = f"Download all {len(whole):,} rows" if len(whole) > MAX_ROWS else "Download table"
        download_button(label, partial(csv_file, whole), f"{name}.csv", key=f"table-{name}", **LINK)


def _exported(figure: Chart, file_format: str, size: str, dpi: int) -> bytes:
    from heacore.figures.paper import export_figure  # matplotlib loads on the first export.

    return export_figure(figure, file_format, size, dpi)


def pick_size(key: str) -> tuple[str, int]:
    names = {name: f"{name}, {size.width:g} mm" for name, size in SIZES.items()}
    size = select("Size", names, key=f"size-{key}")
    dpi = select(
        "PNG resolution", {dpi: f"{dpi} dpi" for dpi in (300, 500, 600, 1200)}, index=2, key=f"dpi-{key}"
    )
    return size, dpi


def _export_control(figure: Chart, key: str) -> None:
    menu = st.popover("Export", type="tertiary", key=f"export-{key}", on_change="rerun")
    if not menu.open:
        return
    with menu:
        size, dpi = pick_size(key)
        files = {kind: partial(_exported, figure, kind, size, dpi) for kind in FORMATS}
        with st.container(horizontal=True):
            for kind, contents in (files | {"csv": partial(csv_file, figure.data)}).items():
                download_button(kind.upper(), contents, f"{figure.file_name}.{kind}", key=f"{kind}-{key}")


def chart(figure: Chart, key: str = "", height: int = 360, *, live: bool = False) -> None:
    """Show a chart under its title, with the export control that every chart has.

    A `live` chart is one that a slider changes.
    """
    key = key or figure.file_name
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        st.markdown(f"**{plain(figure.title)}**")
        _export_control(figure, key)
    ink = "#FAFAFA" if st.context.theme.type == "dark" else "#222222"
    height = max(height, 24 * len(figure.y.categories) + 110)
    if live:
        live_plot(plotly_spec(figure, ink), _PLOTLY, key=f"chart-{key}", height=height, view=figure.title)
    else:
        st.plotly_chart(to_plotly(figure, ink), height=height, key=f"chart-{key}", config=_PLOTLY)


def charts(figures: Sequence[Chart], key: str = "", *, live: bool = False) -> None:
    """Show charts two to a row, or a lone wide one across the page."""
    if len(figures) == 1 and figures[0].aspect < 0.8:
        chart(figures[0], key, height=440, live=live)
        return
    for i, figure in enumerate(figures):
        if i % 2 == 0:
            columns = st.columns(2, gap="medium")
        with columns[i % 2]:
            chart(figure, f"{key}-{i}", live=live)
