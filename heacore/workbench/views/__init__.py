"""How each kind of Result is shown. The pages, the report and the download of all figures share it."""

from heacore.model import Result
from heacore.workbench.views import adaptation, design, explanation, training
from heacore.workbench.views.section import Section, live_chart

__all__ = ["Section", "live_chart", "sections"]

_LAYOUTS = {
    "auto": training.auto_sections,
    "mtl-amwo": training.mtl_amwo_sections,
    "model": training.model_sections,
    "explain": explanation.explain_sections,
    "adapt": adaptation.adapt_sections,
    "screen": design.screen_sections,
    "alloy": design.alloy_sections,
}


def sections(result: Result) -> list[Section]:
    return list(_LAYOUTS[result.kind](result))
