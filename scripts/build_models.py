"""Rebuild the built-in models and the seeded history library from the packaged reference data."""

from dataclasses import asdict, replace

import numpy as np

from heacore.chemistry.phases import PHASES, STRUCTURES
from heacore.data import reference
from heacore.data.dataset import Dataset
from heacore.data.target import Target, without_rare_classes
from heacore.files import to_json
from heacore.learn.auto import train_auto
from heacore.methods.amwo.history import SEEDED, History
from heacore.methods.amwo.settings import PRESETS
from heacore.methods.amwo.train import train_mtl_amwo
from heacore.model import Result
from heacore.model.builtin import MODELS

OTHER_SOLUTIONS = "other solid solutions"
SAMPLE_SIZE = 70


def train_class_model(data: Dataset, name: str) -> Result:
    """Learn the joint label of phase and structure, and report one side of it.

    Both built-in models sum the same probabilities, so they cannot contradict each other.
    """
    data = data.measured("structure")
    table = data.table
    joint = table.structure.replace("other", OTHER_SOLUTIONS).where(table.phase == "SS", table.phase)
    if name == "phase":
        merge = dict.fromkeys([*STRUCTURES, OTHER_SOLUTIONS], "SS")
    else:
        merge = dict.fromkeys([*PHASES, OTHER_SOLUTIONS], "other")
    trust = table.agreement * np.sqrt(table.reports.clip(upper=25))
    trust *= np.where(table.source == reference.MODEL_EXTRACTED, 0.3, 1)
    target = Target.of(replace(data, table=table.assign(**{name: joint})), name)
    result = train_auto(target, weights=trust.to_numpy(), merge=merge)
    assert result.model
    return replace(result, model=replace(result.model, training=Target.of(data, name).training))


def build_models() -> None:
    phases = replace(reference.bulk_phases(model_extracted=True), name="reference phases of as-cast alloys")
    results = {name: train_class_model(phases, name) for name in ("phase", "structure")}
    results["hardness"] = train_auto(Target.of(reference.reference_dataset("Hardness, as-cast"), "hardness"))
    for name, result in results.items():
        assert result.model
        result.model.card["limits"].append(
            "It is for as-cast bulk alloys, not films, powders or annealed states."
        )
        if name != "hardness":
            result.model.card["limits"].append(
                "Over a third of its alloys were extracted from papers by a language model. Their labels are "
                "noisier, and count in these scores. Many sources also write BCC for BCC+B2."
            )
        result.model.card["builtin"] = True
        result.model.save(MODELS / name)
        print(name, *result.findings, sep="\n  ")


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
            target, _ = without_rare_classes(Target.of(data, "phase"))
            entries.append(train_mtl_amwo(target, replace(settings, repeats=1), [])[1])
    SEEDED.write_bytes(to_json({"entries": [asdict(entry) for entry in entries]}))
    print(len(entries), "histories")


if __name__ == "__main__":
    build_models()
    build_history()
