"""The three kinds of closed exercise, and the check that marks an answer to one."""

import os
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd

GRADING_VARIABLE = "NBGRADER_EXECUTION"  # nbgrader sets it while it validates or grades
UNANSWERED = "Not answered yet."


@dataclass(kw_only=True)
class Exercise:
    """`mistakes` pairs each typical wrong answer with its own hint; `why` is shown after a right answer."""

    hint: str
    mistakes: Sequence[tuple[Any, str]]
    why: str = ""
    tolerance: float = 1e-3

    def objection(self, answer: Any) -> str | None:
        """What to tell the student, or None if the answer is right."""
        raise NotImplementedError

    def hint_for(self, matches: Callable[[Any], bool]) -> str:
        return "Hint: " + next((hint for mistake, hint in self.mistakes if matches(mistake)), self.hint)


@dataclass
class Value(Exercise):
    """A calculation, whose answer is a number, a text, or a list, array, set or dict of them."""

    expected: Any

    def objection(self, answer: Any) -> str | None:
        if agree(answer, self.expected, self.tolerance):
            return None
        return "Not yet. " + self.hint_for(lambda mistake: agree(answer, mistake, self.tolerance))


@dataclass
class Choice(Value):
    """A prediction, whose answer is one of the options."""

    options: Sequence[str]

    def objection(self, answer: Any) -> str | None:
        if not any(agree(answer, option, 0) for option in self.options):
            return f"Not yet. Answer with one of {', '.join(map(repr, self.options))}, in quotes."
        return super().objection(answer)


@dataclass
class Code(Exercise):
    """A function or class, tried on cases of (arguments, expected result) through `call(answer, *arguments)`."""

    cases: Sequence[tuple[tuple[Any, ...], Any]]
    call: Callable[..., Any] = lambda answer, *arguments: answer(*arguments)

    def objection(self, answer: Any) -> str | None:
        results = self._results(answer)
        if any(isinstance(result, NotImplementedError) for result in results):
            return f"{UNANSWERED} Hint: {self.hint}"
        for (arguments, expected), result in zip(self.cases, results):
            if not agree(result, expected, self.tolerance):
                hint = self.hint_for(lambda mistake: agree(results, self._results(mistake), self.tolerance))
                given = f"Given {', '.join(map(repr, arguments))}, your" if arguments else "Your"
                outcome = "raised" if isinstance(result, Exception) else "returned"
                shown = result.item() if isinstance(result, np.generic) else result
                return f"Not yet. {given} code {outcome} {shown!r}; expected {expected!r}.\n{hint}"
        return None

    def _results(self, answer: Any) -> list[Any]:
        results = []
        for arguments, _ in self.cases:
            try:
                results.append(self.call(answer, *deepcopy(arguments)))
            except Exception as error:
                results.append(error)
        return results


def agree(given: Any, expected: Any, tolerance: float) -> bool:
    """Equal, up to the tolerance for numbers, letter case for texts, and the type of container."""
    if isinstance(given, np.ndarray | np.generic):
        given = given.tolist()
    if isinstance(expected, np.ndarray | np.generic | pd.Series):
        expected = expected.tolist()
    is_collection = isinstance(given, list | tuple | range | pd.Series | pd.Index)
    match expected:
        case Exception():
            return type(given) is type(expected)
        case str():
            return isinstance(given, str) and given.strip().casefold() == expected.casefold()
        case int() | float():
            is_number = isinstance(given, int | float)
            return is_number and bool(np.isclose(float(given), expected, rtol=0, atol=tolerance, equal_nan=True))
        case Mapping():
            same_keys = isinstance(given, Mapping | pd.Series) and set(given.keys()) == set(expected)
            return same_keys and all(agree(given[key], value, tolerance) for key, value in expected.items())
        case set() | frozenset():
            same_size = (is_collection or isinstance(given, set | frozenset)) and len(given) == len(expected)
            return same_size and all(any(agree(item, member, tolerance) for item in given) for member in expected)
        case list() | tuple():
            same_size = is_collection and len(given) == len(expected)
            return same_size and all(agree(item, member, tolerance) for item, member in zip(given, expected))
    return type(given) is type(expected) and bool(given == expected)


def find_exercise(number: str) -> Exercise:
    """Exercise "2.1" is in the key of lesson 2."""
    lesson = str(number).partition(".")[0]
    try:
        return import_module(f"tidy_lab.course.keys.lesson_{lesson:0>2}").EXERCISES[number]
    except (ModuleNotFoundError, KeyError) as error:
        raise ValueError(f'There is no exercise {number!r}. Give its number in quotes, such as "2.1".') from error


def check(number: str, answer: Any) -> None:
    """Say whether the answer is right, and give a hint if not. Under nbgrader, anything but a right answer fails."""
    exercise = find_exercise(number)
    objection = f"{UNANSWERED} Hint: {exercise.hint}" if answer is ... else exercise.objection(answer)
    if objection is None:
        print(f"✓ Exercise {number}: Correct. {exercise.why}".rstrip())
    elif os.environ.get(GRADING_VARIABLE):
        raise AssertionError(f"Exercise {number}: {objection}")
    else:
        print(f"✗ Exercise {number}: {objection}")
