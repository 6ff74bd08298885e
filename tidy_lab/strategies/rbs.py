"""Random sampling."""

import numpy as np

from tidy_lab.checks import check_choice
from tidy_lab.framework.arrays import Ints
from tidy_lab.framework.fusion import FUSIONS
from tidy_lab.strategies.protocol import Context, Reports, Strategy


class RBS(Strategy):
    """Random-based sampling (section 4): ask at random, and average.

    Parameters
    ----------
    fusion : {"mean", "median"}
        The paper's mean, or the median.

    Examples
    --------
    >>> reports = pd.DataFrame({"round": 1, "source": list("abc"), "value": [1.0, 2.0, 9.0]})
    >>> tl.replay(tl.Panel(reports), tl.RBS(fusion="median")).rounds["estimate"].item()
    2.0
    """

    def __init__(self, fusion: str = "mean"):
        check_choice("fusion", fusion, FUSIONS)
        self.fusion = fusion

    def select(self, context: Context) -> Ints:
        return context.affordable(context.rng.permutation(context.available))

    def fuse(self, context: Context, reports: Reports) -> float:
        if self.fusion == "median":
            return float(np.median(reports.values))
        return reports.values.sum() / len(reports)
