"""The thresholds δ of Equations 1 and 2: given by the user, or learnt so that units do not matter."""

import numpy as np
from numba import njit

from tidy_lab.framework.arrays import Floats

MOST_GAPS_KEPT = 4096


class Threshold:
    """A fixed value or, for None, the lower quartile of the gaps seen so far (of an even sample, if they are many)."""

    def __init__(self, fixed: float | None = None):
        self.is_learnt = fixed is None
        self.value = float(fixed or 0)
        self._sorted_gaps = np.empty(0)
        self._share_kept = 1.0
        self._n_seen = 0

    def see_errors(self, reports: Floats, truth: float) -> None:
        if self.is_learnt:
            self._see(np.abs(reports - truth))

    def see_differences(self, reports: Floats) -> None:
        if self.is_learnt and len(reports) > 1:
            self._see(_differences(reports))

    def _see(self, gaps: Floats) -> None:
        sample = np.sort(_thin(gaps, self._n_seen, self._share_kept))
        self._n_seen += len(gaps)
        kept = _merge(self._sorted_gaps, sample)
        while len(kept) > MOST_GAPS_KEPT:
            kept, self._share_kept = kept[::2].copy(), self._share_kept / 2
        self._sorted_gaps = kept
        index, quarters = divmod(len(kept) - 1, 4)
        self.value = float(kept[index] + (kept[index + 1] - kept[index]) * quarters / 4 if quarters else kept[index])


@njit(cache=True)
def _differences(reports: Floats) -> Floats:
    return np.array([abs(reports[i] - reports[j]) for i in range(len(reports)) for j in range(i)])


@njit(cache=True)
def _thin(gaps: Floats, n_seen: int, share: float) -> Floats:
    # Multiples of the golden ratio fall evenly and never in step with the size of a round.
    return gaps[np.arange(n_seen, n_seen + len(gaps)) * 0.6180339887498949 % 1 < share]


@njit(cache=True)
def _merge(many: Floats, few: Floats) -> Floats:
    merged = np.empty(len(many) + len(few))
    start = 0
    for index in range(len(few) + 1):
        stop = np.searchsorted(many, few[index]) if index < len(few) else len(many)
        source, target = many[start:stop], merged[start + index : stop + index]
        for offset in range(len(source)):
            target[offset] = source[offset]
        if index < len(few):
            merged[stop + index] = few[index]
        start = stop
    return merged
