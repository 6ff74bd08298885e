import numpy as np
import pandas as pd
import pytest

from tidy_lab.course import check, exercises
from tidy_lab.course.exercises import Choice, Code, Value, agree

MEAN = Code(
    [(([1, 2, 6],), 3), (([4],), 4)],
    hint="Add, then divide.",
    mistakes=[(np.median, "That is the median."), (lambda values: sum(values) / (len(values) - 1), "One too few.")],
)


@pytest.mark.parametrize(
    ("given", "expected", "verdict"),
    [
        (2 / 3, 0.667, True),
        (0.66, 0.667, False),
        (np.float32(0.5), 0.5, True),
        (np.nan, 0.5, False),
        (None, 0, False),
        ("0.5", 0.5, False),
        ([0.5], 0.5, False),
        (" B", "b", True),
        (np.eye(2), [[1, 0], [0, 1]], True),
        ([2, 1], [1, 2], False),
        ([1], [1, 2], False),
        ([2, 1], {1, 2}, True),
        ([1, 1], {1, 2}, False),
        (pd.Series({"b": 2, "a": 1}), {"a": 1, "b": 2}, True),
        ({"a": 1}, {"a": 1, "b": 2}, False),
        (pd.DataFrame({"a": [1]}), [1], False),
    ],
)
def test_what_counts_as_the_same_answer(given, expected, verdict):
    assert agree(given, expected, 1e-3) is verdict


def test_a_typical_mistake_gets_its_own_hint_and_any_other_the_general_one():
    exercise = Value(0.667, hint="Add the prior.", mistakes=[(0.75, "That is the plain share.")])
    assert exercise.objection(2 / 3) is None
    assert exercise.objection(3 / 4) == "Not yet. Hint: That is the plain share."
    assert exercise.objection(7) == "Not yet. Hint: Add the prior."


def test_a_choice_names_its_options_when_the_answer_is_none_of_them():
    exercise = Choice("b", options=["a", "b"], hint="Think.", mistakes=[("a", "No.")])
    assert exercise.objection("B") is None
    assert "one of 'a', 'b'" in exercise.objection(2)


def test_code_is_tried_on_cases_and_mistakes_are_known_by_their_results():
    assert MEAN.objection(np.mean) is None
    assert MEAN.objection(lambda values: sorted(values)[len(values) // 2]) == (
        "Not yet. Given [1, 2, 6], your code returned 2; expected 3.\nHint: That is the median."
    )
    assert MEAN.objection(lambda values: sum(values) / len(values[1:])).endswith("One too few.")
    assert "raised IndexError" in MEAN.objection(lambda values: values[9])


def test_code_that_changes_its_arguments_does_not_spoil_the_next_try():
    assert MEAN.objection(lambda values: values.pop())
    assert MEAN.objection(np.mean) is None


@pytest.mark.parametrize("answer", [..., max])
def test_a_check_prints_for_a_student_and_fails_for_a_grader(answer, monkeypatch, capsys):
    monkeypatch.setattr(exercises, "find_exercise", lambda number: MEAN)
    check("1.1", answer)
    assert "Add, then divide." in capsys.readouterr().out
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    with pytest.raises(AssertionError, match="Add, then divide."):
        check("1.1", answer)


def test_an_unknown_exercise_is_named():
    with pytest.raises(ValueError, match="no exercise '98.1'"):
        check("98.1", 0)
