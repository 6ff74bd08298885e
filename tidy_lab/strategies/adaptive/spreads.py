"""How large each source's errors are, beside those of a typical source on the same questions."""

import numpy as np

from tidy_lab.framework.arrays import Floats, Ints, grown
from tidy_lab.strategies.adaptive.constants import FADE, GROUP_FADE, GROUP_PRIOR, MOST_GROUPS, SOURCE_PRIOR, TOPIC_PRIOR

# A record has three columns: the summed misses of raw reports, of corrected ones, and of a typical source.
MISSES = slice(0, 2)
EXPOSURE = slice(2, 3)


class Spreads:
    """Ratios of summed misses, each shrunk toward the one before: all, lookalikes, a source's other topics, this one.

    A ratio has no units, so items can share it, and a source is not blamed for being asked on a hard day.
    """

    def __init__(self) -> None:
        self._groups = np.zeros((MOST_GROUPS, 3))
        self._testimony = np.zeros((0, 3))  # by source, summed over its topics

    def make_room(self, n_sources: int) -> None:
        self._testimony = grown(self._testimony, n_sources)

    def of(self, topic: Floats, sources: Ints, membership: Floats) -> tuple[Floats, Floats]:
        """The relative spreads, in a row for raw reports and one for corrected; and how many reports they rest on."""
        here = topic[sources]
        elsewhere = self._testimony[sources] - _testimony(here)
        everyone = _shrunk(self._groups.sum(axis=0), 1.0, 1.0)
        lookalikes = membership @ np.log(_shrunk(self._groups, everyone, GROUP_PRIOR))
        expected = np.exp(_shrunk(elsewhere, lookalikes, 1.0))
        borrowed = TOPIC_PRIOR * elsewhere[:, EXPOSURE] / (elsewhere[:, EXPOSURE] + 1)
        return _shrunk(here, expected, SOURCE_PRIOR + borrowed).T, (here[:, EXPOSURE] + borrowed).ravel()

    def learn(self, topic: Floats, sources: Ints, membership: Floats, misses: Floats, difficulty: float) -> None:
        """`difficulty` is what a typical source would have missed by."""
        records = np.column_stack([*misses, np.full(len(sources), difficulty)])
        before = topic[sources]
        topic[sources] = after = FADE * before + records
        self._testimony[sources] += _testimony(after) - _testimony(before)
        # A group's record is for judging strangers, so a favourite that is asked every time must not fill it.
        self._groups = GROUP_FADE * self._groups + membership.T @ (records / (1 + before[:, EXPOSURE]))


def _testimony(records: Floats) -> Floats:
    """What one topic tells the others: its log spreads, with a weight of up to 1, so that no topic rules them."""
    weight = records[:, EXPOSURE] / (records[:, EXPOSURE] + SOURCE_PRIOR)
    return np.hstack([np.log(_shrunk(records, 1.0, SOURCE_PRIOR)), weight])


def _shrunk(records: Floats, prior: Floats | float, strength: Floats | float) -> Floats:
    return (records[..., MISSES] + strength * prior) / (records[..., EXPOSURE] + strength)
