"""A 90% interval for any strategy's estimate: adaptive conformal prediction, on errors scaled by their expected size.

Each item has its own, in its own units. docs/intervals.md describes the method.
"""

import math
from typing import NamedTuple, Self

from tidy_lab.framework.arrays import Floats
from tidy_lab.strategies.calibration import median

MISS_RATE = 0.1
NORMAL_QUANTILE = 2.06  # 90% of Gaussian errors lie within this many mean errors
FEW_TRUTHS = 1  # after n truths, an interval is wider by (n + this) / n, since the mean error is itself a guess
FADE = 0.02  # the weight of a new truth in an item's means, so that about the last 50 count
WILD = 8.0  # a lone error counts as at most this many expected ones, for it may be a mistyped truth
FIRST_CHECK = 3  # nothing was expected of the first error, so the next two show whether it was such a one
# Exponentiated gradient, for the shares of the cues.
SHARE_STEP = 0.1
LARGEST_CUE = 4.0
LEAST_SHARE = 0.002  # so that a cue that was useless can come back
# Quantile tracking (Angelopoulos, Candès and Tibshirani, 2023), in steps that shrink as 1 / √n between these.
LARGEST_STEP = 0.3
SMALLEST_STEP = 0.05
HALF_STALE = 50  # rounds. When truths are this overdue, an interval has widened by half; in the end it doubles.
ROUNDING = 1e-12  # of the level: an exact estimate must not miss by its last digit


class Estimate(NamedTuple):
    """An estimate and its 90% interval. All three are NaN if nobody answered.

    Parameters
    ----------
    value : float
        The estimate.
    low, high : float
        The ends of the interval. They are NaN until the item has had a truth.

    Examples
    --------
    >>> monitor = tl.Monitor(["north", "south"], tl.RBS(), budget=2)
    >>> asked = monitor.ask(1)
    >>> monitor.tell(1, {"north": 20.0, "south": 21.0})
    Estimate(value=20.5, low=nan, high=nan)
    """

    value: float
    low: float
    high: float


class Guess(NamedTuple):
    """An estimate, and how far apart the reports behind it were."""

    value: float
    disagreement: float

    @classmethod
    def of(cls, value: float, reports: Floats) -> Self:
        if len(reports) <= 1:
            return cls(value, 0.0)
        return cls(value, float(abs(reports - median(reports)).sum()) / (len(reports) - 1))


class Cues(NamedTuple):
    """What an error may grow with. `novelty` is the estimate's distance from the usual one."""

    constant: float
    level: float
    novelty: float
    disagreement: float


class ExpectedError:
    """The mean error, times a weighted mean of the cues, each as a multiple of its own mean."""

    def __init__(self) -> None:
        self.n_truths = 0
        self._mean_error = math.nan
        self._last_error = math.inf
        self._mean_value = 0.0
        self._mean_cues = [0.0] * len(Cues._fields)
        self._shares = [1 / len(Cues._fields)] * len(Cues._fields)

    def of(self, guess: Guess) -> float:
        """NaN before the first truth."""
        return self._mean_error * sum(share * cue for share, cue in zip(self._shares, self._relative_cues(guess)))

    def learn(self, guess: Guess, expected: float, error: float) -> None:
        if expected > 0:
            self._learn_shares(guess, expected, error)
        self.n_truths += 1
        rate = max(1 / self.n_truths, FADE)
        counted = min(error, max(self._last_error, WILD * expected))
        self._mean_error = error if self.n_truths == 1 else self._mean_error + rate * (counted - self._mean_error)
        if self.n_truths == FIRST_CHECK:
            self._mean_error = min(self._mean_error, WILD * max(error, self._last_error) or math.inf)
        self._last_error = error
        self._mean_value += rate * (guess.value - self._mean_value)
        self._mean_cues = [mean + rate * (cue - mean) for mean, cue in zip(self._mean_cues, self._cues(guess))]

    def _learn_shares(self, guess: Guess, expected: float, error: float) -> None:
        """A cue gains if it was high when the error was larger than expected, or low when that was smaller."""
        surprise = min(error / expected, WILD) - 1
        highs = [min(cue * self._mean_error / expected, LARGEST_CUE) for cue in self._relative_cues(guess)]
        shares = [share * math.exp(SHARE_STEP * surprise * high) for share, high in zip(self._shares, highs)]
        total = sum(shares) + LEAST_SHARE * len(shares)
        self._shares = [(share + LEAST_SHARE) / total for share in shares]

    def _cues(self, guess: Guess) -> Cues:
        return Cues(1.0, abs(guess.value), abs(guess.value - self._mean_value), guess.disagreement)

    def _relative_cues(self, guess: Guess) -> list[float]:
        """A cue that has always been about nothing is measured in mean errors instead."""
        constant, *others = self._cues(guess)
        least = self._mean_error / WILD
        return [constant, *((cue + least) / (mean + least or 1) for cue, mean in zip(others, self._mean_cues[1:]))]


class Interval:
    """One item's half-width: a multiple of the expected error, raised by each miss and lowered by each hit."""

    def __init__(self) -> None:
        self._expected = ExpectedError()
        self._quantile = NORMAL_QUANTILE
        self._wait = 0  # estimates since the last truth
        self._usual_wait = 0.0

    def half_width(self, guess: Guess) -> float:
        """For a new estimate. NaN before the first truth."""
        self._wait += 1
        overdue = max(self._wait - self._usual_wait, 0)
        return self._fresh_half_width(guess, self._expected.of(guess)) * (1 + overdue / (overdue + HALF_STALE))

    def learn(self, guess: Guess, truth: float) -> None:
        error = abs(guess.value - truth)
        expected = self._expected.of(guess)
        if expected > 0:
            missed = error > self._fresh_half_width(guess, expected)
            step = min(max(self._expected.n_truths**-0.5, SMALLEST_STEP), LARGEST_STEP)
            self._quantile *= math.exp(step * (missed - MISS_RATE))
            self._quantile = max(self._quantile, NORMAL_QUANTILE / WILD)  # exact estimates never miss
        self._expected.learn(guess, expected, error)
        if self._wait:
            self._usual_wait = max(self._usual_wait * (1 - FADE), self._wait)
        self._wait = 0

    def _fresh_half_width(self, guess: Guess, expected: float) -> float:
        doubt = 1 + FEW_TRUTHS / max(self._expected.n_truths, 1)
        return self._quantile * doubt * expected + ROUNDING * abs(guess.value)
