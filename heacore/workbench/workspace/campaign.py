"""The melts that were proposed for a dataset, and their results as they come in."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from heacore.chemistry.alloys import Alloys
from heacore.chemistry.formulas import parse_formula
from heacore.data.conditions import condition_columns
from heacore.data.dataset import Dataset
from heacore.data.properties import TEMPERATURE, measure
from heacore.design.recipe import masses
from heacore.errors import InputError
from heacore.files import digest, locked, read_json, reading, to_json, write_files, writing
from heacore.model.prediction import Column

WAITING, MEASURED, QUERIED, FAILED = "waiting", "measured", "to confirm", "failed"
FAR = 3  # Half-widths of its 90% interval by which a result may miss its prediction unqueried.


@dataclass(frozen=True)
class Melt:
    """A proposed alloy. `low` to `high` is the 90% interval of `predicted`."""

    id: str
    round: int
    target: str
    maximize: bool
    formula: str
    predicted: float
    low: float
    high: float
    conditions: dict[str, Any] = field(default_factory=dict)
    measured: float | None = None
    queried: bool = False
    failed: bool = False
    note: str = ""

    @property
    def state(self) -> str:
        if self.failed:
            return FAILED
        return WAITING if self.measured is None else QUERIED if self.queried else MEASURED


@dataclass(frozen=True)
class Campaign:
    """`melts.json` in a dataset's folder. Every change is saved at once."""

    folder: Path

    @property
    def _path(self) -> Path:
        return self.folder / "melts.json"

    @property
    def melts(self) -> list[Melt]:
        with reading(self._path):
            return [Melt(**melt) for melt in read_json(self._path)["melts"]] if self._path.exists() else []

    @property
    def revision(self) -> str:
        with suppress(OSError):
            return digest(self._path.read_bytes())
        return ""

    @property
    def summary(self) -> str:
        """Such as " + 2 measured, 3 waiting", to follow the number of rows."""
        with suppress(InputError):
            states = [melt.state for melt in self.melts]
            counts = [
                f"{states.count(state)} {state}" for state in (MEASURED, QUERIED, WAITING) if state in states
            ]
            return f" + {', '.join(counts)}" if counts else ""
        return ""

    @contextmanager
    def _editing(self) -> Iterator[dict[str, Melt]]:
        if not self.folder.exists():
            raise InputError("This dataset has been deleted. Restore it on the Runs page first.")
        with writing(self.folder), locked(self.folder):
            melts = {melt.id: melt for melt in self.melts}
            yield melts
            write_files(self.folder, {self._path.name: to_json({"melts": list(map(asdict, melts.values()))})})

    def add_round(
        self, number: int, proposed: pd.DataFrame, target: str, conditions: dict[str, Any], *, maximize: bool
    ) -> None:
        """Store what `suggest` proposed, unless there is a round of this number already."""
        rows = proposed[["formula", *_interval_columns(target)]].to_numpy().tolist()
        with self._editing() as melts:
            if all(melt.round != number for melt in melts.values()):
                for i, (formula, value, low, high) in enumerate(rows, 1):
                    melt = Melt(
                        f"{number}-{i}", number, target, maximize, formula, value, low, high, conditions
                    )
                    melts[melt.id] = melt

    def record(self, melt_id: str, dataset: Dataset, **changes: Any) -> None:
        """Change a melt's `measured`, `failed`, `queried`, `note` or `formula`."""
        with self._editing() as melts:
            if melt_id not in melts:
                raise InputError(f"Melt {melt_id} has been withdrawn.")
            melt = replace(melts[melt_id], **changes)
            parse_formula(melt.formula)
            if changes.get("measured") is not None and melt.measured != melts[melt_id].measured:
                _refuse_impossible(changes["measured"], melt, dataset)
                melt = replace(melt, queried=_is_far(changes["measured"], melt, dataset))
            melts[melt_id] = melt

    def withdraw(self, number: int) -> list[Melt]:
        """Remove a round's melts of which nothing has been recorded, and return them."""
        with self._editing() as melts:
            untouched = [m for m in melts.values() if m.round == number and m.state == WAITING and not m.note]
            return [melts.pop(melt.id) for melt in untouched]

    def reinstate(self, withdrawn: list[Melt]) -> None:
        with self._editing() as melts:
            for melt in withdrawn:
                melts.setdefault(melt.id, melt)

    def move_to(self, other: "Campaign") -> None:
        """Hand every melt to a dataset that has none, such as a corrected upload."""
        if other.melts:
            raise InputError("The newer upload has a campaign of its own.")
        with writing(other.folder), suppress(FileNotFoundError):
            self._path.replace(other._path)

    def added_to(self, dataset: Dataset) -> Dataset:
        results = [
            {"formula": melt.formula, melt.target: melt.measured, "campaign_melt": melt.id}
            | _as_written(melt.conditions, dataset.table)
            for melt in self.melts
            if melt.state == MEASURED
        ]
        if not results:
            return dataset
        extended = dataset.with_results(pd.DataFrame(results))
        return replace(extended, roles=dataset.roles | {"campaign_melt": "provenance"})


def _interval_columns(target: str) -> list[str]:
    return [Column(target, part).name for part in ("", "low", "high")]


def _as_written(conditions: dict[str, Any], table: pd.DataFrame) -> dict[str, Any]:
    """Return conditions under the table's own headings, and in its own unit of temperature."""
    columns, cells = condition_columns(table), dict(conditions)
    if "temperature" in cells and "temperature" in columns:
        unit = TEMPERATURE.unit_in(columns["temperature"])
        cells["temperature"] = TEMPERATURE.convert(cells["temperature"], "°C", unit)
        if not pd.api.types.is_numeric_dtype(table[columns["temperature"]]):
            cells["temperature"] = f"{cells['temperature']:g}"
    return {columns.get(name, name): value for name, value in cells.items()}


def recipes(batch: list[Melt], ingot: float) -> pd.DataFrame:
    """Return a round's predictions, and the grams to weigh out."""
    columns = ["melt", "formula", *_interval_columns(batch[0].target)]
    table = pd.DataFrame([(m.id, m.formula, m.predicted, m.low, m.high) for m in batch], columns=columns)
    return table.join(masses(Alloys.parse(table.formula), ingot))


def _refuse_impossible(value: float, melt: Melt, dataset: Dataset) -> None:
    known, unit = dataset.property_of(melt.target), dataset.unit(melt.target)
    least = -math.inf
    most = math.inf
    if known:  # Without a unit, only its sign can be judged.
        least, most = (
            (known.convert(x, known.unit, unit) for x in known.possible) if unit in known.units else (0, most)
        )
    if not (math.isfinite(value) and least <= value <= most):
        raise InputError(
            f"{melt.formula} cannot measure {measure(value, unit)}, so that was not saved. Correct it, or "
            "tick Failed if the melt gave no result."
        )


def _is_far(value: float, melt: Melt, dataset: Dataset) -> bool:
    """Tell a likely slip: far from the prediction, or beyond half or twice what has been measured."""
    known = dataset.table.get(melt.target, pd.Series([value]))
    if known.min() >= 0 and not known.min() / 2 <= value <= 2 * known.max():
        return True
    return abs(value - melt.predicted) > FAR * (melt.high - melt.predicted)
