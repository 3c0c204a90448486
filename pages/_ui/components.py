"""Two small browser components, which update the what-if page's sliders and charts in place."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st
from plotly.io.json import to_json_plotly

ASSETS = Path(__file__).parents[2] / "assets"
_CLEAR, _GRID = "rgba(0,0,0,0)", "rgba(128,128,128,0.2)"


@cache
def _source(name: str) -> str:
    return (ASSETS / f"{name}.js").read_text("utf-8")


def _component(name: str) -> Callable[..., Any]:
    return st.components.v2.component(
        name, html=f"<div class='{name}'></div>", js=_source(name), isolate_styles=False
    )


def live_plot(figure: dict[str, Any], config: dict[str, Any], *, key: str, height: int, view: str) -> None:
    """Draw a plotly figure in place, keeping the user's zoom for as long as `view` stays the same."""
    layout = figure["layout"] | {
        "height": height,
        "uirevision": view,
        "paper_bgcolor": _CLEAR,
        "plot_bgcolor": _CLEAR,
    }
    layout["xaxis"] |= {"showgrid": False}
    layout["yaxis"] |= {"gridcolor": _GRID}
    layout["modebar"] = {"bgcolor": _CLEAR, "color": "gray", "activecolor": "gray"}
    payload = {
        "figure": figure | {"layout": layout},
        "config": config | {"responsive": True, "showSendToCloud": False},
    }
    _component("live_chart")(data=to_json_plotly(payload), key=key)


def sliders(rows: list[dict[str, Any]], on_gesture: Callable[[str, str, Any], None]) -> None:
    """Show a slider per row of `symbol`, `percent` and `locked`. Gestures are "set", "lock" and "remove"."""

    def forward() -> None:
        if gesture := st.session_state["sliders"].get("gesture"):
            on_gesture(gesture["action"], gesture["symbol"], gesture.get("value"))

    _component("sliders")(data=rows, key="sliders", on_gesture_change=forward)
