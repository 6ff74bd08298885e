import pickle
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tidy_lab.framework.model_tree.tree import fit_tree

STEP = np.array([[1.0], [2.0], [3.0], [4.0]]), np.array([0.0, 0.0, 1.0, 1.0])


@pytest.fixture
def X():
    return np.random.default_rng(0).random((400, 3))


def test_smoothing_by_hand():
    # The root's line is 0.4·x − 0.5, and each leaf is a constant from two rows.
    tree = fit_tree(*STEP, prune=False)
    assert_allclose(tree.predict([[1], [4]]), [(2 * 0 + 15 * -0.1) / 17, (2 * 1 + 15 * 1.1) / 17], atol=1e-7)


def test_a_value_at_the_threshold_goes_left():
    assert_array_equal(fit_tree(*STEP, prune=False, smoothing=0).predict([[2.5], [2.5001]]), [0, 1])


def test_pruning_by_hand():
    # The leaves' adjusted error is 0.5 × 10 / 1. The line 1.4·x − 1.5 has √0.05 × 8 / 2, so it replaces them.
    assert_allclose(fit_tree(STEP[0], [0, 1, 3, 4]).models, [[1.4, -1.5]], atol=1e-7)
    # Leaves without error stay.
    assert fit_tree(*STEP).n_leaves == 2


def test_a_plane_is_one_leaf(X):
    tree = fit_tree(X, 1 + 2 * X[:, 0] - 3 * X[:, 2])
    assert tree.n_leaves == 1
    assert_allclose(tree.models[0], [2, 0, -3, 1], atol=1e-8)


def test_text_form():
    tree = fit_tree(*STEP, prune=False, smoothing=0)
    assert tree.to_text(["km"]) == "if km <= 2.5:\n    y = 0  (n = 2)\nelse:\n    y = 1  (n = 2)"
    assert tree.to_text(max_depth=0) == "... 2 leaves  (n = 4)"
    assert str(fit_tree(STEP[0], [3, 1, -1, -3])) == "y = 5 - 2 × x0  (n = 4)"
    with pytest.raises(ValueError, match="one name for each of the 1 features"):
        tree.to_text(["a", "b"])


def test_importances_are_shares_of_explained_variance():
    X = np.random.default_rng(0).random((20_000, 3))
    assert_allclose(fit_tree(X, X[:, 0] + 2 * X[:, 1]).feature_importances, [0.2, 0.8, 0], atol=0.01)
    steps = 1.0 * (X[:, 0] > 0.5) + 3.0 * (X[:, 2] > 0.5)
    assert_allclose(fit_tree(X, steps).feature_importances, [0.1, 0, 0.9], atol=0.01)


def test_a_missing_value_is_the_training_mean(X):
    y = np.sin(6 * X[:, 0])
    X[::5, 0], X[:, 1] = np.nan, np.nan
    filled = np.where(np.isnan(X), [np.nanmean(X[:, 0]), 0, 0], X)
    assert_allclose(fit_tree(X, y).predict(X), fit_tree(filled, y).predict(filled))


@pytest.mark.parametrize(("rows", "columns", "y"), [(1, 2, [0.7]), (5, 0, [0, 1, 0, 2, 0.5]), (9, 2, [0.7] * 9)])
def test_thin_input_gives_the_mean(X, rows, columns, y):
    tree = fit_tree(X[:rows, :columns], y)
    assert_allclose(tree.predict(X[:, :columns]), 0.7)
    assert tree.predict(X[:0, :columns]).shape == (0,)
    assert_array_equal(tree.feature_importances, np.zeros(columns))


def test_duplicate_columns_are_harmless(X):
    y = np.sin(6 * X[:, 0]) + X[:, 1]
    assert_allclose(fit_tree(np.hstack([X, X]), y).predict(np.hstack([X, X])), fit_tree(X, y).predict(X))


def test_large_offsets_cost_no_accuracy(X):
    y = np.sin(6 * X[:, 0]) + X[:, 1]
    assert_allclose(fit_tree(X + 1e6, y + 1e6).predict(X + 1e6) - 1e6, fit_tree(X, y).predict(X), atol=1e-6)


@pytest.mark.parametrize("depth", [0, 1, 4])
def test_max_depth(X, depth):
    assert fit_tree(X, np.sin(20 * X[:, 0]), max_depth=depth, prune=False).depth == depth


def test_input_is_left_alone_and_a_pickle_predicts_the_same(X):
    y = np.sin(6 * X[:, 0])
    X[0, 0] = np.nan
    X.flags.writeable = y.flags.writeable = False
    tree = fit_tree(X, y)
    assert_array_equal(pickle.loads(pickle.dumps(tree)).predict(X.copy()), tree.predict(X.copy()))
    expected = tree.predict(X[1:].copy())
    for array in vars(tree).values():
        array.flags.writeable = False
    assert_array_equal(tree.predict(X[1:]), expected)
    assert_array_equal(tree.predict(np.asfortranarray(X[1:])), expected)


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([1, 2], [1, 2], "must be a table"),
        ([[1], [2]], [1], "one number per row"),
        (np.empty((0, 2)), [], "table with rows"),
        ([[1], [2]], [1, np.nan], "row 1 is nan"),
        ([[np.nan], [-np.inf]], [1, 2], "row 1, column 0 is -inf"),
    ],
)
def test_bad_training_data(X, y, message):
    with pytest.raises(ValueError, match=message):
        fit_tree(X, y)


@pytest.mark.parametrize(("X", "message"), [([[1, 2]], "1 columns"), ([[1], [np.inf]], "row 1, column 0 is inf")])
def test_bad_rows_to_predict(X, message):
    with pytest.raises(ValueError, match=message):
        fit_tree(*STEP).predict(X)


def test_importing_it_loads_no_heavy_library():
    code = "import sys, tidy_lab.framework.model_tree.tree; print({'numba', 'sklearn', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize(("unit", "origin"), [(1e-9, 0), (1e-9, 5e-7), (1e-9, 1), (1e-200, 0), (1e50, 0)])
def test_a_feature_s_unit_does_not_matter(X, unit, origin):
    y = np.sin(6 * X[:, 0]) + X[:, 1]
    converted = X * [unit, 1, 1] + [origin, 0, 0]
    assert_allclose(fit_tree(converted, y).predict(converted), fit_tree(X, y).predict(X), atol=1e-5)


@pytest.mark.parametrize("unit", [1e-9, 1e-20, 1e-200, 1e50])
def test_the_target_s_unit_does_not_matter(X, unit):
    y = np.sin(6 * X[:, 2]) + X[:, 1]
    assert_allclose(fit_tree(X, y * unit).predict(X) / unit, fit_tree(X, y).predict(X), atol=1e-6)


def test_a_constant_with_rounding_errors_is_no_feature():
    assert fit_tree(np.repeat([0.3, 0.1 + 0.2], 10)[:, None], np.arange(20)).n_leaves == 1


def test_a_fitted_tree_is_plain_arrays(X):
    assert {type(value) for value in vars(fit_tree(X, X[:, 0])).values()} == {np.ndarray}
