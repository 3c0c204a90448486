"""Rebuild the built-in models and the seeded history library from the packaged reference data."""

from dataclasses import asdict, replace

import numpy as np

from heacore.chemistry.phases import FORMS, PHASES
from heacore.data import reference
from heacore.data.dataset import Dataset
from heacore.data.target import Target
from heacore.files import to_json, write_files
from heacore.learn.auto import fit_and_try
from heacore.learn.forms import summarize_forms
from heacore.learn.scoring import model_card
from heacore.learn.validation import calibrated, summarize
from heacore.methods.amwo.history import SEEDED, History
from heacore.methods.amwo.settings import PRESETS
from heacore.methods.amwo.train import train_mtl_amwo
from heacore.model.builtin import MODELS
from heacore.model.casting import SOLUTIONS, TWO_SOLUTIONS, CastingOutput, FormsOutput, Verdict
from heacore.model.model import Model
from heacore.schema import packed
from scripts.castings import castings
from scripts.mechanical import recipes

SIDES = {
    "phase": dict.fromkeys(SOLUTIONS, "SS"),
    "structure": dict.fromkeys([*PHASES, TWO_SOLUTIONS], "other"),
}
SAMPLE_SIZE = 70
BULK = "It is for as-cast bulk alloys, not films, powders or annealed states."
LABELS = (
    "A third of its alloys were labelled by a language model; those labels are noisier, and count in these "
    "scores. Reports that probably missed B2 or a miscibility gap do not."
)


def train_phase_models(data: Dataset) -> list[Model]:
    """Learn each casting's set of phases, and return the phase class, structure and named phases."""
    data = data[np.argsort(~data.table.scored.to_numpy(), kind="stable")]
    table = data.table
    target = Target(FORMS, replace(data, table=table[["formula", FORMS, *SIDES, "label", "source", "doi"]]))
    forms = FormsOutput(Verdict.for_labels(target.observed))
    fit, trials = fit_and_try(target, forms, table.weight.to_numpy(), 0, table.scored.sum())
    outputs = {name: CastingOutput.of(forms.verdict, classes) for name, classes in SIDES.items()}
    models = []
    for name, output in (outputs | {FORMS: forms}).items():
        scores, _, _ = (summarize_forms if name == FORMS else summarize)(trials, output, target)
        card = replace(model_card("auto", target, scores, BULK, LABELS), builtin=True)
        models.append(Model(replace(target, name=name), fit, calibrated(output, trials), card))
    return models


def built_models() -> dict[str, list[Model]]:
    """Return the outputs of each built-in model, by its folder."""
    mechanical = {name: [recipe.train()] for name, recipe in recipes().items()}
    return {"phase": train_phase_models(castings()), **mechanical}


def build_models() -> None:
    for folder, (model, *others) in built_models().items():
        outputs = [(other.target, other.output, other.card) for other in others]
        write_files(
            MODELS / folder,
            packed("model", {"model": model, "probes": model.probe().tolist(), "outputs": outputs}),
        )


def seed_problems() -> list[Dataset]:
    """Return the stand-ins, and small samples of alloys that no selectable dataset holds.

    A history is unusable once it has seen a test alloy, so the samples are what lets a first run
    on a reference dataset transfer.
    """
    problems = [reference.reference_dataset(name) for name in reference.STAND_INS]
    extracted = reference.bulk_phases(model_extracted=True)
    extracted = extracted[~extracted.alloys.isin(reference.bulk_phases().alloys)]
    for count, samples in {3: 1, 4: 2, 5: 4, 6: 3, 7: 1}.items():
        rows = np.random.default_rng(0).permutation(np.flatnonzero(extracted.alloys.components == count))
        for k in range(samples):
            sample = extracted[rows[k * SAMPLE_SIZE : (k + 1) * SAMPLE_SIZE]]
            problems.append(replace(sample, name=f"Literature sample {k + 1}, {count} elements"))
    return problems


def build_history() -> None:
    entries: list[History] = []
    for settings in PRESETS.values():
        for data in seed_problems():
            target = Target.of(data, "phase").without_rare_classes()
            entries.append(train_mtl_amwo(target, replace(settings, repeats=1), [])[1])
    SEEDED.write_bytes(to_json({"entries": [asdict(entry) for entry in entries]}))
    print(len(entries), "histories")


if __name__ == "__main__":
    build_models()
    build_history()
