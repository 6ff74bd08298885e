"""A rival from online learning."""

from typing import Any

import numpy as np

from tidy_lab.framework.arrays import Ints, grown
from tidy_lab.framework.evidence import within
from tidy_lab.framework.fusion import weighted_mean
from tidy_lab.strategies.protocol import Context, Reports, Strategy
from tidy_lab.strategies.trust import TrustRecords

# A weight is 1/regret, so what rounding leaves of a regret must count as none.
SUM_ROUNDING = 1e-7
ERROR_ROUNDING = 1e-9


class Bandit(Strategy):
    """Thompson sampling on Beta trust, fused by MLpol, the online aggregation rule of the R package opera.

    A source's regret says how much better than the estimate it was. Its weight is max(Σ regret, 0) / Σ regret².
    With items, each regret is measured in its item's mean error.

    Parameters
    ----------
    trust_threshold : float, optional
        δ_tru: the largest error of a reliable report. By default, the lower quartile of the item's errors so far.

    Examples
    --------
    >>> tl.replay(tl.weather_station(), tl.Bandit(), budget=3).mae(skip=30) < 0.1
    True
    """

    def __init__(self, trust_threshold: float | None = None):
        self.trust_threshold = trust_threshold
        self.records = TrustRecords(trust_threshold)
        self.regret = np.zeros(0)
        self.squared_regret = np.zeros(0)
        self._item_errors: dict[Any, tuple[float, int]] = {}

    def begin_round(self, context: Context) -> None:
        self.records.make_room(context.n_sources)
        self.regret = grown(self.regret, context.n_sources)
        self.squared_regret = grown(self.squared_regret, context.n_sources)

    def select(self, context: Context) -> Ints:
        positive = self.records.positive[context.available]
        negative = self.records.negative[context.available]
        return context.best(context.rng.beta(positive + 1, negative + 1))

    def fuse(self, context: Context, reports: Reports) -> float:
        regret = self.regret[reports.sources]
        squared = self.squared_regret[reports.sources]
        ahead = regret > SUM_ROUNDING * np.sqrt(squared)
        if not ahead.any():
            return reports.values.sum() / len(reports)
        return weighted_mean(reports.values[ahead], regret[ahead] / squared[ahead])

    def learn(self, context: Context, reports: Reports, truth: float) -> None:
        self.records.judge(reports, truth, context.item)
        largest_error = abs(reports.values - truth).max()
        rounding = ERROR_ROUNDING * largest_error
        if largest_error and not within(context.estimate, truth, rounding):
            regret = np.sign(context.estimate - truth) * (context.estimate - reports.values)
            regret[within(reports.values, context.estimate, rounding)] = 0
            regret /= self._unit(context.item, reports, truth)
            self.regret[reports.sources] += regret
            self.squared_regret[reports.sources] += regret**2

    def _unit(self, item: Any, reports: Reports, truth: float) -> float:
        if item is None:
            return 1.0
        total, count = self._item_errors.get(item, (0.0, 0))
        total += abs(reports.values - truth).sum()
        count += len(reports)
        self._item_errors[item] = total, count
        return total / count
