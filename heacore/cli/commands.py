"""What each command does. Heavy modules load inside the commands that need them."""

import re
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

import heacore
from heacore.datasets import Dataset
from heacore.errors import InputError
from heacore.export.tables import to_csv
from heacore.files import write_files, writing
from heacore.parallel import cluster
from heacore.progress import Progress, Rows
from heacore.reading import ReadOptions, read_dataset
from heacore.reading.options import NONE

if TYPE_CHECKING:
    from heacore.model import Result

MAX_NOTES = 10


def _say(*lines: object) -> None:
    for line in lines:
        print(line, file=sys.stderr)


def _print(table: pd.DataFrame) -> None:
    sys.stdout.write(to_csv(table))


def _dataset(path: str, arguments: Namespace, *, measured: bool = True) -> Dataset:
    options = {f.name: getattr(arguments, f.name, None) for f in fields(ReadOptions)}
    where: dict[str, list[str]] = {}
    for column, value in arguments.where:
        where.setdefault(column, []).append(value)
    options |= {"phase_labels": dict(arguments.phase_label), "where": where}
    dataset = read_dataset(path, **options | ({} if measured else {"hardness": NONE, "phase": NONE}))
    _say(
        *(f"Row {row} was rejected: {reason}" for row, _, reason in dataset.rejected.itertuples(index=False))
    )
    for kind, notes in dataset.notes.groupby("kind", sort=False):
        if measured or kind in ("reading", "mismatch"):
            shown = (
                notes if arguments.command == "read" else notes.head(MAX_NOTES if kind == "reading" else 3)
            )
            _say(
                *(
                    note if pd.isna(row) else f"Row {row}: {note}"
                    for row, _, note in shown.itertuples(index=False)
                )
            )
            _say(
                *[f"…and {len(notes) - len(shown)} more ({kind}); `heacore read` lists them."]
                * (len(notes) > len(shown))
            )
    return dataset


def _is_path(text: str) -> bool:
    return bool(re.search(r"(?i)\.(csv|tsv|txt|xls[xm]?)$", text)) or (
        len(text) < 250 and Path(text).is_file()
    )


def _formulas(arguments: Namespace) -> list[str]:
    from heacore.chemistry.formulas import parse_formula, write_formula

    formulas = []
    for text in arguments.inputs:
        if _is_path(text):
            formulas += _dataset(text, arguments, measured=False).table.formula.tolist()
        else:
            formulas.append(
                write_formula(parse_formula(text, arguments.basis))
                if arguments.basis in ("at%", "wt%")
                else text
            )
    return formulas


@contextmanager
def _working(scheduler: str | None = None) -> Iterator[Progress]:
    from tqdm import tqdm

    with (
        cluster(scheduler),
        tqdm(
            total=100, bar_format="{percentage:3.0f}%|{bar:20}| {elapsed} {desc}", delay=0.5, mininterval=0.5
        ) as bar,
    ):

        def report(fraction: float, message: str, rows: Rows = ()) -> None:
            bar.set_description_str(message, refresh=False)
            bar.update(round(100 * fraction) - bar.n)

        yield report


def _saved_run(arguments: Namespace, work: Callable[[Progress], "Result"]) -> "Result":
    """Check the destination before the work, and save the result after it."""
    if folder := arguments.out and Path(arguments.out):
        if not arguments.overwrite and any(
            (folder / name).exists() for name in ("result.json", "model.json")
        ):
            raise InputError(f"'{folder}' holds a run already. Choose another folder, or add --overwrite.")
        if not folder.is_dir():
            with writing(folder):
                folder.rmdir()
    with _working(arguments.scheduler) as progress:
        result = work(progress)
    if folder:
        result.save(folder)
    _say(*result.findings)
    return result


def _given(arguments: Namespace, names: str) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in names.split()}


def _read(arguments: Namespace) -> None:
    dataset = _dataset(arguments.file, arguments)
    _say(*(f"Column '{name}': {role}" for name, role in dataset.roles.items() if role != "other"))
    _say(
        *(
            f"Label '{row.label}': {row.phase}"
            for row in dataset.phase_labels.dropna(subset="label").itertuples()
        )
    )
    _print(dataset.table)


