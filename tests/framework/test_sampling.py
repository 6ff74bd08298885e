import numpy as np
import pytest

from tidy_lab.framework.fusion import fuse_groups, group_estimates
from tidy_lab.framework.sampling import affordable, allocate, optimum_weights, rank_by_quota

RNG = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("sizes", "budget", "quotas"),
    [
        ([60, 30, 10], 10, [6, 3, 1]),
        ([48, 31, 21], 5, [2, 2, 1]),  # 2.4, 1.55 and 1.05
        ([97, 2, 1], 5, [3, 1, 1]),
        ([2, 0, 1], 9, [2, 0, 1]),
        ([50, 5, 5], 2, [0, 1, 1]),  # Strategy II
        ([50, 0, 5], 1, [0, 0, 1]),
    ],
)
def test_equation_6(sizes, budget, quotas):
    assert allocate(sizes, [0.1, 0.9, 0.5], budget, RNG).tolist() == quotas


def test_quotas_always_fit():
    for _ in range(300):
        sizes, budget = RNG.integers(0, 12, RNG.integers(1, 8)), int(RNG.integers(1, 40))
        quotas = allocate(sizes, RNG.random(len(sizes)), budget, RNG)
        assert quotas.sum() == min(budget, sizes.sum()) and (quotas <= sizes).all()
        assert np.count_nonzero(quotas) == min(budget, np.count_nonzero(sizes))


@pytest.mark.parametrize("budget", [1, 3])
def test_ties_fall_at_random(budget):
    assert len({tuple(allocate([5, 5], [0.5, 0.5], budget, RNG)) for _ in range(40)}) == 2


def test_optimum_allocation():
    weights = optimum_weights(trust=np.array([0.8, 0.4]), spread=np.array([1.0, 2]), cost=np.array([1.0, 16]))
    assert allocate([50, 50], [0.8, 0.4], 10, RNG, weights).tolist() == [8, 2]


def test_a_sample_fills_each_quota():
    groups = np.array([0, 1, 0, 2, 0, 1])
    ranking = rank_by_quota(np.array([3, 4, 2, 5, 1, 0]), groups, np.array([2, 1, 0]), trust=np.array([0.2, 0.9, 1]))
    assert ranking.tolist() == [5, 4, 2, 3, 1, 0]


def test_a_source_that_is_too_dear_is_passed_over():
    assert affordable(np.arange(4), np.array([0.1, 5, 0.2, 0.1]), 0.3).tolist() == [0, 2]


def test_equations_7_and_8():
    estimates = group_estimates([10, 12, 20], [0, 0, 2], n_groups=3)
    np.testing.assert_array_equal(estimates, [11, np.nan, 20])
    assert fuse_groups(estimates, [0.9, 0.5, 0.1]) == pytest.approx(11.9)
