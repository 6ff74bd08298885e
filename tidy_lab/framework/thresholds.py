"""The thresholds δ of Equations 1 and 2: given by the user, or learnt so that units do not matter."""

from typing import Any

import numpy as np

from tidy_lab.framework.arrays import Floats
from tidy_lab.framework.pairs import every_pair

MOST_GAPS_KEPT = 4096
QUARTILE = 0.25
GOLDEN_RATIO = 0.6180339887498949  # its multiples fall evenly, and never in step with the size of a round


class Threshold:
    """A fixed value or, for None, the lower quartile of the gaps seen so far on the same item."""

    def __init__(self, fixed: float | None = None):
        self.fixed = fixed
        self._quartiles: dict[Any, LowerQuartile] = {}

    def for_errors(self, reports: Floats, truth: float, item: Any = None) -> float:
        """δ_tru, after taking in these reports' errors."""
        if self.fixed is not None:
            return self.fixed
        return self._learn(abs(reports - truth), item)

    def for_differences(self, reports: Floats, item: Any = None) -> float:
        """δ_agr, after taking in the differences between these reports."""
        if self.fixed is not None:
            return self.fixed
        first, second = every_pair(len(reports))
        return self._learn(abs(reports[first] - reports[second]), item)

    def _learn(self, gaps: Floats, item: Any) -> float:
        return self._quartiles.setdefault(item, LowerQuartile()).after(gaps)


class LowerQuartile:
    """The lower quartile of a stream of gaps, or of an even sample if they are many."""

    def __init__(self) -> None:
        self._sorted = np.empty(0)
        self._share_kept = 1.0
        self._n_seen = 0

    def after(self, gaps: Floats) -> float:
        turns = np.arange(self._n_seen, self._n_seen + len(gaps)) * GOLDEN_RATIO
        self._n_seen += len(gaps)
        sample = gaps[turns - np.floor(turns) < self._share_kept]
        self._sorted = np.sort(np.append(self._sorted, sample), kind="stable")
        while len(self._sorted) > MOST_GAPS_KEPT:
            self._sorted = self._sorted[::2]
            self._share_kept /= 2
        if not len(self._sorted):
            return 0.0
        position, fraction = divmod((len(self._sorted) - 1) * QUARTILE, 1)
        neighbours = self._sorted[int(position) : int(position) + 2]
        return float(neighbours[0] + (neighbours[-1] - neighbours[0]) * fraction)
