"""Truth discovery that doubts a short record."""

import numpy as np
from scipy.special import chdtri

from tidy_lab.checks import check_number
from tidy_lab.framework.arrays import Floats
from tidy_lab.framework.fusion import weighted_mean
from tidy_lab.strategies.protocol import Context, Reports
from tidy_lab.strategies.truth_discovery import TruthDiscovery

LEAST_ALPHA = 1e-9  # below this, a newcomer's weight rounds to nothing


class CATD(TruthDiscovery):
    """Confidence-aware truth discovery. It needs no truth.

    A source's weight is χ²(α/2, its number of reports) / its sum of squared deviations: one over the upper confidence
    limit of its variance, so a short record counts for little. The estimate is the weighted mean. Deviations are in
    standard deviations of their question's reports, so that items of any scale count alike.

    The paper starts from a simple estimate and may iterate over the batch, as `discover` does. Online there is only
    the first step: deviations are from each question's median. Measured from the weighted mean, they let the
    heaviest source confirm itself, and many iterations can hand it all the weight. Every source starts with one
    imaginary report at the mean loss. The paper has no budget: here, sources never heard are asked first, and then
    those with the highest weights.

    Parameters
    ----------
    alpha : float
        The significance level α of the confidence interval.

    References
    ----------
    Q. Li, Y. Li, J. Gao, L. Su, B. Zhao, M. Demirbas, W. Fan and J. Han (2014). A confidence-aware approach for truth
    discovery on long-tail data. Proceedings of the VLDB Endowment 8(4).

    Examples
    --------
    >>> panel = tl.simulate(tl.Scenario.named("no_truth"))
    >>> tl.replay(panel, tl.CATD(), budget=20).mae() < tl.replay(panel, tl.RBS(), budget=20).mae()
    True
    """

    def __init__(self, alpha: float = 0.05):
        super().__init__()
        check_number("alpha", alpha, LEAST_ALPHA, 1)
        self.alpha = alpha

    def _yardstick(self, context: Context, reports: Reports) -> float:
        return float(np.median(reports.values))

    def _loss(self, deviations: Floats) -> Floats:
        return deviations**2

    def _weights(self, losses: Floats, counts: Floats) -> Floats:
        distinct = np.unique(counts)  # the quantile is slow, and many sources share a count
        lower_quantiles = chdtri(distinct, 1 - self.alpha / 2)
        return lower_quantiles[distinct.searchsorted(counts)] / losses

    def _estimate(self, values: Floats, weights: Floats) -> float:
        return weighted_mean(values, weights)
