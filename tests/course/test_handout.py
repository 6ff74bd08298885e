import shutil

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from tests.course.tiny import marks, nbgrader, printed, write_notebook
from tidy_lab import bundle
from tidy_lab.batch.execution import execute
from tidy_lab.batch.storing import refresh
from tidy_lab.cli import main

KEY = """
import sys, types
from tidy_lab.course import check
from tidy_lab.course.exercises import Code, Value
sys.modules["tidy_lab.course.keys.lesson_99"] = types.SimpleNamespace(EXERCISES={
    "99.1": Value(42, hint="Multiply.", mistakes=[]),
    "99.2": Code([((2,), 4)], hint="Add it to itself.", mistakes=[]),
})
"""


def exercise(name, solution, check):
    common = {"schema_version": 3, "task": False}
    answer = common | {"grade_id": f"answer-{name}", "solution": True, "grade": False, "locked": False}
    graded = common | {"grade_id": f"check-{name}", "solution": False, "grade": True, "locked": True, "points": 1}
    return new_code_cell(solution, metadata={"nbgrader": answer}), new_code_cell(check, metadata={"nbgrader": graded})


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    path = write_notebook(
        tmp_path_factory.mktemp("source") / "lesson.ipynb",
        KEY,
        "print('worked example')",
        *exercise("a", "### BEGIN SOLUTION\nsecret = 6\nx = secret * 7\n### END SOLUTION\nx", 'check("99.1", x)'),
        *exercise("b", "def f(n):\n    ### BEGIN SOLUTION\n    return 2 * n\n    ### END SOLUTION", 'check("99.2", f)'),
        new_code_cell("print('give' + 'away')", metadata={"tags": ["reveal"]}),
    )
    refresh(path)
    return path


@pytest.fixture(autouse=True)
def bundled(source, monkeypatch):
    monkeypatch.setattr(bundle, "NOTEBOOKS", source.parent)


def test_the_students_copy_has_blanks_and_runs_through_with_hints(tmp_path):
    assert main(["init", str(tmp_path), "--student"]) == 0
    notebook = nbformat.read(tmp_path / "lesson.ipynb", as_version=4)
    assert notebook.cells[2].source == "x = ...  # replace the dots with your answer\nx"
    assert notebook.cells[4].source == "def f(n):\n    raise NotImplementedError  # replace this line with your code"
    assert [bool(cell.outputs) for cell in notebook.cells] == [False, True, False, False, False, False, False]
    text = printed(execute(tmp_path / "lesson.ipynb", tmp_path / "out.ipynb", cwd=tmp_path))
    assert "99.1: Not answered yet. Hint: Multiply." in text
    assert "99.2: Not answered yet. Hint: Add it to itself." in text


def test_init_never_overwrites(tmp_path, capsys):
    (tmp_path / "lesson.ipynb").write_text("my work")
    assert main(["init", str(tmp_path)]) == 0
    assert (tmp_path / "lesson.ipynb").read_text() == "my work"
    assert "Left as it was" in capsys.readouterr().out


def test_nbgrader_marks_its_own_blank_release_and_a_half_answered_students_copy(tmp_path):
    main(["init", str(tmp_path / "source/tidy")])
    nbgrader(tmp_path, "generate_assignment", "tidy")
    shutil.copytree(tmp_path / "release/tidy", tmp_path / "submitted/blank/tidy")
    assert marks(tmp_path, "blank") == {"lesson": 0}

    main(["init", str(tmp_path / "submitted/half/tidy"), "--student"])
    work = tmp_path / "submitted/half/tidy/lesson.ipynb"
    work.write_text(work.read_text(encoding="utf-8").replace("x = ...", "x = 42"), encoding="utf-8")
    assert marks(tmp_path, "half") == {"lesson": 1}
