"""Equations 1 to 5: evidence of agreement and of trustworthiness, and the opinions formed from it."""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from tidy_lab.framework.arrays import Bools, Floats, Ints, grown


@njit(cache=True)
def within(first: Any, second: Any, threshold: float) -> Any:
    """|first − second| ≤ threshold, allowing for rounding: in floating point, |4.6 − 4.7| exceeds 0.1."""
    return np.abs(first - second) <= threshold * (1 + 1e-7) + 4e-15 * (np.abs(first) + np.abs(second))


def report_agreement(first: ArrayLike, second: ArrayLike, threshold: float) -> Floats:
    """Equation 1, round by round: 1 where two reports agree, 0 where they do not, NaN where either is missing."""
    first, second = np.atleast_1d(np.asarray(first, dtype=float), np.asarray(second, dtype=float))
    return np.where(np.isnan(first - second), np.nan, within(first, second, threshold))


def report_assessment(reports: ArrayLike, truths: ArrayLike, threshold: float) -> Floats:
    """Equation 2: a report is reliable when it agrees with the truth."""
    return report_agreement(reports, truths, threshold)


def count_evidence(outcomes: ArrayLike) -> tuple[int, int]:
    """The numbers r and s of positive and negative experiences."""
    outcomes = np.asarray(outcomes)
    return int(np.sum(outcomes == 1)), int(np.sum(outcomes == 0))


def beta_mean(positive: Any, negative: Any, prior: Any = 0.5) -> Any:
    """Equations 3 and 4: the mean of a Beta opinion whose prior has this mean and weighs as much as two experiences."""
    return (positive + 2 * prior) / (positive + negative + 2)


def source_agreement(first: ArrayLike, second: ArrayLike, threshold: float) -> float:
    """Equation 3: σ, from two histories of reports."""
    return beta_mean(*count_evidence(report_agreement(first, second, threshold)))


def source_trust(reports: ArrayLike, truths: ArrayLike, threshold: float, prior: float = 0.5) -> float:
    """Equation 4: τ, from a history of reports and the truths."""
    return beta_mean(*count_evidence(report_assessment(reports, truths, threshold)), prior)


@njit(cache=True)
def group_means(values: Floats, groups: Ints, fallback: Floats) -> Floats:
    """The mean value in each group, or the group's fallback where it has no member."""
    totals, sizes = np.zeros(len(fallback)), np.zeros(len(fallback))
    for member in range(len(groups)):
        totals[groups[member]] += values[member]
        sizes[groups[member]] += 1
    for group in range(len(fallback)):
        totals[group] = totals[group] / sizes[group] if sizes[group] else fallback[group]
    return totals


def group_trust(trust: ArrayLike, groups: ArrayLike) -> Floats:
    """Equation 5: each group's trust is the mean of its members'. Groups are numbered from 0."""
    trust, groups = np.asarray(trust, dtype=float), np.asarray(groups, dtype=np.int64)
    if trust.shape != groups.shape or groups.min() < 0:
        raise ValueError("Give one group number, from 0, for each trust score.")
    return group_means(trust, groups, np.full(groups.max() + 1, np.nan))


class BetaRecords:
    """Each source's positive and negative experiences, and the trust that follows from them."""

    def __init__(self) -> None:
        self.positive, self.negative = np.zeros(0), np.zeros(0)
        self.prior, self.trust = np.zeros(0), np.zeros(0)

    def make_room(self, n_sources: int) -> None:
        if n_sources > len(self.trust):
            self.positive, self.negative = grown(self.positive, n_sources), grown(self.negative, n_sources)
            self.prior, self.trust = grown(self.prior, n_sources, 0.5), grown(self.trust, n_sources, 0.5)

    def add(self, sources: Ints, outcomes: Bools) -> None:
        self.positive[sources] += outcomes
        self.negative[sources] += ~outcomes
        self.trust[sources] = beta_mean(self.positive[sources], self.negative[sources], self.prior[sources])

    def has_record(self, sources: Ints) -> Bools:
        return self.positive[sources] + self.negative[sources] > 0

    def presume(self, strangers: Ints, trust: Floats) -> None:
        """Set the prior of sources that have no record yet."""
        self.prior[strangers] = self.trust[strangers] = trust
