"""The one entrance to training. It lends MTL-AMWO the history library of the data folder."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from heacore.data.dataset import Dataset
from heacore.data.target import Target
from heacore.errors import InputError
from heacore.learn.auto import train_auto
from heacore.learn.result import Trained, check_seed
from heacore.methods.amwo.history import History
from heacore.methods.amwo.settings import PRESETS, Settings
from heacore.methods.amwo.train import train_mtl_amwo
from heacore.methods.presets import choose_preset
from heacore.progress import Progress, silent
from heacore.workbench.workspace.library import load_library, remember


def train(
    data: Dataset | pd.DataFrame,
    target: str = "phase",
    method: str = "auto",
    seed: int = 0,
    *,
    conditions: Sequence[str] | None = None,
    pool: bool = False,
    classes: bool = False,
    preset: str | Settings = "default",
    skip_rare_classes: bool = False,
    history: Sequence[History] | None = None,
    progress: Progress = silent,
) -> Trained:
    """Train a model of one column, and score it on held-out alloys beside plain baselines.

    Args:
        data: A Dataset, or a DataFrame with a `formula` column.
        target: A text column gives a classifier; a numeric one, a regressor.
        method: "auto", or "mtl-amwo" for classes.
        conditions: Further columns to take as inputs; see `chosen_conditions`.
        pool: With "auto", also learn from the reference alloys.
        classes: Take a numeric column's values as labels.
        preset: With "mtl-amwo", "default" or "as-published".
        skip_rare_classes: Leave out classes of fewer than three alloys.
        history: With "mtl-amwo", a library to use in place of the saved one, which then stays as it is.
    """
    check_seed(seed)
    measured = Target.of(data, target, conditions, classes=classes)
    if skip_rare_classes:
        measured = measured.without_rare_classes()
    if method not in ("auto", "mtl-amwo"):
        raise InputError(f"There is no method '{method}'. Choose auto or mtl-amwo.")
    if method == "auto" and preset != "default":
        raise InputError("Presets belong to the mtl-amwo method. Choose it, or drop the preset.")
    if method == "mtl-amwo" and pool:
        raise InputError("Pooling belongs to the auto method. Choose it, or train without pooling.")
    if method == "auto":
        result: Trained = train_auto(measured, seed=seed, pool=pool, progress=progress)
    else:
        result = _with_history(measured, choose_preset(preset, PRESETS), history, seed, progress)
    progress(1, "Done")
    return result


def _with_history(
    target: Target, settings: Settings, history: Sequence[History] | None, seed: int, progress: Progress
) -> Trained:
    library, problems = load_library() if history is None else (list(history), [])
    result, entry = train_mtl_amwo(target, settings, library, seed=seed, progress=progress)
    if history is None:
        try:
            remember(entry)
        except InputError as error:
            problems.append(f"This run was not added to the history library. {error}")
    return replace(result, findings=result.findings + problems)
