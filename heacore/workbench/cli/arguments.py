"""The command line's grammar. It imports nothing heavy, so `--help` is immediate."""

import argparse
import re
from typing import Any

import heacore


def _pair(text: str) -> tuple[str, str]:
    name, separator, value = text.rpartition("=")
    if not separator:
        raise argparse.ArgumentTypeError(f"write NAME=VALUE, not '{text}'")
    return name.strip(), value.strip()


_REPEATED: dict[str, Any] = {"action": "append", "default": []}


def _filter(text: str) -> tuple[str, str]:
    if bound := re.fullmatch(r"(.+?)\s*([<>]=?\s*[-+.\d]+)", text):
        return bound[1].removesuffix("=").strip(), bound[2]
    return _pair(text)


def _span(text: str) -> tuple[float, float]:
    if not (match := re.fullmatch(r"\s*(\d+\.?\d*)(?:\s*[-–:,]\s*(\d+\.?\d*))?\s*", text)):
        raise argparse.ArgumentTypeError(f"write a number or a range such as 3-5, not '{text}'")
    return float(match[1]), float(match[2] or match[1])


def _range(text: str) -> tuple[str, tuple[float, float]]:
    element, span = _pair(text)
    return element, _span(span)


def _list(text: str) -> list[str]:
    return [word.strip() for word in text.split(",") if word.strip()]


def _basis(text: str) -> str:
    return re.sub(r"^(at|wt)\.?%?$", r"\1%", text.lower())


def _reading() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(add_help=False)
    add = parser.add_argument_group("reading a file").add_argument
    add("--sheet", help="workbook sheet")
    add("--header-row", type=int, metavar="N", help="row number of the header; 0 for none")
    add("--formula", metavar="COLUMN", help="column of formulas, or none")
    add("--elements", type=_list, metavar="A,B,…", help="columns of element amounts")
    add("--basis", choices=("at%", "wt%", "ratio"), type=_basis, metavar="at|wt|ratio")
    add("--balance", metavar="ELEMENT", help="element that makes each row up to 100%%")
    add("--hardness", metavar="COLUMN", help="column of hardness, or none")
    add("--hardness-unit", choices=("HV", "GPa", "MPa"))
    add("--phase", metavar="COLUMN", help="column of phase labels, or none")
    add("--phase-label", type=_pair, **_REPEATED, metavar="LABEL=READING", help="such as BCC+Unk=SS+IM")
    add("--blank-formula", choices=("above", "reject"), help="what an empty formula cell means")
    add("--decimal", choices=(".", ","), metavar="MARK", help="the decimal mark: . or ,")
    add(
        "--where",
        type=_filter,
        **_REPEATED,
        metavar="COLUMN=VALUE",
        help="keep only these rows; also T=800..1000 or T>=800",
    )
    return parser


def _learning() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(add_help=False)
    parser.add_argument("--target", required=True, metavar="COLUMN", help="the column to predict")
    parser.add_argument("--out", required=True, metavar="DIR", help="folder for the run")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--preset", choices=("default", "as-published"), default="default")
    parser.add_argument(
        "--conditions", type=_list, metavar="A,B,…", help="further columns to take as inputs, or none"
    )
    return parser


def _conditions() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(add_help=False)
    add = parser.add_argument_group("conditions").add_argument
    add("--temperature", type=float, metavar="CELSIUS", help="of the test; by default 25")
    add("--processing", metavar="ROUTE", help="cast (the default), annealed, wrought or powder")
    add("--test", metavar="TYPE", help="compression (the default) or tension")
    add("--condition", type=_pair, **_REPEATED, metavar="NAME=VALUE", help="any other that the model takes")
    return parser


def _price(text: str) -> tuple[str, float]:
    element, price = _pair(text)
    return element, float(price)


def _pricing() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(add_help=False)
    hint = "USD/kg, in place of the listed price or the one saved on the Design page"
    parser.add_argument("--price", type=_price, **_REPEATED, metavar="V=30", help=hint)
    return parser


def _add_report_options(add: Any) -> None:
    add("--elements", default="", metavar="Nb,Ti", help="the alloy holds all of these")
    add("--within", default="", metavar="Nb,Ti,V,Zr", help="and none but these")
    add("--phases", type=_list, default=[], metavar="BCC,Laves")
    add("--properties", type=_list, default=[], metavar="yield_strength", help="those that were measured")
    add("--temperature", metavar="800..1000", help="in °C")
    add("--processing", type=_list, metavar="ROUTE")
    add("--test", metavar="TYPE")


def _saving() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(add_help=False)
    parser.add_argument("--overwrite", action="store_true", help="replace a run that --out holds already")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="a Dask scheduler to do the work")
    return parser


