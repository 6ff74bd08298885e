"""Equations 1 to 5: evidence of agreement and of trustworthiness, and the opinions formed from it."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tidy_lab.framework.arrays import Floats, Ints

FLAT_PRIOR = 0.5
PRIOR_WEIGHT = 2  # a Beta(1, 1) prior counts as two experiences
# In floating point |4.6 − 4.7| exceeds 0.1, so a comparison allows for rounding in the threshold and in the values.
THRESHOLD_SLACK = 1 + 1e-7
VALUE_ROUNDING = 8e-15


def within(first: Any, second: Any, threshold: Any) -> Any:
    """|first − second| ≤ threshold, allowing for rounding."""
    return abs(first - second) <= threshold * THRESHOLD_SLACK + VALUE_ROUNDING * abs(second)


def report_agreement(first: ArrayLike, second: ArrayLike, threshold: ArrayLike) -> Floats:
    """Equation 1: two reports agree when they differ by no more than a threshold.

    Parameters
    ----------
    first, second : array_like
        Two sources' reports, round by round. NaN is a missing report.
    threshold : float or array_like
        The paper's δ_agr.

    Returns
    -------
    ndarray
        1 where they agree, 0 where they do not, and NaN where either is missing.

    Examples
    --------
    >>> tl.framework.report_agreement([4.6, 0.9, np.nan], [4.7, 3.0, 0.7], threshold=0.1)
    array([ 1.,  0., nan])
    """
    first = np.array(first, dtype=float, copy=None, ndmin=1)
    second = np.asarray(second, dtype=float)
    agree = within(first, second, threshold).astype(float)
    agree[np.isnan(first + second)] = np.nan
    return agree


def report_assessment(reports: ArrayLike, truths: ArrayLike, threshold: float) -> Floats:
    """Equation 2: a report is reliable when it agrees with the truth.

    Parameters
    ----------
    reports, truths : array_like
        Reports, and the truth for each. NaN is missing.
    threshold : float
        The paper's δ_tru.

    Returns
    -------
    ndarray
        1 for a reliable report, 0 for an unreliable one, and NaN where either value is missing.

    Examples
    --------
    >>> tl.framework.report_assessment([20.1, 23.0], [20.0, 20.0], threshold=0.1)
    array([1., 0.])
    """
    return report_agreement(reports, truths, threshold)


def count_evidence(outcomes: ArrayLike) -> tuple[Any, Any]:
    """The numbers r and s of positive and negative experiences.

    Parameters
    ----------
    outcomes : array_like
        The results of Equation 1 or 2, round by round. A table has a row per round, and gives counts per column.

    Examples
    --------
    >>> r, s = tl.framework.count_evidence([1, 0, np.nan, 1])
    >>> print(r, s)
    2 1
    """
    outcomes = np.asarray(outcomes)
    positive = (outcomes == 1).sum(axis=0)
    negative = (outcomes == 0).sum(axis=0)
    return positive, negative


def beta_mean(positive: Any, negative: Any, prior: Any = FLAT_PRIOR) -> Any:
    """Equations 3 and 4: the mean of a Beta opinion, which is (r + 1) / (r + s + 2) with the flat prior.

    Parameters
    ----------
    positive, negative : number or ndarray
        The counts r and s.
    prior : float or ndarray
        The opinion before any evidence. It weighs as much as two experiences.

    Examples
    --------
    >>> tl.framework.beta_mean(2, 1)
    0.6
    """
    return (positive + PRIOR_WEIGHT * prior) / (positive + negative + PRIOR_WEIGHT)


def source_agreement(first: ArrayLike, second: ArrayLike, threshold: float) -> float:
    """The agreement σ of two whole histories: Equation 1, counted, and put through Equation 3.

    DBS takes the same three steps, but keeps the counts between rounds.

    Parameters
    ----------
    first, second : array_like
        Two sources' reports, round by round. NaN is a missing report.
    threshold : float
        The paper's δ_agr.

    Examples
    --------
    >>> tl.framework.source_agreement([-0.9, 0.9, np.nan, 4.6], [-1.0, 3.0, 0.7, 4.7], threshold=0.1)
    0.6
    """
    positive, negative = count_evidence(report_agreement(first, second, threshold))
    return float(beta_mean(positive, negative))


def source_trust(reports: ArrayLike, truths: ArrayLike, threshold: float, prior: float = FLAT_PRIOR) -> float:
    """The trust τ of a whole history: Equation 2, counted, and put through Equation 4.

    DBS and OBS take the same three steps, but keep the counts between rounds.

    Parameters
    ----------
    reports, truths : array_like
        One source's reports and the truths, round by round. NaN is missing.
    threshold : float
        The paper's δ_tru.
    prior : float
        The trust before any evidence.

    Examples
    --------
    >>> tl.framework.source_trust([1, 2, 3], [1, 2, 4], threshold=0.1)
    0.6
    """
    positive, negative = count_evidence(report_assessment(reports, truths, threshold))
    return float(beta_mean(positive, negative, prior))


def group_trust(trust: ArrayLike, groups: ArrayLike, fallback: Floats | None = None) -> Floats:
    """Equation 5: a group's trust is the mean of its members'.

    Parameters
    ----------
    trust : array_like
        Each source's trust.
    groups : array_like of int
        Each source's group, numbered from 0.
    fallback : ndarray, optional
        For each group, the trust that it has if none of these sources belongs to it. By default, NaN.

    Examples
    --------
    >>> tl.framework.group_trust([0.2, 0.9, 0.4], groups=[0, 1, 0])
    array([0.3, 0.9])
    """
    groups = np.asarray(groups, dtype=np.int64)
    if fallback is None:
        fallback = np.full(groups.max() + 1, np.nan)
    return group_means(trust, groups, fallback)


def group_means(values: Any, groups: Ints, fallback: Floats) -> Floats:
    """The mean value in each group, or the group's fallback where it has no member."""
    try:
        totals = np.bincount(groups, values, minlength=len(fallback))
        sizes = np.bincount(groups, minlength=len(fallback))
        return np.divide(totals, sizes, out=fallback.copy(), where=sizes > 0)
    except ValueError:
        raise ValueError(f"Give one group number, from 0 to {len(fallback) - 1}, for each value.") from None
