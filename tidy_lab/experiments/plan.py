"""A plan of many runs: strategies × budgets × seeds × a grid of parameters."""

import math
import traceback
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, product
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from joblib import Parallel, delayed
from joblib.parallel import get_active_backend

from tidy_lab.checks import as_seeds, check_budget, check_names
from tidy_lab.experiments.metrics import WITHOUT_INTERVALS, Metric, mae, named_metrics
from tidy_lab.experiments.replay import Run, check_skip
from tidy_lab.framework.sampling import BUDGET_SLACK
from tidy_lab.loop.loop import check_strategy
from tidy_lab.loop.playback import turns
from tidy_lab.panels.panel import Panel
from tidy_lab.panels.scenario import Scenario
from tidy_lab.panels.simulation import simulate
from tidy_lab.strategies.protocol import Strategy

World = Panel | Scenario
Strategies = Sequence[Strategy] | Mapping[str, Strategy]
Row = dict[str, Any]

MOST_REPORTS_SCRIPTED = 1_000_000  # up to here, the runs on one panel share its turns
TASKS_PER_WORKER = 4


class Trial(NamedTuple):
    """One run in a world, and the rows that it fills: a strategy that ignores a parameter is run only once."""

    strategy: Strategy
    budget: float
    rows: list[int]


class Scoring(NamedTuple):
    """How each trial is played and scored."""

    warmup: int
    skip: int
    metrics: dict[str, Metric]
    score: Callable[[Run, int], Row] | None

    def each(self, world: World, seed: int, trials: list[Trial]) -> Iterator[tuple[list[int], Row]]:
        panel = simulate(world, seed) if isinstance(world, Scenario) else world
        script = list(turns(panel)) if len(panel.values) <= MOST_REPORTS_SCRIPTED else None
        watch = any(metric not in WITHOUT_INTERVALS for metric in self.metrics.values())
        for trial in trials:
            try:
                run = Run(panel, trial.strategy, trial.budget, self.warmup, seed, watch=watch, script=script)
            except Exception as error:
                yield trial.rows, dict.fromkeys(["mae", *self.metrics], math.nan) | {"failure": _described(error)}
            else:
                yield trial.rows, self._columns(run)

    def at_once(self, world: World, seed: int, trials: list[Trial]) -> list[tuple[list[int], Row]]:
        return list(self.each(world, seed, trials))

    def _columns(self, run: Run) -> Row:
        usual = run.score(self.skip)
        columns = {"mae": usual.pop("mae")}
        for name, metric in self.metrics.items():
            is_usual = name == "mae" and metric is mae
            columns[name] = columns[name] if is_usual else metric(run.rounds[run.panel.round_of >= self.skip])
        return columns | usual | (self.score(run, self.skip) if self.score else {})