def _add_screen_options(add: Any) -> None:
    add("--elements", required=True, metavar="Ti,V,…", help="the palette")
    add("--count", type=_span, metavar="3-5", help="elements per alloy")
    add("--step", type=float, default=5, help="grid step in at%%")
    add("--range", type=_range, **_REPEATED, metavar="Ti=10-40", help="limits in at%%")
    add("--required", default="", metavar="Ti,V", help="elements that every alloy holds")
    add("--activation", metavar="PRESET", help="common, strict or shallow-burial")
    for flag in ("--maximize", "--minimize"):
        add(
            flag,
            type=_list,
            action="extend",
            default=[],
            metavar="COLUMN",
            help="such as yield_strength@1000",
        )
    add("--require", **_REPEATED, metavar="CONSTRAINT", help="such as phase_p_SS>=0.6 or Cr+Mn<=35")
    add(
        "--stable",
        action=argparse.BooleanOptionalAction,
        help="by default, on if a solid solution is asked for",
    )
    add("--stable-at", type=float, metavar="CELSIUS", help="a service temperature at which to stay one phase")
    for flag, verb in (("--forbid", "must not"), ("--seek", "must")):
        add(
            flag,
            type=_list,
            action="extend",
            default=[],
            metavar="PHASE",
            help=f"Laves, sigma, B2 or L12: it {verb} form",
        )
    add("--top", type=int, default=20, help="length of the shortlist")
    add("--spacing", type=float, default=15, help="at%% by which shortlisted alloys differ")
    add("--extrapolate", action="store_true", help="rank candidates outside the data with the others")
    add("--model", **_REPEATED, metavar="DIR", help="a model of your own")
    add("--ingot", type=float, default=20, metavar="GRAMS")
    add("--out", metavar="DIR", help="also save the search as a run")


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("heacore", description="Phases and properties of high-entropy alloys.")
    parser.add_argument("--version", action="version", version=heacore.__version__)
    commands = parser.add_subparsers(dest="command", required=True)
    reading, learning, saving, conditions = _reading(), _learning(), _saving(), _conditions()

    def command(name: str, summary: str, *parents: argparse.ArgumentParser) -> Any:
        return commands.add_parser(name, help=summary, description=summary, parents=parents).add_argument

    command("app", "Open the dashboard.")("--port", type=int)
    command("read", "Show how a file is read.", reading)("file")
    inputs = {"nargs": "+", "metavar": "INPUT", "help": "a formula or a file"}
    command("describe", "Compute descriptors and cost.", _pricing(), reading)("inputs", **inputs)
    add = command("predict", "Predict with the built-in models, or with yours.", conditions, reading)
    add("inputs", **inputs)
    add("--model", action="append", metavar="DIR")
    add = command("stability", "Say whether alloys are one solid solution.", reading)
    add("inputs", **inputs)
    add("--temperature", type=float, metavar="CELSIUS", help="for equilibrium there; by default, as cast")
    add = command("train", "Train a model of one column.", learning, saving, reading)
    add("file")
    add("--method", choices=("auto", "mtl-amwo"), default="auto")
    add("--pool", action="store_true", help="also learn from the reference alloys")
    add("--classes", action="store_true", help="take the column's numbers as labels")
    add("--skip-rare-classes", action="store_true", help="leave out classes of fewer than three alloys")
    add = command("adapt", "Adapt a model from source alloys to target alloys.", learning, saving, reading)
    add("source_file")
    add("target_file")
    add("--target-column", metavar="COLUMN", help="the property's column in the target file, if it differs")
    add("--holdouts", type=int, metavar="N", help="repeats of the seven-regressor comparison, such as 6")
    _add_screen_options(command("screen", "Search a composition space.", conditions, _pricing(), saving))
    _add_report_options(command("literature", "Search the packaged reports."))
    add = command("suggest", "Propose the next alloys to melt.", conditions, reading)
    add("file")
    add("--target", required=True, metavar="COLUMN")
    add("--candidates", metavar="FILE", help="alloys to choose among; by default, a grid around yours")
    add("--batch", type=int, default=5)
    add("--minimize", dest="maximize", action="store_false")
    add = command("explain", "Compute SHAP values.", conditions, saving)
    add("--out", metavar="DIR", help="also save the explanation as a run")
    add("model", metavar="MODEL", help="a folder, or a built-in model such as phase or hardness")
    add("formulas", nargs="*", metavar="FORMULA", help="by default, a sample of its training alloys")
    for name, summary, out in (
        ("report", "Write a run or an alloy as one HTML file.", "FILE.html"),
        ("figures", "Write all of a run's figures and tables as a zip.", "FILE.zip"),
        ("export", "Write a run or a model as an archive.", "FILE.zip"),
    ):
        add = command(name, summary)
        add("folder", metavar="DIR", help="a saved run or model, or a formula")
        add("--out", required=True, metavar=out)
        add("--overwrite", action="store_true", help="replace the file if it exists")
        if name == "figures":
            add("--size", default="one column", help="such as 'two columns' or slide")
    add = command("import", "Open an archive.")
    add("archive", metavar="FILE.zip")
    add("--out", metavar="DIR", help="by default, it joins the dashboard's runs")
    add("--overwrite", action="store_true", help="replace a run that --out holds already")
    return parser
