"""Finds an exercise in its lesson's key, and marks an answer to it."""

import os
import textwrap
from pathlib import Path
from typing import Any

from tidy_lab import bundle
from tidy_lab.course.exercises import UNANSWERED, WRONG, Exercise, objection

GRADING_VARIABLE = "NBGRADER_EXECUTION"  # nbgrader sets it to "validate" or "autograde"
NOTEBOOK_VARIABLE = "JPY_SESSION_NAME"  # Jupyter and `tidy-lab run` set it to the notebook's path
LINE_WIDTH = 80  # Jupyter would break a longer line in the middle of a word


def check(number: str, answer: Any = ..., *, hint: bool = False) -> None:
    """Say whether an answer is right. Under nbgrader, anything else raises an AssertionError.

    Parameters
    ----------
    number : str
        The exercise's number, such as "2.1".
    answer : object
        A value or a function, or ``...`` for no answer yet.
    hint : bool
        Print the exercise's hint in place of a verdict.

    Examples
    --------
    >>> tl.course.check("2.1", 5 / 7)
    ✓ Exercise 2.1: Correct. Four good and one bad give 5/7.
    """
    exercise = find_exercise(number)
    message = objection(exercise, answer)
    if hint:
        _show(f"Hint: {exercise.hint}")
    elif message is None:
        _show(f"✓ Exercise {number}: Correct. {exercise.why}")
    elif os.environ.get(GRADING_VARIABLE):
        raise AssertionError(f"Exercise {number}: {message}")
    elif message == UNANSWERED:
        print(f'○ Exercise {number}: {message}\nFor a hint, run check("{number}", hint=True) in a new cell.')
    else:
        _show(f"✗ Exercise {number}: {message}")


def _show(message: str) -> None:
    for line in message.splitlines():
        print(textwrap.fill(line, LINE_WIDTH))


def tried(number: str, answer: Any) -> bool:
    """Whether the student has made a try, right or wrong. It guards the cell that shows how a prediction turns out.

    Parameters
    ----------
    number : str
        The exercise's number.
    answer : object
        The student's answer. A blank is no try, and nor is an answer of the wrong form.

    Examples
    --------
    >>> tl.course.tried("2.5", ...)
    Answer exercise 2.5 first. Then run this cell again, to see what happens.
    False
    """
    message = objection(find_exercise(number), answer)
    if message is None or message.startswith(WRONG):
        return True
    print(f"Answer exercise {number} first. Then run this cell again, to see what happens.")
    return False


def find_exercise(number: str) -> Exercise:
    """Exercise "2.1" is in lesson_02.py: among the keys beside the notebook, or else among the package's."""
    lesson = str(number).partition(".")[0]
    name = f"lesson_{lesson:0>2}.py"
    for folder in _course_folders():
        path = folder / "keys" / name
        if path.is_file() and number in (exercises := read_key(path)):
            return exercises[number]
    raise ValueError(f'There is no exercise {number!r} in keys/{name}. Give its number in quotes, as in "2.1".')


def read_key(path: Path) -> dict[str, Exercise]:
    """Read anew each time, so that an author's edit needs no restart of the kernel."""
    names: dict[str, Any] = {"__name__": __name__}
    exec(compile(path.read_bytes(), path, "exec"), names)
    if "EXERCISES" not in names:
        raise ValueError(f"{path} must define EXERCISES, a dict from each exercise's number to its key.")
    return names["EXERCISES"]


def _course_folders() -> list[Path]:
    if os.environ.get(GRADING_VARIABLE) == "autograde":
        # The working folder, autograded/STUDENT/ASSIGNMENT, holds whatever the student sent, so its keys never count.
        return [Path("../../../source", Path.cwd().name), bundle.NOTEBOOKS]
    return [Path(os.environ.get(NOTEBOOK_VARIABLE, "")).parent, Path(), bundle.NOTEBOOKS]
