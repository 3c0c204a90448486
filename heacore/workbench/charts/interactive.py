"""Draw a Chart with plotly. All text is escaped, so users' names never become markup."""

import html
import textwrap
from typing import Any

import numpy as np
import plotly.graph_objects as go

from heacore.workbench.charts.chart import SUBSCRIPT, Axis, Chart, Series

_MARKERS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "pentagon", "cross", "x")


def _text(text: object, width: int = 200) -> str:
    lines = textwrap.wrap(str(text), width, break_long_words=False) if len(str(text)) > width else [str(text)]
    escaped = "<br>".join(html.escape(line, quote=False) for line in lines)
    return SUBSCRIPT.sub(r"<sub>\1</sub>", escaped.replace("$", "&#36;").replace("%{", "%&#123;"))


def _numbers(values: Any) -> list[Any]:
    return np.asarray(values, dtype=float).tolist()


def _scale(chart: Chart) -> dict[str, Any]:
    stops = [[i / (len(chart.colours) - 1), colour] for i, colour in enumerate(chart.colours)]
    bar = {"title": {"text": _text(chart.scale.label), "side": "right"}, "thickness": 12}
    if chart.scale.categories:
        bar |= {"tickvals": list(chart.scale.limits or ()), "ticktext": list(chart.scale.categories)}
    low, high = chart.scale.limits or (None, None)
    return {"colorscale": stops, "colorbar": bar, "cmin": low, "cmax": high}


def _points(series: Series, colour: str) -> dict[str, Any]:
    symbol = _MARKERS[series.variant] + "-open" * series.hollow
    edge = {"width": 1.5} if series.hollow else {"width": 0.6, "color": "white"}
    marker = {"color": colour, "size": 8 * series.size, "symbol": symbol, "line": edge}
    if series.values is not None:
        marker |= {"color": _numbers(series.values), "coloraxis": "coloraxis"}
    trace: dict[str, Any] = {"mode": "markers", "marker": marker}
    if series.low is not None:
        above, below = map(_numbers, (np.subtract(series.high, series.x), np.subtract(series.x, series.low)))
        trace["error_x"] = {"array": above, "arrayminus": below, "color": colour, "thickness": 1.2}
    return trace


def _shape(series: Series, colour: str) -> dict[str, Any]:
    """Return what is particular to the series' kind."""
    inert = {"hoverinfo": "skip"}
    marker = {"color": colour}
    filled = {"mode": "none", "fill": "toself", "fillcolor": colour, **inert}
    match series.kind:
        case "line":
            return {"mode": "lines", "line": {"color": colour, "width": 2.5}}
        case "guide":
            return {"mode": "lines", "line": {"color": colour, "width": 1, "dash": "dot"}, **inert}
        case "band":
            x, low, high = map(_numbers, (series.x, series.low, series.high))
            return filled | {"x": x + x[::-1], "y": low + high[::-1]}
        case "area":
            return filled
        case "bars" | "hbars":
            way = "h" if series.kind == "hbars" else "v"
            base = {} if series.low is None else {"base": _numbers(series.low)}
            return {"type": "bar", "marker": marker, "width": series.size, "orientation": way, **base}
        case "boxes":
            return {"type": "box", "marker": {**marker, "size": 4}, "width": series.size, "hoverinfo": "y"}
        case "heatmap":
            cells = {
                "type": "heatmap",
                "z": _numbers(series.values),
                "coloraxis": "coloraxis",
                "hoverinfo": "x+y+z",
            }
            # Plotly sizes this text to fit its cell, however narrow the screen.
            return (
                cells
                if series.text is None
                else cells | {"text": series.text.tolist(), "texttemplate": "%{text}"}
            )
        case "text":
            text = list(map(_text, series.text))
            font = {"color": colour, "size": 12 * series.size}
            return {"mode": "text", "text": text, "textfont": font, "cliponaxis": False, **inert}
        case "hover":
            return {"mode": "markers", "marker": {"color": "rgba(0,0,0,0)"}, "hoverinfo": "text"}
    return _points(series, colour)


def _trace(series: Series, ink: str) -> dict[str, Any]:
    trace = {"type": "scatter", "x": _numbers(series.x), "y": _numbers(series.y), "opacity": series.opacity}
    trace |= {"name": _text(series.name), "showlegend": bool(series.name)}
    if series.text is not None and series.kind not in ("text", "heatmap"):
        trace["hovertext"] = [_text(text) for text in series.text]
    return trace | _shape(series, series.colour(ink))


def _axis(axis: Axis, *, bare: bool, wrap: int) -> dict[str, Any]:
    layout: dict[str, Any] = {"title": {"text": _text(axis.label, 70), "standoff": 14}, "visible": not bare}
    layout |= {"type": "linear", "automargin": True, "zeroline": False, "hoverformat": ".4~g"}
    if axis.categories:
        ticks = [_text(name, wrap) for name in axis.categories]
        layout |= {"tickvals": list(range(len(ticks))), "ticktext": ticks, "showgrid": False}
    return layout | ({"range": list(axis.limits)} if axis.limits else {})


def plotly_spec(chart: Chart, ink: str = "#222222") -> dict[str, Any]:
    title = {"text": _text(chart.legend_title), "side": "top"}
    layout = {
        "xaxis": _axis(chart.x, bare=chart.bare, wrap=18),
        "yaxis": _axis(chart.y, bare=chart.bare, wrap=60) | ({"scaleanchor": "x"} if chart.bare else {}),
        "coloraxis": _scale(chart),
        "legend": {"orientation": "h", "y": 1.01, "yanchor": "bottom", "x": 0, "title": title},
        "margin": {"l": 10, "r": 10, "t": 10, "b": 10},
        "barmode": "overlay",
        "hovermode": "closest",
        "template": {"layout": {}},
    }
    return {"data": [_trace(series, ink) for series in chart.series if len(series.x)], "layout": layout}


def to_plotly(chart: Chart, ink: str = "#222222") -> go.Figure:
    # Every property here is our own, and validating them would cost more than drawing.
    return go.Figure(plotly_spec(chart, ink), _validate=False)
