"""Observation-based sampling."""

import numpy as np

from tidy_lab.checks import check_choice
from tidy_lab.framework.arrays import Ints
from tidy_lab.framework.fusion import FUSIONS, weighted_mean
from tidy_lab.strategies.protocol import Context, Reports, Strategy
from tidy_lab.strategies.trust import TrustRecords


class OBS(Strategy):
    """Observation-based sampling (section 4, after Ganeriwal et al.): ask the most trusted, and weigh by trust.

    Parameters
    ----------
    trust_threshold : float, optional
        δ_tru: the largest error of a reliable report. By default, the lower quartile of the item's errors so far.
    fusion : {"mean", "median"}
        The paper's mean, weighted by trust, or the plain median.

    Examples
    --------
    >>> run = tl.replay(tl.weather_station(), tl.OBS(trust_threshold=0.1), budget=3, warmup=30)
    >>> run.queries["source"].tail(3).tolist()
    ['U1', 'U2', 'U3']
    """

    def __init__(self, trust_threshold: float | None = None, fusion: str = "mean"):
        check_choice("fusion", fusion, FUSIONS)
        self.trust_threshold = trust_threshold
        self.fusion = fusion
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
        self.records.judge(reports, truth, context.item)
