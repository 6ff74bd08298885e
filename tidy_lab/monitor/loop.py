"""The one loop behind `replay` and `Monitor`. It works on source numbers, and holds a strategy to the rules."""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import njit

from tidy_lab.checks import check_count, check_positive
from tidy_lab.framework.arrays import Floats, Ints
from tidy_lab.framework.features import Features
from tidy_lab.framework.sampling import BUDGET_SLACK
from tidy_lab.monitor.intervals import ConformalWidth
from tidy_lab.strategies.protocol import Context, Reports, Strategy

_BEGIN, _SELECT, _FUSE, _LEARN = 1, 2, 3, 4
_FAULTS = {1: "a source that is not available", 2: "a source twice", 3: "more than the budget allows"}


class Estimate(NamedTuple):
    """An estimate and the ends of its 90% interval. All are NaN if nobody answered."""

    value: float
    low: float
    high: float


class Population(NamedTuple):
    """The sources known at the start of a round, as `Context` describes them."""

    present: Ints
    arrivals: Ints
    features: Features
    costs: Floats
    ids: Any


class Told(NamedTuple):
    """A round that waits for its truth. `judged` is the estimate whose error will size later intervals."""

    context: Context
    reports: Reports
    half_width: float
    judged: float

    @property
    def estimate(self) -> Estimate:
        value = self.context.estimate
        return Estimate(value, value - self.half_width, value + self.half_width)


class Loop:
    def __init__(self, strategy: Strategy, budget: float, seed: int):
        check_strategy(strategy)
        check_positive("budget", budget)
        check_count("seed", seed, low=0)
        self.strategy, self.budget, self.seed = strategy.working_copy(), float(budget), int(seed)
        self._intervals = ConformalWidth()
        self._n_rounds = 0

    def begin(self, round: Any, query: Any, available: Ints, population: Population) -> Context:
        context = Context(round, self._n_rounds, query, self.budget, available.copy(), *population, self.seed)
        self._n_rounds += 1
        context.use_stream(_BEGIN)
        self.strategy.begin_round(context)
        return context

    def select(self, context: Context) -> Ints:
        """The positions, in `context.available`, of the sources to ask, ascending."""
        available = context.available
        if not len(available):
            return available
        context.use_stream(_SELECT)
        context.available = available.copy()  # a strategy may shuffle it
        selection = self.strategy.select(context)
        context.available = available
        chosen = np.asarray(list(selection) if isinstance(selection, set) else selection)
        if chosen.ndim != 1 or (len(chosen) and chosen.dtype.kind not in "iu"):
            raise ValueError(f"{self._name}.select must return numbers from context.available, not {selection!r}.")
        positions, fault = _locate(chosen.astype(np.int64, copy=False), available, context.costs, self.budget)
        if fault:
            raise ValueError(
                f"{self._name}.select asked for {_FAULTS[fault]} in round {context.round}. "
                "context.best(scores) and context.affordable(ranking) keep to the rules."
            )
        return positions

    def tell(self, context: Context, reports: Reports, judged: float | None = None) -> Told:
        """Fuse the reports. In a warm-up, `judged` is what the budget would have allowed, which errs by more."""
        context.use_stream(_FUSE)
        if len(reports.sources):
            value = self.strategy.fuse(context, reports)
            if value is None or not math.isfinite(value):
                raise ValueError(f"{self._name}.fuse must return a finite number, not {value} (round {context.round}).")
            context.estimate = float(value)
        self.strategy.end_round(context, reports)
        return Told(context, reports, self._intervals.half_width(), context.estimate if judged is None else judged)

    def reveal(self, told: Told, truth: float) -> None:
        if len(told.reports.sources):
            told.context.use_stream(_LEARN)
            self.strategy.learn(told.context, told.reports, truth)
        if not math.isnan(told.judged):
            self._intervals.update(abs(told.judged - truth), told.half_width)

    @property
    def _name(self) -> str:
        return type(self.strategy).__name__


def check_strategy(strategy: Any) -> None:
    if not isinstance(strategy, Strategy):
        raise TypeError(f"A strategy must be an instance of tl.Strategy, such as tl.DBS(), not {strategy!r}.")


@njit(cache=True)
def _locate(chosen: Ints, available: Ints, costs: Floats, budget: float) -> tuple[Ints, int]:
    taken, spent = np.zeros(len(available), dtype=np.bool_), 0.0
    for source in chosen:
        position = np.searchsorted(available, source)
        if position == len(available) or available[position] != source:
            return chosen.copy(), 1
        if taken[position]:
            return chosen.copy(), 2
        taken[position] = True
        spent += costs[source]
    return np.flatnonzero(taken), 3 if spent > budget * BUDGET_SLACK**2 else 0
