"""The latest news, which is fresher than any fitted model."""

from collections import deque

import numpy as np

from tidy_lab.framework.arrays import Floats, Ints, grown
from tidy_lab.strategies.protocol import Reports

_FADE = 0.85  # what a source's last error is still worth a round later
_DRIFT_RATE = 0.2


class Trail:
    def __init__(self) -> None:
        self.previous = np.nan  # the last round's truth, or else its estimate
        self.drift = 0.0  # the regression's recent mean error
        self.unjudged = np.zeros(0)  # by source: its reports since the latest round with a truth
        self.last_judged = np.zeros(0)  # by source: the index of that round
        self._last = np.zeros((0, 2))  # by source: its report and the truth, then
        self._since: deque[tuple[int, Ints]] = deque()
        self._latest = -1

    def make_room(self, n_sources: int) -> None:
        self.unjudged, self._last = grown(self.unjudged, n_sources), grown(self._last, n_sources)
        self.last_judged = grown(self.last_judged, n_sources, -np.inf)

    def note_estimate(self, index: int, reports: Reports, estimate: float) -> None:
        self.previous = estimate
        self._since.append((index, reports.sources))
        self.unjudged[reports.sources] += 1

    def note_truth(self, index: int, reports: Reports, truth: float, regression_error: float) -> None:
        if index < self._latest:
            return
        while self._since and self._since[0][0] <= index:
            self.unjudged[self._since.popleft()[1]] -= 1
        if not self._since:
            self.previous = truth
        self._latest = self.last_judged[reports.sources] = index
        self._last[reports.sources, 0], self._last[reports.sources, 1] = reports.values, truth
        self.drift += _DRIFT_RATE * (regression_error - self.drift)

    def carry_forward(self, index: int, sources: Ints, values: Floats, gains: Floats) -> tuple[Floats, Floats]:
        """Each source's last truth plus the change in its report since, and how fresh that is, from 0 to 1."""
        report, truth = self._last[sources].T
        return truth + (values - report) / gains, _FADE ** np.abs(index - 1 - self.last_judged[sources])
