"""Learn which named phases form, from labels that are sets of phases."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import roc_auc_score

from heacore.chemistry.features import FIVE_DESCRIPTORS
from heacore.chemistry.phases import NAMED
from heacore.data.samples import Samples
from heacore.data.target import Target
from heacore.learn.baselines import baselines
from heacore.learn.scoring import FOREST, OURS
from heacore.learn.validation import Trial, calibrated_apart
from heacore.model.casting import KINDS, encode, kind_of
from heacore.model.model import Fit
from heacore.model.outputs import Output
from heacore.model.prediction import Column


def stated(labels: np.ndarray) -> pd.DataFrame:
    """Return 1, 0 or NaN for each named phase."""
    return pd.DataFrame(encode(labels)[:, len(KINDS) :], columns=list(NAMED))


def forms_baselines(known: Target, new: Samples, *, seed: int, trees: int = 300) -> dict[str, np.ndarray]:
    """Predict the kind of casting as `baselines` does, and each named phase with a forest of its own."""
    labels = known.data.table[known.name]
    kinds = labels.groupby(labels.map(kind_of)).transform("first")  # One spelling for each kind.
    by_kind = replace(known, data=replace(known.data, table=known.data.table.assign(**{known.name: kinds})))
    plain = baselines(by_kind[(labels.map(kind_of) != "").to_numpy()], new, seed=seed, trees=trees)
    inputs = Fit.on(FIVE_DESCRIPTORS, known)
    features, queries = inputs.featurize(known.samples), inputs.featurize(new)
    for name, found in stated(known.observed).items():
        rows = found.notna().to_numpy()
        forest = RandomForestRegressor(trees, max_features="sqrt", random_state=seed)
        plain[name] = (
            forest.fit(features[rows], found[rows]).predict(queries) if rows.any() else np.zeros(len(new))
        )
    return plain


def summarize_forms(
    trials: Sequence[Trial], output: Output, target: Target
) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """Return the ROC AUC of each phase that is both found and absent, the held-out rows, and sentences."""
    scores, frames, findings = [], [], []
    for trial in trials:
        frame = calibrated_apart(trial, trials, output)
        truth = stated(target.observed[frame.index]).set_axis(frame.index)
        sentences = []
        for name in truth.columns[truth.nunique() == 2]:
            found = truth[name].dropna()
            chances = {OURS: frame[Column("", "p", name).name], FOREST: trial.baselines[name]}
            areas = {model: roc_auc_score(found, values[found.index]) for model, values in chances.items()}
            about = {"test": trial.name, "named_phase": name, "found_in": int(found.sum()), "of": len(found)}
            scores += [about | {"model": model, "roc_auc": area} for model, area in areas.items()]
            sentences.append(f"{areas[OURS]:.2f} for {name} (a plain forest: {areas[FOREST]:.2f})")
        findings.append(f"On {trial.name}, the ROC AUC is {', '.join(sentences)}. Chance gives 0.5.")
        frames.append(target.data.identity.join(frame, how="right").assign(test=trial.name))
    if rare := [name for name, found in stated(target.observed).items() if found.sum() < 5]:
        findings.append(
            f"Under five alloys hold {' or '.join(rare)}, so those rest on the computed energies."
        )
    return pd.DataFrame(scores), pd.concat(frames, ignore_index=True), findings
