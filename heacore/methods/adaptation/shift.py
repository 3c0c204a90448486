"""How each feature differs between the domains: the data of the paper's Figures 3 and 4."""

import numpy as np
import pandas as pd

from heacore.chemistry.alloys import Alloys
from heacore.data.samples import Samples
from heacore.data.target import Target
from heacore.methods.adaptation.domains import Virtual
from heacore.methods.adaptation.notation import latex, plain_text
from heacore.methods.adaptation.pipeline import Adapter
from heacore.methods.adaptation.symbolic import PRINTED, domain_accuracy, fit_expression
from heacore.model.expressions import Expression, Scaling
from heacore.model.model import Fit
from heacore.stats import median_distance, mmd, pearson


def feature_tables(adapter: Adapter, target: Target, virtual: Virtual) -> dict[str, pd.DataFrame]:
    """Describe the filtered features, our GPFs, and the two that the paper prints."""
    source = adapter.source
    gpfs = dict(adapter.gpfs)
    for name, tokens in PRINTED.items():
        gpfs[name] = fit_expression(tokens, source.alloys, source.observed, bounded=False)
    names = [*adapter.initial, *gpfs]
    at_source, at_target, at_virtual = (
        Fit(names, expressions=gpfs).featurize(Samples(rows.alloys)) for rows in (source, target, virtual)
    )
    features = pd.DataFrame({"feature": names, "pcc_source": pearson(at_source, source.observed)})
    features["mmd"] = list(map(_discrepancy, at_source.T, at_virtual.T))
    if len(target.observed) >= 3:
        features["pcc_target"] = pearson(at_target, target.observed)
    values = [
        pd.DataFrame(at_source, columns=names).assign(domain="source", observed=source.observed),
        pd.DataFrame(at_target, columns=names).assign(domain="target", observed=target.observed),
    ]
    return {
        "features": features,
        "feature_values": pd.concat(values, ignore_index=True),
        "gpfs": pd.DataFrame(_described(name, gpf, source.alloys, virtual) for name, gpf in gpfs.items()),
    }


def _discrepancy(source: np.ndarray, target: np.ndarray) -> float:
    scaling = Scaling.fit(source, bounded=False)
    first, second = scaling(source)[:, None], scaling(target)[:, None]
    return mmd(first, second, median_distance(first))


def _described(name: str, gpf: Expression, source: Alloys, virtual: Virtual) -> dict[str, object]:
    return {
        "feature": name,
        "expression": plain_text(gpf.signed_tokens),
        "latex": latex(gpf.signed_tokens),
        "inputs": " ".join(gpf.inputs),
        "domain_accuracy": domain_accuracy(gpf(source), gpf(virtual.alloys), virtual.parents),
    }
