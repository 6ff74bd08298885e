"""What an engineer would try first: calibrate each source, ask the most precise, and weigh them by precision."""

from typing import Any

import numpy as np

from tidy_lab.framework.arrays import Ints
from tidy_lab.strategies.calibration import TINY, Calibration, inverse_variance
from tidy_lab.strategies.protocol import Context, Reports, Strategy


class Calibrated(Strategy):
    """A robust line for each source and item, with inverse-variance weights and optimistic selection.

    It asks the sources with the most precision for their cost, taking each spread to be smaller by the factor
    exp(-1 / √(n + 1)) after n judged reports. Until a truth comes, it takes the mean of a random few.

    References
    ----------
    Bates and Granger (1969), "The combination of forecasts", Operational Research Quarterly 20.

    Examples
    --------
    >>> panel = tl.simulate(tl.Scenario.named("drifting_bias", rounds=60))
    >>> tl.replay(panel, tl.Calibrated()).mae(skip=30) < tl.replay(panel, tl.RBS()).mae(skip=30)
    True
    """

    def __init__(self) -> None:
        self.calibrations: dict[Any, Calibration] = {}

    def begin_round(self, context: Context) -> None:
        if context.item not in self.calibrations:
            self.calibrations[context.item] = Calibration()
        self.calibrations[context.item].make_room(context.n_sources)

    def select(self, context: Context) -> Ints:
        calibration = self.calibrations[context.item]
        sources = context.available
        optimism = 1 / np.sqrt(calibration.count[sources] + 1)
        log_spread = np.log(calibration.spread(sources) + TINY) - optimism
        return context.best(-2 * log_spread - np.log(context.costs[sources]))

    def fuse(self, context: Context, reports: Reports) -> float:
        calibration = self.calibrations[context.item]
        weights = inverse_variance(calibration.spread(reports.sources))
        return float(weights @ calibration.correct(reports.sources, reports.values))

    def learn(self, context: Context, reports: Reports, truth: float) -> None:
        self.calibrations[context.item].learn(reports.sources, reports.values, truth)
