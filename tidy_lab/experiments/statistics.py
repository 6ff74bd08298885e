"""Intervals over seeds, one-way ANOVA and Tukey's test."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from tidy_lab.checks import check_choice
from tidy_lab.experiments.metrics import METRICS
from tidy_lab.framework.arrays import Floats

CONFIDENCE = 0.95
SHARES = ("coverage", "error_rate")  # metrics that cannot pass 1
_OUTCOMES = [*METRICS, "cost", "n_scored", "n_missing", "failure"]


def mean_errors(results: pd.DataFrame, by: list[str], metric: str = "mae") -> pd.DataFrame:
    """The mean of a metric over seeds, with Student's 95% interval, cut off where the metric cannot go.

    Parameters
    ----------
    results : DataFrame
        From `compare` or `sweep`.
    by : list of str
        The columns that name a group of runs.
    metric : str
        The column to average.

    Returns
    -------
    DataFrame
        The columns `by`, the metric, `low` and `high`. One seed gives no interval.

    Examples
    --------
    >>> runs = pd.DataFrame({"strategy": "OBS", "seed": [0, 1, 2], "mae": [4.0, 5.0, 6.0]})
    >>> tl.experiments.mean_errors(runs, by=["strategy"]).round(2)
      strategy  mae   low  high
    0      OBS  5.0  2.52  7.48
    """
    by = list(dict.fromkeys(by))
    if missing := [name for name in [*by, "seed", metric] if name not in results]:
        raise ValueError(f"The results have no column {missing[0]!r}. They have {list(results.columns)}.")
    distinct = results.drop_duplicates([*by, "seed"])
    for name in results.columns.difference([*by, "seed", metric, *_OUTCOMES], sort=False):
        if len(results.drop_duplicates([*by, "seed", name])) > len(distinct):
            raise ValueError(f"These results hold several values of {name!r}. Select the rows of one of them first.")
    runs = distinct.groupby(by, sort=False, dropna=False, observed=True)[metric]
    mean = runs.mean()
    half_width = runs.sem() * special.stdtrit(runs.count() - 1, (1 + CONFIDENCE) / 2)
    low = (mean - half_width).clip(lower=None if (distinct[metric] < 0).any() else 0)
    high = (mean + half_width).clip(upper=1 if metric in SHARES else None)
    return pd.DataFrame({metric: mean, "low": low, "high": high}).reset_index()


def anova(samples: Mapping[str, ArrayLike]) -> float:
    """The p-value of a one-way ANOVA: could all the samples have the same mean?"""
    from scipy import stats  # slow to import, and every plot needs this module

    return float(stats.f_oneway(*_checked(samples).values()).pvalue)


def tukey(samples: Mapping[str, ArrayLike], against: str) -> dict[str, float]:
    """Tukey's p-value for each other sample against one, adjusted for all pairs.

    Each p-value takes a slow double integral, and `scipy.stats.tukey_hsd` would compute k² of them for k samples.
    """
    from scipy import stats

    check_choice("against", against, samples)
    others = _checked(samples)
    n_samples = len(others)
    freedom = sum(len(sample) - 1 for sample in others.values())
    variance = sum(len(sample) * sample.var() for sample in others.values()) / freedom
    own = others.pop(against)
    gaps = np.array([abs(sample.mean() - own.mean()) for sample in others.values()])
    errors = np.sqrt([variance / 2 * (1 / len(sample) + 1 / len(own)) for sample in others.values()])
    return dict(zip(others, stats.studentized_range.sf(gaps / errors, n_samples, freedom).tolist()))


def _checked(samples: Mapping[str, ArrayLike]) -> dict[str, Floats]:
    arrays = {label: np.asarray(sample, dtype=float) for label, sample in samples.items()}
    if len(arrays) < 2:
        raise ValueError(f"A test needs at least two samples, not {list(arrays)}.")
    for label, sample in arrays.items():
        if sample.size < 2 or not np.isfinite(sample).all():
            raise ValueError(f"The sample {label!r} needs at least two values, and none may be missing.")
    return arrays
