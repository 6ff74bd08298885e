"""Sections 3.4 and 6: revising the diversity structure when the evidence calls for it."""

import math

from numba import njit

from tidy_lab.framework.arrays import Floats, Ints
from tidy_lab.framework.evidence import within

ROUNDS_TO_JUDGE = 5
# The usual settings of a CUSUM chart, in standard deviations.
ALLOWANCE, ALARM = 0.5, 5.0


@njit(cache=True)
def misfit(reports: Floats, groups: Ints, threshold: float) -> float:
    """The share of pairs that contradict the groups: they disagree within one, or agree across two."""
    contradictions = 0
    for i in range(len(reports)):
        for j in range(i):
            contradictions += within(reports[i], reports[j], threshold) != (groups[i] == groups[j])
    return contradictions / (len(reports) * (len(reports) - 1) / 2)


class ChangeDetector:
    """Page's CUSUM: it sounds when a share, given once a round, stays above what has been usual."""

    def __init__(self) -> None:
        self._rounds, self._mean, self._squares, self._excess = 0, 0.0, 0.0, 0.0

    def sounds(self, value: float) -> bool:
        if self._rounds >= ROUNDS_TO_JUDGE:
            # One imagined round with the largest variance that a share can have keeps a calm start from false alarms.
            deviation = math.sqrt((self._squares + 0.25) / self._rounds)
            self._excess = max(0.0, self._excess + (value - self._mean) / deviation - ALLOWANCE)
        if self._excess < ALARM / 2:
            self._rounds += 1
            step = value - self._mean
            self._mean += step / self._rounds
            self._squares += step * (value - self._mean)
        return self._excess > ALARM
