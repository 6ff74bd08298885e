"""Majority-based sampling."""

from tidy_lab.framework.arrays import Ints
from tidy_lab.framework.evidence import BetaRecords
from tidy_lab.framework.fusion import near_majority
from tidy_lab.strategies.protocol import Context, Reports, Strategy


class MBS(Strategy):
    """Majority-based sampling (section 4, after Zhang et al.): drop reports far from the mean, and average the rest.

    It asks the sources with the best record of being kept, and never looks at the truth.
    """

    def __init__(self) -> None:
        self.records = BetaRecords()

    def begin_round(self, context: Context) -> None:
        self.records.make_room(context.n_sources)

    def select(self, context: Context) -> Ints:
        return context.best(self.records.trust[context.available])

    def fuse(self, context: Context, reports: Reports) -> float:
        kept = reports.values[near_majority(reports.values)]
        return kept.sum() / len(kept)

    def end_round(self, context: Context, reports: Reports) -> None:
        if len(reports):
            self.records.add(reports.sources, near_majority(reports.values))
