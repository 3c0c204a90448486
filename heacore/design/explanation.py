"""SHAP values for any model, and what one at% more of each element does.

Kernel SHAP runs on the model's whole response, blending and calibration included, so the values
add up to exactly the prediction that users see.
"""

import threading
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from heacore.chemistry.alloys import Alloys
from heacore.data.samples import Given, Samples, Source
from heacore.errors import InputError
from heacore.learn.result import check_seed
from heacore.methods.adaptation.result import Adaptation
from heacore.model.builtin import ModelLike, checked, resolve_models
from heacore.model.model import Model
from heacore.model.result import Result
from heacore.parallel import parallel
from heacore.progress import Progress, silent, stage

BACKGROUND = 12  # Training alloys that stand for "a typical alloy".
COALITIONS = 2000
SAMPLE, MAX_SAMPLE = 60, 1000
CAUTION = "SHAP shows what the model leans on, not what causes a property; related features share the credit."
_BLOCK = 4
_GLOBAL_RANDOM_STATE = threading.Lock()  # shap draws from NumPy's global generator.


@dataclass(frozen=True, kw_only=True, repr=False)
class Explanation(Result):
    """`shap` holds the values, and `elements` one alloy's element effects; or else `shift` Figure 7."""

    kind = "explain"

    target: str
    unit: str
    classes: list[str]
    method: str
    alloys: int
    seed: int
    background: int = BACKGROUND
    coalitions: int = COALITIONS
    shap: pd.DataFrame | None = None
    elements: pd.DataFrame | None = None
    shift: pd.DataFrame | None = None

    @classmethod
    def of(cls, model: Model, alloys: int, seed: int, **tables: Any) -> Self:
        return cls(
            target=model.target,
            unit=model.unit,
            classes=list(model.classes),
            method=model.card.method,
            alloys=alloys,
            seed=seed,
            findings=[CAUTION],
            **tables,
        )


def _background(model: Model) -> np.ndarray:
    """Pick training alloys evenly along the model's response, so that their mean is typical."""
    features = model.fit.featurize(model.training.samples[:: 1 + len(model.training) // 1000])
    response = model.respond(features)
    order = np.lexsort((response.max(axis=1), response.argmax(axis=1)))
    return features[order[((np.arange(BACKGROUND) + 0.5) * len(order) / BACKGROUND).astype(int)]]


def _shap_block(model: Model, background: np.ndarray, features: np.ndarray, seed: int) -> np.ndarray:
    import shap

    explainer = shap.KernelExplainer(model.respond, background)
    values = []
    with _GLOBAL_RANDOM_STATE:
        state = np.random.get_state()  # noqa: NPY002
        for row in features:
            np.random.seed(seed)  # noqa: NPY002
            values.append(explainer.shap_values(row, nsamples=COALITIONS, l1_reg=False, silent=True))
        np.random.set_state(state)  # noqa: NPY002
    return np.reshape(values, (*features.shape, len(model.outputs)))


def shap_table(model: Model, samples: Samples, seed: int = 0, progress: Progress = silent) -> pd.DataFrame:
    """Return one row per alloy, feature and output: `value`, `shap`, `base` and `prediction`."""
    features = model.fit.featurize(samples)
    background = _background(model)
    tasks = [(model, background, features[i : i + _BLOCK], seed) for i in range(0, len(features), _BLOCK)]
    blocks = parallel(_shap_block, tasks, progress, "Explaining alloys in batches", threads=False)
    values = np.concatenate(list(blocks))
    base = model.respond(background).mean(axis=0)
    predicted = model.respond(features)
    if not np.allclose(base + values.sum(axis=1), predicted, rtol=1e-6, atol=1e-6):
        raise RuntimeError("The SHAP values do not add up to the prediction.")
    alloy, feature, output = np.indices(values.shape).reshape(3, -1)
    columns = {
        "alloy": alloy,
        "formula": np.array(samples.alloys.formulas(4))[alloy],
        "feature": np.array(model.fit.features)[feature],
        "output": np.array(model.outputs)[output],
        "value": features[alloy, feature],
        "shap": values.ravel(),
        "base": base[output],
        "prediction": predicted[alloy, output],
    }
    return pd.DataFrame(columns)


def element_effects(model: Model, sample: Samples) -> pd.DataFrame:
    """Return the change in each output for 1 at% more of each element, the others giving way in ratio."""
    elements = tuple(sample.alloys.present)
    base = sample.alloys.over(elements)[0]
    step = np.minimum(0.01 / np.maximum(1 - base, 1e-12), 1)[:, None]
    enriched = base + step * (np.eye(len(base)) - base)
    response = model.output.values(
        model.fit(sample.for_alloys(Alloys(elements, np.vstack([base, enriched]))))
    )
    changes = pd.DataFrame(response[1:] - response[0], columns=list(model.outputs)).assign(element=elements)
    return changes.melt("element", var_name="output", value_name="change")


def _some(samples: Samples, count: int, seed: int) -> Samples:
    return samples[np.sort(np.random.default_rng(seed).permutation(len(samples))[:count])]


def explain(
    model: ModelLike,
    formulas: Source | None = None,
    *,
    sample: int = SAMPLE,
    seed: int = 0,
    conditions: Given | None = None,
    progress: Progress = silent,
    **standard: Any,
) -> Explanation:
    """Explain a model on these alloys, or on a sample of its training rows. Conditions: see `predict`."""
    check_seed(seed)
    (chosen,) = resolve_models(model)
    source = _some(chosen.training.samples, max(sample, 0), seed) if formulas is None else formulas
    samples = Samples.of(source, checked([chosen], conditions, standard))
    if not 1 <= (count := sample if formulas is None else len(samples)) <= MAX_SAMPLE:
        raise InputError(f"Explain from 1 to {MAX_SAMPLE:,} alloys at a time, not {count:,}.")
    values = shap_table(chosen, samples, seed, progress)
    effects = element_effects(chosen, samples) if len(samples) == 1 else None
    return Explanation.of(chosen, len(samples), seed, shap=values, elements=effects)


def explain_shift(
    adaptation: Result, *, sample: int = 30, seed: int = 0, progress: Progress = silent
) -> Explanation:
    """Return the domain-adaptation paper's Figure 7: importance in source and target, for two models."""
    if not isinstance(adaptation, Adaptation):
        raise InputError("Only an adaptation run has a source and a target to compare.")
    frames: list[pd.DataFrame] = []
    for name, model in adaptation.companions.items():
        for domain, samples in {
            "source": model.training.samples,
            "target": Samples.of(adaptation.predictions),
        }.items():
            part = stage(progress, len(frames) / 4, (len(frames) + 1) / 4)
            values = shap_table(model, _some(samples, sample, seed), seed, part)
            importance = values.shap.abs().groupby(values.feature, sort=False).mean()
            frames.append(importance.reset_index(name="importance").assign(model=name, domain=domain))
    return Explanation.of(model, sample, seed, shift=pd.concat(frames, ignore_index=True))
