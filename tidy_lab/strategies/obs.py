"""Observation-based sampling."""

import numpy as np

from tidy_lab.checks import check_choice
from tidy_lab.framework.arrays import Ints
from tidy_lab.framework.fusion import FUSIONS, weighted_mean
from tidy_lab.strategies.protocol import Context, Reports, Strategy
from tidy_lab.strategies.trust import TrustRecords


class OBS(Strategy):
    """Observation-based sampling (section 4, after Ganeriwal et al.): ask the most trusted, and weigh by trust.

    `trust_threshold` is δ_tru, learnt from the errors if None. `fusion="median"` takes the median instead.
    """

    def __init__(self, trust_threshold: float | None = None, fusion: str = "mean"):
        check_choice("fusion", fusion, FUSIONS)
        self.trust_threshold, self.fusion = trust_threshold, fusion
        self.records = TrustRecords(trust_threshold)

    def begin_round(self, context: Context) -> None:
        self.records.make_room(context.n_sources)

    def select(self, context: Context) -> Ints:
        return context.best(self.records.trust[context.available])

    def fuse(self, context: Context, reports: Reports) -> float:
        if self.fusion == "median":
            return float(np.median(reports.values))
        return weighted_mean(reports.values, self.records.trust[reports.sources])

    def learn(self, context: Context, reports: Reports, truth: float) -> None:
        self.records.judge(reports, truth)
