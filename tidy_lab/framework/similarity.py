"""Section 3.2: a similarity metric, learnt from the distances between features and the agreement between sources."""

from dataclasses import dataclass

import numpy as np

from tidy_lab.framework.arrays import Bools, Floats, Ints
from tidy_lab.framework.features import Features
from tidy_lab.framework.model_tree.tree import ModelTree, fit_tree
from tidy_lab.framework.pairs import every_pair


def feature_distances(features: Features, first: Ints, second: Ints) -> Floats:
    """How far apart pairs of sources are: the difference of numbers, 0 or 1 for categories, NaN if either is missing.

    Parameters
    ----------
    features : Features
        All sources' features.
    first, second : ndarray of int
        The two source numbers of each pair.

    Returns
    -------
    ndarray
        A row per pair and a column per feature.

    Examples
    --------
    >>> features = tl.framework.Features.from_table(pd.DataFrame({"owner": ["farm", "club"], "battery": [80, 12]}))
    >>> tl.framework.feature_distances(features, [0], [1])
    array([[ 1., 68.]])
    """
    values = features.values
    return _distances(values.take(first, axis=0), values.take(second, axis=0), features.categorical)


@dataclass(frozen=True)
class SimilarityMetric:
    """Definition 6: call it on rows of feature distances to get similarities, from 0 to 1.

    Parameters
    ----------
    tree : ModelTree
        Predicts agreement. It can predict outside [0, 1], so its predictions are clipped.

    Examples
    --------
    >>> distances = np.linspace(0, 1, 50)[:, None]
    >>> metric = tl.framework.learn_metric(distances, agreement=1 - distances[:, 0])
    >>> metric([[4.0]])
    array([0.])
    """

    tree: ModelTree

    def __call__(self, distances: Floats) -> Floats:
        return np.minimum(np.maximum(self.tree.predict(distances), 0.0), 1.0)

    def among(self, features: Features) -> Floats:
        """The similarity of every pair, in the order of `numpy.triu_indices`, which SciPy calls condensed.

        Parameters
        ----------
        features : Features
            The sources to compare with each other.
        """
        return self(feature_distances(features, *every_pair(len(features))))

    def between(self, some: Features, others: Features) -> Floats:
        """A matrix of similarities.

        Parameters
        ----------
        some, others : Features
            The sources of its rows, and of its columns.
        """
        rows = some.values.repeat(len(others), axis=0)
        columns = others.values[None].repeat(len(some), axis=0).reshape(rows.shape)
        return self(_distances(rows, columns, some.categorical)).reshape(len(some), len(others))


def learn_metric(distances: Floats, agreement: Floats) -> SimilarityMetric:
    """Definition 10: fit a model tree that predicts a pair's agreement from its feature distances.

    Parameters
    ----------
    distances : ndarray
        A row per pair, from `feature_distances`.
    agreement : ndarray
        Each pair's agreement σ.

    Examples
    --------
    >>> distances = np.linspace(0, 1, 50)[:, None]
    >>> tl.framework.learn_metric(distances, agreement=1 - distances[:, 0])([[0.25]]).round(2)
    array([0.75])
    """
    return SimilarityMetric(fit_tree(distances, agreement))


def _distances(first: Floats, second: Floats, categorical: Bools) -> Floats:
    distances = abs(first - second)
    for feature in categorical.nonzero()[0]:
        distances[:, feature] = np.sign(distances[:, feature])
    return distances
