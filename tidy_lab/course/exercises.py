"""The three kinds of closed exercise, of which a lesson's key is made."""

import operator
import reprlib
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np

from tidy_lab.course.answers import agree, form

UNANSWERED = "Not answered yet."
WRONG = "Not yet."
CLOSE = 6  # tolerances, which is as far as rounding to one decimal too few can move an answer


@dataclass(kw_only=True)
class Exercise:
    """What the three kinds share."""

    hint: str
    mistakes: Sequence[tuple[Any, str]] = ()
    why: str = ""
    tolerance: float = 1e-3


@dataclass
class Value(Exercise):
    """An exercise whose answer is calculated.

    Parameters
    ----------
    expected : number, str, or a list, set or dict of them
        Lists and dicts are compared item by item, a set in any order, and text in any letter case.
    hint : str
        Shown on request, and for an unforeseen wrong answer. It must not give the answer away.
    mistakes : list of (answer, str)
        Plausible wrong answers, each with its own hint.
    why : str
        Shown after a right answer.
    tolerance : float
        The largest absolute difference at which two numbers agree.

    Examples
    --------
    >>> exercise = tl.course.Value(0.667, hint="Add the prior.", mistakes=[(0.75, "That is the plain share.")])
    >>> objection(exercise, 3 / 4)
    'Not yet. Hint: That is the plain share.'
    """

    expected: Any


@dataclass
class Choice(Value):
    """An exercise whose answer is one of a few options, such as a prediction.

    Parameters
    ----------
    expected : str
        The right option.
    options : list of str
        All the options.
    hint, mistakes, why, tolerance
        As for `Value`.

    Examples
    --------
    >>> exercise = tl.course.Choice("b", options=["a", "b"], hint="What does one report add to fifty?")
    >>> objection(exercise, 2)
    "You gave 2. Answer with one of 'a', 'b', in quotes."
    """

    options: Sequence[str]


@dataclass
class Code(Exercise):
    """An exercise whose answer is a function or a class.

    Parameters
    ----------
    cases : list of (tuple, result)
        Arguments, and the result expected for them.
    call : callable
        ``call(answer, *arguments)`` returns what to compare. Give it to try a class, or a property of the result.
    hint, mistakes, why, tolerance
        As for `Value`. A mistake is a wrong function, known by giving the student's results on every case.

    Examples
    --------
    >>> exercise = tl.course.Code([(([1, 2, 6],), 3)], hint="Add, then divide.")
    >>> print(objection(exercise, max))
    Not yet. Given [1, 2, 6], your code returned 6; expected 3.
    Hint: Add, then divide.
    """

    cases: Sequence[tuple[tuple[Any, ...], Any]]
    call: Callable[..., Any] = operator.call


def objection(exercise: Exercise, answer: Any) -> str | None:
    """What to tell the student, or None if the answer is right. Only a real try earns a hint."""
    if answer is ...:
        return UNANSWERED
    if isinstance(exercise, Code):
        return _code_objection(exercise, answer)
    assert isinstance(exercise, Value)
    if agree(answer, exercise.expected, exercise.tolerance):
        return None
    for mistake, hint in exercise.mistakes:
        if agree(answer, mistake, exercise.tolerance):
            return f"{WRONG} Hint: {hint}"
    if agree(answer, exercise.expected, CLOSE * exercise.tolerance):
        return f"{WRONG} You are close. If you rounded, keep more decimals. Hint: {exercise.hint}"
    return _wrong_form(exercise, answer) or f"{WRONG} Hint: {exercise.hint}"


def _wrong_form(exercise: Value, answer: Any) -> str | None:
    shown = reprlib.repr(answer)
    if isinstance(exercise, Choice):
        if any(agree(answer, option, 0) for option in exercise.options):
            return None
        return f"You gave {shown}. Answer with one of {', '.join(map(repr, exercise.options))}, in quotes."
    given = form(answer, like=exercise.expected)
    wanted = form(exercise.expected)
    if given == wanted:
        return None
    advice = " Write numbers without quotes, and decimals with a point, as in 0.5." if "number" in wanted else ""
    return f"You gave {shown}, which is {given}. The check wants {wanted}.{advice}"


def _code_objection(exercise: Code, answer: Any) -> str | None:
    results = _results(exercise, answer)
    if any(isinstance(result, NotImplementedError) for result in results):
        return UNANSWERED
    for (arguments, expected), result in zip(exercise.cases, results):
        if agree(result, expected, exercise.tolerance):
            continue
        given = f"Given {', '.join(map(repr, arguments))}, your" if arguments else "Your"
        outcome = "raised" if isinstance(result, Exception) else "returned"
        shown = result.item() if isinstance(result, np.generic) else result
        return (
            f"{WRONG} {given} code {outcome} {shown!r}; expected {expected!r}.\nHint: {_code_hint(exercise, results)}"
        )
    return None


def _code_hint(exercise: Code, results: list[Any]) -> str:
    for mistake, hint in exercise.mistakes:
        if agree(results, _results(exercise, mistake), exercise.tolerance):
            return hint
    return exercise.hint


def _results(exercise: Code, answer: Any) -> list[Any]:
    results = []
    for arguments, _ in exercise.cases:
        try:
            results.append(exercise.call(answer, *deepcopy(arguments)))
        except Exception as error:
            results.append(error)
    return results
