"""The parameters that a notebook declares."""

import ast
import re
from typing import Any

from nbformat import NotebookNode

from tidy_lab.checks import literal


def declared_parameters(notebook: NotebookNode) -> dict[str, Any]:
    """The names that the cell tagged `parameters` assigns, with their defaults (None unless it is a literal)."""
    cell = next((cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", [])), None)
    defaults = {}
    for statement in ast.parse(re.sub(r"(?m)^[%!].*", "", cell.source) if cell else "").body:
        match statement:
            case ast.Assign(targets=[ast.Name(name)], value=value) | ast.AnnAssign(ast.Name(name), value=value):
                defaults[name] = literal(value, otherwise=None)
    return defaults
