import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.utils.estimator_checks import parametrize_with_checks

from tidy_lab import M5Regressor

FRAME = pd.DataFrame({"km": [1, 2, 3, 4]}), [3, 1, -1, -3]


@parametrize_with_checks([M5Regressor()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_text_uses_the_frame_s_names():
    assert M5Regressor().fit(*FRAME).to_text() == "y = 5 - 2 × km  (n = 4)"
    with pytest.raises(NotFittedError):
        M5Regressor().to_text()


def test_parameters_reach_the_tree():
    np.testing.assert_array_equal(M5Regressor(prune=False, smoothing=0).fit(*FRAME).predict(FRAME[0]), [2, 2, -2, -2])
    assert M5Regressor(max_depth=0).fit(*FRAME).to_text() == "y = 0  (n = 4)"


@pytest.mark.parametrize(
    ("name", "value"), [("max_depth", -1), ("max_depth", 2.5), ("smoothing", -1), ("smoothing", "15"), ("prune", "no")]
)
def test_a_bad_parameter_is_named(name, value):
    with pytest.raises(ValueError, match=f"{name} must be"):
        M5Regressor(**{name: value}).fit(*FRAME)


def test_a_misspelt_parameter_gets_a_hint():
    with pytest.raises(TypeError, match="Did you mean 'smoothing'"):
        M5Regressor(smothing=3)
