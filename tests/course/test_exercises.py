from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from tidy_lab.course import Choice, Code, Value, check, tried
from tidy_lab.course.answers import agree
from tidy_lab.course.exercises import objection

MEAN = Code(
    [(([1, 2, 6],), 3), (([4],), 4)],
    hint="Add, then divide.",
    mistakes=[(np.median, "That is the median."), (lambda values: sum(values) / (len(values) - 1), "One too few.")],
)


@pytest.mark.parametrize(
    ("given", "expected", "verdict"),
    [
        (2 / 3, 0.667, True),
        (Fraction(2, 3), 0.667, True),
        (Decimal("0.667"), 0.667, True),
        ([Fraction(1, 2), 1], (0.5, 1), True),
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
    assert objection(exercise, 2 / 3) is None
    assert objection(exercise, 3 / 4) == "Not yet. Hint: That is the plain share."
    assert objection(exercise, 7) == "Not yet. Hint: Add the prior."


@pytest.mark.parametrize(
    ("given", "expected", "close"),
    [(0.71, 5 / 7, True), (0.23, 0.225, True), ([0.19, 0.16], [0.189, 0.16], True), (0.7, 5 / 7, False)],
)
def test_an_answer_with_a_decimal_too_few_is_told_so(given, expected, close):
    assert ("keep more decimals" in objection(Value(expected, hint="Think.", tolerance=0.0009), given)) is close


def test_a_choice_names_its_options_when_the_answer_is_none_of_them():
    exercise = Choice("b", options=["a", "b"], hint="Think.", mistakes=[("a", "No.")])
    assert objection(exercise, "B") is None
    assert "one of 'a', 'b'" in objection(exercise, 2)


def test_code_is_tried_on_cases_and_mistakes_are_known_by_their_results():
    assert objection(MEAN, np.mean) is None
    assert objection(MEAN, lambda values: sorted(values)[len(values) // 2]) == (
        "Not yet. Given [1, 2, 6], your code returned 2; expected 3.\nHint: That is the median."
    )
    assert objection(MEAN, lambda values: sum(values) / len(values[1:])).endswith("One too few.")
    assert "raised IndexError" in objection(MEAN, lambda values: values[9])


def test_code_that_changes_its_arguments_does_not_spoil_the_next_try():
    assert objection(MEAN, lambda values: values.pop())
    assert objection(MEAN, np.mean) is None


@pytest.mark.parametrize(
    ("given", "expected", "words"),
    [
        ("0.714", 0.714, "You gave '0.714', which is a single text. The check wants a single number."),
        ((0, 714), 0.714, "You gave (0, 714), which is a list of 2 numbers. The check wants a single number."),
        (None, 0.714, "You gave None"),
        (["1", "2"], [1, 2], "a list of 2 texts. The check wants a list of 2 numbers."),
        ([0, 5, 1], [0.5, 1], "a list of 3 numbers. The check wants a list of 2 numbers."),
        ("trust", {"trust", "groups"}, "The check wants a set of texts."),
    ],
)
def test_an_answer_of_the_wrong_form_is_told_so_and_gets_no_hint(given, expected, words):
    message = objection(Value(expected, hint="Redo the maths."), given)
    assert words in message
    assert "Redo" not in message


@pytest.mark.parametrize(
    ("given", "expected"),
    [(["a"], {"a", "b"}), (set(), {"a"}), (pd.Series({"a": 2}), {"a": 1}), (np.array([2, 1]), (1, 2))],
)
def test_a_wrong_answer_in_another_container_gets_the_hint(given, expected):
    assert objection(Value(expected, hint="Think."), given) == "Not yet. Hint: Think."


def unwritten(*arguments):
    raise NotImplementedError


@pytest.mark.parametrize(("number", "blank"), [("2.1", ...), ("2.2", unwritten)])
def test_a_blank_gets_a_hint_only_on_request(number, blank, capsys):
    check(number, blank)
    assert "Hint:" not in capsys.readouterr().out
    check(number, hint=True)
    assert capsys.readouterr().out.startswith("Hint: ")


@pytest.mark.parametrize(("answer", "verdict"), [(..., False), ("maybe", False), ("a", True), ("c", True)])
def test_only_one_of_the_options_is_a_try(answer, verdict):
    assert tried("2.5", answer) is verdict


def test_a_check_prints_for_a_student_and_fails_for_a_grader(monkeypatch, capsys):
    check("2.1", 0.8)
    assert "the plain share" in capsys.readouterr().out
    monkeypatch.setenv("NBGRADER_EXECUTION", "validate")
    with pytest.raises(AssertionError, match="the plain share"):
        check("2.1", 0.8)


def test_a_key_beside_the_notebook_comes_first_and_is_read_anew(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "keys").mkdir()
    for expected in (1, 2):
        key = f"from tidy_lab.course import Value\nEXERCISES = {{'2.1': Value({expected}, hint='')}}"
        (tmp_path / "keys/lesson_02.py").write_text(key)
        check("2.1", expected)
    check("2.3", 18)
    assert capsys.readouterr().out.count("Correct") == 3


def test_an_unknown_exercise_is_named():
    with pytest.raises(ValueError, match="no exercise '98.1'"):
        check("98.1", 0)
