"""One view for each kind of result. The pages, the report and the download of all figures share it."""

from heacore.model.result import Result
from heacore.workbench.views import adaptation, alloy, amwo, explanation, screening, training
from heacore.workbench.views.view import Section

VIEWS = {
    "auto": training.VIEW,
    "model": training.BARE_VIEW,
    "mtl-amwo": amwo.VIEW,
    "adapt": adaptation.VIEW,
    "screen": screening.VIEW,
    "explain": explanation.VIEW,
    "alloy": alloy.VIEW,
}


def title(result: Result) -> str:
    return VIEWS[result.kind].title(result)


def sections(result: Result) -> list[Section]:
    return list(VIEWS[result.kind].sections(result))
