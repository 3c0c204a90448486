"""What each command does, returning the table to print if it has one. Heavy modules load on demand."""

from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

import heacore
from heacore.data.dataset import Dataset, yours
from heacore.data.reading.headings import is_alloy
from heacore.data.reading.options import UNMEASURED
from heacore.data.samples import Samples
from heacore.errors import InputError
from heacore.files import write_files
from heacore.workbench.cli.console import alloys, dataset, run, say, say_if_built_in, say_rejected
from heacore.workbench.workspace.prices import saved_prices

if TYPE_CHECKING:
    from heacore.model.result import Result


def _given(arguments: Namespace, names: str) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in names.split()}


def _read(arguments: Namespace) -> pd.DataFrame:
    data = dataset(arguments.file, arguments)
    say(*(f"Column '{name}': {role}" for name, role in data.roles.items() if role != "other"))
    say(*(f"Label '{row.label}': {row.phase}" for row in data.phase_labels.fillna("unclear").itertuples()))
    return data.table


def _conditions(arguments: Namespace) -> dict[str, Any]:
    return _given(arguments, "temperature processing test") | {"conditions": dict(arguments.condition)}


def _for_each_alloy(arguments: Namespace, compute: Callable[[Dataset], pd.DataFrame]) -> pd.DataFrame:
    """Join the tables of all inputs. That of a file with IDs ends with them, and with its row numbers."""
    tables = []
    for data in alloys(arguments):
        table = compute(data)
        tables.append(
            table.join(yours(data.identity.drop(columns="formula"), table)) if data.id_columns else table
        )
    return pd.concat(tables, ignore_index=True)


def _prices(arguments: Namespace) -> dict[str, float]:
    return saved_prices() | dict(arguments.price)


def _literature(arguments: Namespace) -> pd.DataFrame:
    return heacore.find_reports(
        **_given(arguments, "elements within phases properties temperature processing test")
    ).table


def _describe(arguments: Namespace) -> pd.DataFrame:
    return _for_each_alloy(arguments, lambda data: heacore.describe(data, _prices(arguments)))


def _predict(arguments: Namespace) -> pd.DataFrame:
    say_if_built_in(*arguments.model or ())
    from heacore.model.builtin import resolve_models

    models = resolve_models(arguments.model)
    return _for_each_alloy(arguments, lambda data: heacore.predict(data, models, **_conditions(arguments)))


def _stability(arguments: Namespace) -> pd.DataFrame:
    return _for_each_alloy(arguments, lambda data: heacore.stability(data, arguments.temperature))


def _train(arguments: Namespace) -> pd.DataFrame:
    options = _given(arguments, "target method conditions seed pool classes preset skip_rare_classes")
    return run(heacore.train, arguments, dataset(arguments.file, arguments), **options).scores


def _adapt(arguments: Namespace) -> pd.DataFrame:
    domains = [dataset(path, arguments) for path in (arguments.source_file, arguments.target_file)]
    return run(
        heacore.adapt,
        arguments,
        *domains,
        **_given(arguments, "target conditions target_column seed preset holdouts"),
    ).scores


def _screen(arguments: Namespace) -> pd.DataFrame:
    from heacore.design.screening import search
    from heacore.design.space import Space

    limits = _given(arguments, "elements count step required activation")
    space = Space.of(**limits, ranges=dict(arguments.range))
    say_if_built_in(*arguments.model)
    say(f"{space.size:,} candidates")
    goals = _given(
        arguments,
        "maximize minimize require stable stable_at forbid seek top spacing extrapolate model ingot",
    )
    return run(
        search, arguments, space, **goals, prices=_prices(arguments), **_conditions(arguments)
    ).shortlist


def _suggest(arguments: Namespace) -> pd.DataFrame:
    candidates = None
    if arguments.candidates:
        offered = heacore.read_dataset(arguments.candidates, **UNMEASURED)
        say_rejected(offered)
        candidates = offered.table.formula
    data = dataset(arguments.file, arguments)
    options = _given(arguments, "batch maximize")
    return heacore.suggest(data, arguments.target, candidates, **options, **_conditions(arguments))


def _explain(arguments: Namespace) -> pd.DataFrame:
    from heacore.workbench.labels import label

    say_if_built_in(arguments.model)
    values = run(
        heacore.explain, arguments, arguments.model, arguments.formulas or None, **_conditions(arguments)
    ).shap
    return values.assign(meaning=values.feature.map(label))


def _result(source: str) -> "Result":
    """Open a saved run or model; failing that, summarize the alloy that the text spells."""
    from heacore.design.summary import alloy_summary
    from heacore.model.builtin import resolve_models

    if is_alloy(source) and not Path(source).exists():
        return alloy_summary(Samples.of(source), resolve_models(None), prices=saved_prices())
    return heacore.load_result(source)


def _write(arguments: Namespace) -> None:
    from heacore.workbench.export.archive import pack_archive
    from heacore.workbench.export.report import figure_bundle, report_html

    writers: dict[str, Callable[[Result], bytes]] = {
        "report": lambda result: report_html(result).encode(),
        "figures": lambda result: figure_bundle(result, arguments.size),
        "export": pack_archive,
    }
    out = Path(arguments.out)
    content = writers[arguments.command](_result(arguments.folder))
    if out.exists() and not arguments.overwrite:
        raise InputError(f"'{out}' exists already. Choose another name, or add --overwrite.")
    write_files(out.parent, {out.name: content})
    say(f"Wrote {out}")


def _import(arguments: Namespace) -> None:
    from heacore.workbench.export.archive import MAX_UNPACKED_BYTES, open_archive
    from heacore.workbench.workspace.runs import Run

    path = Path(arguments.archive)
    if not path.is_file() or path.stat().st_size > MAX_UNPACKED_BYTES:
        raise InputError(f"'{path}' is not a file, or is over the limit of {MAX_UNPACKED_BYTES // 10**6} MB.")
    result = open_archive(path.read_bytes())
    if arguments.out:
        result.save(arguments.out, overwrite=arguments.overwrite)
    say(f"Opened into {arguments.out or Run.adopt(result).folder}")


COMMANDS: dict[str, Callable[[Namespace], pd.DataFrame | None]] = {
    "read": _read,
    "describe": _describe,
    "predict": _predict,
    "stability": _stability,
    "train": _train,
    "adapt": _adapt,
    "screen": _screen,
    "literature": _literature,
    "suggest": _suggest,
    "explain": _explain,
    **dict.fromkeys(("report", "figures", "export"), _write),
    "import": _import,
}
