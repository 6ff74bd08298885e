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
CLEAR = 4.0  # standard errors: a gain that is this far from 1, or from 0, is taken as it is
BATCH_STEPS = 5  # of reweighted least squares
ROUNDING = 1e-9  # a share of a number that may be mere rounding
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

    @classmethod
    def of(cls, truths: Floats, errors: Floats, weights: Floats) -> "Moments":
        """From tables with a row for each round."""
        mean_truth = np.average(truths, axis=0, weights=weights)
        mean_error = np.average(errors, axis=0, weights=weights)
        leverage = weights * (truths - mean_truth)
        squares = (leverage * (truths - mean_truth)).sum(axis=0)
        products = (leverage * (errors - mean_error)).sum(axis=0)
        return cls(weights.sum(axis=0), mean_truth, mean_error, squares, products)

    def gain(self, noise: Floats, prior: Floats | float = GAIN_PRIOR) -> Floats:
        """How far a report moves for each unit of truth, shrunk toward 1 as in ridge regression."""
        return 1 + self.products / (self.squares + (noise / prior) ** 2 + TINY)

    def line(self, noise: Floats, gain: Floats) -> tuple[Floats, Floats]:
        """The offset and slope that undo this gain, and the bias as far as it is more than chance."""
        evidence = self.weight * self.mean_error**2
        bias = self.mean_error * (evidence / (evidence + BIAS_DOUBT * noise**2 + TINY))
        return self.mean_truth - (self.mean_truth + bias) / gain, 1 / gain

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

    def level(self, sources: Ints) -> Floats:
        """The mean of the truths from which each line was learnt."""
        return Moments(*self._moments[sources].T).mean_truth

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
        spread = self.spread(sources)
        gain = np.maximum(moments.gain(spread), LOWEST_GAIN)
        self.offset[sources], self.slope[sources] = moments.line(spread, gain)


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
    truths = np.asarray(truths, dtype=float)[:, None]
    errors = reports - truths
    seen = np.isfinite(errors).any(axis=0)
    lines = Lines(np.zeros(len(seen)), np.ones(len(seen)), np.full(len(seen), np.nan))
    if seen.any():
        errors = errors[:, seen]
        offset, slope = _robust_lines(np.where(np.isnan(errors), np.nan, truths), errors)
        lines.offset[seen] = offset
        lines.slope[seen] = slope
        lines.spread[seen] = np.nanmean(np.abs(offset + slope * reports[:, seen] - truths), axis=0)
    return lines


def _robust_lines(truths: Floats, errors: Floats) -> tuple[Floats, Floats]:
    """Reweighted least squares, from a line through the medians, which a mistyped truth cannot tilt."""
    truth_steps = truths - _column_medians(truths)
    error_steps = errors - _column_medians(errors)
    tilt = np.nan_to_num(_column_medians(error_steps / np.where(truth_steps == 0, np.nan, truth_steps)))
    misses = np.abs(error_steps - tilt * truth_steps)
    for _ in range(BATCH_STEPS):
        weights = np.nan_to_num(cauchy_weights(misses, _column_medians(misses)))
        moments = Moments.of(np.nan_to_num(truths), np.nan_to_num(errors), weights)
        tilt = moments.products / (moments.squares + TINY)
        misses = np.abs(errors - moments.mean_error - tilt * (truths - moments.mean_truth))
    freedom = moments.weight - 2
    noise = np.sqrt(np.nansum(weights * misses**2, axis=0) / np.maximum(freedom, 1))
    noise = np.where(freedom > 1, noise, np.nanmean(np.abs(errors), axis=0))  # a line fits any two points
    chance = CLEAR * noise / np.sqrt(moments.squares + TINY)
    gain = moments.gain(noise, prior=np.maximum(np.abs(tilt) - chance, GAIN_PRIOR))
    is_clear = np.abs(gain) > chance + ROUNDING
    return moments.line(noise, np.where(is_clear, gain, np.maximum(gain, LOWEST_GAIN)))


def _column_medians(table: Floats) -> Floats:
    """As `np.nanmedian`, but quicker, and silent about an empty column."""
    ordered = np.sort(table, axis=0)
    counts = np.count_nonzero(~np.isnan(table), axis=0)
    return np.take_along_axis(ordered, np.array([counts // 2, (counts - 1) // 2]), axis=0).mean(axis=0)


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
