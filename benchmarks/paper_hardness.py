"""The domain-adaptation paper's tables and figures on our data, with the discriminator's ablation.

python -m benchmarks.paper_hardness --out FOLDER [--repeats 10] [--generators 10] [--preset default]
"""

from dataclasses import replace

import numpy as np
import pandas as pd

import heacore
from benchmarks.common import show
from benchmarks.reproduction import interval, options, save
from benchmarks.shifts import domains
from heacore.data.dataset import Dataset
from heacore.data.samples import Samples
from heacore.data.target import Target
from heacore.design.explanation import explain_shift
from heacore.methods.adaptation.domains import virtual_samples
from heacore.methods.adaptation.holdouts import holdout_predictions
from heacore.methods.adaptation.pipeline import Adapter
from heacore.methods.adaptation.settings import PRESETS, Settings
from heacore.parallel import parallel
from heacore.stats import grouped_folds, rmse
from heacore.workbench.views import sections

ABLATED = [*(f"alloys with {symbol}" for symbol in ("Cu", "Mn", "Mo", "V")), "alloys without Co, Ni"]


def discriminator_ablation(settings: Settings) -> pd.DataFrame:
    """Return the target RMSE with the discriminator's choice and with the fittest expression."""
    rows = []
    for source, target in domains(heacore.reference_dataset("Hardness, as-cast")):
        if target.name not in ABLATED:
            continue
        known = Target.of(source, "hardness")
        adapter = Adapter.find(known, virtual_samples(target.alloys, np.random.default_rng(0)), settings, 0)
        fittest = replace(adapter, gpfs={gpf: options[0] for gpf, options in adapter.candidates.items()})
        row: dict[str, object] = {"target": target.name}
        for column, chosen in {"with discriminator": adapter, "without": fittest}.items():
            forest, _ = chosen.tuned("RFR", "GPFOnly", known)
            row[column] = rmse(target.table.hardness.to_numpy(), forest(Samples.of(target))[:, 0])
        rows.append(row)
    return pd.DataFrame(rows)


def by_the_papers_protocol(source: Dataset, target: Dataset, settings: Settings) -> pd.DataFrame:
    """Return NRMSE with the leaks: features come from all rows, and test scores pick the regressor."""
    known = Target.of(source, "hardness")
    goal = replace(known, data=target)
    adapter = Adapter.find(known, virtual_samples(target.alloys, np.random.default_rng(0)), settings, 0)
    splits = grouped_folds(np.arange(len(known)), 10, 0)[: settings.holdouts]
    tasks = [(adapter, known[train], known[test], goal) for train, test in splits]
    rows = pd.concat(parallel(holdout_predictions, tasks, threads=False))
    errors = rows.groupby(["domain", "features", "regressor"]).apply(
        lambda r: rmse(r.observed, r.predicted) / r.observed.mean()
    )
    return errors.groupby(["domain", "features"]).agg(["mean", "min"]).reset_index()


def main() -> None:
    arguments = options(__doc__, repeats=10, generators=0)
    settings = PRESETS[arguments.preset]
    generators = arguments.generators or settings.generators
    settings = replace(settings, holdouts=arguments.repeats, generators=generators)
    borg = heacore.reference_dataset("Hardness, any processing")
    source, target = heacore.split_dataset(borg, reduced_activation=True)
    result = heacore.adapt(source, target, preset=settings)
    tables = {}
    for domain, rows in result.tables["holdouts"].groupby("domain"):
        means = rows.groupby(["features", "holdout"], sort=False).nrmse.mean().reset_index()
        rows = pd.concat([rows, means.assign(regressor="Average")])
        cells = rows.groupby(["regressor", "features"], sort=False).nrmse.apply(interval, ".2f")
        tables[f"NRMSE in {domain}"] = cells.unstack(sort=False).reset_index()
    tables["NRMSE with the paper's leaks"] = by_the_papers_protocol(source, target, settings)
    tables["discriminator"] = ablation = discriminator_ablation(settings)
    parts = [*sections(result), *sections(explain_shift(result))]
    charts = {chart.title: chart for part in parts for chart in part.charts}
    save(arguments.out, result.tables | tables, charts)
    for table in (*tables.values(), result.scores.filter(["test", "model", "rmse", "rmse_low", "rmse_high"])):
        show(table)
        print()
    change = interval(ablation["with discriminator"] - ablation.without, ".0f")
    print(f"The discriminator changes the RMSE by {change} HV.")
    print(*result.findings)


if __name__ == "__main__":
    main()
