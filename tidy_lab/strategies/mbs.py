"""Majority-based sampling."""

import math

from tidy_lab.framework.arrays import Bools, Floats, Ints
from tidy_lab.framework.evidence import within
from tidy_lab.strategies.protocol import Context, Reports, Strategy
from tidy_lab.strategies.trust import BetaRecords


class MBS(Strategy):
    """Majority-based sampling (section 4, after Zhang et al.): drop reports far from the mean, and average the rest.

    It asks the sources with the best record of being kept, and never looks at the truth.

    Examples
    --------
    >>> reports = pd.DataFrame({"round": 1, "source": list("abcd"), "value": [1.0, 2.0, 3.0, 10.0]})
    >>> tl.replay(tl.Panel(reports), tl.MBS()).rounds["estimate"].item()
    2.0
    """

    def __init__(self) -> None:
        self.records = BetaRecords()

    def begin_round(self, context: Context) -> None:
        self.records.make_room(context.n_sources)

    def select(self, context: Context) -> Ints:
        return context.best(self.records.trust[context.available])

    def fuse(self, context: Context, reports: Reports) -> float:
        majority = reports.values[near_majority(reports.values)]
        return majority.sum() / len(majority)

    def end_round(self, context: Context, reports: Reports) -> None:
        if len(reports):
            self.records.add(reports.sources, near_majority(reports.values))


def near_majority(reports: Floats) -> Bools:
    """Which reports lie within one (population) standard deviation of the mean."""
    mean = reports[0] + (reports - reports[0]).sum() / len(reports)  # exact where all reports are equal
    deviations = reports - mean
    standard_deviation = math.sqrt(deviations @ deviations / len(reports))
    return within(reports, mean, standard_deviation)
