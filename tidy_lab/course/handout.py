"""Copies of the course: solved, or for students."""

import ast
import re
from copy import deepcopy
from pathlib import Path

import nbformat
from nbformat import NotebookNode

SOLUTION = re.compile(r"^( *)### BEGIN SOLUTION\n(.*?)^ *### END SOLUTION *$", re.DOTALL | re.MULTILINE)


def hand_out(source: Path, folder: Path, *, student: bool) -> tuple[list[Path], list[Path]]:
    """Copy the notebooks that the folder lacks. Returns the files written and those left as they were."""
    folder.mkdir(parents=True, exist_ok=True)
    written, kept = [], []
    for path in sorted(source.glob("*.ipynb")):
        notebook = nbformat.read(path, as_version=4)
        text = nbformat.writes(student_copy(notebook) if student else notebook)
        copy = folder / path.name
        try:
            with copy.open("x", encoding="utf-8") as file:
                file.write(text + "\n")
            written.append(copy)
        except FileExistsError:
            kept.append(copy)
    return written, kept


def student_copy(notebook: NotebookNode) -> NotebookNode:
    """The notebook with blanks for its solutions, and without the outputs that would give them away."""
    notebook = deepcopy(notebook)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for cell, check_cell in zip(cells, cells[1:]):
        if SOLUTION.search(cell.source):
            cell.source = _blanked(cell.source, checked=_names(check_cell.source, ast.Load))
    for cell in cells:
        if "nbgrader" in cell.metadata or "reveal" in cell.metadata.get("tags", []):
            cell.outputs, cell.execution_count = [], None
    return notebook


def _blanked(source: str, checked: list[str]) -> str:
    def blank(solution: re.Match[str]) -> str:
        indent, code = solution.groups()
        if indent:
            return f"{indent}raise NotImplementedError  # replace this line with your code"
        answers = [name for name in _names(code, ast.Store) if name in checked]
        return "\n".join(f"{name} = ...  # replace the dots with your answer" for name in answers) or "# your code here"

    return SOLUTION.sub(blank, source)


def _names(code: str, use: type[ast.expr_context]) -> list[str]:
    names = (node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name))
    return list(dict.fromkeys(name.id for name in names if isinstance(name.ctx, use)))
