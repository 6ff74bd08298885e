"""Random sampling."""

import numpy as np

from tidy_lab.checks import check_choice
from tidy_lab.framework.arrays import Ints
from tidy_lab.framework.fusion import FUSIONS
from tidy_lab.strategies.protocol import Context, Reports, Strategy


class RBS(Strategy):
    """Random-based sampling (section 4): ask at random and take the mean, or with `fusion="median"` the median."""

    def __init__(self, fusion: str = "mean"):
        check_choice("fusion", fusion, FUSIONS)
        self.fusion = fusion

    def select(self, context: Context) -> Ints:
        return context.affordable(context.rng.permutation(context.available))

    def fuse(self, context: Context, reports: Reports) -> float:
        return float(np.median(reports.values)) if self.fusion == "median" else reports.values.sum() / len(reports)
