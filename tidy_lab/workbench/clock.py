"""Whether the reports would match the reference far better at another time."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tidy_lab.framework.arrays import Floats
from tidy_lab.workbench.readings import FEWEST_TRUTHS, Readings, mean_of_known

LONGEST_SHIFT = 24  # in rounds, and also in hours where the rounds are shorter
MOST_CELLS = 50_000
FAR_BETTER = 0.5  # a ratio of unexplained variances
CONVINCING = 30  # twice the log of a likelihood ratio, which the luckiest shift and source hardly reach
HOUR = pd.Timedelta(hours=1)
DAY = pd.Timedelta(days=1)


class Shift(NamedTuple):
    rounds: int  # by which the reference is stamped late
    remedy: Any  # the value of `truth_shift` that undoes it
    is_a_fault: bool  # forecasts and slow sensors trail the reference too, but nothing runs ahead of it


def find_shift(readings: Readings) -> Shift | None:
    """Judged on the item with the most truths."""
    item = readings[readings.items == np.bincount(readings.judged.items).argmax()]
    labels = item.panel.rounds[item.rounds]
    step = pd.Series(labels).diff().median()
    dated = isinstance(step, pd.Timedelta)
    strides = {1, max(round(HOUR / step), 1) if dated else 1}
    lags = {lag * stride for lag in range(-LONGEST_SHIFT, LONGEST_SHIFT + 1) for stride in strides}
    judged = np.flatnonzero(np.isfinite(item.truths))
    judged = judged[:: item.values.shape[1] * len(judged) // MOST_CELLS + 1]
    evidence = {}
    for lag in sorted(lags, key=abs):
        rows = judged[(judged >= lag) & (judged < len(item) + lag)]
        heard = np.isfinite(item.values[rows - lag] + item.values[rows])
        regular = heard.sum(axis=0) >= max(FEWEST_TRUTHS, len(judged) / 2)
        if regular.any():
            truths = np.where(heard, item.truths[rows, None], np.nan)[:, regular]
            shifted = _unexplained(item.values[rows - lag][:, regular], truths)
            as_given = _unexplained(item.values[rows][:, regular], truths)
            if shifted.min() < FAR_BETTER * as_given.min() and np.median(shifted) < np.median(as_given):
                evidence[lag] = len(rows) * np.log(as_given.min() / shifted.min())
    if max(evidence.values(), default=0) < CONVINCING:
        return None
    lag = max(evidence, key=evidence.__getitem__)
    return Shift(lag, _as_typed(-lag * step), is_a_fault=lag > 0 or (dated and step < DAY))


def _unexplained(values: Floats, truths: Floats) -> Floats:
    """1 − r² for each column, kept above rounding."""
    values = np.where(np.isnan(truths), np.nan, values)
    values = values - mean_of_known(values)
    truths = truths - mean_of_known(truths)
    variances = mean_of_known(values**2) * mean_of_known(truths**2)
    return np.maximum(1 - mean_of_known(values * truths) ** 2 / np.where(variances > 0, variances, np.inf), 1e-9)


def _as_typed(amount: Any) -> Any:
    if not isinstance(amount, pd.Timedelta):
        return int(amount) if amount == int(amount) else float(amount)
    offset = pd.tseries.frequencies.to_offset(amount)
    return f"{offset.n}{offset.rule_code}" if amount % DAY else f"{amount.days}D"
