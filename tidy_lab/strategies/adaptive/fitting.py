"""Learning the sources' traits from their errors: first how large these are, then what they follow."""

import numpy as np

from tidy_lab.framework.arrays import Floats
from tidy_lab.strategies.adaptive.memory import Evidence
from tidy_lab.strategies.adaptive.shrinkage import Trait, shrink

# Guesses at how much each trait varies: for all sources together, with features, and from source to source.
_SIZE_PRIOR, _LOADING_PRIOR = (1.0, 0.2, 0.2), (0.1, 0.15, 0.03)
_LEANING_PRIORS = ((0.1, 0.1, 0.1), (0.1, 0.1, 0.05), (0.1, 0.1, 0.05))
SIZE_PRECISION = 1.5  # what one error tells about the logarithm of a source's scale
MOST_ANCHORS = 8
_FEWEST_FOR_AN_ANCHOR = 5
_KEPT_BY_AN_ANCHOR = 0.1  # the share of its variance that stays its own


def wild_size(errors: Floats, rounding: float) -> float:
    """Twice the ninth decile of size, unless nearly all errors are 0, or over a tenth are absurd."""
    sizes = np.sort(np.abs(errors))
    inexact = sizes[sizes > rounding]
    small = inexact[len(inexact) // 4]
    return 2 * min(max(sizes[int(0.9 * (len(sizes) - 1))], small), 1e4 * small)


def tame(evidence: Evidence, cap: float) -> tuple[Floats, Floats, float]:
    """The capped errors, each round's calm (small if all erred widely), and a typical error's size."""
    errors, weights = evidence.errors.clip(-cap, cap), evidence.report_weights
    unit = weights @ np.abs(errors) / weights.sum()
    by_round = np.bincount(evidence.rounds, np.abs(errors)) / np.bincount(evidence.rounds)
    return errors, 2 / (1 + by_round / unit), unit


def fit_size(evidence: Evidence, sizes: Floats, profiles: Floats) -> Trait:
    """The logarithm of each source's mean size of error: a Gamma regression, by Fisher scoring."""
    counts, totals = evidence.judged, evidence.by_source(evidence.report_weights * sizes)
    start = np.log((totals + 0.5 * totals.sum() / counts.sum()) / (counts + 0.5))
    size = shrink(start, SIZE_PRECISION * counts, profiles, _SIZE_PRIOR)
    for _ in range(2):
        step = np.minimum(totals / counts * np.exp(-size.fitted) - 1, 2)
        size = shrink(size.fitted + step, SIZE_PRECISION * counts, profiles, _SIZE_PRIOR)
    return size


class Unexplained:
    """Errors, in units of their source's scale, from which one cause after another is taken out."""

    def __init__(self, evidence: Evidence, errors: Floats, profiles: Floats):
        self._evidence, self._rest, self._profiles = evidence, errors, profiles
        self._weights, self._counts = evidence.report_weights, evidence.judged

    def take_out_leanings(self, conditions: Floats) -> list[Trait]:
        """Bias, gain and lag. They overlap in the few rounds that a source has seen, so each is fitted twice."""
        causes = conditions[:, self._evidence.rounds]
        leanings = [self._take_out(cause, prior, self._weights) for cause, prior in zip(causes, _LEANING_PRIORS)]
        for index, (cause, prior) in enumerate(zip(causes, _LEANING_PRIORS)):
            self._rest += leanings[index].fitted[self._evidence.members] * cause
            leanings[index] = self._take_out(cause, prior, self._weights)
        return leanings

    def take_out_shared_errors(self) -> list[Trait]:
        """How far each source follows each anchor, one of the sources seen most. Unlike pairwise covariances, these
        loadings give a valid covariance however sparse the reports are."""
        anchors = np.argsort(-self._counts, kind="stable")[:MOST_ANCHORS]
        return [self._take_out_anchor(anchor) for anchor in anchors if self._counts[anchor] >= _FEWEST_FOR_AN_ANCHOR]

    def squares(self) -> Floats:
        """What is left, as each source's weighted sum of squares."""
        return self._evidence.by_source(self._weights * self._rest**2)

    def _take_out_anchor(self, anchor: int) -> Trait:
        rounds, is_own = self._evidence.rounds, self._evidence.members == anchor
        own_errors = self._rest[is_own]
        sd = np.sqrt((self._weights[is_own] @ own_errors**2 + 0.5) / self._counts[anchor])
        cause = np.zeros(len(self._evidence.weights))
        cause[rounds[is_own]] = own_errors / sd
        loading = self._take_out(cause[rounds], _LOADING_PRIOR, self._weights * ~is_own)
        loading.own[anchor] += np.sqrt(1 - _KEPT_BY_AN_ANCHOR) * sd - loading.fitted[anchor]
        self._rest[is_own] = np.sqrt(_KEPT_BY_AN_ANCHOR) * own_errors
        is_absent = np.bincount(rounds, is_own) == 0
        self._take_out_in_absence(loading.fitted[self._evidence.members] * is_absent[rounds])
        return loading

    def _take_out_in_absence(self, loadings: Floats) -> None:
        """Where an anchor was not asked, the others hint at its error, which the next anchor must not count again."""
        rounds = self._evidence.rounds
        weighted = loadings * ((self._counts + 2) / (self.squares() + 2))[self._evidence.members]
        hinted = np.bincount(rounds, weighted * self._rest) / (1 + np.bincount(rounds, weighted * loadings))
        self._rest -= loadings * hinted[rounds]

    def _take_out(self, cause: Floats, prior: tuple[float, float, float], weights: Floats) -> Trait:
        weighted = weights * cause
        precisions = self._evidence.by_source(weighted * cause) + 1e-12
        slopes = self._evidence.by_source(weighted * self._rest) / precisions
        trait = shrink(slopes, precisions, self._profiles, prior)
        self._rest -= trait.fitted[self._evidence.members] * cause
        return trait
