"""A notebook's parameters."""

import ast
from typing import Any

from nbformat import NotebookNode


def declared_parameters(notebook: NotebookNode) -> dict[str, Any]:
    """The names that the cell tagged `parameters` assigns, with their defaults (None unless it is a literal)."""
    cell = next((cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", [])), None)
    defaults = {}
    for statement in ast.parse(cell.source if cell else "").body:
        match statement:
            case ast.Assign(targets=[ast.Name(name)], value=value) | ast.AnnAssign(ast.Name(name), value=value):
                defaults[name] = _literal(value, otherwise=None)
    return defaults


def _literal(code: Any, otherwise: Any) -> Any:
    try:
        return ast.literal_eval(code)
    except (ValueError, SyntaxError, TypeError):
        return otherwise
