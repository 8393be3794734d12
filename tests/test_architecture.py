"""Properties of the code's shape that import-linter's layers do not cover."""

import ast
import re
from pathlib import Path

import grimp

import triggerlab
from triggerlab.learning.catalogue import LEARNERS

SOURCE = Path(triggerlab.__file__).parent


def test_no_files_import_each_other():
    """Lazy imports count, and so do those for type checking."""
    graph = grimp.build_graph("triggerlab", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) - {module} for module in graph.modules}
    while leaves := {module for module, imported in imports.items() if not imported}:
        imports = {module: imported - leaves for module, imported in imports.items() if module not in leaves}
    assert imports == {}


def test_only_the_catalogue_imports_a_learner():
    """Apart from its own files, and learners that build on it."""
    graph = grimp.build_graph("triggerlab", cache_dir=None)
    for name in LEARNERS:
        importers = graph.find_downstream_modules(f"triggerlab.learning.{name}", as_package=True)
        folders = {module.split(".")[2] for module in importers if ".replication" not in module}
        assert folders <= {*LEARNERS, "reproduce"}


def test_no_message_names_a_learner():
    """Advice follows from what learners need. Help pages give examples, and the replication is of named learners."""
    names = "|".join(set(LEARNERS) - {"hg", "maxent", "waiting"})  # those are also models, or English
    name = re.compile(rf"(Use|use|as|--learner|or|and|with) `?({names})\b")
    found = []
    for path in SOURCE.rglob("*.py"):
        if {"options.py", "replication", "reproduce", *LEARNERS}.isdisjoint({*path.parts, path.stem}):
            tree = ast.parse(path.read_text(encoding="utf-8"))
            docstrings = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
            code = [part for part in tree.body if not ast.unparse(part).startswith(("OPTIONS =", "EXAMPLES ="))]
            nodes = [node for part in code for node in ast.walk(part)]
            texts = [node for node in nodes if isinstance(node, ast.Constant) and id(node) not in docstrings]
            found += [(path.name, node.value) for node in texts if name.search(str(node.value))]
    assert found == []
