"""The lessons and their exercises, found by looking, so that a new one is tested without being listed."""

import ast

import nbformat

from tidy_lab.bundle import NOTEBOOKS


def read(path):
    return nbformat.read(path, as_version=4)


def is_check(cell):
    return cell.metadata.get("nbgrader", {}).get("grade", False)


def exercises(notebook):
    """The number of each exercise that the notebook checks."""
    return [ast.parse(cell.source).body[0].value.args[0].value for cell in notebook.cells if is_check(cell)]


LESSONS = sorted(NOTEBOOKS.glob("[0-9]*.ipynb"))
NUMBERS = [number for path in LESSONS for number in exercises(read(path))]
