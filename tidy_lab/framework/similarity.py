"""Section 3.2: a similarity metric, learnt from the distances between features and the agreement between sources."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from tidy_lab.framework.arrays import Bools, Floats, Ints
from tidy_lab.framework.features import Features
from tidy_lab.framework.model_tree.tree import ModelTree, fit_tree


def feature_distances(features: Features, first: Ints, second: Ints) -> Floats:
    """One row per pair: the absolute difference of numbers, 0 or 1 for categories, NaN where either is missing."""
    return _pair_distances(features.values[first], features.values[second], features.categorical)


@dataclass(frozen=True)
class SimilarityMetric:
    """Definition 6. A model tree can predict outside [0, 1], so its predictions are clipped."""

    tree: ModelTree

    def __call__(self, distances: Floats) -> Floats:
        return _clipped(self.tree.predict(distances))

    def among(self, features: Features) -> Floats:
        """The similarity of every pair, in the order of `numpy.triu_indices`, which SciPy calls condensed."""
        return self(feature_distances(features, *np.triu_indices(len(features), k=1)))

    def between(self, some: Features, others: Features) -> Floats:
        """A matrix with a row for each of `some` and a column for each of `others`."""
        return self(_cross_distances(some.values, others.values, some.categorical)).reshape(len(some), len(others))


def learn_metric(distances: Floats, agreement: Floats) -> SimilarityMetric:
    """Definition 10: fit a model tree that predicts a pair's agreement from its feature distances."""
    return SimilarityMetric(fit_tree(distances, agreement))


@njit(cache=True, inline="always")
def _distance(first: float, second: float, categorical: bool) -> float:
    difference = abs(first - second)
    return 1.0 if categorical and difference > 0 else difference


@njit(cache=True)
def _pair_distances(first: Floats, second: Floats, categorical: Bools) -> Floats:
    distances = np.empty(first.shape)
    for pair in range(len(first)):
        for feature in range(len(categorical)):
            distances[pair, feature] = _distance(first[pair, feature], second[pair, feature], categorical[feature])
    return distances


@njit(cache=True)
def _cross_distances(some: Floats, others: Floats, categorical: Bools) -> Floats:
    distances = np.empty((len(some) * len(others), len(categorical)))
    for one in range(len(some)):
        for other in range(len(others)):
            for feature in range(len(categorical)):
                distance = _distance(some[one, feature], others[other, feature], categorical[feature])
                distances[one * len(others) + other, feature] = distance
    return distances


@njit(cache=True)
def _clipped(similarity: Floats) -> Floats:
    return np.minimum(np.maximum(similarity, 0.0), 1.0)
