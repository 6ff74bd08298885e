"""The one loop behind `replay` and `Monitor`. It works on source numbers, and holds a strategy to the rules."""

import math
import reprlib
from collections.abc import Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from tidy_lab.checks import check_budget, check_count
from tidy_lab.framework.arrays import Floats, Ints
from tidy_lab.framework.features import Features
from tidy_lab.framework.sampling import BUDGET_SLACK
from tidy_lab.loop.bounds import Bounds
from tidy_lab.loop.health import Health
from tidy_lab.loop.intervals import Estimate, Guess, Interval
from tidy_lab.strategies.protocol import Context, Reports, Strategy

BEGIN, SELECT, FUSE, LEARN = range(1, 5)  # each step has random numbers of its own
NO_ESTIMATE = Estimate(math.nan, math.nan, math.nan)


class Population(NamedTuple):
    """The sources known when a question is asked, as `Context` describes them."""

    present: Ints
    arrivals: Ints
    features: Features
    costs: Floats
    ids: Any


class Told(NamedTuple):
    """A question that waits for its truth. `basis` sizes later intervals, and `consensus` tests the reference."""

    context: Context
    reports: Reports
    estimate: Estimate
    basis: Guess | None
    consensus: float


class Loop:
    """`watch=False` leaves out the intervals, and the health checks unless the strategy heeds them."""

    def __init__(self, strategy: Strategy, budget: float, seed: int, watch: bool = True):
        check_strategy(strategy)
        check_budget(budget)
        check_count("seed", seed, low=0)
        self.strategy = strategy.working_copy()
        self.budget = float(budget)
        self.seed = int(seed)
        self.health = Health()
        self._watch = watch
        self._bounds: dict[Any, Bounds] = {}
        self._intervals: dict[Any, Interval] = {}

    def begin(self, index: int, round: Any, item: Any, query: Any, available: Ints, population: Population) -> Context:
        context = Context(round, index, item, query, self.budget, available.copy(), *population, self.seed)
        if item not in self._bounds:
            self._bounds[item] = Bounds()
            self._intervals[item] = Interval()
        self._show_health(context)
        context.use_stream(BEGIN)
        self.strategy.begin_round(context)
        return context

    def select(self, context: Context) -> Ints:
        """The positions, in `context.available`, of the sources to ask, ascending."""
        available = context.available
        if not len(available):
            return available
        context.use_stream(SELECT)
        context.available = available.copy()  # a strategy may shuffle it
        selection = self.strategy.select(context)
        context.available = available
        context.budget = self.budget  # a strategy may count it down
        return self._checked_selection(context, selection)

    def tell(
        self, context: Context, reports: Reports, silent: Sequence[int] = (), rehearsed: Guess | None = None
    ) -> Told:
        """Fuse the reports. In a warm-up, `rehearsed` is the estimate that the budget would have allowed."""
        bounds = self._bounds[context.item]
        bounds.see(*reports.values.tolist())
        consensus = math.nan
        if self._watch or self.strategy.heeds_health:
            checks = self.health.of(context.item, context.n_sources)
            consensus = checks.see(context.round, reports, silent, bounds.is_yes_or_no)
        self._show_health(context)
        context.use_stream(FUSE)
        estimate, basis = self._estimate(context, reports, rehearsed) if len(reports) else (NO_ESTIMATE, None)
        self.strategy.end_round(context, reports.copy())
        context.faulty = context.suspect = None  # views of live state, which a waiting question must not hold
        return Told(context, reports, estimate, basis, consensus)

    def reveal(self, told: Told, truth: float) -> None:
        item = told.context.item
        self._bounds[item].see(truth)
        is_credible = self.health.of(item).accepts(told.reports, told.consensus, truth)
        if len(told.reports) and (is_credible or not self.strategy.heeds_health):
            told.context.use_stream(LEARN)
            self.strategy.learn(told.context, told.reports.copy(), truth)
        if told.basis and is_credible and not math.isnan(told.basis.value):
            self._intervals[item].learn(told.basis, truth)

    def _show_health(self, context: Context) -> None:
        if self.strategy.heeds_health:
            checks = self.health.of(context.item, context.n_sources)
            context.faulty = checks.faulty[: context.n_sources]
            context.suspect = checks.suspect[: context.n_sources]

    def _estimate(self, context: Context, reports: Reports, rehearsed: Guess | None) -> tuple[Estimate, Guess | None]:
        bounds = self._bounds[context.item]
        value = self._checked_estimate(context, self.strategy.fuse(context, reports.copy()))
        context.estimate = value = bounds.clip(value)
        if not self._watch:
            return Estimate(value, math.nan, math.nan), None
        guess = Guess.of(value, reports.values)
        half_width = self._intervals[context.item].half_width(guess)
        return Estimate(value, bounds.clip(value - half_width), bounds.clip(value + half_width)), rehearsed or guess

    def _checked_selection(self, context: Context, selection: Any) -> Ints:
        try:
            chosen = np.asarray(list(selection) if isinstance(selection, set) else selection)
        except ValueError:  # lists of unequal length
            chosen = np.array(None)
        if chosen.ndim != 1 or (len(chosen) and chosen.dtype.kind not in "iu"):
            raise self._fault("select", context, "must return numbers from context.available, in a list", selection)
        chosen = np.sort(chosen).astype(np.int64, copy=False)
        positions = context.available.searchsorted(chosen)
        if np.count_nonzero(context.available.take(positions, mode="clip") != chosen):
            fault = "a source that is not available"
        elif np.count_nonzero(chosen[1:] == chosen[:-1]):
            fault = "a source twice"
        elif context.costs[chosen].sum() > context.budget * BUDGET_SLACK**2:
            fault = f"more than the budget of {context.budget:g} allows"
        else:
            return positions
        remedy = "context.best(scores) and context.affordable(ranking) keep to the rules"
        raise self._fault("select", context, f"asked for {fault}; {remedy}", selection)

    def _checked_estimate(self, context: Context, value: Any) -> float:
        number = value[()] if isinstance(value, np.ndarray) else value
        if not (isinstance(number, float | Real | np.bool_) and math.isfinite(number)):
            raise self._fault("fuse", context, "must return one finite number, such as reports.values.mean()", value)
        return float(number)

    def _fault(self, method: str, context: Context, cause: str, returned: Any) -> ValueError:
        name = f"{type(self.strategy).__name__}.{method}"
        return ValueError(f"{name} {cause}. In round {context.round} it returned {reprlib.repr(returned)}.")


def check_strategy(strategy: Any) -> None:
    if not isinstance(strategy, Strategy):
        raise TypeError(f"A strategy must be an instance of tl.Strategy, such as tl.DBS(), not {strategy!r}.")
