"""All that Adaptive has learnt of its sources."""

from typing import Any

import numpy as np

from tidy_lab.framework.arrays import Floats, Ints, grown
from tidy_lab.strategies.adaptive.constants import LEAN_RATE, MOST_PAIRED, SCALE_RATE, TEAM
from tidy_lab.strategies.adaptive.correlations import Correlations
from tidy_lab.strategies.adaptive.estimators import CORRECTED
from tidy_lab.strategies.adaptive.item import relevance
from tidy_lab.strategies.adaptive.lookalikes import Lookalikes
from tidy_lab.strategies.adaptive.spreads import Spreads
from tidy_lab.strategies.adaptive.votes import Votes
from tidy_lab.strategies.calibration import OUTLIER, WORST_MISS, Calibration, median
from tidy_lab.strategies.protocol import Reports


class Topic:
    """What is known of one type of query on one item. Only the lines and the scale have units."""

    def __init__(self) -> None:
        self.lines = Calibration()
        self.scale = 0.0  # by how much a typical source has lately missed
        self.lowest = np.inf  # the smallest size of a question's reports that has met a truth
        self.records = np.zeros((0, 3))  # for `Spreads`
        self.leans = np.zeros(0)  # how far above its peers each source has read since its last truth, in scales

    def make_room(self, n_sources: int) -> None:
        self.lines.make_room(n_sources)
        self.records = grown(self.records, n_sources)
        self.leans = grown(self.leans, n_sources)

    def correct(self, sources: Ints, values: Floats) -> Floats:
        """A line is not followed far below every report that it was learnt from, or far below its usual level."""
        corrected = self.lines.correct(sources, values)
        level = np.maximum(np.abs(values), np.abs(corrected))
        trust = relevance(self.lines.level(sources), level) * relevance(self.lowest, median(np.abs(values)))
        return values + trust * (corrected - values)

    def compare(self, sources: Ints, corrected: Floats) -> None:
        residuals = corrected - median(corrected)
        if unit := max(self.scale, median(np.abs(residuals))):
            self.leans[sources] += LEAN_RATE * ((residuals / unit).clip(-WORST_MISS, WORST_MISS) - self.leans[sources])


class Knowledge:
    """The topics, and what they share: how the sources compare, and which of them err together."""

    def __init__(self, lookalikes: Lookalikes):
        self.lookalikes = lookalikes
        self.topics: dict[Any, Topic] = {}
        self.votes = Votes()
        self._spreads = Spreads()
        self._correlations = Correlations()

    def topic(self, key: Any, n_sources: int) -> Topic:
        if key not in self.topics:
            self.topics[key] = Topic()
        self.topics[key].make_room(n_sources)
        self._spreads.make_room(n_sources)
        self.votes.make_room(n_sources)
        return self.topics[key]

    def spreads(self, topic: Topic, sources: Ints) -> tuple[Floats, Floats]:
        return self._spreads.of(topic.records, sources, self.lookalikes.membership[sources])

    def correlations(self, sources: Ints) -> Floats:
        return self._correlations.among(sources, self.lookalikes.membership[sources])

    def learn(self, topic: Topic, reports: Reports, truth: float) -> None:
        sources = reports.sources
        errors = np.array([reports.values, topic.lines.correct(sources, reports.values)]) - truth
        topic.lines.learn(sources, reports.values, truth)
        topic.leans[sources] = 0
        topic.lowest = min(topic.lowest, median(np.abs(reports.values)))

        spreads = self.spreads(topic, sources)[0][CORRECTED]
        sizes = np.abs(errors[CORRECTED]) / spreads
        scale = topic.scale or median(sizes) or sizes.max()
        if not scale:
            return
        sizes = np.minimum(sizes, OUTLIER * max(scale, median(sizes)))
        rate = max(1 / topic.lines.n_truths, SCALE_RATE * min(len(sizes) / TEAM, 1))
        topic.scale = scale + rate * (min(sizes.mean(), WORST_MISS * scale) - scale)
        # The scale stands in for one report, so that a source that is asked alone is not its own yardstick.
        difficulty = sizes.mean() + (scale - sizes.mean()) / len(sizes)
        unit = max(scale, difficulty / OUTLIER)  # a hard question counts for more, up to a point

        membership = self.lookalikes.membership[sources]
        misses = np.minimum(np.abs(errors) / unit, WORST_MISS)
        self._spreads.learn(topic.records, sources, membership, misses, difficulty / unit)
        standardised = (errors[CORRECTED] / (spreads * unit)).clip(-OUTLIER, OUTLIER)
        best = spreads.argsort(kind="stable")[:MOST_PAIRED]
        self._correlations.learn(sources[best], membership[best], standardised[best])
