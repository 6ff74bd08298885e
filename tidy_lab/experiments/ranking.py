"""Which strategies differ across worlds by more than luck: Friedman's test, then Wilcoxon's with Holm's correction."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

from tidy_lab.checks import check_number
from tidy_lab.framework.arrays import Floats

FAILED = 1e300  # the score of a failed run: behind any other, yet finite in a sum
DIGITS = 9  # scores that differ only beyond these tie: one mean, summed in two orders, is no difference
MOST_EXACT = 50  # worlds; SciPy's own limit for the exact distribution


@dataclass(frozen=True, repr=False, eq=False)
class Ranking:
    """What `rank` found. `tl.views.plot_ranks` draws it.

    Attributes
    ----------
    mean_ranks : Series
        By strategy, best first. The best in a world has rank 1, and ties share their ranks.
    friedman : float
        The p-value of Friedman's test: could all strategies be equally good?
    p_values : DataFrame
        For each pair, the p-value of Wilcoxon's signed-rank test, with Holm's correction for all pairs.
    significant : DataFrame
        For each pair, whether both p-values are below `alpha`.
    n_worlds : int
        The number of worlds.

    Examples
    --------
    >>> tl.rank(pd.DataFrame({"A": [1, 2], "B": [3, 4]})).mean_ranks.to_dict()
    {'A': 1.0, 'B': 2.0}
    """

    mean_ranks: pd.Series
    friedman: float
    p_values: pd.DataFrame
    significant: pd.DataFrame
    n_worlds: int

    def __repr__(self) -> str:
        lines = [f"Mean ranks in {self.n_worlds} worlds (Friedman's test: p = {self.friedman:.2g})"]
        for place, (name, mean_rank) in enumerate(self.mean_ranks.items()):
            differs = self.significant.iloc[place, place:]
            beaten = "; ".join(map(str, differs.index[differs]))
            lines.append(f"{mean_rank:6.2f}  {name}" + (f", significantly ahead of {beaten}" if beaten else ""))
        return "\n".join(lines)


def rank(table: pd.DataFrame, alpha: float = 0.05) -> Ranking:
    """Rank the strategies in each world, and test their differences across the worlds.

    Each world counts once, so its budgets are averaged first. Wilcoxon's test takes the ratios of two strategies'
    scores, so that a world's units do not matter.

    Parameters
    ----------
    table : DataFrame
        As from `league`: a row per world and a column per strategy, lower being better. A missing score ranks last.
    alpha : float
        The accepted chance of any false difference.

    Returns
    -------
    Ranking

    Examples
    --------
    >>> tl.rank(pd.DataFrame({"Mine": range(1, 9), "Theirs": range(2, 10)}))
    Mean ranks in 8 worlds (Friedman's test: p = 0.0047)
      1.00  Mine, significantly ahead of Theirs
      2.00  Theirs
    """
    check_number("alpha", alpha, 0, 1)
    scores = _by_world(table)
    ranks = scores.rank(axis="columns")
    mean_ranks = ranks.mean().sort_values(kind="stable").rename("mean rank")
    names = mean_ranks.index
    pairs = list(combinations(names, 2))
    corrected = _holm(np.array([_wilcoxon(scores[one].to_numpy(), scores[other].to_numpy()) for one, other in pairs]))
    p_values = pd.DataFrame(1.0, names, names)
    for (one, other), p_value in zip(pairs, corrected):
        p_values.loc[one, other] = p_values.loc[other, one] = p_value
    friedman = _friedman(ranks.to_numpy())
    return Ranking(mean_ranks, friedman, p_values, (p_values < alpha) & (friedman < alpha), len(scores))


def _by_world(table: pd.DataFrame) -> pd.DataFrame:
    table = pd.DataFrame(table)
    for label in table.columns.intersection(["world", "budget"]):  # as in a league that was read from its CSV file
        table = table.set_index(label, append=True)
    if not table.dtypes.map(pd.api.types.is_numeric_dtype).all():
        raise ValueError("rank needs a table of scores, as from tl.league. Put the worlds' names in its index.")
    scores = table.astype(float).dropna(how="all").fillna(FAILED).clip(upper=FAILED)
    if "world" in scores.index.names:
        scores = scores.groupby("world", sort=False).mean()
    if scores.empty or len(scores.columns) < 2 or scores.columns.has_duplicates:
        raise ValueError(f"rank needs the scores of two or more distinct strategies, not of {list(scores.columns)}.")
    return scores.map(lambda score: float(f"{score:.{DIGITS}g}"))


def _friedman(ranks: Floats) -> float:
    """With the correction for ties. SciPy's own refuses two strategies, and has no answer where all tie."""
    centred = ranks - ranks.mean()
    if not centred.any():
        return 1.0
    freedom = ranks.shape[1] - 1
    statistic = freedom * (centred.sum(axis=0) ** 2).sum() / (centred**2).sum()
    return float(stats.chi2.sf(statistic, freedom))


def _wilcoxon(one: Floats, other: Floats) -> float:
    """(a − b) / (a + b) orders the worlds as log(a / b) does, and stays finite at a score of 0."""
    differ = one != other
    gaps = (one - other)[differ] / (np.abs(one) + np.abs(other))[differ]
    method = "exact" if len(gaps) <= MOST_EXACT else "auto"  # with ties, "auto" would spend seconds on permutations
    return float(stats.wilcoxon(gaps, method=method).pvalue) if len(gaps) > 1 else 1.0


def _holm(p_values: Floats) -> Floats:
    """The smallest of m p-values is multiplied by m, the next by m − 1, and none may fall below an earlier one."""
    order = p_values.argsort()
    corrected = np.empty(len(p_values))
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(p_values), 0, -1))
    return np.minimum(corrected, 1)
