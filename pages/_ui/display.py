"""Show tables and charts, each with its download."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any
from urllib.parse import urlencode

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from heacore.workbench.charts.chart import Chart, safe_name
from heacore.workbench.charts.interactive import plotly_spec, to_plotly
from heacore.workbench.charts.sizes import FORMATS, SIZES
from heacore.workbench.export.tables import csv_file, headings, number_format
from pages._ui.controls import choose
from pages._ui.messages import plain

LINK: dict[str, Any] = {"type": "tertiary", "icon": ":material/download:"}  # A download's quiet look.
MAX_ROWS = 5000  # On screen; downloads hold every row.
_CLEAR, _GRID = "rgba(0,0,0,0)", "rgba(128,128,128,0.2)"
_PLOTLY = {"displaylogo": False, "modeBarButtonsToRemove": ["toImage", "lasso2d", "select2d"]}


def download_button(label: str, contents: Callable[[], bytes], file_name: str, **options: Any) -> None:
    """Offer a file that is made only when it is asked for."""
    st.download_button(label, contents, file_name, on_click="ignore", **options)


def _column(values: pd.Series, words: str, *, exact: bool) -> Any:
    if pd.api.types.is_float_dtype(values):
        return st.column_config.NumberColumn(words, format="%.6g" if exact else number_format(values))
    return words


def table(
    data: pd.DataFrame,
    units: Mapping[str, str] | None = None,
    *,
    download: str = "",
    fuller: pd.DataFrame | None = None,
    model: str = "",
    conditions: Mapping[str, Any] | None = None,
    own: Sequence[str] = (),
) -> None:
    """Show a table under readable headings.

    Args:
        fuller: To download in its place.
        model: The id of the model with which each formula opens in the what-if page.
        conditions: Those at which it opens, by name: one value, or one for each row.
        own: The user's columns, which keep their headings and their figures.
    """
    shown = data.head(MAX_ROWS).dropna(axis=1, how="all")
    names = headings(shown.drop(columns=list(own), errors="ignore"), units or {})
    names |= {
        name: f"{name}, as written" if name in names.values() else name for name in own if name in shown
    }
    config = {name: _column(shown[name], words, exact=name in own) for name, words in names.items()}
    for name in shown.filter(regex="doi$"):
        if shown[name].dropna().astype(str).str.match(r"10\.\d+/").all():
            shown[name] = "https://doi.org/" + shown[name]
            config[name] = st.column_config.LinkColumn(names[name], display_text=r"https://doi\.org/(.*)")
    if model and "formula" in shown:
        links = pd.DataFrame({"alloy": shown.formula, "model": model})
        links = links.assign(**{f"at-{name}": value for name, value in (conditions or {}).items()})
        addresses = [f"./?{urlencode(link)}" for link in links.to_dict("records")]
        shown.insert(shown.columns.get_loc("formula") + 1, "_link", addresses)
        config["_link"] = st.column_config.LinkColumn("What if", display_text="Open", width=60)
    height: Any = "content" if len(shown) <= 25 else "auto"
    st.dataframe(shown, hide_index=True, column_config=config, placeholder="", height=height)
    if download:
        whole = data if fuller is None else fuller
        name = safe_name(download)
        label = f"Download all {len(whole):,} rows" if len(whole) > MAX_ROWS else "Download table"
        download_button(label, partial(csv_file, whole), f"{name}.csv", key=f"table-{name}", **LINK)


def _exported(figure: Chart, file_format: str, size: str, dpi: int) -> bytes:
    from heacore.workbench.charts.paper import export_figure  # matplotlib loads on the first export.

    return export_figure(figure, file_format, size, dpi)


def pick_size(place: str) -> tuple[str, int]:
    """Offer the export size, which is one choice for every figure."""
    sizes = {name: f"{name}, {size.width:g} mm" for name, size in SIZES.items()}
    resolutions = {str(dpi): f"{dpi} dpi" for dpi in (300, 500, 600, 1200)}
    size = choose("Size", sizes, "size", place=place)
    return size, int(choose("PNG resolution", resolutions, "dpi", "600", place=place))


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


def ink() -> str:
    return "#FAFAFA" if st.context.theme.type == "dark" else "#222222"


def heading(figure: Chart, key: str) -> None:
    """Show a chart's title, with the export control that every chart has."""
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        st.markdown(f"**{plain(figure.title)}**")
        _export_control(figure, key)


def chart(figure: Chart, key: str = "", height: int = 360) -> None:
    heading(figure, key := key or figure.file_name)
    height = max(height, 24 * len(figure.y.categories) + 110)
    st.plotly_chart(to_plotly(figure, ink()), height=height, key=f"chart-{key}", config=_PLOTLY)


def live_view(figure: Chart, colour: str, height: int) -> dict[str, Any]:
    """Return a chart for the live component, which keeps the user's zoom while the title stays the same."""
    spec = plotly_spec(figure, colour)
    layout = spec["layout"]
    layout |= {"height": height, "uirevision": figure.title, "paper_bgcolor": _CLEAR, "plot_bgcolor": _CLEAR}
    layout["xaxis"] |= {"showgrid": False}
    layout["yaxis"] |= {"gridcolor": _GRID}
    layout["modebar"] = {"bgcolor": _CLEAR, "color": "gray", "activecolor": "gray"}
    return {"figure": spec, "config": _PLOTLY | {"responsive": True, "showSendToCloud": False}}


def two_to_a_row(count: int) -> Iterator[DeltaGenerator]:
    for first in range(0, count, 2):
        yield from st.columns(2, gap="medium")[: count - first]


def charts(figures: Sequence[Chart], key: str = "") -> None:
    """Show charts two to a row, or a lone wide one across the page."""
    if len(figures) == 1 and figures[0].aspect < 0.8:
        return chart(figures[0], key, height=440)
    for i, cell in enumerate(two_to_a_row(len(figures))):
        with cell:
            chart(figures[i], f"{key}-{i}")
