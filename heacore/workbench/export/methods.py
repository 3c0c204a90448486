"""A methods paragraph and its references, written from the settings that were really used."""

from heacore.model.result import Result
from heacore.workbench.views import VIEWS

REFERENCES = {
    "amwo": (
        "A Transferable Meta-Learning Phase Prediction Model for High-Entropy Alloys Based on Adaptive "
        "Migration Walrus Optimizer."
    ),
    "pan": "Pan, Zheng, Li and Zhao, J. Mater. Inf. 5, 6 (2025). doi:10.20517/jmi.2024.71",
    "takeuchi": "Takeuchi and Inoue, Mater. Trans. 46, 2817 (2005).",
    "sklearn": "Pedregosa et al., J. Mach. Learn. Res. 12, 2825 (2011).",
    "shap": "Lundberg and Lee, Advances in Neural Information Processing Systems 30 (2017).",
    "sevennet": "Park, Kim, Hwang and Han, J. Chem. Theory Comput. 20, 4857 (2024).",
    "varvenne": "Varvenne, Luque and Curtin, Acta Mater. 118, 164 (2016).",
    "maresca": "Maresca and Curtin, Acta Mater. 182, 235 (2020).",
    "borg": "Borg et al., Sci. Data 7, 430 (2020). doi:10.1038/s41597-020-00768-9",
    "peivaste": "Peivaste et al., Sci. Rep. 13, 22556 (2023).",
    "pei": "Pei et al., npj Comput. Mater. 6, 50 (2020). doi:10.1038/s41524-020-0308-7",
    "chizhevskiy": "Chizhevskiy et al., Sci. Data 13, 612 (2026). doi:10.1038/s41597-026-06930-z",
}


def methods(result: Result) -> tuple[str, list[str]]:
    """Return the paragraph, and the references in the order that it cites them."""
    seed = f" with seed {result.settings['seed']}" if "seed" in result.settings else ""
    text = (
        f"{VIEWS[result.kind].methods(result)} Mixing enthalpies use the pair values of Takeuchi and Inoue "
        f"[takeuchi]. We used HEA Workbench {result.versions['heacore']}{seed}."
    )
    cited = sorted((key for key in REFERENCES if f"[{key}]" in text), key=lambda key: text.index(f"[{key}]"))
    for number, key in enumerate(cited, 1):
        text = text.replace(f"[{key}]", f"[{number}]")
    return text[:1].upper() + text[1:], [REFERENCES[key] for key in cited]
