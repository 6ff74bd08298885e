"""The recent rounds whose truth is known."""

from collections import deque
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tidy_lab.framework.arrays import Floats, Ints

FEWEST_ROUNDS, MOST_ROUNDS, MOST_REPORTS = 30, 300, 50_000
DECAY = 0.998  # a round's weight, against the next one's
_ENOUGH_OF_A_TYPE = 10  # with so many rounds of one type of query, the other types count half


class Judged(NamedTuple):
    """`previous` is the best guess, at the time, of the truth one round earlier."""

    query: Any
    sources: Ints
    errors: Floats
    truth: float
    previous: float


@dataclass(frozen=True)
class Evidence:
    """`weights`, `truths` and `previous` are by round. `rounds`, `members` and `errors` are by report.

    A report's member is the place of its source in `sources`, which ascend.
    """

    weights: Floats
    truths: Floats
    previous: Floats
    sources: Ints
    rounds: Ints
    members: Ints
    errors: Floats

    @cached_property
    def report_weights(self) -> Floats:
        return self.weights[self.rounds]

    @cached_property
    def judged(self) -> Floats:
        """By source: the weighted number of its reports."""
        return self.by_source(self.report_weights)

    @property
    def rounding(self) -> float:
        """An error up to this size is none."""
        return 1e-12 * np.abs(self.truths).max()

    def by_source(self, amounts: Floats) -> Floats:
        return np.bincount(self.members, amounts, len(self.sources)).astype(float, copy=False)


class Memory:
    def __init__(self) -> None:
        self._rounds: deque[Judged] = deque()
        self._n_reports = 0
        self.n_added = 0

    def add(self, judged: Judged) -> None:
        self._rounds.append(judged)
        self._n_reports += len(judged.sources)
        self.n_added += 1
        while len(self._rounds) > MOST_ROUNDS or (self._n_reports > MOST_REPORTS and len(self._rounds) > FEWEST_ROUNDS):
            self._n_reports -= len(self._rounds.popleft().sources)

    def evidence(self, query: Any) -> Evidence:
        """All that is remembered, weighted for one type of query. Other types count less, the more there is of it."""
        queries, sources, errors, truths, previous = zip(*self._rounds)
        same = np.array([other == query for other in queries])
        weights: Floats = np.power(DECAY, np.arange(len(same))[::-1])
        weights[~same] /= 1 + weights[same].sum() / _ENOUGH_OF_A_TYPE
        known, members = np.unique(np.concatenate(sources), return_inverse=True)
        rounds = np.repeat(np.arange(len(same)), list(map(len, sources)))
        return Evidence(weights, np.array(truths), np.array(previous), known, rounds, members, np.concatenate(errors))
