"""What is known when a round begins, whom that says to ask, and why."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tidy_lab.framework.arrays import Floats, Ints
from tidy_lab.strategies.adaptive.errors import ErrorModel
from tidy_lab.strategies.adaptive.selection import choose
from tidy_lab.strategies.protocol import Context


class Outlook(NamedTuple):
    """The arrays are by available source. `previous`, `unjudged` and `last_judged` are those of `Trail`."""

    context: Context
    model: ErrorModel | None
    has_truth: bool
    without: tuple[str, ...]
    previous: float
    unjudged: Floats
    last_judged: Floats
    luck: Floats

    def plan(self, exploring: bool = True) -> tuple[Ints, Floats, Floats]:
        """The positions of the sources to ask, and every available source's gain and hope."""
        context, model, luck = self.context, self.model, self.luck
        if model is None or "selection" in self.without or not len(luck):
            # With a truth and yet no model, every judged report was exact: stay with those sources.
            proven = self.last_judged if model is None else luck
            ranked = context.available[np.lexsort([luck, proven])[::-1]]
            return context.available.searchsorted(context.affordable(ranked)), luck * np.nan, luck * np.nan
        beliefs = model.beliefs(context.features, context.available, self.previous)
        newness = (exploring and "exploration" not in self.without) / np.sqrt(beliefs.judged + self.unjudged + 1)
        hope = beliefs.hope(newness)
        # A fixed few would only confirm their own consensus, so without a truth chance has a large say.
        novelty = 0.06 * newness + luck * (1e-4 if self.has_truth else 1.0)
        # A forecast far vaguer than the reports changes no choice, and would only cost digits.
        beliefs.loadings[:, 0] *= min(1, 100 * beliefs.spread.min() / model.forecast.spread)
        costs = context.costs[context.available]
        return *choose(beliefs.loadings, beliefs.noise, hope, novelty, costs, context.budget), hope

    def explain_plan(self) -> pd.DataFrame:
        costs = self.context.costs[self.context.available]
        (chosen, gain, hope), on_merit = self.plan(), self.plan(exploring=False)[0]
        reason = np.full(len(gain), "budget spent on others", dtype=object)
        reason[chosen] = np.where(np.isin(chosen, on_merit), "informative", "little known")
        if np.isnan(gain).all():
            reason[:] = "no evidence to choose by"
        reason[costs > self.context.budget] = "dearer than the budget"
        asked = np.isin(np.arange(len(gain)), chosen)
        table = {"asked": asked, "reason": reason, "gain": gain, "hope": hope, "cost": costs}
        others = np.flatnonzero(~asked)
        return pd.DataFrame(table, self._ids(self.context.available)).iloc[
            [*chosen, *others[np.argsort(-gain[others])]]
        ]

    def explain_sources(self, model: ErrorModel | None) -> pd.DataFrame:
        table = pd.DataFrame(np.nan, self._ids(self.context.present), ["bias", "spread", "judged"])
        if model:
            beliefs = model.beliefs(self.context.features, self.context.present, self.previous)
            table[:] = np.column_stack([beliefs.bias, beliefs.seen_spread(), beliefs.judged])
        return table

    def _ids(self, sources: Ints) -> pd.Index:
        return pd.Index(np.asarray(self.context.ids)[sources], name="source")
