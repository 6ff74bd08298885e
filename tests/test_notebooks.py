"""The course itself. Each notebook is executed twice: solved, by papermill, and blank, by nbgrader."""

import shutil
from functools import cache
from types import SimpleNamespace

import nbformat
import pytest

from tests.course.lessons import LESSONS, exercises, is_check, read
from tests.course.tiny import marks, nbgrader, printed
from tidy_lab.batch.execution import NotebookFailed, execute
from tidy_lab.batch.parameters import declared_parameters
from tidy_lab.batch.storing import faults
from tidy_lab.bundle import NOTEBOOKS
from tidy_lab.cli import PAPER, SUMMARIES
from tidy_lab.course.checking import GRADING_VARIABLE
from tidy_lab.course.exercises import UNANSWERED
from tidy_lab.course.handout import student_copy
from tidy_lab.course.recording import FOLDER_VARIABLE

PATHS = sorted(NOTEBOOKS.glob("*.ipynb"))
# nbgrader is slow to start, so notebooks are graded by the shelf. One worker takes all the tests of a shelf.
SHELVES = {path: f"shelf-{place % 4}" for place, path in enumerate(PATHS)}


def every(paths):
    cases = [pytest.param(path, id=path.stem, marks=pytest.mark.xdist_group(SHELVES[path])) for path in paths]
    return pytest.mark.parametrize("path", cases)


every_notebook = every(PATHS)
BENCHMARK = NOTEBOOKS / "benchmark.ipynb"  # It has a test of its own, at a smaller size.
every_lesson = every(LESSONS)


@every_notebook
def test_the_stored_notebook_has_no_fault(path):
    nbformat.validate(read(path))
    assert faults(path) == []
    assert declared_parameters(read(path)).get("size", "quick") == "quick"


def run_and_grade(paths, folder):
    """An nbgrader course of these notebooks. `failures` maps those that did not run to the reason."""
    lessons = paths.intersection(LESSONS)
    source, blank, solved = (folder / name / "tidy" for name in ("source", "submitted/blank", "submitted/solved"))
    for place in (source, blank, solved):
        place.mkdir(parents=True)
    failures = {}
    for path in sorted(paths):
        (cwd := folder / "ran" / path.stem).mkdir(parents=True)
        output = (solved if path in lessons else cwd) / path.name
        environment = {GRADING_VARIABLE: "validate", FOLDER_VARIABLE: str(cwd)}
        try:
            execute(path, output, cwd=cwd, timeout=600, environment=environment)
        except NotebookFailed as error:
            failures[path] = error
    course = SimpleNamespace(folder=folder, failures=failures)
    for path in lessons:
        shutil.copy(path, source)
        nbformat.write(student_copy(read(path)), blank / path.name)
    if lessons:
        nbgrader(folder, "generate_assignment", "tidy")
        course.blank = marks(folder, "blank")
        course.solved = marks(folder, "solved", "--no-execute")
    return course


@pytest.fixture(scope="module")
def graded_shelf(request, tmp_path_factory):
    tests = [item for item in request.session.items if item.path == request.path and "course" in item.fixturenames]
    selected = {test.callspec.params["path"] for test in tests}

    @cache
    def grade(shelf):
        return run_and_grade({path for path in selected if SHELVES[path] == shelf}, tmp_path_factory.mktemp(shelf))

    return grade


@pytest.fixture
def course(path, graded_shelf):
    return graded_shelf(SHELVES[path])


@every([path for path in PATHS if path != BENCHMARK])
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
