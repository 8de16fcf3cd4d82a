"""Imports run one way, in the order that docs/architecture.md gives."""

import ast
from pathlib import Path

CORE = Path(__file__).parents[2] / "core"
LAYERS = [
    ["errors", "limits", "plural", "progress", "retry_after", "workspace", "trace"],
    ["files", "toml_files", "version", "rubric", "records"],
    ["models", "tools", "stats", "store", "bundled", "prompts", "diff"],
    ["resources", "samples", "words", "numerals"],
    ["tasks"],
    ["agents"],
    ["jobs"],
    ["evaluation"],
    ["comparison", "judging", "studies", "steering", "experiments"],
    ["charts"],
    ["exchange", "classroom"],
    ["api", "cli", "__init__"],
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names}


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
