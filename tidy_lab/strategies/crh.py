"""Truth discovery by a weighted median."""

import numpy as np

from tidy_lab.framework.arrays import Floats
from tidy_lab.strategies.truth_discovery import TruthDiscovery

TIE = 1e-9  # sums of weights that differ by this share are equal but for rounding


class CRH(TruthDiscovery):
    """Conflict resolution on heterogeneous data, with the paper's normalised absolute loss. It needs no truth.

    A report's loss is its distance from the estimate, over the standard deviation of its question's reports. A
    source's weight is −log(its mean loss / the sum of all mean losses), and the estimate is the weighted median.

    The paper iterates over a whole batch, as `discover` does. Online, each question is estimated once, with the
    weights so far, and its losses are never revised. Every source starts with one imaginary report at the mean loss.
    The paper has no budget: here, sources never heard are asked first, and then those with the highest weights.

    References
    ----------
    Q. Li, Y. Li, J. Gao, B. Zhao, W. Fan and J. Han (2014). Resolving conflicts in heterogeneous data by truth
    discovery and source reliability estimation. SIGMOD.

    Examples
    --------
    >>> panel = tl.simulate(tl.Scenario.named("no_truth"))
    >>> tl.replay(panel, tl.CRH()).mae() < tl.replay(panel, tl.RBS()).mae()
    True
    """

    def _loss(self, deviations: Floats) -> Floats:
        return np.abs(deviations)

    def _weights(self, losses: Floats, counts: Floats) -> Floats:
        mean_losses = losses / counts
        return -np.log(mean_losses / mean_losses.sum())

    def _estimate(self, values: Floats, weights: Floats) -> float:
        """The weighted median. Where the weights split evenly, it is midway between two reports."""
        order = values.argsort()
        below = weights[order].cumsum()
        half = below[-1] / 2
        lower, upper = values[order[below.searchsorted([half * (1 - TIE), half * (1 + TIE)])]]
        return float(lower + upper) / 2
