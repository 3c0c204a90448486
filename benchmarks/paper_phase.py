"""The MTL-AMWO paper's tables and figures on our data, with ablations.

python -m benchmarks.paper_phase --out FOLDER [--repeats 20] [--preset default]
"""

from dataclasses import replace
from itertools import product

import pandas as pd

from benchmarks.common import show
from benchmarks.density_peaks import density_peaks
from benchmarks.reproduction import interval, options, save
from heacore.data import reference
from heacore.data.target import Target
from heacore.learn.scoring import FOREST
from heacore.methods.amwo.history import seeded_library
from heacore.methods.amwo.optimizers import AdaptiveWalrus
from heacore.methods.amwo.result import EnsembleSearch
from heacore.methods.amwo.search import METHODS, Method
from heacore.methods.amwo.settings import PRESETS
from heacore.methods.amwo.tables import ALL_ALLOYS
from heacore.methods.amwo.train import train_mtl_amwo
from heacore.parallel import parallel
from heacore.stats import grouped_folds
from heacore.workbench.charts import basic, data
from heacore.workbench.views import amwo

NO_TRANSFER, PLAIN_PEAKS = "AMWO without transfer", "AMWO with plain density peaks"
BALANCED_TEST, OWN_FITNESS = "balanced test rows (leaks their labels)", "final fitness (no test score)"
RIVALS = METHODS | {
    NO_TRANSFER: Method(AdaptiveWalrus, transfer=False),
    PLAIN_PEAKS: Method(AdaptiveWalrus, cluster=density_peaks),
}
ABLATIONS = {
    "adaptive migration": "MTL-WO",
    "transfer": NO_TRANSFER,
    "BRDPC": PLAIN_PEAKS,
    "guided search, against random search": "Random search",
    "everything, against DE": "M-FNAS (DE)",
    "everything, against a plain forest": FOREST,
}


def _by_the_papers_protocol(result: EnsembleSearch) -> dict[str, float]:
    """Return MTL-AMWO's accuracy on test rows undersampled by their labels, and the fitness that it saw."""
    classes = result.held_out.groupby("observed")
    balanced = classes.sample(classes.size().min(), random_state=0)
    return {
        BALANCED_TEST: (balanced.observed == balanced.predicted).mean(),
        OWN_FITNESS: result.convergence.query("method == 'MTL-AMWO'").best.max(),
    }


def one_fold(name: str, preset: str, repeat: int, fold: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    target = Target.of(reference.reference_dataset(name), "phase").without_rare_classes()
    test = grouped_folds(target.data.alloys.groups(), 5, repeat, target.observed)[fold][1]
    settings = replace(PRESETS[preset], repeats=1)
    result, _ = train_mtl_amwo(
        target, settings, seeded_library(), seed=5 * repeat + fold, test=test, methods=RIVALS
    )
    keys = {"dataset": name, "repeat": repeat, "fold": fold, "transferred": bool(result.transfer.replaced[0])}
    leaky = _by_the_papers_protocol(result)
    return result.by_components.assign(**keys, **leaky), result.convergence.assign(**keys)


def ablations(scores: pd.DataFrame) -> pd.DataFrame:
    """Return MTL-AMWO's gain over each rival, with an interval over the six datasets."""
    rows = []
    for part, rival in ABLATIONS.items():
        row = {"what is added": part}
        for metric in ("accuracy", "balanced_accuracy"):
            means = scores.pivot_table(metric, "dataset", "model")
            row[f"gain in {metric}"] = interval(means["MTL-AMWO"] - means[rival], ".3f")
        rows.append(row)
    return pd.DataFrame(rows)


def main() -> None:
    arguments = options(__doc__, repeats=20)
    tasks = list(product(reference.STAND_INS, [arguments.preset], range(arguments.repeats), range(5)))
    scores, curves = (pd.concat(part) for part in zip(*parallel(one_fold, tasks, threads=False), strict=True))
    by_repeat = (
        scores[scores.model.isin([*METHODS, FOREST])]
        .groupby(["components", "dataset", "model", "repeat"], sort=False)
        .accuracy.mean()
    )
    tables, charts = {"folds": scores}, {}
    for components, rows in by_repeat.groupby("components", sort=False):
        cells = rows.groupby(["dataset", "model"], sort=False)
        tables[f"accuracy, components {components}"] = (
            cells.apply(interval, ".3f").unstack(sort=False).reset_index()
        )
        charts[f"figure 8 {components}"] = basic.bars(
            "Accuracy", cells.mean().unstack(sort=False), "Dataset", "Test accuracy"
        )
    tables["mean accuracy by components"] = (
        by_repeat.groupby(["components", "model"], sort=False).mean().unstack(sort=False).reset_index()
    )
    tables["protocol"] = scores.groupby("dataset")[[BALANCED_TEST, OWN_FITNESS]].mean().reset_index()
    tables["ablations"] = ablations(scores[scores.components == ALL_ALLOYS])
    for name, rows in curves[curves.method.isin(METHODS)].groupby("dataset"):
        dataset = reference.reference_dataset(name)
        means = (
            rows.groupby(["method", "measure", "repeat", "iteration"], sort=False).best.mean().reset_index()
        )
        charts[f"figure 7 {name}"] = amwo.curves(means)
        for number, draw in {
            4: data.element_occurrence,
            5: data.descriptor_correlation,
            6: data.counts_by_components,
        }.items():
            charts[f"figure {number} {name}"] = draw(dataset)
    save(arguments.out, tables, charts)
    for name in (
        f"accuracy, components {ALL_ALLOYS}",
        "mean accuracy by components",
        "protocol",
        "ablations",
    ):
        show(tables[name])
        print()
    print(f"Transfer took place in {scores.transferred.mean():.0%} of the folds.")


if __name__ == "__main__":
    main()
