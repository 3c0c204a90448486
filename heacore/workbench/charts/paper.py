"""Draw a Chart for print with matplotlib: true size, white background, editable text, no raster."""

import io
import textwrap
import threading
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from matplotlib import font_manager, rc_context
from matplotlib.axes import Axes
from matplotlib.axis import XAxis, YAxis
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.text import Text

from heacore.errors import InputError
from heacore.workbench.charts.chart import SUBSCRIPT, Axis, Chart, Series
from heacore.workbench.charts.sizes import FORMATS, MAX_DPI, SIZES, Size

_MARKERS = "osD^vpPX"
_DASHES = ("-", "--", "-.", ":", (0, (6, 2)), (0, (6, 2, 1, 2)), (0, (3, 1, 1, 1, 1, 1)), (0, (1, 3)))
_HATCHES = ("", "////", "....", "\\\\\\\\", "xxxx", "----", "||||", "++++")
_GLOBAL_SETTINGS = threading.Lock()  # matplotlib's settings are shared by all threads.
_MM_PER_INCH = 25.4
_SUBSCRIPT_SCALE = 0.7  # matplotlib's.
_ROW_LETTERS = 42  # Longer row labels wrap.


@cache
def _fonts() -> list[str]:
    installed = {font.name for font in font_manager.fontManager.ttflist}
    wanted = ("Arial", "Helvetica", "Liberation Sans", "DejaVu Sans", "Microsoft YaHei", "Noto Sans CJK SC")
    return [name for name in wanted if name in installed]


def _settings(points: float) -> Any:
    stroke = points / 14
    widths = "axes.linewidth xtick.major.width ytick.major.width hatch.linewidth patch.linewidth".split()
    return {
        **dict.fromkeys(widths, stroke),
        **{"lines.linewidth": 2.2 * stroke, "lines.markersize": 0.5 * points},
        **{"font.family": _fonts(), "font.size": points, "mathtext.default": "regular"},
        **{"svg.fonttype": "none", "svg.hashsalt": "heacore", "pdf.fonttype": 42},
        **{"axes.spines.top": False, "axes.spines.right": False, "legend.frameon": False},
    }


def _text(text: object, width: int = 200) -> str:
    wrapped = textwrap.fill(str(text), width, break_long_words=False, max_lines=3, placeholder="…")
    return SUBSCRIPT.sub(r"$_{\1}$", wrapped.replace("$", r"\$"))


@dataclass(frozen=True)
class _Canvas:
    axes: Axes
    scale: ScalarMappable
    size: Size

    def draw(self, series: Series) -> Any:
        """Draw a series, and return what stands for it in the legend."""
        axes = self.axes
        colour = series.colour("black")
        stroke = self.size.points / 14
        x, y = np.asarray(series.x, dtype=float), np.asarray(series.y, dtype=float)
        low = 0 if series.low is None else np.asarray(series.low)
        fill: dict[str, Any] = {"facecolor": colour, "alpha": series.opacity, "linewidth": 0}
        hatch = _HATCHES[series.variant] if series.name else ""
        hatched: dict[str, Any] = fill | {"hatch": hatch, "edgecolor": "white"}
        match series.kind:
            case "line":
                return axes.plot(x, y, color=colour, linestyle=_DASHES[series.variant])[0]
            case "guide":
                return axes.plot(x, y, color=colour, linestyle=":", linewidth=1.2 * stroke)[0]
            case "band":
                return axes.fill_between(x, low, np.asarray(series.high), **fill)
            case "area":
                return self._polygons(x, y, hatched)
            case "bars":
                return axes.bar(x, y, series.size, low, **hatched)
            case "hbars":
                return axes.barh(y, x, series.size, low, **hatched)
            case "boxes":
                return self._boxes(x, y, series.size, hatched | {"edgecolor": "black", "linewidth": stroke})
            case "heatmap":
                return self._heatmap(series)
            case "text":
                self._write(x, y, series.text, colour, series.size)
            case "points":
                return self._points(series, x, y, colour)
        return None

    def _write(self, x: np.ndarray, y: np.ndarray, texts: Any, colour: str, scale: float) -> None:
        points = max(scale * self.size.points, self.size.least_points)
        for at_x, at_y, text in zip(x, y, texts, strict=True):
            self.axes.text(at_x, at_y, _text(text), color=colour, ha="center", va="center", size=points)

    def _heatmap(self, series: Series) -> Any:
        if series.text is not None:
            rows, columns = np.indices(series.values.shape)
            dark = np.abs(series.values) > 0.6
            scale = 1 if len(rows) < 7 else 0.8
            for cells, colour in ((dark, "white"), (~dark, "black")):
                self._write(columns[cells], rows[cells], series.text[cells], colour, scale)
        vmin, vmax = self.scale.get_clim()
        return self.axes.pcolormesh(
            series.x, series.y, series.values, cmap=self.scale.cmap, vmin=vmin, vmax=vmax
        )

    def _polygons(self, x: np.ndarray, y: np.ndarray, style: dict[str, Any]) -> Any:
        pieces = np.split(np.c_[x, y], np.flatnonzero(np.isnan(x)) + 1)[:-1]  # Each ends in its NaN.
        outlines = [Path(np.vstack([piece[:-1], piece[:1]]), closed=True) for piece in pieces]
        return self.axes.add_patch(PathPatch(Path.make_compound_path(*outlines), **style))

    def _boxes(self, x: np.ndarray, y: np.ndarray, width: float, style: dict[str, Any]) -> Any:
        line = {"color": "black", "linewidth": style["linewidth"]}
        positions = np.unique(x)
        fliers = {"markersize": self.size.points / 3.5, "markeredgewidth": style["linewidth"]}
        looks: dict[str, Any] = dict.fromkeys(("medianprops", "whiskerprops", "capprops"), line)
        looks |= {"boxprops": style, "flierprops": fliers, "patch_artist": True, "manage_ticks": False}
        samples = [y[(x == position) & np.isfinite(y)] for position in positions]
        return self.axes.boxplot(samples, positions=positions, widths=width, **looks)["boxes"][0]

    def _points(self, series: Series, x: np.ndarray, y: np.ndarray, colour: str) -> Any:
        if series.low is not None:
            self.axes.hlines(y, series.low, series.high, color=colour, linewidth=self.size.points / 10)
        face = colour if series.values is None else self.scale.to_rgba(np.asarray(series.values))
        return self.axes.scatter(
            x,
            y,
            s=(0.55 * self.size.points * series.size) ** 2,
            marker=_MARKERS[series.variant],
            facecolors="none" if series.hollow else face,
            edgecolors=colour if series.hollow else "white",
            linewidths=self.size.points / (9 if series.hollow else 30),
            alpha=series.opacity,
            zorder=3,
        )


