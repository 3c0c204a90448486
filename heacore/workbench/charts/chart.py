"""A chart as plain data, so that the screen and the printed page show the same figure."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

# Okabe and Ito's colours, which survive colour blindness. Markers, dashes and hatches follow the
# same index, which keeps series apart in greyscale.
PALETTE = ("#0072B2", "#D55E00", "#CC79A7", "#E69F00", "#009E73", "#56B4E9", "#8C8C8C", "#B8A800")
BLUE, RED, PINK, ORANGE, GREEN, SKY, GREY, OLIVE = range(8)
INK = -1  # Black on paper; the text colour on screen.
SEQUENTIAL = "#FDE725 #B5DE2B #6ECE58 #35B779 #1F9E89 #26828E #31688E #3E4989 #482878".split()  # Viridis.
DIVERGING = ("#2166AC", "#92C5DE", "#F7F7F7", "#F4A582", "#B2182B")

STYLES = {
    **{"SS": BLUE, "IM": RED, "AM": PINK, "SS+IM": ORANGE},
    **{"FCC": GREEN, "BCC": SKY, "HCP": OLIVE, "FCC+BCC": BLUE, "other": GREY},
    **{"MTL-AMWO": RED, "MTL-WO": BLUE, "M-FNAS (DE)": GREEN, "Random search": ORANGE},
    **{"Forest on five descriptors": GREY, "Constant guess": PINK, "source": BLUE, "target": RED},
}
SUBSCRIPT = re.compile(r"_\{([^\W_]+)\}")  # In any chart text, D_{Ra} is D with a subscript.


@dataclass(frozen=True)
class Series:
    """One layer of a chart.

    Attributes:
        kind: "band" fills from `low` to `high`; "area" fills polygons that NaN separates; "bars"
            and "hbars" rise from `low` or zero; "boxes" summarize the `y` of each `x`; "heatmap"
            colours a matrix of `values` and writes one of `text`; "hover" is invisible; "text" writes `text`.
        style: Index into the palette, or a colour.
        low, high: Also the horizontal error bars of "points".
        values: Also colours "points" on the chart's scale.
    """

    kind: Literal[
        "line", "guide", "points", "band", "area", "bars", "hbars", "boxes", "heatmap", "text", "hover"
    ]
    x: Any
    y: Any
    name: str = ""
    style: int | str = BLUE
    low: Any = None
    high: Any = None
    values: Any = None
    text: Any = None
    size: float = 1  # Of markers; for bars and boxes, their width.
    opacity: float = 1
    hollow: bool = False

    def colour(self, ink: str) -> str:
        if isinstance(self.style, str):
            return self.style
        return ink if self.style == INK else PALETTE[self.variant]

    @property
    def variant(self) -> int:
        """Index of the marker, dash and hatching."""
        return max(self.style, 0) if isinstance(self.style, int) else 0


@dataclass(frozen=True)
class Axis:
    label: str = ""
    categories: Sequence[str] = ()  # Named positions 0, 1, 2…
    limits: tuple[float, float] | None = None

    @classmethod
    def downwards(cls, label: str, categories: Sequence[str]) -> "Axis":
        """List the categories from the top."""
        return cls(label, categories, (len(categories) - 0.4, -0.6))


@dataclass(frozen=True)
class Chart:
    """Layers, axes, and the table behind them. `aspect` is height over width."""

    title: str
    series: Sequence[Series]
    data: pd.DataFrame
    x: Axis = Axis()
    y: Axis = Axis()
    scale: Axis = Axis()
    colours: Sequence[str] = DIVERGING
    aspect: float = 0.7
    bare: bool = False  # No axes, and equal units both ways.
    legend_title: str = ""

    @property
    def file_name(self) -> str:
        return safe_name(self.title)


def safe_name(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")[:60] or "untitled"


def styles(names: Sequence[str]) -> dict[str, int]:
    """Give each name its fixed colour if it has one, and a free colour if not."""
    fixed = {name: STYLES[name] for name in names if name in STYLES}
    free = [index for index in range(8) if index not in fixed.values()] or list(range(8))
    others = [name for name in names if name not in fixed]
    chosen = fixed | {name: free[i % len(free)] for i, name in enumerate(others)}
    return {name: chosen[name] for name in names}
