"""The course itself. Each notebook is executed twice: solved, by papermill, and blank, by nbgrader."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import nbformat
import pytest

from tests.course.lessons import LESSONS, exercises, is_check, read
from tests.course.tiny import marks, nbgrader, printed
from tidy_lab.batch.execution import execute
from tidy_lab.batch.parameters import declared_parameters
from tidy_lab.batch.storing import faults
from tidy_lab.bundle import NOTEBOOKS
from tidy_lab.cli import PAPER, SUMMARIES
from tidy_lab.course.checking import GRADING_VARIABLE
from tidy_lab.course.exercises import UNANSWERED
from tidy_lab.course.handout import student_copy
from tidy_lab.course.recording import FOLDER_VARIABLE

PATHS = sorted(NOTEBOOKS.glob("*.ipynb"))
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
        environment = {GRADING_VARIABLE: "validate", FOLDER_VARIABLE: str(cwd)}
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
