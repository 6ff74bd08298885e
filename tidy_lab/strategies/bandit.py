"""The strongest standard rival."""

import numpy as np

from tidy_lab.framework.arrays import Ints, grown
from tidy_lab.framework.evidence import within
from tidy_lab.framework.fusion import weighted_mean
from tidy_lab.strategies.protocol import Context, Reports, Strategy
from tidy_lab.strategies.trust import TrustRecords


class Bandit(Strategy):
    """Thompson sampling on Beta trust, fused by MLpol, the online aggregation rule of the R package opera.

    A source's regret says how much better than the estimate it was. Its weight is max(Σ regret, 0) / Σ regret².
    """

    def __init__(self, trust_threshold: float | None = None):
        self.trust_threshold = trust_threshold
        self.records = TrustRecords(trust_threshold)
        self.regret, self.squared_regret = np.zeros(0), np.zeros(0)

    def begin_round(self, context: Context) -> None:
        self.records.make_room(context.n_sources)
        self.regret = grown(self.regret, context.n_sources)
        self.squared_regret = grown(self.squared_regret, context.n_sources)

    def select(self, context: Context) -> Ints:
        positive, negative = self.records.positive[context.available], self.records.negative[context.available]
        return context.best(context.rng.beta(positive + 1, negative + 1))

    def fuse(self, context: Context, reports: Reports) -> float:
        regret, squared = self.regret[reports.sources], self.squared_regret[reports.sources]
        ahead = regret > 1e-7 * np.sqrt(squared)  # regrets that cancel leave rounding behind
        if not ahead.any():
            return reports.values.sum() / len(reports)
        return weighted_mean(reports.values[ahead], regret[ahead] / squared[ahead])

    def learn(self, context: Context, reports: Reports, truth: float) -> None:
        self.records.judge(reports, truth)
        rounding = 1e-9 * np.abs(reports.values - truth).max()
        if not within(context.estimate, truth, rounding):
            regret = np.sign(context.estimate - truth) * (context.estimate - reports.values)
            regret[within(reports.values, context.estimate, rounding)] = 0  # or its weight, 1/regret, would explode
            self.regret[reports.sources] += regret
            self.squared_regret[reports.sources] += regret**2