def _label_axis(side: XAxis | YAxis, axis: Axis, letters: int, size: Size) -> None:
    """`letters` is about how many characters fit along this axis."""
    side.set_label_text(_text(axis.label, letters))
    if not (names := axis.categories):
        return
    room = letters // len(names)
    across = isinstance(side, XAxis)
    words = SUBSCRIPT.sub(r"\1", " ".join(names)).split()
    upright = across and any(len(word) > room for word in words)
    width = 24 if upright else room + 1 if across else _ROW_LETTERS
    side.set_ticks(range(len(names)), [_text(name, width) for name in names], rotation=90 * upright)
    if across and len(names) > letters / 3:
        side.set_tick_params(labelsize=size.least_points)


def _inches(chart: Chart, size: Size) -> tuple[float, float]:
    lines = 2.3 if any(len(name) > _ROW_LETTERS for name in chart.y.categories) else 1.5
    rows = (len(chart.y.categories) * lines + 5) * size.points / 72
    height = min(size.width * chart.aspect, size.max_height)
    return size.width / _MM_PER_INCH, max(height / _MM_PER_INCH, rows)


def _figure(chart: Chart, size: Size) -> Figure:
    width, height = _inches(chart, size)
    figure = Figure((width, height), layout="constrained", facecolor="white")
    axes = figure.add_subplot()
    colours = LinearSegmentedColormap.from_list("scale", chart.colours)
    canvas = _Canvas(axes, ScalarMappable(Normalize(*chart.scale.limits or (0, 1)), colours), size)
    drawn = [(canvas.draw(series), _text(series.name, 45)) for series in chart.series if len(series.x)]
    letters = int(width * 72 / size.points * 1.55)
    _label_axis(axes.xaxis, chart.x, letters, size)
    _label_axis(axes.yaxis, chart.y, int(0.9 * letters * height / width), size)
    axes.set(**{name: axis.limits for name, axis in (("xlim", chart.x), ("ylim", chart.y)) if axis.limits})
    if chart.bare:
        axes.set_aspect("equal")
        axes.set_axis_off()
    if chart.scale.label:
        _colour_bar(figure, canvas, chart.scale)
    if named := [(handle, name) for handle, name in drawn if name]:
        handles, names = zip(*named, strict=True)
        columns = max(1, int(1.2 * letters) // (max(map(len, names)) + 7))
        title = _text(chart.legend_title) or None
        figure.legend(
            handles, names, loc="outside upper center", ncols=columns, columnspacing=1.2, title=title
        )
    return figure


def _colour_bar(figure: Figure, canvas: _Canvas, scale: Axis) -> None:
    bar = figure.colorbar(canvas.scale, ax=canvas.axes, label=_text(scale.label), aspect=30)
    if bar.solids:
        bar.solids.set(rasterized=False, edgecolor="face")
    if scale.categories and scale.limits:
        bar.set_ticks(scale.limits, labels=scale.categories)


def _keep_subscripts_legible(figure: Figure, size: Size) -> None:
    for text in figure.findobj(Text):
        if "$_{" in text.get_text():
            text.set_fontsize(max(float(text.get_fontsize()), size.least_subscript / _SUBSCRIPT_SCALE))


def export_figure(chart: Chart, file_format: str = "pdf", size: str = "one column", dpi: int = 600) -> bytes:
    """Return the chart as "svg", "pdf" or "png", at one of `SIZES`."""
    if file_format not in FORMATS or size not in SIZES or not 50 <= dpi <= MAX_DPI:
        formats, sizes = ", ".join(FORMATS), ", ".join(SIZES)
        raise InputError(f"Choose a format ({formats}), a size ({sizes}) and 50 to {MAX_DPI} dpi.")
    buffer = io.BytesIO()
    with _GLOBAL_SETTINGS, rc_context(_settings(SIZES[size].points)):
        figure = _figure(chart, SIZES[size])
        _keep_subscripts_legible(figure, SIZES[size])
        figure.savefig(buffer, format=file_format, dpi=dpi, facecolor="white")
    return buffer.getvalue()
