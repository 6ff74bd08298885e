"""What the truth is likely to be before anyone is asked."""

import numpy as np

from tidy_lab.framework.arrays import Floats


class Forecast:
    """A straight line from the previous round's value to this round's truth. `noise` is a typical report's error."""

    def __init__(self, truths: Floats, previous: Floats, weights: Floats, noise: float):
        shares, n_rounds = weights / weights.sum(), weights.sum()
        self._centre, self._previous_centre = shares @ truths, shares @ previous
        now, before = truths - self._centre, previous - self._previous_centre
        # A short past says little, so every variance starts out large.
        vague = (10 * noise / n_rounds) ** 2
        variance, covariance = shares @ now**2 + vague, shares @ (now * before)
        self._slope = min(max(covariance / (shares @ before**2 + vague), 0), 1)
        self.spread = np.sqrt(shares @ (now - self._slope * before) ** 2 * (1 + 4 / n_rounds) + vague)
        self._sd, self._echo = np.sqrt(variance), covariance / variance
        self._lag_sd = np.sqrt(shares @ (before - self._echo * now) ** 2 + vague + self.spread**2 / 4)

    def expected(self, previous: float) -> float:
        return self._centre + self._slope * (previous - self._previous_centre)

    def conditions(self, truths: Floats, previous: Floats | float) -> Floats:
        """What errors may follow, a row each: a constant (bias), the truth (gain) and the previous value (lag)."""
        now = truths - self._centre
        lag = (previous - self._previous_centre - self._echo * now) / self._lag_sd
        # Unbounded, a lag could feed an estimate's error into the next estimate, and grow.
        return np.array([np.ones(len(now)), now / self._sd, np.minimum(np.maximum(lag, -4), 4)])
