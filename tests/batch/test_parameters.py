import math

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from tidy_lab.batch.parameters import declared_parameters
from tidy_lab.checks import as_seeds, parse_value, split_values


@pytest.mark.parametrize(
    ("text", "default", "expected"),
    [
        ("0.4", 0.1, 0.4),
        ("-3", 1, -3),
        ("-1e-3", 1, -0.001),
        ("inf", 1, math.inf),
        ("inf", "a text", "inf"),
        ("5, inf", [1], [5, math.inf]),
        ("-200,-999", None, [-200, -999]),
        ("false", True, False),
        ("None", "a.csv", None),
        ("007", "id", "007"),
        ("2024", "id", "2024"),
        ("007", None, "007"),
        ("2024-01-05", None, "2024-01-05"),
        ("data/a,b.csv", None, "data/a,b.csv"),
        ("(old) readings (2)", None, "(old) readings (2)"),
        ("[3, 5]", [1], [3, 5]),
        ("[3,5]", 10, [3, 5]),
        ("3,5", None, [3, 5]),
        ("5", [1, 2], [5]),
        ("[]", [1], []),
        ("DBS, OBS", ["RBS"], ["DBS", "OBS"]),
        ("[DBS,OBS]", None, ["DBS", "OBS"]),
        ("['a,b', 'c']", ["x"], ["a,b", "c"]),
        ('{"round": "day"}', None, {"round": "day"}),
    ],
)
def test_a_typed_value_arrives_as_meant(text, default, expected):
    assert repr(parse_value(text, default)) == repr(expected)


def test_a_decimal_comma_is_not_taken_for_a_list():
    with pytest.raises(ValueError, match="psi is a number, not '0,4'"):
        parse_value("0,4", 0.1, "psi")


def test_a_grid_splits_only_at_its_own_commas():
    assert split_values("[1,2], 'a,b',it's,o'clock,") == ["[1,2]", "'a,b'", "it's", "o'clock"]


def test_parameters_are_found_whatever_their_comments_hold():
    source = "%matplotlib inline\npsi = 0.4  # 1 = one group\nsize: str = 'quick'\nseeds = range(3)"
    notebook = new_notebook(
        cells=[new_code_cell("other = 1"), new_code_cell(source, metadata={"tags": ["parameters"]})]
    )
    assert declared_parameters(notebook) == {"psi": 0.4, "size": "quick", "seeds": None}


def test_seeds_are_a_count_or_a_list():
    assert as_seeds(3) == [0, 1, 2]
    assert as_seeds(range(5, 7)) == [5, 6]


@pytest.mark.parametrize("seeds", [0, 2.5, "3", True, [], [-1], [0.5]])
def test_other_seeds_are_refused(seeds):
    with pytest.raises(ValueError, match="seed"):
        as_seeds(seeds)
