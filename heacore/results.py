"""Open a saved run as the result of its own kind of job."""

from pathlib import Path

from heacore.design.explanation import Explanation
from heacore.design.screening import Screening
from heacore.design.summary import AlloySummary
from heacore.errors import InputError
from heacore.files import read_json, reading, saved_files
from heacore.learn.result import Training
from heacore.methods.adaptation.result import Adaptation
from heacore.methods.amwo.result import EnsembleSearch
from heacore.model.result import COMPANIONS, BareModel, Result
from heacore.model.storage import load_model

_RESULTS: list[type[Result]] = [
    Training,
    EnsembleSearch,
    Adaptation,
    Screening,
    Explanation,
    AlloySummary,
    BareModel,
]
KINDS = {result.kind: result for result in _RESULTS}


def load_result(folder: str | Path, *, with_models: bool = True) -> Result:
    """Open a saved run. A folder that holds only a model opens as a result of that model."""
    path = saved_files(folder) / "result.json"
    if not path.is_file() and path.with_name("model.json").is_file():
        return BareModel.of(load_model(folder))
    if not path.is_file():
        raise InputError(f"'{folder}' holds no finished run. Give a folder made with --out.")
    with reading(path):
        document = read_json(path)
        names = [name for name in (".", *COMPANIONS) if name in document["models"] and with_models]
        models = {name: load_model(path.parent / name) for name in names}
        common = {
            "findings": document["findings"],
            "versions": document["versions"],
            "model": models.pop(".", None),
        }
        return KINDS[document["kind"]].assembled(
            document["settings"], document["tables"], companions=models, **common
        )
