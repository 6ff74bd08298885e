"""Tiny notebooks for tests, and real nbgrader."""

import os
import subprocess
import sys
import sysconfig

import nbformat
from nbformat.v4 import new_code_cell, new_notebook
from nbgrader.api import Gradebook

from tidy_lab.batch.storing import METADATA


def write_notebook(path, *cells, parameters=None):
    cells = [new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    if parameters:
        cells.insert(0, new_code_cell(parameters, metadata={"tags": ["parameters"]}))
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=cells, metadata=METADATA), path)
    return path


def printed(notebook):
    return "".join(output.get("text", "") for cell in notebook.cells for output in cell.get("outputs", []))


def nbgrader(course, *arguments):
    command = [sys.executable, "-m", "nbgrader", *arguments]
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])  # nbgrader calls alembic by name
    result = subprocess.run(command, cwd=course, env=os.environ | {"PATH": path}, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def marks(course, student, *options):
    """The student's score for each notebook of the assignment `tidy`."""
    nbgrader(course, "autograde", "tidy", "--student", student, "--Execute.timeout=300", *options)
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as gradebook:
        return {notebook.name: notebook.score for notebook in gradebook.find_submission("tidy", student).notebooks}
