"""SHAP values for any model, and what one at% more of each element does.

Kernel SHAP runs on the model's whole response, blending and calibration included, so the values
add up to exactly the prediction that users see.
"""

import threading
from typing import Any

import numpy as np
import pandas as pd

from heacore.chemistry.alloys import Alloys, Formulas, as_list
from heacore.data.target import check_seed
from heacore.errors import InputError
from heacore.model import Model, Result
from heacore.model.builtin import ModelLike, resolve_models
from heacore.parallel import parallel
from heacore.progress import Progress, silent, stage

BACKGROUND = 12  # Training alloys that stand for "a typical alloy".
COALITIONS = 2000
SAMPLE, MAX_SAMPLE = 60, 1000
CAUTION = "SHAP shows what the model leans on, not what causes a property; related features share the credit."
_BLOCK = 4
_GLOBAL_RANDOM_STATE = threading.Lock()  # shap draws from NumPy's global generator.


def _background(model: Model) -> np.ndarray:
    """Pick training alloys evenly along the model's response, so that their mean is typical."""
    features = model.featurize(model.training.alloys[:: 1 + len(model.training) // 1000])
    response = model.respond(features)
    order = np.lexsort((response.max(axis=1), response.argmax(axis=1)))
    return features[order[((np.arange(BACKGROUND) + 0.5) * len(order) / BACKGROUND).astype(int)]]


def _shap_block(model: Model, background: np.ndarray, features: np.ndarray, seed: int) -> np.ndarray:
    import shap

    explainer, values = shap.KernelExplainer(model.respond, background), []
    with _GLOBAL_RANDOM_STATE:
        state = np.random.get_state()  # noqa: NPY002
        for row in features:
            np.random.seed(seed)  # noqa: NPY002
            values.append(explainer.shap_values(row, nsamples=COALITIONS, l1_reg=False, silent=True))
        np.random.set_state(state)  # noqa: NPY002
    return np.reshape(values, (*features.shape, len(model.outputs)))


def shap_table(model: Model, alloys: Alloys, seed: int = 0, progress: Progress = silent) -> pd.DataFrame:
    """Return one row per alloy, feature and output: `value`, `shap`, `base` and `prediction`."""
    features, background = model.featurize(alloys), _background(model)
    tasks = [(model, background, features[i : i + _BLOCK], seed) for i in range(0, len(features), _BLOCK)]
    blocks = parallel(_shap_block, tasks, progress, "Explaining alloys in batches", threads=False)
    values = np.concatenate(list(blocks))
    base, predicted = model.respond(background).mean(axis=0), model.respond(features)
    if not np.allclose(base + values.sum(axis=1), predicted, rtol=1e-6, atol=1e-6):
        raise RuntimeError("The SHAP values do not add up to the prediction.")
    alloy, feature, output = np.indices(values.shape).reshape(3, -1)
    columns = {
        "alloy": alloy,
        "formula": np.array(alloys.formulas(4))[alloy],
        "feature": np.array(model.features)[feature],
        "output": np.array(model.outputs)[output],
        "value": features[alloy, feature],
        "shap": values.ravel(),
        "base": base[output],
        "prediction": predicted[alloy, output],
    }
    return pd.DataFrame(columns)


def element_effects(model: Model, alloy: Alloys) -> pd.DataFrame:
    """Return the change in each output for 1 at% more of each element, the others giving way in ratio."""
    elements, base = tuple(alloy.present), alloy.over(alloy.present)[0]
    step = np.minimum(0.01 / np.maximum(1 - base, 1e-12), 1)[:, None]
    enriched = base + step * (np.eye(len(base)) - base)
    response = model.respond(model.featurize(Alloys(elements, np.vstack([base, enriched]))))
    changes = pd.DataFrame(response[1:] - response[0], columns=list(model.outputs)).assign(element=elements)
    return changes.melt("element", var_name="output", value_name="change")


def _sample(alloys: Alloys, count: int, seed: int) -> Alloys:
    return alloys[np.sort(np.random.default_rng(seed).permutation(len(alloys))[:count])]


def explain(
    model: ModelLike,
    formulas: Formulas | None = None,
    *,
    sample: int = SAMPLE,
    seed: int = 0,
    progress: Progress = silent,
) -> Result:
    """Explain a model on these alloys, or on a sample of its training alloys.

    The result's `shap` table holds the values; for a single alloy, `elements` holds its element effects.
    """
    check_seed(seed)
    (chosen,) = resolve_models(model)
    count = sample if formulas is None else len(formulas := as_list(formulas))
    if not 1 <= count <= MAX_SAMPLE:
        raise InputError(f"Explain from 1 to {MAX_SAMPLE:,} alloys at a time, not {count:,}.")
    alloys = _sample(chosen.training.alloys, sample, seed) if formulas is None else Alloys.parse(formulas)
    tables = {"shap": shap_table(chosen, alloys, seed, progress)}
    if len(alloys) == 1:
        tables["elements"] = element_effects(chosen, alloys)
    return _result(chosen, tables, len(alloys), seed)


def explain_shift(
    adaptation: Result, *, sample: int = 30, seed: int = 0, progress: Progress = silent
) -> Result:
    """Return the domain-adaptation paper's Figure 7: importance in source and target, for two models."""
    if not adaptation.companions:
        raise InputError("Only an adaptation run has a source and a target to compare.")
    target = Alloys.parse(adaptation.tables["predictions"].formula)
    frames: list[pd.DataFrame] = []
    for name, model in adaptation.companions.items():
        for domain, alloys in {"source": model.training.alloys, "target": target}.items():
            part = stage(progress, len(frames) / 4, (len(frames) + 1) / 4)
            values = shap_table(model, _sample(alloys, sample, seed), seed, part)
            importance = values.shap.abs().groupby(values.feature, sort=False).mean()
            frames.append(importance.reset_index(name="importance").assign(model=name, domain=domain))
    return _result(model, {"shift": pd.concat(frames, ignore_index=True)}, sample, seed)


def _result(model: Model, tables: dict[str, pd.DataFrame], alloys: int, seed: int) -> Result:
    settings: dict[str, Any] = {"target": model.target, "unit": model.unit, "classes": list(model.classes)}
    settings |= {"alloys": alloys, "seed": seed, "model": model.card["method"]}
    settings |= {"background": BACKGROUND, "coalitions": COALITIONS}
    return Result("explain", tables, settings, [CAUTION])
