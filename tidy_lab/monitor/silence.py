"""Rests the sources that keep failing to answer, so that no strategy spends its budget on the dead."""

from collections.abc import Iterable

import numpy as np

from tidy_lab.framework.arrays import Floats, Ints

SILENCES_BEFORE_REST = 3
LONGEST_REST = 64  # rounds


class Silences:
    """After three silences in a row a source rests for two rounds, and for twice as long after each further one."""

    def __init__(self) -> None:
        self._streaks: dict[int, int] = {}
        self._rests_through: dict[int, int] = {}

    def note(self, index: int, asked: Iterable[int], answered: Iterable[int]) -> None:
        heard = set(answered)
        for source in asked:
            streak = 0 if source in heard else self._streaks.get(source, 0) + 1
            self._streaks[source] = streak
            if streak >= SILENCES_BEFORE_REST:
                self._rests_through[source] = index + min(2 ** (streak - SILENCES_BEFORE_REST + 1), LONGEST_REST)

    def awake(self, index: int, available: Ints, costs: Floats, budget: float) -> Ints:
        """Those not resting. If they cannot use up the budget, the rests that would end soonest end now."""
        self._rests_through = {source: end for source, end in self._rests_through.items() if end >= index}
        if not self._rests_through:
            return available
        ends = np.array([self._rests_through.get(source, -1) for source in available.tolist()])
        order = ends.argsort(kind="stable")
        usable = np.where(costs[available[order]] <= budget, costs[available[order]], 0)
        return np.sort(available[order][(ends[order] < 0) | (usable.cumsum() - usable < budget)])
