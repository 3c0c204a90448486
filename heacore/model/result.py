"""What a finished piece of work leaves behind: tables, findings, and usually a model."""

from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

import heacore
from heacore.errors import InputError
from heacore.files import read_json, reading, save_folder, saved_files, to_json
from heacore.model.model import Model
from heacore.model.storage import COMPANIONS, RUN_FILES, load_model, model_files


def _versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("numpy", "pandas", "scikit-learn", "gplearn", "shap")}
    return {"heacore": heacore.__version__, **libraries}


@dataclass(frozen=True, repr=False)
class Result:
    """The outcome of training, adaptation, screening or explaining.

    Attributes:
        kind: "auto", "mtl-amwo", "adapt", "screen", "explain", "alloy" or "model".
        model: Refitted on all rows after scoring.
        tables: Scores beside their baselines, and the data behind every figure.
        findings: Sentences that say what came out.
        settings: Everything needed to repeat the work, the seed included.
        companions: Other models kept for comparison.
    """

    kind: str
    tables: dict[str, pd.DataFrame]
    settings: dict[str, Any]
    findings: list[str]
    model: Model | None = None
    companions: dict[str, Model] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=_versions)

    def __repr__(self) -> str:
        return f"Result({self.kind}: {' '.join(self.findings)} Tables: {', '.join(self.tables)})"

    @classmethod
    def of_model(cls, model: Model) -> "Result":
        """Wrap a bare model, so that it can be reported and archived like a run."""
        settings = {"target": model.target, "method": model.card["method"], "data": model.card["data"]}
        return cls("model", {"scores": model.card["scores"]}, settings, [], model)

    @property
    def unit(self) -> str:
        return self.model.unit if self.model else self.settings.get("unit", "")

    @property
    def units(self) -> dict[str, str]:
        """The unit of each property that it predicts."""
        return self.settings.get("units") or {self.settings["target"]: self.unit}

    @property
    def scores(self) -> pd.DataFrame:
        return self.tables["scores"]

    def files(self) -> dict[str, bytes]:
        """Return the contents of a saved run."""
        files = model_files(self.model) if self.model else {}
        for folder, companion in self.companions.items():
            files |= {f"{folder}/{name}": content for name, content in model_files(companion).items()}
        saved = ("kind", "settings", "findings", "versions", "tables")
        document = {name: getattr(self, name) for name in saved}
        document["models"] = ["."] * bool(self.model) + list(self.companions)
        return files | {"result.json": to_json(document)}

    def save(self, folder: str | Path, *, overwrite: bool = True) -> None:
        """Save the whole run or, if anything goes wrong, leave the folder as it was."""
        save_folder(Path(folder), self.files(), replaces=RUN_FILES, check=None if overwrite else check_vacant)


def check_vacant(folder: Path) -> None:
    if any((saved_files(folder) / name).exists() for name in RUN_FILES):
        raise InputError(f"'{folder}' holds a run already. Choose another folder, or add --overwrite.")


def load_result(folder: str | Path, *, with_models: bool = True) -> Result:
    """Open a saved run. A folder that holds only a model opens as a Result of that model."""
    path = saved_files(folder) / "result.json"
    if not path.is_file() and path.with_name("model.json").is_file():
        with reading(path.with_name("model.json")):
            return Result.of_model(load_model(folder))
    if not path.is_file():
        raise InputError(f"'{folder}' holds no finished run. Give a folder made with --out.")
    document = read_json(path)
    with reading(path):
        names = [name for name in (".", *COMPANIONS) if name in document["models"] and with_models]
        models = {name: load_model(path.parent / name) for name in names}
        del document["models"]
        return Result(**document, model=models.pop(".", None), companions=models)
