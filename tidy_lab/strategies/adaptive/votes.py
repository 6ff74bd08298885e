"""Yes-or-no questions, by naive Bayes on each source's hit rate and false-alarm rate (Dawid and Skene, 1979)."""

from typing import Any

import numpy as np

from tidy_lab.framework.arrays import Floats, Ints, grown
from tidy_lab.strategies.adaptive.constants import VOTE_PRIOR


class Votes:
    """How often each source gave each answer under each truth, on all yes-or-no items together."""

    def __init__(self) -> None:
        self._counts = np.zeros((0, 2, 2))  # by source, answer and truth
        self._truths: dict[Any, Floats] = {}  # by item: how many were no, and yes

    def make_room(self, n_sources: int) -> None:
        self._counts = grown(self._counts, n_sources)

    def prior(self, item: Any) -> float:
        """The log odds of yes before any answer."""
        no, yes = self._truths.get(item, np.zeros(2)) + sum(VOTE_PRIOR)
        return float(np.log(yes / no))

    def evidence(self, sources: Ints, answers: Floats) -> Floats:
        """What each answer adds to the log odds of yes."""
        right, wrong = VOTE_PRIOR
        counts = self._counts[sources] + [[right, wrong], [wrong, right]]
        given_no, given_yes = (counts[np.arange(len(sources)), answers.astype(int)] / counts.sum(axis=1)).T
        return np.log(given_yes / given_no)

    def learn(self, item: Any, sources: Ints, answers: Floats, chance: float) -> None:
        self._counts[sources, answers.astype(int)] += [1 - chance, chance]
        self._truths[item] = self._truths.get(item, np.zeros(2)) + [1 - chance, chance]
