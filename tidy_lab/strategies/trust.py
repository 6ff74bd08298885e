"""What the strategies that judge reports against the truth have in common."""

from tidy_lab.checks import check_number
from tidy_lab.framework.arrays import Bools
from tidy_lab.framework.evidence import BetaRecords, within
from tidy_lab.framework.thresholds import Threshold
from tidy_lab.strategies.protocol import Reports


class TrustRecords(BetaRecords):
    """Beta records filled by Equation 2. Without a threshold, it is the lower quartile of the errors so far."""

    def __init__(self, threshold: float | None):
        super().__init__()
        if threshold is not None:
            check_number("trust_threshold", threshold)
        self.threshold = Threshold(threshold)

    def judge(self, reports: Reports, truth: float) -> Bools:
        """Record, and return, which reports were reliable."""
        self.threshold.see_errors(reports.values, truth)
        reliable = within(reports.values, truth, self.threshold.value)
        self.add(reports.sources, reliable)
        return reliable
