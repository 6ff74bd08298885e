"""The error model: how large each source's errors are, how they lean, and which sources err together."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from tidy_lab.framework.arrays import Floats, Ints
from tidy_lab.framework.features import Features
from tidy_lab.strategies.adaptive.experience import Experience
from tidy_lab.strategies.adaptive.fitting import SIZE_PRECISION, Unexplained, fit_size, tame, wild_size
from tidy_lab.strategies.adaptive.forecast import Forecast
from tidy_lab.strategies.adaptive.likeness import Likeness
from tidy_lab.strategies.adaptive.memory import Evidence
from tidy_lab.strategies.adaptive.shrinkage import Trait

_SD_PER_MEAN_SIZE = 1.25  # of a normal distribution
_LOOKALIKE_CORRELATION = 0.15  # assumed of what the anchors leave unexplained
_BIAS_RISK = 0.1  # a bias may change, so this share of its square counts as noise
_MOST_STRANGERS = 64  # who may become landmarks without having been judged
_N_QUANTILES = 26


class Beliefs(NamedTuple):
    """By source, `report = expected + loadings @ causes + noise × luck`, where causes and luck are standard normal.

    The first cause is how far the truth lies from its forecast. The others are errors that sources share.
    """

    expected: Floats
    loadings: Floats
    noise: Floats
    bias: Floats
    spread: Floats  # of the error, shared or not, that no correction removes
    judged: Floats  # the weighted number of its reports in memory
    doubt: Floats  # the standard error of the logarithm of its scale
    least_variance: Floats  # what is left of spread² if its scale proves to be 0

    def seen_spread(self) -> Floats:
        """The spread without its allowances for what has not happened yet."""
        return np.sqrt(self.spread**2 - self.least_variance - _BIAS_RISK * self.bias**2)

    def hope(self, newness: Floats) -> Floats:
        """How many times as precise a source may prove. `newness` falls from 1 as a source is tried."""
        at_best = np.exp(-(0.6 + 1.2 * self.doubt * np.sqrt(self.judged + 1)) * newness)
        return 1 / (at_best + (1 - at_best) * self.least_variance / self.spread**2)


class ErrorModel:
    """Fitted to the evidence, it has beliefs about every source, even one that was never asked."""

    def __init__(self, evidence: Evidence, features: Features, available: Ints, without: Collection[str] = ()):
        self._sources = evidence.sources
        self._correlation = 0.0 if "covariance" in without else _LOOKALIKE_CORRELATION
        judged = evidence.judged
        strangers = available[:: len(available) // _MOST_STRANGERS + 1]
        importance = np.concatenate([1 + np.sqrt(judged), np.ones(len(strangers))])
        candidates = np.concatenate([self._sources, strangers])
        self._likeness = Likeness(features, candidates[:1] if "features" in without else candidates, importance)
        profiles = self._likeness.profiles(features, self._sources)

        wild = wild_size(evidence.errors, evidence.rounding)
        errors, calm, self.unit = tame(evidence, wild)
        self.forecast = Forecast(evidence.truths, evidence.previous, evidence.weights * calm, self.unit)
        margin = 2 * self.forecast.spread + wild
        self.experience = Experience(evidence.truths.min() - margin, evidence.truths.max() + margin, wild)
        errors *= calm[evidence.rounds] / self.unit
        self._size = fit_size(evidence, np.abs(errors), profiles)
        errors /= _SD_PER_MEAN_SIZE * np.exp(self._size.fitted)[evidence.members]
        rest = Unexplained(evidence, errors.clip(-8, 8), profiles)
        conditions = self.forecast.conditions(evidence.truths, evidence.previous) * calm
        traits: list[Trait] = [self._size, *rest.take_out_leanings(conditions * ("bias" not in without))]
        traits += [] if "covariance" in without else rest.take_out_shared_errors()

        self._shared = np.array([trait.shared for trait in traits]).T
        self._own = np.zeros((len(judged) + 1, len(traits) + 2))  # the last row is for strangers
        self._own[:-1] = np.array([judged, rest.squares(), *(trait.own for trait in traits)]).T
        places = np.linspace(0, len(errors) - 1, min(max(len(errors), 3), _N_QUANTILES)).astype(int)
        self.usual_errors = np.sort(evidence.errors)[places]

    def beliefs(self, features: Features, sources: Ints, previous: float) -> Beliefs:
        profiles = self._likeness.profiles(features, sources)
        places = self._sources.searchsorted(sources)
        places[self._sources.take(places, mode="clip") != sources] = -1
        own = self._own[places]
        judged, squares, traits = own[:, 0], own[:, 1], profiles @ self._shared + own[:, 2:]
        scale, leanings, shared = _SD_PER_MEAN_SIZE * self.unit * np.exp(traits[:, 0]), traits[:, 1:4], traits[:, 4:]

        implied = np.maximum(1 - np.vecdot(traits[:, 1:], traits[:, 1:]), 0.2)
        caution = 12 / (1 + judged / 30)  # in reports: a short record is not believed to explain everything
        variance = scale**2 * ((squares + caution * implied) / (judged + caution) + _BIAS_RISK * leanings[:, 0] ** 2)
        least_variance = 2 * self.unit**2 / (judged + 10)  # even a flawless source may err next time
        variance += least_variance
        alike = np.sqrt(self._correlation * variance)[:, None] * profiles[:, 1:]
        noise = np.sqrt(variance - np.minimum(np.vecdot(alike, alike), self._correlation * variance))

        centre, step = self.forecast.expected(previous), self.forecast.spread
        conditions = self.forecast.conditions(np.array([centre, centre + step]), previous)
        at_centre, a_step_up = scale * (leanings @ conditions).T
        loadings = np.hstack([(step + a_step_up - at_centre)[:, None], scale[:, None] * shared, alike])
        spread = np.sqrt(variance + scale**2 * np.vecdot(shared, shared))
        doubt = self._size.standard_error(profiles, SIZE_PRECISION * judged)
        return Beliefs(
            centre + at_centre, loadings, noise, scale * leanings[:, 0], spread, judged, doubt, least_variance
        )
