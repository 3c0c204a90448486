"""Between the terminal and the library: inputs from arguments, messages, progress and `--out`."""

import re
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from dataclasses import fields
from itertools import groupby
from pathlib import Path
from typing import Any
from uuid import uuid4

import pandas as pd

from heacore.chemistry.formulas import parse_formula, write_formula
from heacore.data.dataset import Dataset
from heacore.data.reading import ReadOptions, read_dataset
from heacore.data.reading.options import UNMEASURED
from heacore.files import writing
from heacore.progress import Rows

MAX_NOTES = 3  # Of each kind, unless the command is `read`.


def say(*lines: object) -> None:
    for line in lines:
        print(line, file=sys.stderr)


def dataset(path: str, arguments: Namespace, *, measured: bool = True) -> Dataset:
    """Read a file under the reading flags, and report what was rejected or assumed."""
    options = {field.name: getattr(arguments, field.name, None) for field in fields(ReadOptions)}
    where: dict[str, list[str]] = {}
    for column, value in arguments.where:
        where.setdefault(column, []).append(value)
    options |= {"phase_labels": dict(arguments.phase_label), "where": where}
    data = read_dataset(path, **options if measured else options | UNMEASURED)
    say_rejected(data)
    for kind, notes in data.notes.groupby("kind", sort=False):
        if measured or kind in ("reading", "mismatch"):
            _say_notes(notes, len(notes) if arguments.command == "read" or kind == "reading" else MAX_NOTES)
    return data


def say_rejected(data: Dataset) -> None:
    for row, _, reason in data.rejected.itertuples(index=False):
        say(f"Row {row} of {data.name} was rejected: {reason}")


def _say_notes(notes: pd.DataFrame, limit: int) -> None:
    for row, _, note in notes.head(limit).itertuples(index=False):
        say(note if pd.isna(row) else f"Row {row}: {note}")
    if len(notes) > limit:
        say(f"…and {len(notes) - limit} more ({notes.kind.iloc[0]}); `heacore read` lists them.")


def alloys(arguments: Namespace) -> Iterator[Dataset]:
    """Yield each file that was named, and each run of formulas that were typed."""
    for are_files, texts in groupby(arguments.inputs, _is_file):
        if are_files:
            yield from (dataset(path, arguments, measured=False) for path in texts)
        else:
            basis = arguments.basis
            formulas = [write_formula(parse_formula(text, basis)) if basis else text for text in texts]
            yield Dataset.of(pd.DataFrame({"formula": formulas}))


def _is_file(text: str) -> bool:
    return bool(re.search(r"(?i)\.(csv|tsv|txt|xls[xm]?)$", text)) or (
        len(text) < 250 and Path(text).is_file()
    )


def say_if_built_in(*models: str) -> None:
    from heacore.model.builtin import BUILTIN

    for name in models:
        if name in BUILTIN and Path(name).is_dir():
            say(f"'{name}' is the built-in model. For the folder of that name, write ./{name}")


def run(work: Callable[..., Any], arguments: Namespace, *inputs: Any, **options: Any) -> Any:
    """Do long work behind a progress bar. Check `--out` before it, and save the result there after it."""
    from tqdm import tqdm

    from heacore.parallel import cluster

    def report(fraction: float, message: str, rows: Rows = ()) -> None:
        bar.set_description_str(message, refresh=False)
        bar.update(round(100 * fraction) - bar.n)

    if arguments.out:
        _check_destination(Path(arguments.out), arguments.overwrite)
    layout = "{percentage:3.0f}%|{bar:20}| {elapsed} {desc}"
    with cluster(arguments.scheduler), tqdm(total=100, bar_format=layout, delay=0.5, mininterval=0.5) as bar:
        result = work(*inputs, **options, progress=report)
    if arguments.out:
        result.save(arguments.out, overwrite=arguments.overwrite)
    say(*result.findings)
    return result


def _check_destination(folder: Path, overwrite: bool) -> None:
    from heacore.model.result import check_vacant

    if not overwrite:
        check_vacant(folder)
    probe = (folder if folder.exists() else folder.parent) / f".{uuid4().hex[:8]}.part"
    with writing(probe.parent):  # Find out now, and not after the work, that it can be written.
        probe.mkdir()
        probe.rmdir()
