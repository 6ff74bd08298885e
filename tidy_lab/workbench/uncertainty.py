"""Intervals for a difference in error, when neighbouring rounds are alike and many methods are compared."""

import numpy as np
from scipy import stats

from tidy_lab.framework.arrays import Floats, Ints

BLOCKS = 20
FEWEST_BLOCKS = 4
MEMORY_BLOCKS, MEMORY_ROUNDS = 4, 30


def error_difference(errors: Floats, rival: Floats, batches: Ints, risk: float) -> tuple[float, float, float]:
    """The mean error less the rival's, and an interval that misses the true difference with probability `risk`.

    Errors have a row per seed and a column per round, with NaN for no estimate. `batches` is each round's `known_from`.
    The interval comes from a jackknife over blocks of rounds, with Student's t. It is formed for the ratio of the
    errors, which wild spells disturb less. Its ends are infinite with too few blocks.
    """
    compared = np.isfinite(errors).all(axis=0) & np.isfinite(rival).all(axis=0)
    if not compared.any():
        return np.nan, -np.inf, np.inf
    errors, rival, blocks = errors[:, compared], rival[:, compared], _blocks(batches[compared])
    difference, count = float(errors.mean() - rival.mean()), blocks[-1] + 1
    if count < FEWEST_BLOCKS:
        return difference, -np.inf, np.inf
    floor = 1e-6 * (errors.mean() + rival.mean())  # keeps the ratio finite, and rounding out of it
    if abs(difference) <= floor and np.abs(errors - rival).max() <= floor:
        return 0.0, 0.0, 0.0
    errors, rival = errors + floor, rival + floor
    own, rivals = (np.bincount(blocks, values.mean(axis=0)) for values in (errors, rival))
    without_one = np.log((own.sum() - own) / (rivals.sum() - rivals))
    # Memory longer than this cannot be told from a lasting difference.
    longest_memory = min(max(MEMORY_BLOCKS, MEMORY_ROUNDS * count / len(blocks)), count / 2)
    inflation = min(_inflation(without_one - without_one.mean()), longest_memory)
    variance = without_one.var() * (count - 1) * inflation
    if len(by_seed := np.log(errors.mean(axis=1) / rival.mean(axis=1))) > 1:
        variance += by_seed.var(ddof=1) / len(by_seed)
    margin = stats.t.isf(risk / 2, count / np.sqrt(inflation) - 1) * np.sqrt(variance)
    if margin > np.log(1e6):
        return difference, -np.inf, np.inf
    low, high = errors.mean() * np.exp([-margin, margin]) - rival.mean()
    return difference, low, high


def _blocks(batches: Ints) -> Ints:
    """Each round's block, from 0. Neighbours whose truths came together stay together."""
    rounds = np.arange(len(batches))
    first_of_batch = np.maximum.accumulate(np.where(np.diff(batches, prepend=-1) != 0, rounds, 0))
    return np.unique(first_of_batch * BLOCKS // len(batches), return_inverse=True)[1]


def _inflation(series: Floats) -> float:
    """By how much the correlation of neighbouring blocks raises the variance. So short a series understates it."""
    memory = series[1:] @ series[:-1] / (series @ series) if series.any() else 0
    memory = np.clip(memory + (1 + 3 * memory) / len(series), 0, 0.99)
    return float((1 + memory) / (1 - memory))
