"""Section 3.6: from reports to one estimate."""

import numpy as np
from numpy.typing import ArrayLike

from tidy_lab.framework.arrays import Floats
from tidy_lab.framework.evidence import group_means

FUSIONS = ("mean", "median")


def group_estimates(reports: ArrayLike, groups: ArrayLike, n_groups: int) -> Floats:
    """Equation 7: a group's estimate is the mean of its reports, or NaN if none of its members was asked.

    Parameters
    ----------
    reports : array_like
        One round's reports.
    groups : array_like of int
        The group that each came from, numbered from 0.
    n_groups : int
        How many groups there are.

    Examples
    --------
    >>> tl.framework.group_estimates([10, 12, 20], groups=[0, 0, 2], n_groups=3)
    array([11., nan, 20.])
    """
    return group_means(reports, np.asarray(groups, dtype=np.int64), fallback=np.full(n_groups, np.nan))


def fuse_groups(estimates: ArrayLike, trust: ArrayLike) -> float:
    """Equation 8: the groups' estimates, weighted by the groups' trust.

    Parameters
    ----------
    estimates : array_like
        Each group's estimate, or NaN if it was not asked.
    trust : array_like
        Each group's trust.

    Examples
    --------
    >>> tl.framework.fuse_groups([10, 20], trust=[0.75, 0.25])
    12.5
    """
    estimates = np.asarray(estimates, dtype=float)
    trust = np.asarray(trust, dtype=float)
    asked = ~np.isnan(estimates)
    return weighted_mean(estimates[asked], weights=trust[asked])


def weighted_mean(values: Floats, weights: Floats) -> float:
    """Σ weight × value / Σ weight.

    Parameters
    ----------
    values, weights : ndarray
        One weight for each value.

    Examples
    --------
    >>> tl.framework.weighted_mean(np.array([10, 20]), np.array([3, 1]))
    12.5
    """
    return float(values @ weights / weights.sum())
