import numpy as np
import pytest

from tidy_lab.framework.model_tree.tree import best_split, split_gain


def column(*values):
    return np.array(values, dtype=float)[:, None]


def test_gain_by_hand():
    # Together 0, 2, 10, 12 have variance 26; each half has variance 1.
    assert split_gain([0, 2], [10, 12]) == pytest.approx(26**0.2 - 1, abs=1e-13)


@pytest.mark.parametrize("scale", [1e-90, 1e-6, 1, 37.0, 1e90])
def test_gain_is_the_formula_at_any_scale(scale):
    rng = np.random.default_rng(0)
    for _ in range(200):
        left, right = rng.normal(0, scale, 7), rng.normal(2 * scale, scale * rng.uniform(0.2, 2), 13)
        expected = np.var([*left, *right]) ** 0.2 - 0.35 * left.var() ** 0.2 - 0.65 * right.var() ** 0.2
        assert abs(split_gain(left, right) - expected) < 1e-12 * scale**0.4


def test_gain_needs_two_sides():
    with pytest.raises(ValueError, match="each side"):
        split_gain([], [1, 2])


def test_best_split_by_hand():
    split = best_split([[5, 1], [5, 2], [5, 4], [5, 8]], [0, 2, 10, 12])
    assert split == (1, 3.0, pytest.approx(26**0.2 - 1))


def test_each_side_keeps_over_a_fifth():
    # The outlier would be cut off alone, but of 10 rows each side keeps 10 // 5 + 1.
    assert best_split(column(*range(10)), [100, 0, 1, 0, 1, 0, 1, 0, 1, 0]).threshold == 2.5


def test_the_earlier_feature_wins_a_tie():
    assert best_split([[1, 4], [2, 3], [3, 2], [4, 1]], [0, 2, 10, 12]).feature == 0


def test_splits_even_at_zero_gain():
    assert best_split(column(1, 2, 3, 4), [0, 1, 0, 1]) == (0, 2.5, pytest.approx(0))


@pytest.mark.parametrize("X", [column(1, 2, 3), column(1, 2, 2, 3), column(1, 2, 2 + 1e-11, 3), np.empty((4, 0))])
def test_no_split_without_a_candidate(X):
    assert best_split(X, np.arange(len(X))) is None


def test_values_that_differ_only_in_their_last_bits_are_ordered():
    steps = np.random.default_rng(0).permutation(100)
    X = (2.0**52 + steps)[:, None]
    assert best_split(X, steps > 41).threshold == 2.0**52 + 41
