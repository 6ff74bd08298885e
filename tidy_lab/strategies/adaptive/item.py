"""What an item's own past says: how the next truth may follow from the last, and whether truths still come."""

from collections import deque
from typing import Any

import numpy as np

from tidy_lab.framework.arrays import Floats, Ints
from tidy_lab.strategies.adaptive.constants import HISTORY, LONGEST_PULL, RECENT
from tidy_lab.strategies.calibration import cauchy_weights, median

PULLS = ("none", "last error", "recent bias", "last truth", "away from last truth", "usual level")


class Item:
    """The latest truths, and the errors of the estimates that were made of them from the reports alone."""

    def __init__(self) -> None:
        self.queries: set[Any] = set()
        self.answers: set[float] | None = set()  # None once any report or truth is neither 0 nor 1
        self.weights: tuple[Ints, Floats] = (np.zeros(0, dtype=int), np.zeros(0))  # in the latest estimate
        self.wait = 0  # questions since a truth last came
        self._usual_wait = 0
        self._truths: deque[float] = deque(maxlen=HISTORY)
        self._errors: deque[float] = deque(maxlen=HISTORY)
        self._index = -1

    @property
    def is_yes_or_no(self) -> bool:
        return self.answers == {0, 1}

    @property
    def prospect(self) -> float:
        """1 while truths come as usual, and falling once one is long overdue."""
        return min(1, 2 * self._usual_wait / max(self.wait, 1)) if self._usual_wait else 1

    def see(self, *values: float) -> None:
        if self.answers is not None:
            self.answers = self.answers.union(values) if {0, 1}.issuperset(values) else None

    def learn(self, index: int, truth: float, estimate: float) -> None:
        self.see(truth)
        self._usual_wait = self.wait or self._usual_wait
        self.wait = 0
        if index > self._index:
            self._index = index
            self._truths.append(truth)
            self._errors.append(estimate - truth)

    def pulls(self, index: int, estimate: float) -> Floats:
        """How far each of `PULLS` would move the estimate. They fade as the last truth ages."""
        if not self._truths:
            return np.zeros(len(PULLS))
        truths = np.array(self._truths)
        errors = np.array(self._errors)
        last = truths[-1]
        usual = median(truths)
        sizes = np.abs(errors)
        reach = LONGEST_PULL * (sizes.sum() - sizes.max()) / len(sizes)  # the largest may be of a mistyped truth
        recent_bias = errors[-RECENT:].mean()
        pulls = np.array([0, -errors[-1], -recent_bias, last - estimate, estimate - last, usual - estimate])
        levels = np.array([estimate, last, np.abs(truths[-RECENT:]).max(), last, last, usual])
        return pulls.clip(-reach, reach) * relevance(levels, estimate) / max(index - self._index, 1)


def relevance(learnt_at: Floats | float, level: Floats | float) -> Floats:
    """Near 0 for what was learnt at many times the present level, where errors may be as many times larger."""
    return cauchy_weights(np.maximum(np.abs(learnt_at) - np.abs(level), 0), np.abs(level))
