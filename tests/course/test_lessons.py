"""What holds for the exercises of every lesson. tests/test_notebooks.py runs them, and has nbgrader mark them."""

import ast
import re
from operator import attrgetter

import nbformat
import pytest

import tidy_lab as tl
from tests.course.lessons import LESSONS, NUMBERS, exercises, is_check, read
from tests.course.tiny import printed
from tidy_lab.bundle import NOTEBOOKS
from tidy_lab.course import check
from tidy_lab.course.checking import GRADING_VARIABLE, find_exercise, read_key
from tidy_lab.course.handout import SOLUTION, student_copy

every_lesson = pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)


def tags(cell):
    return cell.metadata.get("tags", [])


@every_lesson
def test_the_students_copy_holds_no_solution(path):
    solved = read(path)
    blank = student_copy(solved)
    assert "SOLUTION" not in nbformat.writes(blank)
    assert ": Correct." not in printed(blank)
    for before, after, following in zip(solved.cells, blank.cells[1:], blank.cells[2:]):
        if is_check(following):
            assert SOLUTION.search(before.source) and before.metadata.nbgrader.solution
            assert not any(f"\n{code}" in f"\n{after.source}\n" for _, code in SOLUTION.findall(before.source))
            assert after.outputs == following.outputs == []
            (call,) = ast.parse(following.source).body
            assert [type(argument) for argument in call.value.args] == [ast.Constant, ast.Name]


@every_lesson
def test_the_site_folds_every_answer_and_a_reveal_waits_for_a_try(path):
    cells = read(path).cells
    for before, cell in zip(cells, cells[1:]):
        if is_check(cell):
            assert "hide-cell" in tags(before) and "hide-output" in tags(cell), cell.source
        if "reveal" in tags(cell):
            assert "hide-output" in tags(cell), cell.source
            (guard,) = ast.parse(cell.source).body
            assert ast.unparse(guard.test.func) == "tl.course.tried"


@every_lesson
def test_the_lesson_checks_just_the_exercises_of_its_key(path):
    key = read_key(NOTEBOOKS / "keys" / f"lesson_{path.name[:2]}.py")
    assert sorted(exercises(read(path))) == sorted(key)


@every_lesson
def test_every_name_that_the_text_suggests_exists(path):
    text = "\n".join(cell.source for cell in read(path).cells if cell.cell_type == "markdown")
    for name in re.findall(r"\btl\.(\w+(?:\.\w+)*)", text):
        attrgetter(name)(tl)


@pytest.mark.parametrize("number", NUMBERS)
def test_a_blank_fails_and_so_does_each_plausible_wrong_answer_with_its_own_hint(number, monkeypatch):
    monkeypatch.setenv(GRADING_VARIABLE, "validate")
    mistakes = find_exercise(number).mistakes
    assert mistakes
    for mistake, hint in [(..., "Not answered yet."), *mistakes]:
        with pytest.raises(AssertionError) as failure:
            check(number, mistake)
        assert str(failure.value).endswith(hint)


def test_the_released_exercises_keep_their_numbers():
    """Students hold copies of lessons 0 to 10 that have no keys beside them."""
    counts = [1, 5, 6, 6, 5, 6, 4, 3, 3, 4, 3]
    released = {f"{lesson}.{place + 1}" for lesson, count in enumerate(counts) for place in range(count)}
    assert released <= set(NUMBERS)
    assert {type(find_exercise(number)).__name__ for number in released} == {"Value", "Code", "Choice"}
