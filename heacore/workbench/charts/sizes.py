"""Figure sizes for journals and slides."""

from typing import NamedTuple

FORMATS = ("svg", "pdf", "png")
MAX_DPI = 1200


class Size(NamedTuple):
    width: float  # mm
    max_height: float  # mm, unless a list of categories needs more
    points: float
    least_points: float
    least_subscript: float


SIZES = {
    "one column": Size(89, 120, 7, 5, 4.9),
    "two columns": Size(183, 110, 7, 5, 4.9),
    "Elsevier one column": Size(90, 120, 7, 7, 6.02),
    "Elsevier 1.5 columns": Size(140, 110, 7, 7, 6.02),
    "Elsevier two columns": Size(190, 110, 7, 7, 6.02),
    "slide": Size(254, 143, 16, 11, 11),
}
