"""Equation 1 for a whole population: evidence of agreement, kept only for pairs that reported together."""

from typing import NamedTuple

import numpy as np
from numba import njit

from tidy_lab.framework.arrays import Floats, Ints
from tidy_lab.framework.evidence import beta_mean, within


class Pairs(NamedTuple):
    """One entry per pair of sources with evidence; `first` is the lower number."""

    first: Ints
    second: Ints
    agreed: Ints
    disagreed: Ints

    @property
    def agreement(self) -> Floats:
        """Equation 3 for every pair."""
        return beta_mean(self.agreed, self.disagreed)


class PairEvidence:
    """Notes each round as it comes, and counts agreements only when they are asked for."""

    def __init__(self) -> None:
        self._pairs = Pairs(*np.empty((4, 0), dtype=np.int64))
        self._rounds: list[tuple[Ints, Floats, float]] = []

    def add(self, sources: Ints, values: Floats, threshold: float) -> None:
        """Note one round's reports."""
        self._rounds.append((sources, values, threshold))

    def among(self, present: Ints) -> Pairs:
        """The evidence for pairs of these sources, given in ascending order. That of all others is dropped."""
        if not (self._rounds and len(present)):
            first, second = (_position(present, members) for members in self._pairs[:2])
            return Pairs(*(column[(first >= 0) & (second >= 0)] for column in self._pairs))
        sources, values, thresholds = zip(*self._rounds)
        rounds = np.repeat(np.arange(len(sources)), [len(members) for members in sources])
        members = _position(present, np.concatenate(sources))
        order = np.argsort(rounds * (len(present) + 1) + members, kind="stable")
        order = order[members[order] >= 0]
        first, second, agreed, disagreed = _count(
            members[order],
            np.concatenate(values)[order],
            rounds[order],
            np.array(thresholds, dtype=float),
            np.argsort(members[order], kind="stable"),
            (_position(present, self._pairs.first), _position(present, self._pairs.second), *self._pairs[2:]),
            len(present),
        )
        self._pairs, self._rounds = Pairs(present[first], present[second], agreed, disagreed), []
        return self._pairs


def _position(present: Ints, sources: Ints) -> Ints:
    """Where each source stands among those present, or −1."""
    positions = np.full(max(present.max(initial=0), sources.max(initial=0)) + 1, -1)
    positions[present] = np.arange(len(present))
    return positions[sources]


@njit(cache=True)
def _count(
    members: Ints, values: Floats, rounds: Ints, thresholds: Floats, by_member: Ints, earlier: tuple, n_present: int
) -> Ints:
    """Add new reports, sorted by round and member, to the earlier pairs: each source against those after it."""
    round_ends = np.searchsorted(rounds, np.arange(len(thresholds)), side="right")
    most = len(earlier[0]) + (round_ends[rounds] - np.arange(len(rounds))).sum()
    pairs = np.empty((4, min(most, n_present * n_present // 2)), dtype=np.int64)
    agreed, compared = np.zeros(n_present, np.int64), np.zeros(n_present, np.int64)
    n_pairs = next_earlier = next_report = 0
    for first in range(n_present):
        start = n_pairs
        while next_earlier < len(earlier[0]) and earlier[0][next_earlier] <= first:
            second = earlier[1][next_earlier]
            if earlier[0][next_earlier] == first and second >= 0:
                pairs[1, n_pairs] = second
                n_pairs += 1
                agreed[second] = earlier[2][next_earlier]
                compared[second] = agreed[second] + earlier[3][next_earlier]
            next_earlier += 1
        while next_report < len(members) and members[by_member[next_report]] == first:
            report = by_member[next_report]
            for other in range(report + 1, round_ends[rounds[report]]):
                second = members[other]
                if compared[second] == 0:
                    pairs[1, n_pairs] = second
                    n_pairs += 1
                compared[second] += 1
                agreed[second] += within(values[report], values[other], thresholds[rounds[report]])
            next_report += 1
        for pair in range(start, n_pairs):
            second = pairs[1, pair]
            pairs[0, pair], pairs[2, pair], pairs[3, pair] = first, agreed[second], compared[second] - agreed[second]
            agreed[second] = compared[second] = 0
    return pairs[:, :n_pairs].copy()
