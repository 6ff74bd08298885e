"""Noisy estimates of one trait, such as a bias, pulled toward what is usual for all sources and for lookalikes."""

from typing import NamedTuple

import numpy as np
from numba import njit

from tidy_lab.framework.arrays import Floats

_PRIOR_WEIGHT = 2.0  # in sources


class Trait(NamedTuple):
    """A source's trait is `profile @ shared + own`, with its profile from `Likeness`."""

    shared: Floats
    own: Floats
    fitted: Floats
    shared_covariance: Floats
    own_variance: float

    def standard_error(self, profiles: Floats, precisions: Floats) -> Floats:
        unsure = 1 / (1 + self.own_variance * precisions)
        return np.sqrt(unsure * self.own_variance + unsure**2 * np.vecdot(profiles @ self.shared_covariance, profiles))


@njit(cache=True)
def shrink(estimates: Floats, precisions: Floats, profiles: Floats, prior: tuple[float, float, float]) -> Trait:
    """Empirical Bayes: the data decide how far a trait varies with features, and how far from source to source.

    `prior` guesses the variances of the part common to all, the features' part and a source's own part.
    """
    common_variance, feature_variance, own_variance = prior
    size = profiles.shape[1]
    for _ in range(3):
        weighted = (profiles * (precisions / (own_variance * precisions + 1)).reshape(-1, 1)).T
        information = weighted @ profiles
        information[0, 0] += 1 / common_variance
        for index in range(1, size):
            information[index, index] += 1 / feature_variance
        covariance = np.linalg.inv(information)
        shared = covariance @ (weighted @ estimates)
        expected = profiles @ shared
        believed = own_variance * precisions / (own_variance * precisions + 1)
        own = believed * (estimates - expected)
        # MacKay's update: a variance is the sum of squared effects over the number of effects that the data determine.
        determined = size - 1 - np.diag(covariance)[1:].sum() / feature_variance
        feature_variance = ((shared[1:] ** 2).sum() + _PRIOR_WEIGHT * prior[1]) / (determined + _PRIOR_WEIGHT)
        own_variance = ((own**2).sum() + _PRIOR_WEIGHT * prior[2]) / (believed.sum() + _PRIOR_WEIGHT)
    return Trait(shared, own, expected + own, covariance.astype(np.float64), own_variance)
