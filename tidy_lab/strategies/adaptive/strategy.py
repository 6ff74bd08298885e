"""Adaptive: its parameters, its round, and what it can show of itself."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from tidy_lab.checks import check_choice
from tidy_lab.framework.arrays import Floats, Ints, grown
from tidy_lab.strategies.protocol import Context, Reports, Strategy

PARTS = ("selection", "features", "covariance", "bias", "blend", "history", "query")


class Adaptive(Strategy):
    """Learns each source's bias and spread, and asks the most precise. `without` switches off some of `PARTS`."""

    def __init__(self, without: Collection[str] = (), shortlist: int | None = 128):
        self.without, self.shortlist = (without,) if isinstance(without, str) else tuple(without), shortlist
        for part in self.without:
            check_choice("without", part, PARTS)
        self._sums = np.zeros((0, 3))

    def begin_round(self, context: Context) -> None:
        self._context, self._sums = context, grown(self._sums, context.n_sources)

    def select(self, context: Context) -> Ints:
        if "selection" in self.without:
            return context.affordable(context.rng.permutation(context.available))
        count, _, spread = self._beliefs(context.available)
        return context.best(np.round(1 / np.sqrt(count + 1) - np.log(spread / spread.max()), 6))

    def fuse(self, context: Context, reports: Reports) -> float:
        _, bias, spread = self._beliefs(reports.sources)
        return float(np.average(reports.values - bias, weights=spread**-2))

    def learn(self, context: Context, reports: Reports, truth: float) -> None:
        self._sums[reports.sources] += (reports.values - truth)[:, None] ** np.arange(3)

    def explain_sources(self, query: Any = None) -> pd.DataFrame:
        """By source id: its `bias` and `spread` in the reports' units, and how many of its reports were `judged`."""
        present = self._context.present
        count, bias, spread = self._beliefs(present)
        return pd.DataFrame({"bias": bias, "spread": spread, "judged": count.astype(int)}, self._ids(present))

    def explain_selection(self) -> pd.DataFrame:
        """By source id, for the latest round: whether it was `asked`, the `reason`, its `gain`, `bonus` and `cost`."""
        context = self._context
        context.use_stream(2)
        count, _, spread = self._beliefs(context.available)
        asked = np.isin(context.available, self.select(context))
        table = {"asked": asked, "reason": np.where(asked, "informative", ""), "gain": spread.min() / spread}
        table |= {"bonus": 1 / np.sqrt(count + 1), "cost": context.costs[context.available]}
        return pd.DataFrame(table, self._ids(context.available))

    def explain_fusion(self) -> pd.DataFrame:
        """By estimator: its `weight` in the blend."""
        return pd.DataFrame({"weight": [1.0]}, pd.Index(["precision-weighted mean"], name="estimator"))

    def _ids(self, sources: Ints) -> pd.Index:
        return pd.Index(np.asarray(self._context.ids)[sources], name="source")

    def _beliefs(self, sources: Ints) -> tuple[Floats, Floats, Floats]:
        count, total, squares = self._sums[sources].T
        pooled = self._sums[:, 2].sum() / max(self._sums[:, 0].sum(), 1) or 1.0
        bias = total / (count + 5) * ("bias" not in self.without)
        return count, bias, np.sqrt((squares - bias * total + pooled) / (count + 1))
