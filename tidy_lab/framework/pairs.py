"""Equations 1 and 3 for a whole population. Evidence is kept only for pairs that reported together."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from tidy_lab.framework.arrays import Floats, Ints
from tidy_lab.framework.evidence import beta_mean, count_evidence, report_agreement

SOURCE_BITS = 32  # a pair's key holds both source numbers


class Pairs(NamedTuple):
    """One entry per pair of sources; `first` is the lower number."""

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
        self._pairs = Pairs(*np.empty((len(Pairs._fields), 0), dtype=np.int64))
        self._uncounted: list[tuple[Ints, Floats, float]] = []

    def add(self, sources: Ints, values: Floats, threshold: float) -> None:
        """Note one round's reports. The sources ascend."""
        if len(sources) > 1:
            self._uncounted.append((sources, values, threshold))

    def among(self, present: Ints) -> Pairs:
        """The evidence for pairs of these sources. That of all others is dropped."""
        staying = np.isin(self._pairs.first, present) & np.isin(self._pairs.second, present)
        earlier = Pairs(*(column[staying] for column in self._pairs))
        self._pairs = _summed([earlier, *self._count(present)])
        self._uncounted = []
        return self._pairs

    def _count(self, present: Ints) -> list[Pairs]:
        """Equation 1, at once for all the rounds in which the same sources were asked."""
        highest = max([present.max(initial=0), *(sources[-1] for sources, _, _ in self._uncounted)])
        is_present = np.zeros(highest + 1, dtype=bool)
        is_present[present] = True
        rounds_of = defaultdict(list)
        for sources, values, threshold in self._uncounted:
            kept = is_present[sources]
            rounds_of[tuple(sources[kept].tolist())].append((values[kept], [threshold]))
        return [_compare(np.array(sources), rounds) for sources, rounds in rounds_of.items() if len(sources) > 1]


def every_pair(n_sources: int) -> tuple[Ints, ...]:
    """The positions of the first and of the second member of every pair, in SciPy's condensed order."""
    positions = np.arange(n_sources)
    return np.less.outer(positions, positions).nonzero()


def pair_keys(first: Ints, second: Ints) -> Ints:
    return first << SOURCE_BITS | second


def _compare(sources: Ints, rounds: list[tuple[Floats, list[float]]]) -> Pairs:
    reports, thresholds = map(np.array, zip(*rounds))
    first, second = every_pair(len(sources))
    outcomes = report_agreement(reports.take(first, axis=1), reports.take(second, axis=1), thresholds)
    return Pairs(sources[first], sources[second], *count_evidence(outcomes))


def _summed(parts: list[Pairs]) -> Pairs:
    first, second, agreed, disagreed = map(np.concatenate, zip(*parts))
    keys = pair_keys(first, second)
    order = keys.argsort(kind="stable")
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    counts = (np.add.reduceat(count[order], starts) for count in (agreed, disagreed))
    return Pairs(first[order[starts]], second[order[starts]], *counts)
