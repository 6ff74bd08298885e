"""Whom to ask: one at a time, the source that adds most, for its cost, to those already chosen."""

import numpy as np
from numba import njit

from tidy_lab.framework.arrays import Floats, Ints
from tidy_lab.framework.sampling import BUDGET_SLACK


@njit(cache=True)
def choose(
    loadings: Floats, noise: Floats, hope: Floats, novelty: Floats, costs: Floats, budget: float
) -> tuple[Ints, Floats]:
    """The positions chosen, in order, and each source's gain: the share of the remaining variance it would remove.

    `loadings` and `noise` are as in `Beliefs`. Two things favour a little-known source: `hope` multiplies the
    precision that it adds, and `novelty` adds to its correlation with the truth, so that even a seeming copy is tried.
    """
    covariance = np.eye(loadings.shape[1])  # of the causes, given the reports chosen so far
    with_truth, variance = loadings[:, 0].copy(), (loadings**2).sum(axis=1) + noise**2
    cosh, sinh = np.cosh(novelty), np.sinh(novelty)
    gains, waiting = np.zeros(len(noise)), np.ones(len(noise), dtype=np.bool_)
    chosen, n_chosen, left = np.empty(len(noise), dtype=np.int64), 0, budget * BUDGET_SLACK
    while True:
        best, best_score = -1, -1.0
        for source in range(len(noise)):
            if waiting[source] and costs[source] <= left:
                gain = gains[source] = min(with_truth[source] ** 2 / (variance[source] * covariance[0, 0]), 1 - 1e-12)
                # Novelty is added to Fisher's z of the correlation, and sinh²(z) is the precision gained.
                score = (np.sqrt(gain) * cosh[source] + sinh[source]) ** 2 / (1 - gain) * hope[source] / costs[source]
                if score > best_score:
                    best, best_score = source, score
        if best < 0:
            return chosen[:n_chosen], gains
        chosen[n_chosen], waiting[best] = best, False
        n_chosen, left = n_chosen + 1, left - costs[best]
        learnt = covariance @ loadings[best] / np.sqrt(variance[best])
        explained = loadings @ learnt
        covariance -= np.outer(learnt, learnt)
        covariance[0, 0] = max(covariance[0, 0], 1e-14)
        with_truth -= explained * learnt[0]
        variance = np.maximum(variance - explained**2, noise**2)
