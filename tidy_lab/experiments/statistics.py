"""Intervals over seeds, one-way ANOVA and Tukey's test."""

import pandas as pd
from scipy import stats

_SCORES = ["mae", "cost", "n_scored", "n_missing"]


def mean_errors(results: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """From the rows of `compare` or `sweep`: the mean `mae`, and Student's 95% interval over seeds, `low` to `high`.

    One seed gives no interval.
    """
    by = list(dict.fromkeys(by))
    if missing := [name for name in [*by, "seed", "mae"] if name not in results]:
        raise ValueError(f"The results have no column {missing[0]!r}. They have {list(results.columns)}.")
    others = [name for name in results if name not in [*by, "seed", *_SCORES]]
    variety = results.groupby([*by, "seed"], dropna=False, observed=True)[others].nunique(dropna=False)
    if mixed := [name for name in others if (variety[name] > 1).any()]:
        raise ValueError(f"These results hold several values of {mixed[0]!r}. Select the rows of one of them first.")
    runs = results.drop_duplicates([*by, "seed"]).groupby(by, sort=False, dropna=False, observed=True)["mae"]
    mean, half_width = runs.mean(), runs.sem() * stats.t.ppf(0.975, runs.count() - 1)
    return pd.DataFrame({"mae": mean, "low": mean - half_width, "high": mean + half_width}).reset_index()
