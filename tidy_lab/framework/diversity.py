"""Section 3.3: the diversity structure, which sorts sources into groups that tend to say the same."""

from dataclasses import dataclass

import numpy as np

from tidy_lab.checks import check_number
from tidy_lab.framework.arrays import Floats, Ints
from tidy_lab.framework.features import Features
from tidy_lab.framework.similarity import SimilarityMetric

LINKAGES = ("average", "single", "complete")
ROUNDING = 1e-12  # similarities this close are equal
NEWCOMERS_AT_ONCE = 128  # so that their distances to all members fit the processor's cache


def link_sources(similarity: Floats, linkage: str = "average") -> Floats:
    """Merge the two most similar groups, again and again, until one is left.

    Parameters
    ----------
    similarity : array_like
        The similarity of every pair, in the order of `numpy.triu_indices`.
    linkage : {"average", "single", "complete"}
        The similarity of two groups is the mean, the highest or the lowest between their members.

    Returns
    -------
    ndarray
        SciPy's linkage matrix. Each row is a merge: two groups, 1 − their similarity, and the new size.

    Examples
    --------
    >>> tl.framework.link_sources([0.9, 0.2, 0.6])
    array([[0. , 1. , 0.1, 2. ],
           [2. , 3. , 0.6, 3. ]])
    """
    from scipy.cluster import hierarchy  # slow to import, and only DBS needs it

    return hierarchy.linkage(1 - np.asarray(similarity), linkage) if len(similarity) else np.empty((0, 4))


def cut_groups(merges: Floats, psi: float) -> Ints:
    """Each source's group, numbered from 0, when merging stops below a similarity of ψ.

    Parameters
    ----------
    merges : ndarray
        From `link_sources`.
    psi : float
        From 0, which gives one group, to 1, which leaves every source alone.

    Examples
    --------
    >>> tl.framework.cut_groups(tl.framework.link_sources([0.9, 0.2, 0.6]), psi=0.5)
    array([0, 0, 1])
    """
    from scipy.cluster import hierarchy

    check_number("psi", psi, 0, 1)
    if psi == 1 or not len(merges):
        return np.arange(len(merges) + 1)
    return hierarchy.fcluster(merges, 1 - psi + ROUNDING, criterion="distance").astype(np.int64) - 1


@dataclass(frozen=True)
class DiversityStructure:
    """Definition 7: the sources that were clustered, their groups, and the metric that places any other source.

    Parameters
    ----------
    metric : SimilarityMetric
        The metric that formed the groups.
    members : ndarray of int
        The numbers of the clustered sources.
    features : Features
        Their features.
    merges : ndarray
        The dendrogram, from `link_sources`.
    groups : ndarray of int
        Each member's group.

    Examples
    --------
    >>> run = tl.replay(tl.weather_station(), tl.DBS(agreement_threshold=0.1), warmup=30)
    >>> len(run.strategy.model().structure.members)
    20
    """

    metric: SimilarityMetric
    members: Ints
    features: Features
    merges: Floats
    groups: Ints

    def place(self, newcomers: Features, tie_breaker: float = 0.0) -> Ints:
        """Section 3.4: for each newcomer, the group whose members are most similar to it on average.

        Parameters
        ----------
        newcomers : Features
            The sources to place.
        tie_breaker : float
            From 0 up to 1. Newcomers take tied groups in turn, and this says where the turns start.
        """
        if len(newcomers) > NEWCOMERS_AT_ONCE:
            half = len(newcomers) // 2
            return np.append(self.place(newcomers[:half], tie_breaker), self.place(newcomers[half:], tie_breaker))
        sizes = np.bincount(self.groups)
        membership = self.groups[:, None] == np.arange(len(sizes))
        similarity = self.metric.between(newcomers, self.features) @ membership / sizes
        is_best = similarity >= similarity.max(axis=1, keepdims=True) - ROUNDING
        best_so_far = is_best.cumsum(axis=1)
        n_best = best_so_far[:, -1]
        turn = ((tie_breaker * n_best).astype(int) + np.arange(len(newcomers))) % n_best
        return (best_so_far > turn[:, None]).argmax(axis=1)


def form_structure(
    metric: SimilarityMetric, features: Features, members: Ints, psi: float, linkage: str = "average"
) -> DiversityStructure:
    """The paper's Δ: cluster sources by their predicted similarity, and cut at ψ.

    Parameters
    ----------
    metric : SimilarityMetric
        From `learn_metric`.
    features : Features
        All sources' features.
    members : ndarray of int
        The numbers of the sources to cluster.
    psi : float
        Groups merge while their similarity is at least this.
    linkage : {"average", "single", "complete"}
        As in `link_sources`.

    Examples
    --------
    >>> distances = np.linspace(0, 1, 50)[:, None]
    >>> metric = tl.framework.learn_metric(distances, agreement=1 - distances[:, 0])
    >>> features = tl.framework.Features.from_table(pd.DataFrame({"height": [0.0, 0.1, 1.0]}))
    >>> tl.framework.form_structure(metric, features, np.arange(3), psi=0.5).groups
    array([0, 0, 1])
    """
    merges = link_sources(metric.among(features[members]), linkage)
    return DiversityStructure(metric, members, features[members], merges, cut_groups(merges, psi))
