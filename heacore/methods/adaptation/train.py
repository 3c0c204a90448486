"""Adapt a model of a numeric property from a source domain to some target alloys."""

from collections.abc import Sequence
from dataclasses import asdict, replace

import numpy as np
import pandas as pd

from heacore.chemistry.alloys import as_list
from heacore.data.dataset import TO_HV, Dataset, find_column
from heacore.data.target import Target, check_seed, choose_preset
from heacore.errors import InputError
from heacore.learn.scoring import model_card
from heacore.methods.adaptation import evidence
from heacore.methods.adaptation.domains import Measured, matching_column, record_domains, virtual_samples
from heacore.methods.adaptation.holdouts import compare_regressors, cross_validate
from heacore.methods.adaptation.pipeline import Adapter
from heacore.methods.adaptation.settings import PRESETS, Settings
from heacore.methods.adaptation.shift import feature_tables
from heacore.model import Model, Result
from heacore.model.storage import COMPANIONS
from heacore.progress import Progress, silent, stage

LEAST_SOURCE_ALLOYS = 20
_WEAK = (
    "Fewer than two features correlate with the property at 0.4, so the best few were used. "
    "Expect a weak model."
)


def adapt(
    source: Dataset | pd.DataFrame,
    target_alloys: Dataset | pd.DataFrame | Sequence[str],
    target: str = "hardness",
    seed: int = 0,
    *,
    target_column: str | None = None,
    preset: str | Settings = "default",
    holdouts: int | None = None,
    progress: Progress = silent,
) -> Result:
    """Learn features that carry a property from measured source alloys over to the target alloys.

    Args:
        source: Alloys with the property measured.
        target_alloys: Alloys to predict. Any measurements of them never guide the features: they
            score the models, and then join the training rows of the saved one.
        target: The property's column.
        target_column: Its column among the target alloys, if that has another name.
        preset: "default" or "as-published".
        holdouts: Repeats of the seven-regressor comparison; 0 skips it and saves most of the time.
    """
    check_seed(seed)
    settings = _settings(preset, holdouts)
    known, wanted, notes = _domains(source, target_alloys, target, target_column)
    scored = wanted.measured(known.name)
    origin = Measured(known.data.alloys, known.observed)
    goal = Measured(scored.alloys, scored.table[known.name].to_numpy(float))
    virtual = virtual_samples(wanted.alloys, np.random.default_rng(seed))

    adapter = Adapter.find(origin, virtual, settings, seed, stage(progress, 0, 0.2))
    held_out, scores = cross_validate(adapter, virtual, stage(progress, 0.2, 0.35))
    tables = {"evolution": pd.DataFrame(adapter.evolution), "scores": scores}
    tables |= feature_tables(adapter, goal, virtual)
    findings = [_unmeasured(wanted, known)]
    if len(scored):
        predicted = evidence.target_predictions(adapter, goal, stage(progress, 0.35, 0.45))
        tables["scores"] = pd.concat([evidence.target_scores(goal, predicted), scores], ignore_index=True)
        tables["held_out"] = scored.identity.assign(observed=goal.values, **predicted)
        findings = evidence.verdict(goal, predicted, known.unit)
    if settings.holdouts:
        tables |= compare_regressors(adapter, goal, virtual, stage(progress, 0.45, 0.97))

    both = replace(known, data=known.data.joined(scored))
    model = adapter.fit(origin + goal).model(both, model_card("adapt", both.data, tables["scores"]), held_out)
    tables["predictions"] = wanted.identity.join(model.predict(wanted.alloys))
    recorded = record_domains(known, wanted, seed) | {"regressor": adapter.regressor} | asdict(settings)
    findings += notes if adapter.filter_passed else [*notes, _WEAK]
    progress(1, "Done")
    return Result("adapt", tables, recorded, findings, model, _companions(adapter, known))


def _settings(preset: str | Settings, holdouts: int | None) -> Settings:
    settings = choose_preset(preset, PRESETS)
    if holdouts is not None and not 0 <= holdouts <= 100:
        raise InputError(f"Holdouts must be from 0 to 100, not {holdouts}.")
    return settings if holdouts is None else replace(settings, holdouts=holdouts)


def _companions(adapter: Adapter, known: Target) -> dict[str, Model]:
    """Return the two models whose SHAP values the paper's Figure 7 compares."""
    fits = {name: adapter.tuned(adapter.regressor, name, adapter.source)[0] for name in COMPANIONS}
    cards = {name: model_card(f"{adapter.regressor} on {name}", known.data, pd.DataFrame()) for name in fits}
    return {name: fit.model(known, cards[name]) for name, fit in fits.items()}


def _domains(
    source: Dataset | pd.DataFrame,
    target_alloys: Dataset | pd.DataFrame | Sequence[str],
    column: str,
    target_column: str | None,
) -> tuple[Target, Dataset, list[str]]:
    """Return the source without the target alloys, and the target alloys with the same column."""
    known = Target.of(source, column, least=LEAST_SOURCE_ALLOYS)
    if not known.numeric:
        raise InputError(f"Adaptation needs numbers, but '{known.name}' holds text. Choose a numeric column.")
    if not isinstance(target_alloys, Dataset | pd.DataFrame):
        target_alloys = pd.DataFrame({"formula": as_list(target_alloys)})
    wanted, notes = Dataset.of(target_alloys, "Target alloys"), known.findings()
    if not len(wanted):
        raise InputError("There are no target alloys. Give at least one formula.")
    wanted = replace(
        wanted, table=wanted.table.assign(**{known.name: _measurements(wanted, known, target_column)})
    )
    if (shared := known.data.alloys.isin(wanted.alloys)).any():
        if len(set(known.data.alloys[~shared].groups())) < LEAST_SOURCE_ALLOYS:
            raise InputError(
                "The target alloys are also in the source, and without them fewer than "
                f"{LEAST_SOURCE_ALLOYS} source alloys remain. Choose a source that holds other alloys."
            )
        known = Target.of(known.data[~shared], known.name)
        notes.append(f"{shared.sum()} source rows are target alloys too, and were removed from the source.")
    if unseen := ", ".join(sorted(set(wanted.alloys.present) - set(known.data.alloys.present))):
        notes.append(f"No source alloy holds {unseen}, so their effect rests on element properties alone.")
    return known, wanted, notes


def _measurements(wanted: Dataset, known: Target, column: str | None) -> np.ndarray:
    """Return the target alloys' values of the property, in the source's unit."""
    name = find_column(column, wanted.table.columns) if column else matching_column(wanted, known)
    if name is None or wanted.table[name].isna().all():
        return np.full(len(wanted), np.nan)
    if not wanted.is_numeric(name):
        raise InputError(f"'{name}' holds text for the target alloys. Leave unmeasured cells empty.")
    values, unit = wanted.table[name].to_numpy(float, na_value=np.nan), wanted.unit(name)
    if unit == known.unit or not (unit and known.unit):
        return values
    if not {unit, known.unit} <= set(TO_HV):
        raise InputError(f"The source is in {known.unit}, but '{name}' is in {unit}. Give both in one unit.")
    return values * TO_HV[unit] / TO_HV[known.unit]


def _unmeasured(wanted: Dataset, known: Target) -> str:
    others = ", ".join(name for name in wanted.measured_columns if wanted.is_numeric(name))
    return (
        f"The target alloys have no measurements of {known.name}, so nothing here shows whether adaptation "
        "helps them."
        + f" If one of their columns holds it ({others}), name it as the target column."
        * bool(others)
    )
