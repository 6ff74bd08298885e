"""Truth discovery: weigh the sources by their distance from the estimates, and estimate with those weights."""

from abc import abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from tidy_lab.checks import check_count
from tidy_lab.framework.arrays import Floats, Ints, grown
from tidy_lab.strategies.protocol import Context, Reports, Strategy

LOSS_DECIMALS = 8  # so that losses which are equal on paper tie in any units
LEAST_LOSS = 1e-12  # keeps the weight of a source that never deviates finite


class TruthDiscovery(Strategy):
    """What CRH and CATD share. Neither ever sees a truth."""

    def __init__(self) -> None:
        self.losses = np.zeros(0)
        self.counts = np.zeros(0)
        self.heard = np.zeros(0, dtype=bool)

    @abstractmethod
    def _loss(self, deviations: Floats) -> Floats:
        """What reports are charged for these deviations, which are in standard deviations of their question."""

    @abstractmethod
    def _weights(self, losses: Floats, counts: Floats) -> Floats:
        """Each source's weight, from the sum and the number of its losses."""

    @abstractmethod
    def _estimate(self, values: Floats, weights: Floats) -> float:
        """The estimate from one question's reports."""

    def discover(self, reports: ArrayLike, iterations: int = 100) -> tuple[Floats, Floats]:
        """The published method, on one batch: from the medians, update weights and estimates in turn.

        Parameters
        ----------
        reports : array of questions × sources
            NaN where a source is silent, as in `panel.report_matrix()`.
        iterations : int
            The most updates. They end sooner if the weights settle.

        Returns
        -------
        estimates, weights : arrays
            By question and by source. A question without reports gets NaN, and a source without any gets 0.

        Examples
        --------
        >>> estimates, weights = tl.CRH().discover([[20, 21, 30], [10, 9, 2], [15, 16, 18]])
        >>> int(weights.argmin())
        2
        """
        check_count("iterations", iterations)
        matrix = np.asarray(reports, dtype=float)
        if matrix.ndim != 2 or np.isinf(matrix).any() or np.isnan(matrix).all():
            raise ValueError("reports must be a table of finite numbers, with a row per question and NaN for silence.")
        given = ~np.isnan(matrix)
        counts = given.sum(axis=0)
        heard = counts > 0
        answered = np.flatnonzero(given.any(axis=1))
        estimates = np.full(len(matrix), np.nan)
        estimates[answered] = np.nanmedian(matrix[answered], axis=1)
        weights = np.zeros(len(counts))
        for _ in range(iterations):
            losses = np.full(len(counts), LEAST_LOSS)
            for row in answered:
                losses[given[row]] += self._charge(matrix[row, given[row]], estimates[row])
            previous = weights.copy()
            weights[heard] = self._weights(losses[heard], counts[heard])
            for row in answered:
                estimates[row] = self._estimate(matrix[row, given[row]], weights[given[row]])
            if np.allclose(weights, previous):
                break
        return estimates, weights

    def begin_round(self, context: Context) -> None:
        self.losses = grown(self.losses, context.n_sources)
        self.counts = grown(self.counts, context.n_sources)
        self.heard = grown(self.heard, context.n_sources)

    def select(self, context: Context) -> Ints:
        weights = self._weights_so_far(context.n_sources)[context.available]
        return context.best(np.where(self.heard[context.available], weights, np.inf))

    def fuse(self, context: Context, reports: Reports) -> float:
        return self._estimate(reports.values, self._weights_so_far(context.n_sources)[reports.sources])

    def end_round(self, context: Context, reports: Reports) -> None:
        self.heard[reports.sources] = True
        if len(reports) > 1:  # a lone report cannot deviate
            self.losses[reports.sources] += self._charge(reports.values, self._yardstick(context, reports))
            self.counts[reports.sources] += 1

    def _yardstick(self, context: Context, reports: Reports) -> float:
        """What a question's reports are measured against."""
        return context.estimate

    def _charge(self, values: Floats, estimate: float) -> Floats:
        if values.min() == values.max():
            return np.zeros(len(values))
        return self._loss((values - estimate) / values.std()).round(LOSS_DECIMALS)

    def _weights_so_far(self, n_sources: int) -> Floats:
        """With one imaginary report at the mean loss, so that a single lucky report does not take all the weight."""
        losses = self.losses[:n_sources]
        counts = self.counts[:n_sources]
        mean_loss = max(losses.sum() / max(counts.sum(), 1), LEAST_LOSS)
        return self._weights(losses + mean_loss, counts + 1)
