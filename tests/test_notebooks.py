"""The course itself. Each notebook is executed twice: solved, by papermill, and blank, by nbgrader."""

import ast
import shutil
from importlib import import_module
from pkgutil import iter_modules

import nbformat
import pytest
from nbgrader.utils import determine_grade

from tests.course.tiny import marks, nbgrader, printed
from tidy_lab.bundle import NOTEBOOKS
from tidy_lab.cli import PAPER, SUMMARIES
from tidy_lab.course import check, keys
from tidy_lab.course.execution import execute
from tidy_lab.course.exercises import GRADING_VARIABLE, find_exercise
from tidy_lab.course.handout import SOLUTION, student_copy
from tidy_lab.course.parameters import declared_parameters
from tidy_lab.course.recording import FOLDER_VARIABLE
from tidy_lab.course.storing import faults


def read(path):
    return nbformat.read(path, as_version=4)


def is_check(cell):
    return cell.metadata.get("nbgrader", {}).get("grade", False)


def exercises(notebook):
    """The number of each exercise that the notebook checks."""
    return [ast.parse(cell.source).body[0].value.args[0].value for cell in notebook.cells if is_check(cell)]


PATHS = sorted(NOTEBOOKS.glob("*.ipynb"))
LESSONS = [path for path in PATHS if exercises(read(path))]
NUMBERS = [number for path in LESSONS for number in exercises(read(path))]
every_notebook = pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)
every_lesson = pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)


@every_notebook
def test_the_stored_notebook_has_no_fault(path):
    nbformat.validate(read(path))
    assert faults(path) == []
    assert declared_parameters(read(path)).get("size", "quick") == "quick"


@every_notebook
def test_it_runs_from_another_folder_and_earns_full_marks(path, tmp_path):
    environment = {GRADING_VARIABLE: "autograde", FOLDER_VARIABLE: str(tmp_path)}
    executed = execute(path, tmp_path / path.name, cwd=tmp_path, timeout=600, environment=environment)
    for cell in filter(is_check, executed.cells):
        assert determine_grade(cell) == (cell.metadata.nbgrader.points,) * 2
    for number in exercises(executed):
        assert f"Exercise {number}: Correct" in printed(executed)
    if path.stem in PAPER:
        assert "size" in declared_parameters(executed)
        assert list(tmp_path.glob("summary.csv" if path.stem in SUMMARIES else "*.csv"))


@every_lesson
def test_the_students_copy_runs_through_and_nbgrader_gives_it_nothing(path, tmp_path):
    for folder in ("source/tidy", "submitted/blank/tidy"):
        (tmp_path / folder).mkdir(parents=True)
    shutil.copy(path, tmp_path / "source/tidy")
    nbformat.write(student_copy(read(path)), tmp_path / "submitted/blank/tidy" / path.name)
    nbgrader(tmp_path, "generate_assignment", "tidy")
    score, highest = marks(tmp_path, "blank")
    assert score == 0 < highest
    # Only the checks may fail, each as unanswered; outside nbgrader they print instead.
    for cell in read(tmp_path / "autograded/blank/tidy" / path.name).cells:
        errors = [output.evalue for output in cell.get("outputs", []) if output.output_type == "error"]
        assert ["Not answered yet" in error for error in errors] == [True] * is_check(cell), (cell.source, errors)


@every_lesson
def test_the_students_copy_holds_no_solution(path):
    solved, blank = read(path), student_copy(read(path))
    assert "SOLUTION" not in nbformat.writes(blank)
    assert ": Correct." not in printed(blank)
    for before, after, following in zip(solved.cells, blank.cells, blank.cells[1:]):
        if is_check(following):
            assert SOLUTION.search(before.source) and before.metadata.nbgrader.solution
            assert not any(f"\n{code}" in f"\n{after.source}\n" for _, code in SOLUTION.findall(before.source))
            assert after.outputs == following.outputs == []
            (call,) = ast.parse(following.source).body
            assert [type(argument) for argument in call.value.args] == [ast.Constant, ast.Name]


@pytest.mark.parametrize("number", NUMBERS)
def test_each_plausible_wrong_answer_fails_with_its_own_hint(number, monkeypatch):
    monkeypatch.setenv(GRADING_VARIABLE, "autograde")
    mistakes = find_exercise(number).mistakes
    assert mistakes
    for mistake, hint in mistakes:
        with pytest.raises(AssertionError) as failure:
            check(number, mistake)
        assert str(failure.value).endswith(hint)


def test_there_are_at_least_36_exercises_of_three_kinds_and_every_key_is_used():
    modules = [import_module(f"{keys.__name__}.{module.name}") for module in iter_modules(keys.__path__)]
    assert sorted(NUMBERS) == sorted(number for module in modules for number in module.EXERCISES)
    assert len(NUMBERS) >= 36
    assert {type(find_exercise(number)).__name__ for number in NUMBERS} == {"Value", "Code", "Choice"}
