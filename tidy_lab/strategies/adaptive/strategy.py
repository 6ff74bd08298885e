"""Adaptive: its round, and what it can show of itself."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from tidy_lab.checks import check_choice
from tidy_lab.framework.arrays import Floats, Ints
from tidy_lab.strategies.adaptive import constants
from tidy_lab.strategies.adaptive.estimators import CORRECTED, ESTIMATORS, FIRST_WEIGHTS, estimate_all
from tidy_lab.strategies.adaptive.item import PULLS, Item
from tidy_lab.strategies.adaptive.knowledge import Knowledge, Topic
from tidy_lab.strategies.adaptive.lookalikes import Lookalikes
from tidy_lab.strategies.adaptive.selection import Candidates
from tidy_lab.strategies.adaptive.stacking import Stack
from tidy_lab.strategies.calibration import TINY
from tidy_lab.strategies.protocol import Context, Reports, Strategy

PARTS = ("selection", "exploration", "features", "covariance", "bias", "history", "blend", "query")
_TIE_BREAK = 1e-6  # above rounding, so that a change of units breaks ties the same way
_SD_PER_MEAN_SIZE = np.sqrt(np.pi / 2)  # of normal errors


class Adaptive(Strategy):
    """Calibrates the sources, asks a precise and diverse few, and stacks several estimates. It needs no setting.

    Parameters
    ----------
    without : str or collection of str
        Parts to switch off, to see what each is worth: "selection", "exploration", "features", "covariance", "bias",
        "history", "blend" or "query".

    Examples
    --------
    >>> run = tl.replay(tl.weather_station(), tl.Adaptive(), budget=3)
    >>> list(run.strategy.explain_sources())
    ['bias', 'spread', 'judged', 'offset', 'slope', 'weight']
    >>> int(run.strategy.explain_selection()["asked"].sum())
    3
    >>> float(run.strategy.explain_fusion()["weight"].sum().round(6))
    1.0
    """

    heeds_health = True

    def __init__(self, without: Collection[str] = ()):
        self.without = (without,) if isinstance(without, str) else tuple(without or ())
        for part in self.without:
            check_choice("without", part, PARTS)
        self._knowledge = Knowledge(Lookalikes(1 if "features" in self.without else constants.MOST_GROUPS))
        self._has_truth = False
        self._items: dict[Any, Item] = {}
        self._estimators = Stack(FIRST_WEIGHTS)
        self._pulls = Stack(np.eye(len(PULLS))[0])

    def begin_round(self, context: Context) -> None:
        if context.item not in self._items:
            self._items[context.item] = Item()
        item = self._items[context.item]
        item.wait += 1
        if "query" not in self.without and len(item.queries) < constants.MOST_QUERIES:
            item.queries.add(context.query)
        self._knowledge.lookalikes.meet(context)
        # The choice is made here, so that it can be explained after a warm-up too, which skips `select`.
        self._candidates = self._appraise(context)
        chosen, overlaps = self._candidates.choose(context.budget, lambda at: self._correlations(context.available[at]))
        context.notes["chosen"] = context.available[chosen]
        self._choice = (context.budget, chosen, overlaps)
        self._question = (context.item, context.query)
        self._present = (context.present.copy(), context.ids[context.present])

    def select(self, context: Context) -> Ints:
        if "selection" in self.without:
            return context.affordable(context.rng.permutation(context.available))
        return context.notes["chosen"]

    def fuse(self, context: Context, reports: Reports) -> float:
        item = self._items[context.item]
        item.see(*reports.values.tolist())
        topic = self._topic(context.item, context.query, context.n_sources)
        if item.is_yes_or_no:
            evidence = self._knowledge.votes.evidence(reports.sources, reports.values)
            item.weights = (reports.sources.copy(), np.abs(evidence) / (np.abs(evidence).sum() + TINY))
            return float(expit(self._knowledge.votes.prior(context.item) + evidence.sum()))
        estimates, sources, weights = self._estimate_all(context, topic, reports)
        mixture = self._estimators.weights(context.item)
        item.weights = (sources, mixture @ weights)
        estimate = float(mixture @ estimates)
        pulled = estimate + item.pulls(context.index, estimate)
        context.notes.update(estimates=estimates, pulled=pulled)
        return float(self._pulls.weights(context.item) @ pulled)

    def end_round(self, context: Context, reports: Reports) -> None:
        del context.notes["chosen"]
        if not self._has_truth and len(reports) >= constants.FEWEST_PEERS:
            self._judge(context, reports, context.estimate)  # it stands in for the truth, as in truth discovery

    def learn(self, context: Context, reports: Reports, truth: float) -> None:
        if not self._has_truth:
            self._has_truth = True
            self._knowledge = Knowledge(self._knowledge.lookalikes)  # what the consensus taught may be wrong
        notes = context.notes
        self._items[context.item].learn(context.index, truth, notes["pulled"][0] if notes else context.estimate)
        self._judge(context, reports, truth)
        if notes and "blend" not in self.without:
            self._estimators.learn(context.item, notes["estimates"] - truth)
        if notes and "history" not in self.without:
            self._pulls.learn(context.item, notes["pulled"] - truth)

    def explain_sources(self, query: Any = None, item: str | None = None) -> pd.DataFrame:
        """What is known of each source.

        Parameters
        ----------
        query, item : optional
            The type of query and the item. By default, those of the latest question.

        Returns
        -------
        DataFrame
            `offset + slope * report` estimates the truth, with a standard error of about `spread`. `bias` is the
            error at the usual level, `judged` the fading count of reports that met a truth, and `weight` the
            source's share in the item's latest estimate.
        """
        item = self._known(item)
        sources, ids = self._present
        topic = self._topic(item, self._question[1] if query is None else query, sources.max(initial=-1) + 1)
        lines = topic.lines
        table = pd.DataFrame({"judged": lines.count, "offset": lines.offset, "slope": lines.slope}).iloc[sources]
        level = lines.level(sources)
        by_lookalikes = self._knowledge.spreads(topic, sources)[0][CORRECTED] * topic.scale
        spread = np.where(table["judged"] > 0, lines.spread(sources), by_lookalikes if lines.n_truths else np.nan)
        table.insert(0, "spread", _SD_PER_MEAN_SIZE * spread)
        table.insert(0, "bias", (level - table["offset"]) / table["slope"] - level)
        heard, weights = self._items[item].weights
        table["weight"] = pd.Series(weights, heard).reindex(sources, fill_value=0.0)
        return table.set_axis(pd.Index(ids, name="source"))

    def explain_selection(self) -> pd.DataFrame:
        """Why each source was or was not chosen for the latest question. In a warm-up, who would have been.

        Returns
        -------
        DataFrame
            The chosen first, in order: `asked`, the `reason`, the share of the remaining variance that the source
            removes (`gain`), the factor by which it may prove more precise (`hope`), and its `cost`.
        """
        self._known(None)
        return self._candidates.explain(*self._choice)

    def explain_fusion(self, item: str | None = None) -> pd.DataFrame:
        """The `weight` of each estimator, and of each pull of history on their mixture. They sum to 1.

        Parameters
        ----------
        item : str, optional
            By default, that of the latest question.
        """
        item = self._known(item)
        unpulled, *pulls = self._pulls.weights(item)
        weights = dict(zip([*ESTIMATORS, *PULLS[1:]], [*unpulled * self._estimators.weights(item), *pulls]))
        weights = {"naive Bayes": 1.0} if self._items[item].is_yes_or_no else weights
        return pd.DataFrame({"weight": weights}).rename_axis("estimator")

    def _appraise(self, context: Context) -> Candidates:
        assert context.faulty is not None and context.suspect is not None
        sources = context.available
        topic = self._topic(context.item, context.query, context.n_sources)
        spreads, judged = self._knowledge.spreads(topic, sources)
        luck = context.rng.random(len(sources))
        is_blamed = luck > constants.RETRY
        variance = spreads.min(axis=0) ** 2 + is_blamed * topic.leans[sources] ** 2
        hope = np.exp(2 * self._optimism(context) / np.sqrt(judged + 1)) * (1 + _TIE_BREAK * luck)
        costs = context.costs[sources]
        # Without a peer beside it, asking a suspect again would settle nothing, so it is avoided instead.
        is_alone = context.budget < 2 * costs.min(initial=np.inf)
        suspect = context.suspect[sources]
        faulty = is_blamed & (context.faulty[sources] | suspect & is_alone)
        return Candidates(context.ids[sources], 1 / variance, hope, costs, faulty, suspect & ~is_alone)

    def _optimism(self, context: Context) -> float:
        """Lower where few others can cover for a stranger, and once the truths that would judge it have stopped."""
        if "exploration" in self.without or not len(context.available):
            return 0
        team = context.budget / context.costs[context.available].mean()
        return constants.OPTIMISM * min(team / constants.TEAM, 1) ** 0.5 * self._items[context.item].prospect

    def _estimate_all(self, context: Context, topic: Topic, reports: Reports) -> tuple[Floats, Ints, Floats]:
        """Each estimator's estimate, the sources that were heard, and each estimator's weights on them."""
        assert context.faulty is not None
        spreads = self._knowledge.spreads(topic, reports.sources)[0]
        faulty = context.faulty[reports.sources]
        heard = spreads[CORRECTED].argsort(kind="stable")
        heard = heard if faulty.all() else heard[~faulty[heard]]
        sources = reports.sources[heard]
        raw = reports.values[heard]
        corrected = topic.correct(sources, raw)
        spreads = np.hypot(spreads[:, heard], topic.leans[sources])
        if len(sources) >= constants.FEWEST_PEERS:
            topic.compare(sources, corrected)
        values = np.array([raw, raw if "bias" in self.without else corrected])
        estimates, weights = estimate_all(
            values, spreads, topic.scale, self._correlations(sources[: constants.MOST_PAIRED])
        )
        return estimates, sources, weights

    def _judge(self, context: Context, reports: Reports, truth: float) -> None:
        self._knowledge.learn(self._topic(context.item, context.query, context.n_sources), reports, truth)
        if self._items[context.item].answers is not None:
            self._knowledge.votes.learn(context.item, reports.sources, reports.values, truth)

    def _topic(self, item: Any, query: Any, n_sources: int) -> Topic:
        return self._knowledge.topic((item, query if query in self._items[item].queries else None), n_sources)

    def _correlations(self, sources: Ints) -> Floats:
        return np.eye(len(sources)) if "covariance" in self.without else self._knowledge.correlations(sources)

    def _known(self, item: str | None) -> Any:
        if not self._items:
            raise ValueError("This Adaptive has not played a round. Use run.strategy, or monitor.strategy after ask.")
        if item is None:
            return self._question[0]
        check_choice("item", item, list(self._items))
        return item
