"""Adapt a model of a numeric property from a source domain to some target alloys."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from heacore.data.dataset import Dataset
from heacore.data.inputs import as_alloys, as_dataset
from heacore.data.samples import Samples
from heacore.data.target import Target
from heacore.errors import InputError
from heacore.learn.result import Problem, check_seed
from heacore.learn.scoring import model_card
from heacore.learn.validation import calibrated, summarize
from heacore.methods.adaptation import evidence
from heacore.methods.adaptation.domains import as_source, virtual_samples
from heacore.methods.adaptation.holdouts import compare_regressors
from heacore.methods.adaptation.pipeline import Adapter
from heacore.methods.adaptation.result import Adaptation
from heacore.methods.adaptation.settings import PRESETS, Settings
from heacore.methods.adaptation.shift import feature_tables
from heacore.methods.adaptation.weight import Weight, mix, source_trial
from heacore.methods.presets import choose_preset
from heacore.model.model import Model
from heacore.model.outputs import NumericOutput
from heacore.model.result import COMPANIONS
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
    conditions: Sequence[str] | None = None,
    preset: str | Settings = "default",
    holdouts: int | None = None,
    progress: Progress = silent,
) -> Adaptation:
    """Learn features that carry a property from measured source alloys over to the target alloys.

    Args:
        source: Alloys with the property measured.
        target_alloys: Alloys to predict. Any measurements of them never guide the features: they
            score the models, and then join the training rows of the saved one.
        target: The property's column.
        target_column: Its column among the target alloys, if that has another name.
        conditions: Further columns to take as inputs, as in `train`.
        preset: "default" or "as-published".
        holdouts: Repeats of the seven-regressor comparison, which the default preset leaves out.
    """
    check_seed(seed)
    settings = _settings(preset, holdouts)
    source = as_dataset(source)
    given = _target_alloys(target_alloys)
    known = _without(Target.of(source, target, conditions, least=LEAST_SOURCE_ALLOYS), given)
    wanted = as_source(given, known, source, target_column)
    goal = replace(known, data=wanted.measured(known.name))
    virtual = virtual_samples(wanted.alloys, np.random.default_rng(seed))

    adapter = Adapter.find(known, virtual, settings, seed, stage(progress, 0, 0.35))
    trial = source_trial(adapter, virtual, stage(progress, 0.35, 0.6))
    responses = adapter.both(known, Samples.of(wanted))
    weight = Weight.of(adapter, trial, responses)
    responses = responses[np.isfinite(wanted.table[known.name].to_numpy(float))]
    trials = [replace(trial, held_out=replace(trial.held_out, raw=mix(trial.held_out.raw, weight.value)))]
    scores, _, _ = summarize(trials, adapter.output, known, evidence.ADAPTED)
    tables = feature_tables(adapter, goal, virtual)
    findings, recommended = [_unmeasured(given, known)], evidence.ADAPTED
    if len(goal):
        predicted = evidence.target_predictions(adapter, weight, goal, responses, stage(progress, 0.6, 0.75))
        scores = pd.concat([evidence.target_scores(goal, predicted), scores], ignore_index=True)
        tables["held_out"] = goal.data.identity.assign(observed=goal.observed, **predicted)
        findings, recommended = evidence.verdict(goal, predicted, known.unit)
    if settings.holdouts:
        tables |= compare_regressors(adapter, goal, virtual, stage(progress, 0.75, 0.97))

    both = known.joined(goal.data)
    final = evidence.refined_weight(adapter, weight, goal, responses)
    model = Model(
        both,
        adapter.mixed(both, final),
        calibrated(adapter.output, trials),
        model_card("adapt", both, scores),
    )
    progress(1, "Done")
    return Adaptation(
        problem=Problem.of(known, seed),
        search=settings,
        regressor=adapter.regressor,
        weight=final,
        recommended=recommended,
        target_alloys=wanted.name,
        target_rows=len(wanted),
        target_filters=[words for words in wanted.filters if words not in source.filters],
        scores=scores,
        evolution=pd.DataFrame(adapter.evolution),
        predictions=wanted.identity.join(model.predict(wanted)),
        findings=[*findings, *_how_far(weight, final), *known.notes, *[_WEAK] * (not adapter.filter_passed)],
        model=model,
        companions={name: _companion(adapter, name) for name in COMPANIONS},
        **tables,
    )


def _settings(preset: str | Settings, holdouts: int | None) -> Settings:
    settings = choose_preset(preset, PRESETS)
    if holdouts is not None and not 0 <= holdouts <= 100:
        raise InputError(f"Holdouts must be from 0 to 100, not {holdouts}.")
    return settings if holdouts is None else replace(settings, holdouts=holdouts)


def _companion(adapter: Adapter, feature_set: str) -> Model:
    """Return one of the two models whose SHAP values the paper's Figure 7 compares."""
    source = adapter.source
    fit, _ = adapter.tuned(adapter.regressor, feature_set, source)
    card = model_card(f"{adapter.regressor} on {feature_set}", source, pd.DataFrame())
    return Model(source, fit, NumericOutput.for_values(source.observed, "linear"), card)


def _target_alloys(given: Dataset | pd.DataFrame | Sequence[str]) -> Dataset:
    given = as_alloys(given)
    if not len(given):
        raise InputError("There are no target alloys. Give at least one formula.")
    data = Dataset.of(pd.DataFrame({"formula": given})) if isinstance(given, list) else given
    return replace(data, name="Target alloys") if data.name == "Table" else data


def _without(known: Target, wanted: Dataset) -> Target:
    """Return the source without the target alloys, noting that and any element that it lacks."""
    if not known.numeric:
        raise InputError(f"Adaptation needs numbers, but '{known.name}' holds text. Choose a numeric column.")
    shared = known.alloys.isin(wanted.alloys)
    known, notes = known[~shared], list(known.notes)
    if len(set(known.alloys.groups())) < LEAST_SOURCE_ALLOYS:
        raise InputError(
            "The target alloys are also in the source, and without them fewer than "
            f"{LEAST_SOURCE_ALLOYS} source alloys remain. Choose a source that holds other alloys."
        )
    if shared.any():
        notes.append(f"{shared.sum()} source rows are target alloys too, and were removed from the source.")
    if unseen := ", ".join(sorted(set(wanted.alloys.present) - set(known.alloys.present))):
        notes.append(f"No source alloy holds {unseen}, so their effect rests on element properties alone.")
    return replace(known, notes=notes)


def _how_far(weight: Weight, final: float) -> list[str]:
    if weight.is_fixed:
        return []
    text = (
        f"On source families held out in the target's place, the GPFs earned a weight of {weight.value:.2f}"
    )
    text += f"; the target's measurements make it {final:.2f}" * (final != weight.value)
    return [text + ("." if final else ", so the model is the unadapted one.")]


def _unmeasured(wanted: Dataset, known: Target) -> str:
    others = ", ".join(name for name in wanted.measured_columns if wanted.is_numeric(name))
    return (
        f"The target alloys have no measurements of {known.name}, so only the source shows how far to "
        "adapt."
        + f" If one of their columns holds it ({others}), name it as the target column."
        * bool(others)
    )
