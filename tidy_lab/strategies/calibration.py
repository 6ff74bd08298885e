"""The one model of a source: a line from its report to the truth, and the spread of the errors that remain."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tidy_lab.framework.arrays import Floats, Ints, grown

FADE = 0.985  # at each of a source's reports, so that about the last 67 count
GAIN_PRIOR = 0.15  # before any evidence, a report moves 1 ± this for each unit of truth
LOWEST_GAIN = 0.25  # undoing a lower gain would only magnify noise
BIAS_DOUBT = 3.0  # a bias whose square is this many squared standard errors is half believed
OUTLIER = 4.0  # a residual of this many spreads has half the weight in a line
WORST_MISS = 20.0  # in spreads: a rare miss counts, but a code such as -999 is not held against a source for ever
BATCH_STEPS = 15  # of reweighted least squares
TINY = 1e-300  # added to a divisor, so that 0 / 0 is 0


class Lines(NamedTuple):
    """By source: `offset + slope * report` estimates the truth, and misses it by `spread` on average."""

    offset: Floats
    slope: Floats
    spread: Floats


class Moments(NamedTuple):
    """By source: what a regression of its error on the truth needs. The last two are sums about the means."""

    weight: Floats
    mean_truth: Floats
    mean_error: Floats
    squares: Floats
    products: Floats

    def line(self, spread: Floats) -> tuple[Floats, Floats]:
        """The offset and slope that undo the source's bias and gain, each shrunk as far as it could be chance."""
        excess_gain = self.products / (self.squares + (spread / GAIN_PRIOR) ** 2 + TINY)
        evidence = self.weight * self.mean_error**2
        bias = self.mean_error * (evidence / (evidence + BIAS_DOUBT * spread**2 + TINY))
        slope = 1 / np.maximum(1 + excess_gain, LOWEST_GAIN)
        return self.mean_truth - slope * (self.mean_truth + bias), slope

    def including(self, truth: float, errors: Floats, weights: Floats) -> "Moments":
        """These moments, faded, with one more error each (West's weighted update)."""
        total = FADE * self.weight + weights
        share = weights / (total + TINY)
        truth_step = truth - self.mean_truth
        error_step = errors - self.mean_error
        leverage = weights * (1 - share) * truth_step
        return Moments(
            total,
            self.mean_truth + share * truth_step,
            self.mean_error + share * error_step,
            FADE * self.squares + leverage * truth_step,
            FADE * self.products + leverage * error_step,
        )


class Calibration:
    """The online form: each source's line on one item, from sums that fade."""

    def __init__(self) -> None:
        self.typical = 0.0  # the spread of a typical source
        self.n_truths = 0
        self._moments = np.zeros((0, len(Moments._fields)))
        self._misses = np.zeros(0)
        self.count = np.zeros(0)
        self.offset = np.zeros(0)
        self.slope = np.zeros(0)

    def make_room(self, n_sources: int) -> None:
        if n_sources > len(self.count):
            self._moments = grown(self._moments, n_sources)
            self._misses = grown(self._misses, n_sources)
            self.count = grown(self.count, n_sources)
            self.offset = grown(self.offset, n_sources)
            self.slope = grown(self.slope, n_sources, fill=1)

    def correct(self, sources: Ints, values: Floats) -> Floats:
        return self.offset[sources] + self.slope[sources] * values

    def spread(self, sources: Ints) -> Floats:
        """The mean size of the residuals, with one imaginary report of the typical size."""
        return (self._misses[sources] + self.typical) / (self.count[sources] + 1)

    def learn(self, sources: Ints, values: Floats, truth: float) -> None:
        misses = np.abs(self.correct(sources, values) - truth)
        # Only their disagreement says how far the first reports may be from a truth that is rightly typed.
        expected = self.spread(sources) if self.n_truths else np.abs(values - median(values)).mean()
        weights = cauchy_weights(misses, expected)
        moments = Moments(*self._moments[sources].T).including(truth, values - truth, weights)
        self._moments[sources] = np.array(moments).T

        usual = self.typical or median(misses) or misses.max()
        misses = np.minimum(misses, WORST_MISS * np.maximum(expected, usual))
        self.n_truths += 1
        self.typical += (misses.sum() / len(misses) - self.typical) * max(1 / self.n_truths, 1 - FADE)
        self._misses[sources] = FADE * self._misses[sources] + misses
        self.count[sources] = FADE * self.count[sources] + 1
        self.offset[sources], self.slope[sources] = moments.line(self.spread(sources))


def fit_lines(reports: ArrayLike, truths: ArrayLike) -> Lines:
    """Fit a robust line from each source's reports to the truth, shrunk toward leaving the reports as they are.

    Parameters
    ----------
    reports : array of shape (rounds, sources)
        NaN where a source was silent.
    truths : array of shape (rounds,)
        NaN where the truth is unknown.

    Returns
    -------
    Lines
        `offset`, `slope` and `spread`, by source. One never seen beside a truth has 0, 1 and NaN.

    Examples
    --------
    >>> from tidy_lab.strategies.calibration import fit_lines
    >>> truths = np.arange(10.0)
    >>> lines = fit_lines(np.column_stack([truths - 3, 2 * truths]), truths)
    >>> lines.offset.round(2) + 0, lines.slope.round(2)
    (array([3., 0.]), array([1. , 0.5]))
    """
    reports = np.asarray(reports, dtype=float)
    truths = np.asarray(truths, dtype=float)
    fitted = np.empty((reports.shape[1], len(Lines._fields)))
    for source, values in enumerate(reports.T):
        judged = np.isfinite(values + truths)
        fitted[source] = _fit_line(values[judged], truths[judged]) if judged.any() else (0, 1, np.nan)
    return Lines(*fitted.T)


def _fit_line(values: Floats, truths: Floats) -> tuple[float, float, float]:
    errors = values - truths
    misses = np.abs(errors - median(errors))
    for _ in range(BATCH_STEPS):
        weights = cauchy_weights(misses, median(misses))
        mean_truth = np.average(truths, weights=weights)
        mean_error = np.average(errors, weights=weights)
        leverage = weights * (truths - mean_truth)
        squares = leverage @ (truths - mean_truth)
        products = leverage @ (errors - mean_error)
        spread = np.average(misses, weights=weights)
        offset, slope = Moments(weights.sum(), mean_truth, mean_error, squares, products).line(spread)
        misses = np.abs(offset + slope * values - truths)
    return float(offset), float(slope), misses.mean()


def cauchy_weights(misses: Floats, spread: Floats | float) -> Floats:
    """Near 1 for a usual miss, and falling with the square of a wild one."""
    reach = (OUTLIER * spread) ** 2 + TINY
    return reach / (reach + misses**2)


def inverse_variance(spread: Floats) -> Floats:
    """Weights in proportion to 1 / spread², which sum to 1 (Bates and Granger, 1969)."""
    precision = ((spread.min() + TINY) / (spread + TINY)) ** 2
    return precision / precision.sum()


def median(values: Floats) -> float:
    """As `np.median`, in a tenth of its time on a few values."""
    ordered = np.sort(values)
    return float(ordered[len(values) // 2] + ordered[(len(values) - 1) // 2]) / 2
