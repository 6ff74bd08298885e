"""The one test of whether an error is smaller than another. It allows for neighbouring rounds being alike."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft, special

from tidy_lab.framework.arrays import Floats

WAVES_FACTOR = 0.4  # Lazarus, Lewis, Stock and Watson (2018) take 0.4 n^(2/3) cosine waves
FEWEST_WAVES = 3
FEWEST_ROUNDS = 5
LONGEST_MEMORY = 0.97  # a correlation of neighbours above this cannot be told from a lasting difference
ROUNDING = 1e-9  # as a share of the errors
WIDEST_MARGIN = np.log(1e6)


class Comparison(NamedTuple):
    """A method's mean error against a rival's, on the rounds that both answered.

    Attributes
    ----------
    difference : float
        The method's mean error less the rival's.
    low, high : float
        The ends of the interval for that difference. They are infinite if the rounds are too few.
    ratio : float
        The method's mean error divided by the rival's.

    Examples
    --------
    >>> tl.experiments.Comparison(difference=-1.0, low=-1.5, high=-0.5, ratio=0.5).verdict
    'better'
    """

    difference: float
    low: float
    high: float
    ratio: float

    @property
    def verdict(self) -> str:
        """Either "better" or "worse" if the interval is clear of zero, and otherwise "unclear"."""
        if self.high < 0:
            return "better"
        return "worse" if self.low > 0 else "unclear"


def compare_errors(
    errors: ArrayLike, rival: ArrayLike, batches: ArrayLike | None = None, risk: float = 0.05
) -> Comparison:
    """Test whether one method errs less than another on the same rounds.

    The interval is formed for the logarithm of the ratio of the mean errors, which wild spells disturb less than
    their difference. Its variance is read from the slowest cosine waves of the series, so memory widens it.

    Parameters
    ----------
    errors, rival : array_like
        Absolute errors in the order of the rounds, with NaN for none. Several seeds are rows.
    batches : array_like, optional
        A label for each round. Rounds with one label, such as the races of one election, may share their luck.
    risk : float, default 0.05
        How often the interval may miss the true difference.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> errors = np.abs(np.random.default_rng(0).normal(size=(2, 200)))
    >>> tl.experiments.compare_errors(errors[0] / 2, errors[1]).verdict
    'better'
    >>> tl.experiments.compare_errors(errors[0], errors[1]).verdict
    'unclear'
    """
    own = np.atleast_2d(np.asarray(errors, dtype=float))
    other = np.atleast_2d(np.asarray(rival, dtype=float))
    if own.shape[1] != other.shape[1]:
        raise ValueError(f"errors and rival must cover the same rounds, not {own.shape[1]} and {other.shape[1]}.")
    shared = np.isfinite(own).all(axis=0) & np.isfinite(other).all(axis=0)
    if not shared.any():
        return Comparison(np.nan, -np.inf, np.inf, np.nan)
    own = own[:, shared]
    other = other[:, shared]
    difference = float(own.mean() - other.mean())
    floor = ROUNDING * (own.mean() + other.mean())  # keeps the ratio finite
    if np.abs(own - other).max() <= floor:
        return Comparison(0.0, 0.0, 0.0, 1.0)
    labels = np.flatnonzero(shared) if batches is None else np.asarray(batches)[shared]
    own += floor
    other += floor
    ratio = float(own.mean() / other.mean())
    margin = _margin(own, other, labels, risk)
    if margin > WIDEST_MARGIN:
        return Comparison(difference, -np.inf, np.inf, ratio)
    low, high = own.mean() * np.exp([-margin, margin]) - other.mean()
    return Comparison(difference, float(low), float(high), ratio)


def _margin(own: Floats, other: Floats, batches: np.ndarray, risk: float) -> float:
    """Half the width of the interval for the logarithm of the ratio."""
    rounds = len(batches)
    if rounds < FEWEST_ROUNDS:
        return np.inf
    influence = own.mean(axis=0) / own.mean() - other.mean(axis=0) / other.mean()
    shares = np.unique(batches, return_counts=True)[1] / rounds
    independent_batches = 1 / (shares @ shares)
    waves = max(int(min(WAVES_FACTOR * rounds ** (2 / 3), independent_batches / 2)), FEWEST_WAVES)
    variance = _long_run_variance(influence, waves) / rounds
    by_seed = np.log(own.mean(axis=1) / other.mean(axis=1))
    if len(by_seed) > 1:
        variance += by_seed.var(ddof=1) / len(by_seed)
    return float(special.stdtrit(waves, 1 - risk / 2) * np.sqrt(variance))


def _long_run_variance(series: Floats, waves: int) -> float:
    """The mean power of the slowest waves, each raised to what an AR(1) series would have at frequency zero."""
    power = fft.dct(series, norm="ortho")[1 : waves + 1] ** 2
    memory = series[1:] @ series[:-1] / (series @ series) if series.any() else 0.0
    memory = np.clip(memory, 0, LONGEST_MEMORY)
    frequencies = np.pi * np.arange(1, waves + 1) / len(series)
    fall = (1 + memory**2 - 2 * memory * np.cos(frequencies)) / (1 - memory) ** 2
    return float(np.mean(power * fall))
