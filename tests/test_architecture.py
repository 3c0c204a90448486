import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import heacore

PACKAGE = Path(heacore.__file__).parent
LAYERS = [
    "errors formats compiled",
    "files progress stats",
    "schema parallel",
    "chemistry",
    "data",
    "model",
    "learn",
    "methods",
    "design",
    "results",
    "workbench",
    "__main__",
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names.split()}
MODULES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
    if "_app" not in path.parts and path != PACKAGE / "__init__.py"
}
DRAWING = {"plotly", "matplotlib", "tqdm", "platformdirs"}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_imports_run_one_way_and_compute_stands_apart_from_the_workbench():
    for module, path in MODULES.items():
        own = module.split(".")[1]
        for parts in imports(path):
            assert parts[0] not in ("streamlit", "pages"), path
            assert own == "workbench" or parts[0] not in DRAWING, path
            if parts[0] == "heacore" and parts[1:] and parts[1] != own:
                assert LEVEL[parts[1]] < LEVEL[own], (path, parts)


def test_no_modules_import_each_other():
    def module_of(parts):
        return next((name for end in (None, -1) if (name := ".".join(parts[:end])) in MODULES), None)

    graph = {module: set(map(module_of, imports(path))) - {None, module} for module, path in MODULES.items()}
    graph = {
        module: {other for other in needs if not module.startswith(f"{other}.")}
        for module, needs in graph.items()
    }
    assert len(list(TopologicalSorter(graph).static_order())) == len(MODULES)


def test_shap_and_gplearn_each_live_in_one_module():
    for library in ("shap", "gplearn"):
        assert sum(any(parts[0] == library for parts in imports(path)) for path in PACKAGE.rglob("*.py")) == 1


def test_predicting_and_splitting_load_no_heavy_library():
    script = "import sys, heacore; heacore.predict(['FeNi']); heacore.split_dataset; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"sklearn", "shap", "gplearn", "streamlit", "matplotlib", "plotly"} & set(loaded)
