"""Each part of the package imports only from the parts before it."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import pytest

import tidy_lab

PACKAGE = Path(tidy_lab.__file__).parent
LAYERS = [
    "framework",
    "panels",
    "strategies",
    "loop",
    "monitor",
    "experiments",
    "views",
    "workbench",
    "course",
    "batch",
    "cli",
]
HELPERS = {path.stem for path in PACKAGE.glob("*.py")} - {"__init__", "cli"}  # They come before every layer.
FILES = [path for path in sorted(PACKAGE.rglob("*.py*")) if path.suffix in (".py", ".pyi")]


def imported(path):
    """The full name of everything that the file imports, also inside a function or for type checking alone."""
    package = ".".join(path.relative_to(PACKAGE.parent).parent.parts)
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def rank(module):
    """The top level, which exports from every layer, comes after them all."""
    part = [*module.split("."), ""][1]
    if part in HELPERS:
        return -1
    return LAYERS.index(part) if part in LAYERS else len(LAYERS)


def test_every_package_is_a_layer():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} | {"cli"} == set(LAYERS)


@pytest.mark.parametrize("part", [*sorted(HELPERS), *LAYERS])
def test_imports_point_one_way(part):
    files = [path for path in FILES if path.relative_to(PACKAGE).parts[0] in (part, f"{part}.py")]
    own = [(path.name, name) for path in files for name in imported(path) if name.split(".")[0] == "tidy_lab"]
    assert [(file, name) for file, name in own if rank(name) > rank(f"tidy_lab.{part}")] == []


def test_only_the_model_tree_uses_numba():
    users = {path.parent.name for path in FILES for name in imported(path) if name.split(".")[0] == "numba"}
    assert users == {"model_tree"}
