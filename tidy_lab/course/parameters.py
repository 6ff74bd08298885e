"""A notebook's parameters, and their values as typed on the command line."""

import ast
import re
from typing import Any

from nbformat import NotebookNode

_WORDS = {"true": True, "false": False, "none": None}


def declared_parameters(notebook: NotebookNode) -> dict[str, Any]:
    """The names that the cell tagged `parameters` assigns, with their defaults (None unless it is a literal)."""
    cell = next((cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", [])), None)
    defaults = {}
    for statement in ast.parse(re.sub(r"(?m)^[%!].*", "", cell.source) if cell else "").body:
        match statement:
            case ast.Assign(targets=[ast.Name(name)], value=value) | ast.AnnAssign(ast.Name(name), value=value):
                defaults[name] = _literal(value, otherwise=None)
    return defaults


def parse_value(name: str, text: str, default: Any) -> Any:
    """A value as typed on the command line. The default tells whether `007` is a text and `5` a list of one."""
    bare = text.strip()
    value = _literal(bare, otherwise=_WORDS.get(bare.lower(), text))
    if isinstance(default, str) and not isinstance(value, list | dict) and bare != "None":
        return text
    if bare[:1] + bare[-1:] == "[]" or (bare[:1] + bare[-1:] == "()" and isinstance(value, tuple)):
        return [parse_value(name, item, None) for item in split_values(bare[1:-1])]
    if isinstance(value, tuple) and isinstance(default, int | float):
        raise ValueError(f"{name} is a number, not {text!r}. Write a decimal with a point, or a list in [brackets].")
    if isinstance(value, tuple) or (isinstance(default, list | tuple) and value is not None):
        return [parse_value(name, item, next(iter(default or []), None)) for item in split_values(bare)]
    return value if isinstance(value, bool | int | float | str | dict | None) else text


def split_values(text: str) -> list[str]:
    """Split at the commas that are outside brackets and quotes."""
    values, depth = [""], 0
    for token in re.findall(r"""(?<!\w)'[^']*'|"[^"]*"|.""", text, re.DOTALL):
        depth += (token in ("[", "(", "{")) - (token in ("]", ")", "}"))
        if token == "," and depth == 0:
            values.append("")
        else:
            values[-1] += token
    return [value.strip() for value in values if value.strip()]


def _literal(code: Any, otherwise: Any) -> Any:
    try:
        return ast.literal_eval(code)
    except (ValueError, SyntaxError, TypeError):
        return otherwise
