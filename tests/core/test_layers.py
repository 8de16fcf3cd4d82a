"""Imports run one way, in the order that docs/architecture.md gives."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

CORE = Path(__file__).parents[2] / "core"
PAGE = (CORE.parent / "docs/architecture.md").read_text("utf-8")
ROWS = re.findall(r"^\| (`.*?) \|", PAGE.partition("| In `core/`")[2].partition("\n\n")[0], re.M)
LEVEL = {name: level for level, row in enumerate(ROWS) for name in re.findall(r"\w+", row)}
LEVEL["__init__"] = len(ROWS)


def imports_of(path):
    """The dotted name of everything that a file imports, late imports included."""
    package = ["redraft", "core", *path.relative_to(CORE).parts[:-1]]
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = package[: len(package) - node.level + 1] if node.level else []
            module = node.module.split(".") if node.module else []
            yield from ([*start, *module, alias.name] for alias in node.names)


def test_no_module_imports_from_a_higher_layer_or_the_front_end():
    wrong = []
    for path in CORE.rglob("*.py"):
        level = LEVEL[path.relative_to(CORE).with_suffix("").parts[0]]
        for name in imports_of(path):
            upward = name[:2] == ["redraft", "core"] and LEVEL[name[2]] > level
            if upward or name[0] == "streamlit" or name[:2] == ["redraft", "dashboard"]:
                wrong.append(f"{path.relative_to(CORE)} imports {'.'.join(name)}")
    assert wrong == []


def test_no_modules_import_each_other_in_a_circle():
    files = {".".join(p.relative_to(CORE).with_suffix("").parts): p for p in CORE.rglob("*.py")}
    needs = {
        module: {".".join(name[2:end]) for name in imports_of(path) for end in (-1, None)}
        for module, path in files.items()
    }
    assert len(list(TopologicalSorter(needs).static_order())) > len(files) > 100
