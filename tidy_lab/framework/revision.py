"""Sections 3.4 and 6: revising the diversity structure when the evidence calls for it."""

import math

from tidy_lab.framework.arrays import Floats, Ints
from tidy_lab.framework.evidence import report_agreement
from tidy_lab.framework.pairs import every_pair

ROUNDS_TO_JUDGE = 5
# The usual settings of a CUSUM chart, in standard deviations.
ALLOWANCE = 0.5
ALARM = 5.0
LARGEST_VARIANCE = 0.25  # of a share. One imagined round with it keeps a calm start from false alarms.


def misfit(reports: Floats, groups: Ints, threshold: float) -> float:
    """The share of pairs that contradict the groups: they disagree within one, or agree across two."""
    first, second = every_pair(len(reports))
    agree = report_agreement(reports[first], reports[second], threshold)
    together = groups[first] == groups[second]
    return float((agree != together).mean())


class ChangeDetector:
    """Page's CUSUM: it sounds when a share, given once a round, stays above what has been usual."""

    def __init__(self) -> None:
        self._rounds = 0
        self._mean = 0.0
        self._squares = 0.0
        self._excess = 0.0

    def sounds(self, value: float) -> bool:
        if self._rounds >= ROUNDS_TO_JUDGE:
            deviation = math.sqrt((self._squares + LARGEST_VARIANCE) / self._rounds)
            self._excess = max(0.0, self._excess + (value - self._mean) / deviation - ALLOWANCE)
        if self._excess < ALARM / 2:
            self._rounds += 1
            step = value - self._mean
            self._mean += step / self._rounds
            self._squares += step * (value - self._mean)
        return self._excess > ALARM
