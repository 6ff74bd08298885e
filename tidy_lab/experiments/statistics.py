"""Intervals over seeds, one-way ANOVA and Tukey's test."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from tidy_lab.checks import check_choice
from tidy_lab.framework.arrays import Floats

_SCORES = ["mae", "cost", "n_scored", "n_missing"]


def mean_errors(results: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """From the rows of `compare` or `sweep`: the mean `mae`, and Student's 95% interval over seeds, `low` to `high`.

    One seed gives no interval.
    """
    by = list(dict.fromkeys(by))
    if missing := [name for name in [*by, "seed", "mae"] if name not in results]:
        raise ValueError(f"The results have no column {missing[0]!r}. They have {list(results.columns)}.")
    distinct = results.drop_duplicates([*by, "seed"])
    for name in results.columns.difference([*by, "seed", *_SCORES], sort=False):
        if len(results.drop_duplicates([*by, "seed", name])) > len(distinct):
            raise ValueError(f"These results hold several values of {name!r}. Select the rows of one of them first.")
    runs = distinct.groupby(by, sort=False, dropna=False, observed=True)["mae"]
    mean, half_width = runs.mean(), runs.sem() * stats.t.ppf(0.975, runs.count() - 1)
    return pd.DataFrame({"mae": mean, "low": mean - half_width, "high": mean + half_width}).reset_index()


def anova(samples: Mapping[str, ArrayLike]) -> float:
    """The p-value of a one-way ANOVA: could all the samples have the same mean?"""
    return float(stats.f_oneway(*_checked(samples).values()).pvalue)


def tukey(samples: Mapping[str, ArrayLike], against: str) -> dict[str, float]:
    """Tukey's p-value for each other sample against one, adjusted for all pairs.

    Each p-value takes a slow double integral, and `scipy.stats.tukey_hsd` would compute k² of them for k samples.
    """
    check_choice("against", against, samples)
    others = _checked(samples)
    k, freedom = len(others), sum(len(sample) - 1 for sample in others.values())
    variance = sum(len(sample) * sample.var() for sample in others.values()) / freedom
    own = others.pop(against)
    gaps = np.array([abs(sample.mean() - own.mean()) for sample in others.values()])
    errors = np.sqrt([variance / 2 * (1 / len(sample) + 1 / len(own)) for sample in others.values()])
    return dict(zip(others, stats.studentized_range.sf(gaps / errors, k, freedom).tolist()))


def _checked(samples: Mapping[str, ArrayLike]) -> dict[str, Floats]:
    arrays = {label: np.asarray(sample, dtype=float) for label, sample in samples.items()}
    if len(arrays) < 2:
        raise ValueError(f"A test needs at least two samples, not {list(arrays)}.")
    for label, sample in arrays.items():
        if sample.size < 2 or not np.isfinite(sample).all():
            raise ValueError(f"The sample {label!r} needs at least two values, and none may be missing.")
    return arrays
