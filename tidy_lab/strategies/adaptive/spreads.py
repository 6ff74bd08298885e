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
        self._sources = np.zeros((0, 3))
        self._n_topics = 0

    def make_room(self, n_sources: int, n_topics: int) -> None:
        self._sources = grown(self._sources, n_sources)
        self._n_topics = n_topics

    def of(self, topic: Floats, sources: Ints, membership: Floats) -> tuple[Floats, Floats]:
        """The relative spreads, in a row for raw reports and one for corrected; and how many reports they rest on."""
        here = topic[sources]
        elsewhere = np.maximum(self._sources[sources] - here, 0)
        borrowed = np.minimum(elsewhere[:, EXPOSURE], TOPIC_PRIOR)
        spreads = _shrunk(self._groups.sum(axis=0), 1.0, 1.0)
        spreads = np.exp(membership @ np.log(_shrunk(self._groups, spreads, GROUP_PRIOR)))
        spreads = _shrunk(elsewhere, spreads, SOURCE_PRIOR)
        spreads = _shrunk(here, spreads, SOURCE_PRIOR + borrowed)
        return spreads.T, (here[:, EXPOSURE] + borrowed).ravel()

    def learn(self, topic: Floats, sources: Ints, membership: Floats, misses: Floats, difficulty: float) -> None:
        """`difficulty` is what a typical source would have missed by."""
        records = np.column_stack([*misses, np.full(len(sources), difficulty)])
        # A group's record is for judging strangers, so a favourite that is asked every time must not fill it.
        novelty = 1 / (1 + self._sources[sources, EXPOSURE])
        self._groups = GROUP_FADE * self._groups + membership.T @ (novelty * records)
        self._sources[sources] = FADE ** (1 / self._n_topics) * self._sources[sources] + records
        topic[sources] = FADE * topic[sources] + records


def _shrunk(records: Floats, prior: Floats | float, strength: Floats | float) -> Floats:
    return (records[..., MISSES] + strength * prior) / (records[..., EXPOSURE] + strength)
