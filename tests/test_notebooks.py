"""The course itself. Each notebook is executed twice: solved, by papermill, and blank, by nbgrader."""

import ast
import shutil
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pkgutil import iter_modules
from types import SimpleNamespace

import nbformat
import pytest

from tests.course.tiny import marks, nbgrader, printed
from tidy_lab.batch.execution import execute
from tidy_lab.batch.parameters import declared_parameters
from tidy_lab.batch.storing import faults
from tidy_lab.bundle import NOTEBOOKS
from tidy_lab.cli import PAPER, SUMMARIES
from tidy_lab.course import check, keys
from tidy_lab.course.exercises import GRADING_VARIABLE, UNANSWERED, find_exercise
from tidy_lab.course.handout import SOLUTION, student_copy
from tidy_lab.course.recording import FOLDER_VARIABLE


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


@pytest.fixture(scope="module")
def course(request, tmp_path_factory):
    """A graded nbgrader course of the selected notebooks. `failures` maps those that did not run to the reason."""
    folder = tmp_path_factory.mktemp("course")
    tests = [item for item in request.session.items if item.path == request.path and "course" in item.fixturenames]
    selected = {test.callspec.params["path"] for test in tests}
    lessons = selected.intersection(LESSONS)
    source, blank, solved = (folder / name / "tidy" for name in ("source", "submitted/blank", "submitted/solved"))
    for place in (source, blank, solved):
        place.mkdir(parents=True)
    for path in lessons:
        shutil.copy(path, source)
        nbformat.write(student_copy(read(path)), blank / path.name)

    def grade_blank():
        nbgrader(folder, "generate_assignment", "tidy")
        return marks(folder, "blank")

    def run_solved(path):
        (cwd := folder / "ran" / path.stem).mkdir(parents=True)
        environment = {GRADING_VARIABLE: "autograde", FOLDER_VARIABLE: str(cwd)}
        execute(path, (solved if path in lessons else cwd) / path.name, cwd=cwd, timeout=600, environment=environment)

    with ThreadPoolExecutor(2) as pool:
        grading = pool.submit(grade_blank) if lessons else None
        runs = {path: pool.submit(run_solved, path) for path in sorted(selected)}
    return SimpleNamespace(
        folder=folder,
        failures={path: run.exception() for path, run in runs.items() if run.exception()},
        blank=grading and grading.result(),
        solved=grading and marks(folder, "solved", "--no-execute"),
    )


@every_notebook
def test_it_runs_from_another_folder(path, course):
    if path in course.failures:
        raise course.failures[path]
    if path.stem in PAPER:
        assert "size" in declared_parameters(read(path))
        assert list((course.folder / "ran" / path.stem).glob("summary.csv" if path.stem in SUMMARIES else "*.csv"))


@every_lesson
def test_nbgrader_gives_the_solved_copy_full_marks_and_the_students_none(path, course):
    points = sum(cell.metadata.nbgrader.points for cell in read(path).cells if is_check(cell))
    assert course.solved[path.stem] == points > 0
    assert course.blank[path.stem] == 0
    for number in exercises(read(path)):
        assert f"Exercise {number}: Correct" in printed(read(course.folder / "autograded/solved/tidy" / path.name))


@every_lesson
def test_in_the_students_copy_nothing_fails_but_the_unanswered_checks(path, course):
    for cell in read(course.folder / "autograded/blank/tidy" / path.name).cells:
        errors = [output.evalue for output in cell.get("outputs", []) if output.output_type == "error"]
        assert [UNANSWERED in error for error in errors] == [True] * is_check(cell), (cell.source, errors)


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
