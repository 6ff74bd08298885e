"""Each source's record of good and bad reports, which the paper's strategies turn into trust."""

from typing import Any

import numpy as np

from tidy_lab.checks import check_number
from tidy_lab.framework.arrays import Bools, Floats, Ints, grown
from tidy_lab.framework.evidence import FLAT_PRIOR, beta_mean, report_assessment
from tidy_lab.framework.thresholds import Threshold
from tidy_lab.strategies.protocol import Reports


class BetaRecords:
    """Positive and negative experiences, and the trust that follows from them, by source number."""

    def __init__(self) -> None:
        self.positive = np.zeros(0)
        self.negative = np.zeros(0)
        self.prior = np.zeros(0)
        self.trust = np.zeros(0)

    def make_room(self, n_sources: int) -> None:
        if n_sources > len(self.trust):
            self.positive = grown(self.positive, n_sources)
            self.negative = grown(self.negative, n_sources)
            self.prior = grown(self.prior, n_sources, FLAT_PRIOR)
            self.trust = grown(self.trust, n_sources, FLAT_PRIOR)

    def add(self, sources: Ints, outcomes: Floats | Bools) -> None:
        """Equation 4, after one more experience of each source: 1 is positive, and 0 negative."""
        self.positive[sources] = positive = self.positive[sources] + outcomes
        self.negative[sources] = negative = self.negative[sources] + (1 - outcomes)
        self.trust[sources] = beta_mean(positive, negative, self.prior[sources])

    def has_record(self, sources: Ints) -> Bools:
        return self.positive[sources] + self.negative[sources] > 0

    def presume(self, strangers: Ints, trust: Floats) -> None:
        """Set the prior of sources that have no record yet."""
        self.prior[strangers] = self.trust[strangers] = trust


class TrustRecords(BetaRecords):
    """Beta records filled by Equation 2. All items add to one record, each by its own threshold."""

    def __init__(self, threshold: float | None):
        super().__init__()
        if threshold is not None:
            check_number("trust_threshold", threshold)
        self.threshold = Threshold(threshold)

    def judge(self, reports: Reports, truth: float, item: Any) -> Floats:
        """Record, and return, which reports were reliable."""
        threshold = self.threshold.for_errors(reports.values, truth, item)
        reliable = report_assessment(reports.values, truth, threshold)
        self.add(reports.sources, reliable)
        return reliable
