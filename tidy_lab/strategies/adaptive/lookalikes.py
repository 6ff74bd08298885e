"""Soft groups of sources with like features, so that a newcomer can be judged by its kind."""

import numpy as np

from tidy_lab.framework.arrays import Floats, Ints, grown
from tidy_lab.framework.features import Features
from tidy_lab.strategies.adaptive.constants import GROUP_RADIUS, MOST_GROUPS, OTHER_CATEGORY
from tidy_lab.strategies.protocol import Context


class Lookalikes:
    """Each group forms around one source, its landmark. `membership` has a row for each source, which sums to 1."""

    def __init__(self, most_groups: int):
        self.membership = np.zeros((0, MOST_GROUPS))
        self._most_groups = most_groups
        self._landmarks = [0]
        self._units = np.zeros(0)
        self._surveyed = 0

    def meet(self, context: Context) -> None:
        features = context.features
        newcomers = context.arrivals
        self.membership = grown(self.membership, context.n_sources)
        if context.n_sources > 2 * self._surveyed or len(self._units) != len(features.names):
            self._survey(features)
            newcomers = context.present
        if len(newcomers):
            distances = self._distances(features, newcomers, self._landmarks)
            closeness = np.exp((distances.min(axis=1, keepdims=True) - distances) / GROUP_RADIUS)
            self.membership[newcomers, : len(self._landmarks)] = closeness / closeness.sum(axis=1, keepdims=True)

    def _survey(self, features: Features) -> None:
        """Add landmarks by farthest-point sampling. The old ones stay, and with them what their groups have taught."""
        self._surveyed = len(features)
        self._units = np.ma.masked_invalid(features.values).std(axis=0).filled(0)
        everyone = np.arange(len(features))
        while len(self._landmarks) < self._most_groups and len(everyone):
            nearest = self._distances(features, everyone, self._landmarks).min(axis=1)
            if nearest.max() < GROUP_RADIUS:
                break
            self._landmarks.append(int(nearest.argmax()))

    def _distances(self, features: Features, sources: Ints, landmarks: list[int]) -> Floats:
        total = np.zeros((len(sources), len(landmarks)))
        varying = np.flatnonzero(self._units)
        for feature in varying:
            ours = features.values[sources, feature, None]
            theirs = features.values[landmarks, feature]
            steps = (ours - theirs) / self._units[feature]
            squares = OTHER_CATEGORY * (steps != 0) if features.categorical[feature] else steps**2
            total += np.where(np.isnan(steps), np.isnan(ours) != np.isnan(theirs), squares)
        return total / max(len(varying), 1)