class Sweep:
    """The runs of a `sweep`, checked and counted before any starts. Its length is their number.

    Parameters
    ----------
    world, strategies, grid, budgets, seeds, warmup, skip, metrics
        As for `sweep`.
    score : callable, optional
        A function of a `Run` and `skip` that returns further columns, as a dict.

    Examples
    --------
    >>> plan = tl.experiments.Sweep(tl.weather_station(), [tl.RBS()], {}, budgets=[2, 4], seeds=3)
    >>> first = next(plan.runs())
    >>> len(plan), len(plan.table())
    (6, 1)
    """

    def __init__(
        self,
        world: World,
        strategies: Strategies,
        grid: Mapping[str, Iterable[Any]],
        *,
        budgets: float | Iterable[float],
        seeds: int | Iterable[int] = 10,
        warmup: int = 0,
        skip: int | None = None,
        metrics: Any = "mae",
        score: Callable[[Run, int], Row] | None = None,
    ):
        labelled = label_strategies(strategies)
        budgets = listed("budgets", budgets)
        seeds = as_seeds(seeds)
        self._scoring = Scoring(warmup, warmup if skip is None else skip, named_metrics(metrics), score)
        self._rows: list[Row] = []
        self._finished: dict[int, Row] = {}
        self._trials: dict[tuple[World, int], dict[Any, Trial]] = {}
        for point in _grid_points(world, labelled, grid):
            variant = (
                world.with_parameters(**_among(world.parameter_names(), point))
                if isinstance(world, Scenario)
                else world
            )
            self._check(variant, budgets)
            for label, strategy in labelled.items():
                changes = _among(strategy.sweepable(), point)
                changed = strategy.with_parameters(**changes) if changes else strategy
                for budget, seed in product(budgets, seeds):
                    trials = self._trials.setdefault((variant, seed), {})
                    trial = trials.setdefault((label, repr(changes), budget), Trial(changed, budget, []))
                    trial.rows.append(len(self._rows))
                    self._rows.append({"strategy": label, "budget": budget, "seed": seed, **point})

    def __len__(self) -> int:
        return len(self._rows)

    def runs(self, n_jobs: int | None = 1) -> Iterator[Row]:
        """Yield each row as its run ends. Stop iterating to stop.

        Parameters
        ----------
        n_jobs : int
            The number of workers; -1 is one per core.
        """
        if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
            raise ValueError(f"n_jobs must be a number of workers, or -1 for one per core, not {n_jobs!r}.")
        backend, usual_jobs = get_active_backend()
        workers = backend.effective_n_jobs(n_jobs or usual_jobs)  # a cluster brings its own
        if workers == 1:
            batches = (self._scoring.each(*task) for task in self._tasks(pieces=1))
        else:
            tasks = self._tasks(pieces=math.ceil(TASKS_PER_WORKER * workers / len(self._trials)))
            batches = Parallel(n_jobs, return_as="generator")(delayed(self._scoring.at_once)(*task) for task in tasks)
        for rows, columns in chain.from_iterable(batches):
            for row in rows:
                self._finished[row] = self._rows[row] | columns
                yield self._finished[row]

    def table(self) -> pd.DataFrame:
        """The rows that are finished so far, in the order of the plan."""
        table = pd.DataFrame([self._finished[row] for row in sorted(self._finished)])
        return table[sorted(table.columns, key=lambda name: name == "failure")]

    def _tasks(self, pieces: int) -> Iterator[tuple[World, int, list[Trial]]]:
        """A task shares one panel among its trials. It is split into pieces only to keep every worker busy."""
        # Seed by seed, so that a sweep that is stopped has covered the whole grid.
        for (world, seed), trials in sorted(self._trials.items(), key=lambda task: task[0][1]):
            for piece in range(min(pieces, len(trials))):
                yield world, seed, list(trials.values())[piece::pieces]

    def _check(self, world: World, budgets: list[float]) -> None:
        n_rounds = world.rounds if isinstance(world, Scenario) else len(world.rounds)
        check_skip(self._scoring.warmup, n_rounds, "warmup")
        check_skip(self._scoring.skip, n_rounds)
        lowest_cost = world.lowest_cost if isinstance(world, Scenario) else min(world.costs, default=0)
        for budget in budgets:
            check_budget(budget)
            if budget * BUDGET_SLACK < lowest_cost:
                raise ValueError(f"A budget of {budget:g} buys nothing: the cheapest source costs {lowest_cost:g}.")


def label_strategies(strategies: Strategies) -> dict[str, Strategy]:
    """Strategies by label: the class's name, with its parameters where two share a class."""
    given = listed("strategies", strategies.values() if isinstance(strategies, Mapping) else strategies)
    for strategy in given:
        check_strategy(strategy)
    if isinstance(strategies, Mapping):
        return dict(strategies)
    counts = Counter(type(strategy).__name__ for strategy in given)
    labels = [type(s).__name__ if counts[type(s).__name__] == 1 else repr(s).removesuffix("()") for s in given]
    if len(set(labels)) < len(labels):
        raise ValueError(f"Two strategies would share a label in {labels}. Give them as a dict, by label.")
    return dict(zip(labels, given))


def listed(name: str, values: Any) -> list[Any]:
    """One value or several, as a list."""
    values = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    if not values:
        raise ValueError(f"{name} needs at least one value.")
    return values


def _grid_points(world: World, strategies: dict[str, Strategy], grid: Mapping[str, Any]) -> list[Row]:
    if not isinstance(world, Panel | Scenario):
        raise TypeError(f"world must be a Panel or a Scenario, not a {type(world).__name__}.")
    allowed = [name for strategy in strategies.values() for name in strategy.sweepable()]
    allowed += Scenario.parameter_names() if isinstance(world, Scenario) else []
    check_names("This sweep", grid, dict.fromkeys(allowed), ValueError)
    return [dict(zip(grid, values)) for values in product(*(listed(name, grid[name]) for name in grid))]


def _among(names: list[str], point: Row) -> Row:
    return {name: value for name, value in point.items() if name in names}


def _described(error: Exception) -> str:
    """The error, and the last line of the user's own code that it passed through."""
    frames = traceback.walk_tb(error.__traceback__)
    own = [(frame.f_code, line) for frame, line in frames if _is_users_strategy(frame.f_locals.get("self"))]
    places = [f" (in {code.co_qualname}, line {line} of {Path(code.co_filename).name})" for code, line in own]
    return f"{type(error).__name__}: {error}{''.join(places[-1:])}"


def _is_users_strategy(owner: Any) -> bool:
    return isinstance(owner, Strategy) and not type(owner).__module__.startswith("tidy_lab.")