def _train(arguments: Namespace) -> None:
    data, options = (
        _dataset(arguments.file, arguments),
        _given(arguments, "target method seed pool preset skip_rare_classes"),
    )
    _print(_saved_run(arguments, lambda progress: heacore.train(data, **options, progress=progress)).scores)


def _adapt(arguments: Namespace) -> None:
    domains = [_dataset(path, arguments) for path in (arguments.source_file, arguments.target_file)]
    options = _given(arguments, "target seed preset holdouts")
    _print(
        _saved_run(arguments, lambda progress: heacore.adapt(*domains, **options, progress=progress)).scores
    )


def _screen(arguments: Namespace) -> None:
    from heacore.design.screening import search
    from heacore.design.space import Space

    space = Space.of(
        **_given(arguments, "elements count step required activation"), ranges=dict(arguments.range)
    )
    space.check_size()
    _say(f"{space.size:,} candidates")
    goals = _given(arguments, "maximize minimize require top spacing extrapolate model ingot")
    _print(
        _saved_run(arguments, lambda progress: search(space, **goals, progress=progress)).tables["shortlist"]
    )


def _suggest(arguments: Namespace) -> None:
    candidates = (
        arguments.candidates and read_dataset(arguments.candidates, hardness=NONE, phase=NONE).table.formula
    )
    data = _dataset(arguments.file, arguments)
    _print(
        heacore.suggest(
            data, arguments.target, candidates, batch=arguments.batch, maximize=not arguments.minimize
        )
    )


def _explain(arguments: Namespace) -> None:
    with _working() as progress:
        result = heacore.explain(arguments.model, arguments.formulas or None, progress=progress)
    _print(result.tables["shap"])


def _result(source: str) -> "Result":
    """Open a saved run or model; failing that, summarize the alloy that the text spells."""
    from heacore.builtin import resolve_models
    from heacore.chemistry.alloys import Alloys
    from heacore.design.explore import alloy_summary
    from heacore.reading.header import is_alloy

    if is_alloy(source) and not Path(source).exists():
        return alloy_summary(Alloys.parse(source), resolve_models(None))
    return heacore.load_result(source)


def _write(arguments: Namespace) -> None:
    from heacore.export.archive import pack_archive
    from heacore.export.report import figure_bundle, report_html

    writers: dict[str, Callable[[Result], bytes]] = {
        "report": lambda result: report_html(result).encode(),
        "figures": lambda result: figure_bundle(result, arguments.size),
        "export": pack_archive,
    }
    out = Path(arguments.out)
    write_files(out.parent, {out.name: writers[arguments.command](_result(arguments.folder))})
    _say(f"Wrote {out}")


def _import(arguments: Namespace) -> None:
    from heacore.export.archive import MAX_UNPACKED_BYTES, unpack_archive
    from heacore.workspace.runs import Run, new_run_folder

    path, folder = Path(arguments.archive), Path(arguments.out) if arguments.out else new_run_folder()
    if not path.is_file() or path.stat().st_size > MAX_UNPACKED_BYTES:
        raise InputError(f"'{path}' is not a file, or is over the limit of {MAX_UNPACKED_BYTES // 10**6} MB.")
    Run.adopt(folder, unpack_archive(path.read_bytes(), folder))
    _say(f"Opened into {folder}")


_COMMANDS: dict[str, Callable[[Namespace], None]] = {
    "read": _read,
    "describe": lambda arguments: _print(heacore.describe(_formulas(arguments))),
    "predict": lambda arguments: _print(heacore.predict(_formulas(arguments), arguments.model)),
    "train": _train,
    "adapt": _adapt,
    "screen": _screen,
    "suggest": _suggest,
    "explain": _explain,
    "report": _write,
    "figures": _write,
    "export": _write,
    "import": _import,
}


def run(arguments: Namespace) -> None:
    _COMMANDS[arguments.command](arguments)
