"""A methods paragraph and its references, written from the settings that were really used."""

from typing import Any

from heacore.design.space import Space
from heacore.model import Result
from heacore.workbench.labels import described
from heacore.workbench.titles import goals, limits, quantity, source

REFERENCES = {
    "amwo": (
        "A Transferable Meta-Learning Phase Prediction Model for High-Entropy Alloys Based on Adaptive "
        "Migration Walrus Optimizer."
    ),
    "pan": "Pan, Zheng, Li and Zhao, J. Mater. Inf. 5, 6 (2025). doi:10.20517/jmi.2024.71",
    "takeuchi": "Takeuchi and Inoue, Mater. Trans. 46, 2817 (2005).",
    "sklearn": "Pedregosa et al., J. Mach. Learn. Res. 12, 2825 (2011).",
    "shap": "Lundberg and Lee, Advances in Neural Information Processing Systems 30 (2017).",
    "borg": "Borg et al., Sci. Data 7, 430 (2020). doi:10.1038/s41597-020-00768-9",
    "peivaste": "Peivaste et al., Sci. Rep. 13, 22556 (2023).",
    "pei": "Pei et al., npj Comput. Mater. 6, 50 (2020). doi:10.1038/s41524-020-0308-7",
    "chizhevskiy": "Chizhevskiy et al., Sci. Data 13, 612 (2026). doi:10.1038/s41597-026-06930-z",
}
_BUILTIN = (
    "The built-in models learn from public compilations of as-cast alloys [borg] [peivaste] [pei] "
    "[chizhevskiy]."
)


_PUBLISHED_SEARCH = (
    "The published rules were used: five descriptors, undersampled bags, and the meta-learner's "
    "estimate as fitness."
)
_OUR_SEARCH = (
    "Departing from the paper, the trees split at random thresholds on a wider set of descriptors, bags were "
    "drawn with replacement, fitness was the measured balanced accuracy, and the moves were anchored on the "
    "best walrus."
)
_OUR_MODEL = (
    "Departing from the paper, physical features were added to the inputs, expressions were bounded to the "
    "source range, and the model combines a linear trend in the generated features with a kernel regression "
    "and extra trees [sklearn]."
)


def _preset(s: dict[str, Any]) -> str:
    return "as-published" if s["as_published"] else "default"


def _auto(s: dict[str, Any]) -> str:
    pooled = f", pooled with {s['pooled_rows']} reference alloys [borg] [peivaste]" * bool(s["pooled_rows"])
    return (
        f"A model of {quantity(s)} was trained on {s['rows']} rows of {source(s)}{pooled}. It averages "
        f"{s['trees']} extremely randomized trees [sklearn] on {s['features']} composition features with a "
        f"Matérn kernel regression. It was scored by {s['folds']}-fold cross-validation with repeats of a "
        "composition kept together, and the held-out predictions set its 90% conformal intervals or class "
        "sets."
    )


def _mtl_amwo(s: dict[str, Any]) -> str:
    rules = _PUBLISHED_SEARCH if s["as_published"] else _OUR_SEARCH
    return (
        f"{quantity(s)} was predicted by MTL-AMWO [amwo], with the {_preset(s)} preset, on "
        f"{s['rows']} rows of {source(s)}, split "
        f"60/20/20 into training, validation and test rows. Ensembles of {s['slots']} slots of "
        f"{s['trees']} CART trees [sklearn] were chosen among {s['bags']} class-balanced bags by "
        f"{s['population']} walruses over {s['iterations']} iterations and {s['repeats']} seeds, with "
        f"{len(s['histories'])} earlier problems eligible for transfer. {rules} The test rows were scored "
        "once, and the model was then refitted on all rows."
    )


def _adapt(s: dict[str, Any]) -> str:
    final = f"The model is {s['regressor']} on the generated features." if s["as_published"] else _OUR_MODEL
    target = described(s["target_alloys"], s.get("target_filters", ()))
    if s["holdouts"]:
        final += f" Seven regressors were compared on {s['holdouts']} holdouts, each with its own choices."
    return (
        f"{quantity(s)} was adapted from {s['rows']} rows of {source(s)} to {s['target_rows']} target "
        f"rows ({target}) by symbolic regression [pan], with the {_preset(s)} preset. "
        f"For each of three operator sets, {s['generators']} searches "
        f"of {s['population']} expressions ran for {s['generations']} generations to a depth of "
        f"{s['max_depth']}, and a logistic discriminator picked the most domain-invariant feature. Target "
        f"measurements played no part in this. {final}"
    )


def _screen(s: dict[str, Any]) -> str:
    domain = "together with" if s["extrapolate"] else "after"
    return (
        f"All {s['candidates']:,} compositions of {s['count'][0]} to {s['count'][1]} elements from "
        f"{', '.join(Space.recorded(s).searched)} on a {s['step']:g} at% grid were evaluated for the "
        f"{goals(s)}{limits(s)}. "
        f"Candidates outside the measured data were ranked {domain} the others."
    )


def _explain(s: dict[str, Any]) -> str:
    return (
        f"The model of {quantity(s)} was explained by Kernel SHAP [shap], with up to {s['coalitions']} "
        f"coalitions per alloy and a background of {s['background']} training alloys. The values were "
        "checked to add up to each prediction."
    )


def _alloy(s: dict[str, Any]) -> str:
    return (
        f"{', '.join(s['models'])} of {s['formula']} (at%) were predicted from composition alone, with 90% "
        f"conformal intervals or sets."
    )


def _model(s: dict[str, Any]) -> str:
    return f"A saved model of {quantity(s)}, trained by the {s['method']} method on {s['data']}"


_WRITERS = {
    "auto": _auto,
    "mtl-amwo": _mtl_amwo,
    "adapt": _adapt,
    "screen": _screen,
    "explain": _explain,
    "alloy": _alloy,
    "model": _model,
}


def methods(result: Result) -> tuple[str, list[str]]:
    """Return the paragraph, and the references in the order that it cites them."""
    seed = f" with seed {result.settings['seed']}" if "seed" in result.settings else ""
    builtin = f" {_BUILTIN}" if result.settings.get("builtin") else ""
    text = (
        f"{_WRITERS[result.kind](result.settings)}{builtin} Mixing enthalpies use the pair values of "
        f"Takeuchi and Inoue [takeuchi]. We used HEA Workbench {result.versions['heacore']}{seed}."
    )
    cited = sorted((key for key in REFERENCES if f"[{key}]" in text), key=lambda key: text.index(f"[{key}]"))
    for number, key in enumerate(cited, 1):
        text = text.replace(f"[{key}]", f"[{number}]")
    return text[:1].upper() + text[1:], [REFERENCES[key] for key in cited]
