"""The limits of what the error model has seen. Outside them its corrections are guesses, and are not made."""

from typing import NamedTuple

import numpy as np

from tidy_lab.framework.arrays import Floats


class Experience(NamedTuple):
    """Truths, give or take an error, have lain from `low` to `high`. Errors beyond `wild` were rare."""

    low: float
    high: float
    wild: float

    def n_beyond(self, values: Floats) -> int:
        """How many reports lie beyond the same end."""
        return int(max(np.count_nonzero(values < self.low), np.count_nonzero(values > self.high)))

    def doubts(self, truth: float, values: Floats) -> bool:
        """True of a truth that is far from earlier truths and from all of its reports, as a typing error is."""
        return not self.low <= truth <= self.high and abs(values - truth).min() > 3 * self.wild

    def within(self, value: float) -> float:
        return min(max(value, self.low), self.high)
