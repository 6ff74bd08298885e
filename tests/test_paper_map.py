"""The map of the paper is complete, and everything that it points to exists."""

import re
from pathlib import Path
from pkgutil import resolve_name

import nbformat
import pytest

PAGE = Path(__file__).parent.parent / "docs/paper-map.md"
LINES = PAGE.read_text(encoding="utf-8").splitlines()
ROWS = [line[2:-2].split(" | ") for line in LINES if line.startswith("| ") and not line.startswith("| In the paper")]
IN_THE_PAPER = {"Definition": 15, "Equation": 8, "Table": 4, "Figure": 7}
every_row = pytest.mark.parametrize("row", ROWS, ids=lambda row: row[0])


def test_every_numbered_item_has_one_row():
    expected = [f"{kind} {number}" for kind, count in IN_THE_PAPER.items() for number in range(1, count + 1)]
    assert [item for item, *_ in ROWS if item.split()[0] in IN_THE_PAPER] == expected


@every_row
def test_the_heading_is_in_its_notebook(row):
    lesson, target, heading = re.fullmatch(r"\[(\d+)\]\((.+?)\): (.+)", row[2]).groups()
    notebook = nbformat.read(PAGE.parent / target, as_version=4)
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    assert prose.startswith(f"# {lesson}. ")
    assert heading in re.findall(r"^#+ (.+)", prose, re.MULTILINE)


@every_row
def test_the_code_exists(row):
    for name in row[3].split(", "):
        resolve_name(f"tidy_lab.{name.strip('`')}")
