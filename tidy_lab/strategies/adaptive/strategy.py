"""Adaptive: its round, and what it can show of itself."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from tidy_lab.checks import check_choice
from tidy_lab.framework.arrays import Ints
from tidy_lab.strategies.adaptive.blend import Blend
from tidy_lab.strategies.adaptive.errors import ErrorModel
from tidy_lab.strategies.adaptive.estimators import Opinions, consensus, first_opinions, opinions
from tidy_lab.strategies.adaptive.memory import Judged, Memory
from tidy_lab.strategies.adaptive.outlook import Outlook
from tidy_lab.strategies.adaptive.trail import Trail
from tidy_lab.strategies.protocol import Context, Reports, Strategy

PARTS = ("selection", "exploration", "features", "covariance", "bias", "history", "blend", "query")
_FIRST_WEIGHTS = Opinions(3, 0, 0, robust=2, vote=3, median=0, weighted_mean=2, minimum=0, maximum=0)
_MOST_DOUBTED = 2  # truths in a row; more mean that the world has changed
_REFIT_EVERY = 4  # truths, once there are plenty
_ROUNDS_BEFORE_TRUSTING_CONSENSUS = 10


class Adaptive(Strategy):
    """Learns how the sources err, asks the few that together say most, and blends several estimates.

    It needs no setting. `without` switches off some of its `PARTS`, to see what each is worth.
    Until a first truth comes, the consensus of each round stands in for it.
    """

    _outlook: Outlook

    def __init__(self, without: Collection[str] = ()):
        self.without = (without,) if isinstance(without, str) else tuple(without or ())
        for part in self.without:
            check_choice("without", part, PARTS)
        self._memory, self._trail, self._blend = Memory(), Trail(), Blend(np.array(_FIRST_WEIGHTS, dtype=float))
        self._models: dict[Any, ErrorModel | None] = {}
        self._awaiting_reports: dict[int, Outlook] = {}
        self._awaiting_truth: dict[int, tuple[float, Opinions]] = {}
        self._fitted_to, self._has_truth = 0, False
        self._strange_rounds = self._doubted_truths = 0  # in a row

    def begin_round(self, context: Context) -> None:
        self._trail.make_room(context.n_sources)
        n_rounds = self._memory.n_added
        if n_rounds - self._fitted_to >= min(_REFIT_EVERY, 1 + n_rounds // 40):
            self._models, self._fitted_to = {}, n_rounds
            self._blend.refit()
        query = self._type_of(context.query)
        if query not in self._models:
            self._models[query] = self._fit(context, query)
        model, trail, available = self._models[query], self._trail, context.available
        previous = model.experience.within(trail.previous) if model else trail.previous
        previous = 0.0 if "history" in self.without else previous
        by_source = trail.unjudged[available], trail.last_judged[available], context.rng.random(len(available))
        self._outlook = Outlook(context, model, self._has_truth, self.without, previous, *by_source)
        self._awaiting_reports[context.index] = self._outlook

    def select(self, context: Context) -> Ints:
        return context.available[self._outlook.plan()[0]]

    def fuse(self, context: Context, reports: Reports) -> float:
        outlook = self._awaiting_reports[context.index]
        model, previous = outlook.model, outlook.previous
        n_strange = model.experience.n_beyond(reports.values) if model else 0
        self._strange_rounds = self._strange_rounds + 1 if 2 * n_strange > len(reports) else 0
        # Strange reports are news, and not merely wild, if several are unanimous or if they persist.
        is_news = n_strange == len(reports) > 1 or self._strange_rounds > 1
        if model and not is_news:
            said = opinions(context, reports, model, self._trail, previous)
        else:
            said = first_opinions(reports.values)
        if "history" in self.without:
            said = said._replace(regression_less_drift=said.regression, last_truth_plus_change=said.regression)
        if not self._has_truth:
            said = said._replace(vote=said.median)  # a consensus does not show what errors are usual
        self._awaiting_truth[context.index] = previous, said
        if self._has_truth:
            return said.regression if "blend" in self.without else self._blend.weights @ said
        return said.robust if self._memory.n_added > _ROUNDS_BEFORE_TRUSTING_CONSENSUS else consensus(reports.values)

    def end_round(self, context: Context, reports: Reports) -> None:
        outlook = self._awaiting_reports.pop(context.index)
        if len(reports) >= 3 and not self._has_truth and not 0 < self._strange_rounds <= _MOST_DOUBTED:
            self._remember(context, reports, consensus(reports.values), outlook.previous)
        if len(reports):
            self._trail.note_estimate(context.index, reports, context.estimate)

    def learn(self, context: Context, reports: Reports, truth: float) -> None:
        (previous, said), model = self._awaiting_truth.pop(context.index), self._outlook.model
        is_doubted = model and self._has_truth and model.experience.doubts(truth, reports.values)
        self._doubted_truths = self._doubted_truths + 1 if is_doubted else 0
        if 0 < self._doubted_truths <= _MOST_DOUBTED:
            return
        if not self._has_truth:
            self._memory, self._fitted_to, self._has_truth = Memory(), 0, True
        self._remember(context, reports, truth, previous)
        wild = model.experience.wild if model else np.inf
        self._blend.add(np.subtract(said, truth).clip(-100 * wild, 100 * wild), batch=self._outlook.context.index)
        tamed = Reports(reports.sources, reports.values.clip(truth - 3 * wild, truth + 3 * wild))
        self._trail.note_truth(context.index, tamed, truth, min(max(said.regression - truth, -wild), wild))

    def explain_sources(self, query: Any = None) -> pd.DataFrame:
        """By source: its `bias` and `spread` in the reports' units, and the weight of its reports `judged` so far.

        `query` is the type of query, by default the latest round's. Before any error is seen, all is NaN.
        """
        outlook = self._latest()
        return outlook.explain_sources(self._fit(outlook.context, outlook.context.query if query is None else query))

    def explain_selection(self) -> pd.DataFrame:
        """By source available in the latest round, the chosen first and in order: whether it was `asked`, the `reason`,
        its `gain` (the share of the remaining variance that it removes), the `hope` that multiplied it, and its `cost`.
        In a warm-up, this is the choice that it would have made.
        """
        return self._latest().explain_plan()

    def explain_fusion(self) -> pd.DataFrame:
        """By estimator: its `weight` in the estimate."""
        self._latest()
        names = pd.Index([name.replace("_", " ") for name in Opinions._fields], name="estimator")
        if self._has_truth and "blend" not in self.without:
            return pd.DataFrame({"weight": self._blend.weights}, names)
        return pd.DataFrame({"weight": 1.0 * (names == ("regression" if self._has_truth else "robust"))}, names)

    def _fit(self, context: Context, query: Any) -> ErrorModel | None:
        if not self._memory.n_added:
            return None
        evidence = self._memory.evidence(self._type_of(query))
        if np.abs(evidence.errors).max() <= evidence.rounding:
            return None
        return ErrorModel(evidence, context.features, context.available, self.without)

    def _remember(self, context: Context, reports: Reports, truth: float, previous: float) -> None:
        previous = truth if np.isnan(previous) else previous
        self._memory.add(Judged(self._type_of(context.query), reports.sources, reports.values - truth, truth, previous))

    def _type_of(self, query: Any) -> Any:
        return None if "query" in self.without else query

    def _latest(self) -> Outlook:
        if not hasattr(self, "_outlook"):
            raise ValueError("This Adaptive has not played a round. Use run.strategy, or monitor.strategy after ask.")
        return self._outlook
