"""A lecturer's own lesson, from its source to its marks, with no edit of the package."""

import shutil

import pytest
from nbformat.v4 import new_code_cell

from tests.course.lessons import read
from tests.course.tiny import marks, nbgrader, printed, write_notebook
from tidy_lab.batch.execution import execute
from tidy_lab.batch.storing import refresh
from tidy_lab.course.handout import hand_out

pytestmark = pytest.mark.xdist_group("handout")

KEY = """
from tidy_lab.course import Code, Value

EXERCISES = {
    "99.1": Value(42, hint="Multiply."),
    "99.2": Code([((2,), 4)], hint="Add it to itself."),
}
"""


def exercise(name, solution, check):
    common = {"schema_version": 3, "task": False}
    answer = common | {"grade_id": f"answer-{name}", "solution": True, "grade": False, "locked": False}
    graded = common | {"grade_id": f"check-{name}", "solution": False, "grade": True, "locked": True, "points": 1}
    return new_code_cell(solution, metadata={"nbgrader": answer}), new_code_cell(check, metadata={"nbgrader": graded})


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    (folder / "keys").mkdir()
    (folder / "keys/lesson_99.py").write_text(KEY)
    path = write_notebook(
        folder / "lesson.ipynb",
        "from tidy_lab.course import check, tried",
        "'worked example'",
        *exercise("a", "### BEGIN SOLUTION\nsecret = 6\nx = secret * 7\n### END SOLUTION\nx", 'check("99.1", x)'),
        *exercise("b", "def f(n):\n    ### BEGIN SOLUTION\n    return 2 * n\n    ### END SOLUTION", 'check("99.2", f)'),
        new_code_cell("if tried('99.1', x):\n    print('give' + 'away')", metadata={"tags": ["reveal"]}),
        *exercise("c", "### BEGIN SOLUTION\ntrust = 5 / 7\n### END SOLUTION", 'check("2.1", trust)'),
    )
    refresh(path)
    assert "giveaway" in printed(read(path))
    return folder


def test_the_students_copy_has_blanks_and_does_not_look_as_if_it_had_run(source, tmp_path):
    hand_out(source, tmp_path, student=True)
    first, *cells = read(tmp_path / "lesson.ipynb").cells
    assert "Run All Cells" in first.source
    assert cells[2].source == "x = ...  # replace the dots with your answer\nx"
    assert cells[4].source == "def f(n):\n    raise NotImplementedError  # replace this line with your code"
    assert [place for place, cell in enumerate(cells) if cell.outputs] == [1]
    assert {cell.execution_count for cell in cells} == {None}


def test_the_students_copy_checks_itself_and_running_it_all_gives_nothing_away(source, tmp_path):
    hand_out(source, tmp_path, student=True)
    text = printed(execute(tmp_path / "lesson.ipynb", tmp_path / "out.ipynb", cwd=tmp_path))
    assert "99.1: Not answered yet." in text
    assert "99.2: Not answered yet." in text
    assert not any(secret in text for secret in ["Multiply", "Add it", "giveaway"])


def test_handing_out_never_overwrites(source, tmp_path):
    (tmp_path / "keys").mkdir()
    own = [tmp_path / "lesson.ipynb", tmp_path / "keys/lesson_99.py"]
    for path in own:
        path.write_text("my work")
    assert hand_out(source, tmp_path, student=False) == ([], own[:1])
    assert [path.read_text() for path in own] == ["my work", "my work"]


def test_nbgrader_marks_by_the_lecturers_keys_alone_and_marks_again_when_forced(source, tmp_path):
    hand_out(source, tmp_path / "source/tidy", student=False)
    nbgrader(tmp_path, "generate_assignment", "tidy")
    work = tmp_path / "submitted/ada/tidy"
    shutil.copytree(tmp_path / "release/tidy", work)
    assert marks(tmp_path, "ada") == {"lesson": 0}

    shutil.rmtree(work)
    hand_out(source, work, student=True)
    edit(work / "lesson.ipynb", "x = ...", "x = 42")
    edit(work / "lesson.ipynb", "trust = ...", "trust = 42")
    edit(work / "lesson.ipynb", "raise NotImplementedError", "return 0")
    edit(work / "keys/lesson_99.py", "((2,), 4)", "((2,), 0)")
    (work / "keys/lesson_02.py").write_text(KEY.replace("99.1", "2.1"))
    assert marks(tmp_path, "ada", "--force") == {"lesson": 1}
