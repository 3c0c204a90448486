"""What every finished piece of work has. Each job's own result adds typed fields."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, is_dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, ClassVar, Self, get_args, get_origin

import pandas as pd

import heacore
from heacore.errors import InputError
from heacore.files import save_folder, saved_files, to_json
from heacore.model.model import Model

COMPANIONS = ("NoGPF", "GPFOnly")
_MODEL_FILES = ("model.json", "arrays.npz")
RUN_FILES = ("result.json", *_MODEL_FILES, *(f"{c}/{name}" for c in COMPANIONS for name in _MODEL_FILES))


def _versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("numpy", "pandas", "scikit-learn", "gplearn", "shap")}
    return {"heacore": heacore.__version__, **libraries}


@dataclass(frozen=True, kw_only=True, repr=False)
class Result:
    """The outcome of a job. A subclass's DataFrames are its `tables`, and its other fields its `settings`.

    Attributes:
        findings: Sentences that say what came out.
        model: Refitted on all rows after scoring.
        companions: Other models kept for comparison.
    """

    kind: ClassVar[str]

    findings: list[str] = field(default_factory=list)
    model: Model | None = None
    companions: dict[str, Model] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=_versions)

    def __repr__(self) -> str:
        return f"Result({self.kind}: {' '.join(self.findings)} Tables: {', '.join(self.tables)})"

    @property
    def units(self) -> dict[str, str]:
        """The unit of each property that it predicts."""
        return {self.model.target: self.model.unit} if self.model else {}

    @classmethod
    def _own_fields(cls) -> dict[str, Any]:
        return {field.name: field.type for field in fields(cls)[len(fields(Result)) :]}

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {}
        for name, kind in self._own_fields().items():
            if isinstance(value := getattr(self, name), pd.DataFrame):
                tables[name] = value
            elif _holds_tables(kind):
                tables |= {f"{name} {key}": table for key, table in (value or {}).items()}
        return tables

    @property
    def settings(self) -> dict[str, Any]:
        """Everything needed to repeat the work, the seed included."""
        settings: dict[str, Any] = {}
        for name, kind in self._own_fields().items():
            if not _holds_tables(kind):
                settings |= asdict(getattr(self, name)) if is_dataclass(kind) else {name: getattr(self, name)}
        return settings

    @classmethod
    def assembled(
        cls, settings: Mapping[str, Any], tables: Mapping[str, pd.DataFrame], **common: Any
    ) -> Self:
        """Undo `settings` and `tables`."""
        values: dict[str, Any] = {}
        for name, kind in cls._own_fields().items():
            if is_dataclass(kind):
                values[name] = kind(**{f.name: settings[f.name] for f in fields(kind) if f.name in settings})  # type: ignore[operator]
            elif get_origin(kind) is dict and _holds_tables(kind):
                prefix = f"{name} "
                values[name] = {
                    key.removeprefix(prefix): t for key, t in tables.items() if key.startswith(prefix)
                }
            elif name in (source := tables if _holds_tables(kind) else settings):
                values[name] = source[name]
        return cls(**values, **common)

    def files(self) -> dict[str, bytes]:
        """Return the contents of a saved run."""
        files = self.model.files() if self.model else {}
        for folder, companion in self.companions.items():
            files |= {f"{folder}/{name}": content for name, content in companion.files().items()}
        document = {
            name: getattr(self, name) for name in ("kind", "settings", "findings", "versions", "tables")
        }
        document["models"] = ["."] * bool(self.model) + list(self.companions)
        return files | {"result.json": to_json(document)}

    def save(self, folder: str | Path, *, overwrite: bool = True) -> None:
        """Save the whole run or, if anything goes wrong, leave the folder as it was."""
        save_folder(Path(folder), self.files(), replaces=RUN_FILES, check=None if overwrite else check_vacant)


def _holds_tables(kind: Any) -> bool:
    return pd.DataFrame in (kind, *get_args(kind))


def check_vacant(folder: Path) -> None:
    if any((saved_files(folder) / name).exists() for name in RUN_FILES):
        raise InputError(f"'{folder}' holds a run already. Choose another folder, or add --overwrite.")


@dataclass(frozen=True, kw_only=True, repr=False)
class BareModel(Result):
    """A model without a run, so that it can be reported and archived like one."""

    kind = "model"

    target: str
    method: str
    data: str
    scores: pd.DataFrame

    @classmethod
    def of(cls, model: Model) -> Self:
        card = model.card
        return cls(target=model.target, method=card.method, data=card.data, scores=card.scores, model=model)
