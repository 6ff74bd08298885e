"""Copies of the course: solved, or for students."""

import ast
import re
from copy import deepcopy
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

SOLUTION = re.compile(r"^( *)### BEGIN SOLUTION\n(.*?)^ *### END SOLUTION *$", re.DOTALL | re.MULTILINE)
FIRST_LINE = (
    "**Each time you open this notebook, first choose *Run ▸ Run All Cells*.** "
    "Until then you see only saved outputs, and the checks and sliders do not work. Running gives no answer away."
)


def hand_out(source: Path, folder: Path, *, student: bool) -> tuple[list[Path], list[Path]]:
    """Copy the notebooks and keys that the folder lacks. Returns the notebooks written, and those left as they were."""
    paths = sorted(source.glob("*.ipynb"))
    if not paths:
        raise ValueError(f"There are no notebooks in {source}.")
    written, kept = [], []
    for path in paths:
        notebook = nbformat.read(path, as_version=4)
        text = nbformat.writes(student_copy(notebook) if student else notebook) + "\n"
        copy = folder / path.name
        if _create(copy, text.encode()):
            written.append(copy)
        else:
            kept.append(copy)
    for key in source.glob("keys/*.py"):
        _create(folder / "keys" / key.name, key.read_bytes())
    return written, kept


def _create(path: Path, content: bytes) -> bool:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError:
        return False
    return True


def student_copy(notebook: NotebookNode) -> NotebookNode:
    """The notebook with blanks for its solutions, and without the outputs that would give them away."""
    notebook = deepcopy(notebook)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for cell, check_cell in zip(cells, cells[1:]):
        if SOLUTION.search(cell.source):
            cell.source = _blanked(cell.source, checked=_names(check_cell.source, ast.Load))
            cell.outputs = check_cell.outputs = []
    for cell in cells:
        if "reveal" in cell.metadata.get("tags", []):
            cell.outputs = []
        for counted in (cell, *cell.outputs):
            if "execution_count" in counted:
                counted.execution_count = None
    notebook.cells.insert(0, new_markdown_cell(FIRST_LINE, id="run-first"))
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
