"""Section 3.3: the diversity structure, which sorts sources into groups that tend to say the same."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from scipy.cluster import hierarchy

from tidy_lab.checks import check_number
from tidy_lab.framework.arrays import Floats, Ints
from tidy_lab.framework.features import Features
from tidy_lab.framework.similarity import SimilarityMetric

LINKAGES = ("average", "single", "complete")
_NEWCOMERS_AT_ONCE = 128


def link_sources(similarity: Floats, linkage: str = "average") -> Floats:
    """Merge the two most similar groups until one is left. Takes condensed similarities; gives SciPy's linkage."""
    return hierarchy.linkage(1 - np.asarray(similarity), linkage) if len(similarity) else np.empty((0, 4))


def cut_groups(merges: Floats, psi: float) -> Ints:
    """Each source's group, from 0, when merging stops below similarity ψ. ψ = 1 gives singletons, ψ = 0 one group."""
    check_number("psi", psi, 0, 1)
    if psi == 1 or not len(merges):
        return np.arange(len(merges) + 1)
    return hierarchy.fcluster(merges, 1 - psi + 1e-12, criterion="distance").astype(np.int64) - 1


@dataclass(frozen=True)
class DiversityStructure:
    """Definition 7: the sources that were clustered, their groups, and the metric that places any other source."""

    metric: SimilarityMetric
    members: Ints
    features: Features
    merges: Floats
    groups: Ints

    def place(self, newcomers: Features, tie_breaker: float = 0.0) -> Ints:
        """Section 3.4: the group with the highest mean similarity to each newcomer. `tie_breaker` is in [0, 1)."""
        if len(newcomers) > _NEWCOMERS_AT_ONCE:
            half = len(newcomers) // 2
            return np.append(self.place(newcomers[:half], tie_breaker), self.place(newcomers[half:], tie_breaker))
        return _most_similar(self.metric.between(newcomers, self.features), self.groups, tie_breaker)


def form_structure(
    metric: SimilarityMetric, features: Features, members: Ints, psi: float, linkage: str = "average"
) -> DiversityStructure:
    """The paper's Δ: cluster these sources by their predicted similarity, and cut at ψ."""
    merges = link_sources(metric.among(features[members]), linkage)
    return DiversityStructure(metric, members, features[members], merges, cut_groups(merges, psi))


@njit(cache=True)
def _most_similar(similarity: Floats, groups: Ints, tie_breaker: float) -> Ints:
    sizes = np.bincount(groups)
    chosen = np.empty(len(similarity), dtype=np.int64)
    for newcomer in range(len(similarity)):
        means = np.zeros(len(sizes))
        for member in range(len(groups)):
            means[groups[member]] += similarity[newcomer, member]
        means /= sizes
        best = np.flatnonzero(means >= means.max() - 1e-12)
        chosen[newcomer] = best[(int(tie_breaker * len(best)) + newcomer) % len(best)]
    return chosen
