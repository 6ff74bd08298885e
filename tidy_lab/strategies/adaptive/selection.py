"""Whom to ask: one at a time, the most precision for the cost, discounted for repeating a source already chosen."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tidy_lab.framework.arrays import Bools, Floats, Ints
from tidy_lab.framework.sampling import BUDGET_SLACK, affordable
from tidy_lab.strategies.adaptive.constants import DIVERSITY, MOST_PAIRED, SAME
from tidy_lab.strategies.calibration import ROUNDING


class Candidates(NamedTuple):
    """By available source. `hope` is the factor by which one that is little known may prove more precise."""

    ids: Any
    precision: Floats
    hope: Floats
    costs: Floats
    faulty: Bools
    suspect: Bools

    def choose(self, budget: float, correlations_among: Callable[[Ints], Floats]) -> tuple[Ints, Floats]:
        """The positions chosen, in order, and each source's highest correlation with one chosen before it.

        This is maximal marginal relevance (Carbonell and Goldstein, 1998).
        """
        merits = self.precision * self.hope / self.costs * np.where(self.faulty, ROUNDING, 1)
        merits[self.suspect] = merits.max(initial=0)  # or a broken source would be dropped before it is named
        ranking = (-merits).argsort()
        best = ranking[:MOST_PAIRED]
        top = MOST_PAIRED // 2
        if len(ranking) > 2 * MOST_PAIRED:  # the top of a crowd may be all of one kind, so sample the rest too
            best = np.concatenate([ranking[:top], ranking[top :: len(ranking) // top]])
        correlations = np.minimum(correlations_among(best), SAME)
        merits = merits[best]
        costs = self.costs[best]
        overlap = np.zeros(len(best))
        chosen: list[int] = []
        left = budget * BUDGET_SLACK
        is_open = costs <= left
        while is_open.any() and len(chosen) < top:
            position = int((is_open * merits * (1 - overlap) ** DIVERSITY).argmax())
            chosen.append(position)
            left -= costs[position]
            is_open[position] = False
            is_open &= costs <= left
            np.maximum(overlap, correlations[position], out=overlap, where=is_open)
        overlaps = np.zeros(len(ranking))
        overlaps[best] = overlap
        team: Ints = best[chosen]
        if len(team) == top or len(best) < len(ranking):
            team = affordable(np.concatenate([team, ranking[~np.isin(ranking, team)]]), self.costs, budget)
        return team, overlaps

    def explain(self, budget: float, chosen: Ints, overlaps: Floats) -> pd.DataFrame:
        added = self.precision * (1 - overlaps)
        total = added + added[chosen].sum()
        total[chosen] = added[chosen].cumsum()
        asked = np.isin(np.arange(len(added)), chosen)
        worth = added / self.costs
        reasons = {
            "faulty": self.faulty,
            "dearer than the budget": self.costs > budget,
            "budget spent on others": ~asked,
            "suspect": self.suspect,
            "little known": worth < worth[~asked & ~self.faulty & (self.costs <= budget)].max(initial=0),
        }
        reason = np.select(list(reasons.values()), list(reasons), "informative")
        columns = {"asked": asked, "reason": reason, "gain": added / total, "hope": self.hope, "cost": self.costs}
        table = pd.DataFrame(columns, pd.Index(self.ids, name="source"))
        return pd.concat([table.iloc[chosen], table[~asked].sort_values("gain", ascending=False)])
