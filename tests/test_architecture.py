import ast
import subprocess
import sys
from pathlib import Path

import heacore

PACKAGE = Path(heacore.__file__).parent
LAYERS = [
    "errors",
    "files filters progress stats",
    "chemistry optimize parallel",
    "datasets labels",
    "model reading reference",
    "builtin targets",
    "scoring",
    "baselines",
    "adaptation auto design explanation phase",
    "figures titles training",
    "export",
    "workspace",
    "cli",
    "__main__",
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names.split()}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_imports_run_one_way():
    for path in set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py", *PACKAGE.glob("_app/**/*.py")}:
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for parts in imports(path):
            assert parts[0] not in ("streamlit", "pages"), path
            if parts[0] == "heacore" and parts[1:] and parts[1] != own:
                assert LEVEL[parts[1]] < LEVEL[own], (path, parts)


def test_shap_and_gplearn_each_live_in_one_module():
    for library in ("shap", "gplearn"):
        assert sum(any(parts[0] == library for parts in imports(path)) for path in PACKAGE.rglob("*.py")) == 1


def test_predicting_and_splitting_load_no_heavy_library():
    script = "import sys, heacore; heacore.predict(['FeNi']); heacore.split_dataset; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"sklearn", "shap", "gplearn", "streamlit", "matplotlib", "plotly"} & set(loaded)
