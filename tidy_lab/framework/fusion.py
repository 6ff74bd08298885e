"""Section 3.6: from reports to one estimate."""

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from tidy_lab.framework.arrays import Bools, Floats, Ints
from tidy_lab.framework.evidence import group_means, within

FUSIONS = ("mean", "median")


def group_estimates(reports: ArrayLike, groups: ArrayLike, n_groups: int) -> Floats:
    """Equation 7: the mean report of each group, or NaN for a group that was not asked."""
    reports, groups = np.asarray(reports, dtype=float), np.asarray(groups, dtype=np.int64)
    if reports.shape != groups.shape or not _all_below(groups, n_groups):
        raise ValueError(f"Give one group number, from 0 to {n_groups - 1}, for each report.")
    return group_means(reports, groups, np.full(n_groups, np.nan))


def fuse_groups(estimates: ArrayLike, trust: ArrayLike) -> float:
    """Equation 8: the groups' estimates, weighted by the groups' trust."""
    estimates, trust = np.asarray(estimates, dtype=float), np.asarray(trust, dtype=float)
    asked = ~np.isnan(estimates)
    return weighted_mean(estimates[asked], trust[asked])


@njit(cache=True)
def weighted_mean(values: Floats, weights: Floats) -> float:
    return (values * weights).sum() / weights.sum()


@njit(cache=True)
def near_majority(reports: Floats) -> Bools:
    """Which reports lie within one (population) standard deviation of the mean."""
    offsets = reports - reports[0]
    return within(reports, reports[0] + offsets.mean(), offsets.std())


@njit(cache=True)
def _all_below(groups: Ints, n_groups: int) -> np.bool_:
    return ((groups >= 0) & (groups < n_groups)).all()
