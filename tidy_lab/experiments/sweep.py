"""Many runs: strategies × budgets × seeds × a grid of parameters."""

import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from numbers import Integral
from typing import Any

import pandas as pd
from joblib import Parallel, delayed, effective_n_jobs
from tqdm.auto import tqdm

from tidy_lab.checks import check_count, check_names, check_positive
from tidy_lab.experiments.replay import Run, check_skip
from tidy_lab.monitor.loop import Loop, check_strategy
from tidy_lab.monitor.playback import play, turns
from tidy_lab.panels.panel import Panel
from tidy_lab.panels.scenario import Scenario
from tidy_lab.panels.simulation import simulate
from tidy_lab.strategies.protocol import Strategy

World = Panel | Scenario
Strategies = Sequence[Strategy] | Mapping[str, Strategy]
_MOST_REPORTS_SCRIPTED = 1_000_000


@dataclass(frozen=True)
class _Trial:
    """One run in a world, and the rows that it fills: a strategy that ignores a parameter is run only once."""

    strategy: Strategy
    budget: float
    rows: list[int]


def compare(
    world: World,
    strategies: Strategies,
    *,
    budgets: float | Iterable[float],
    seeds: int | Iterable[int] = 10,
    warmup: int = 0,
    skip: int = 0,
    n_jobs: int | None = 1,
    progress: Any = True,
) -> pd.DataFrame:
    """One row per strategy, budget and seed. All strategies face the same worlds. See `sweep`."""
    return sweep(
        world, strategies, {}, budgets=budgets, seeds=seeds, warmup=warmup, skip=skip, n_jobs=n_jobs, progress=progress
    )


def sweep(
    world: World,
    strategies: Strategies,
    grid: Mapping[str, Iterable[Any]],
    *,
    budgets: float | Iterable[float],
    seeds: int | Iterable[int] = 10,
    warmup: int = 0,
    skip: int = 0,
    n_jobs: int | None = 1,
    progress: Any = True,
) -> pd.DataFrame:
    """`compare` at every point of a grid of scenario and strategy parameters.

    The columns are `strategy`, `budget`, `seed`, the grid's keys, and those of `Run.score(skip)`.
    `progress` is True for a bar, False for none, or a function of the runs done and the runs in all.
    """
    labelled = label_strategies(strategies)
    budgets, seeds = _listed("budgets", budgets), _seeds(seeds)
    for budget in budgets:
        check_positive("budget", budget)
    check_count("warmup", warmup, low=0)
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise ValueError(f"n_jobs must be a number of workers, or -1 for one per core, not {n_jobs!r}.")
    rows, plan = _plan(world, labelled, _grid_points(world, labelled, grid), budgets, seeds)
    for variant, _ in plan:
        check_skip(skip, variant.rounds if isinstance(variant, Scenario) else len(variant.rounds))

    # A task shares one simulated panel among its trials; it is split only to keep every worker busy.
    pieces = -(-4 * effective_n_jobs(n_jobs) // len(plan))
    tasks = [(*key, list(trials.values())[piece::pieces]) for key, trials in plan.items() for piece in range(pieces)]
    jobs = (delayed(_run_trials)(*task, warmup, skip) for task in tasks if task[2])
    done, show_bar = 0, progress is True
    with tqdm(total=len(rows), unit="run", delay=1, leave=False, disable=not show_bar, file=sys.stderr) as bar:
        for scores in Parallel(n_jobs=n_jobs, return_as="generator")(jobs):
            for row, score in scores:
                rows[row] |= score
            done += len(scores)
            bar.update(len(scores))
            if callable(progress):
                progress(done, len(rows))
    return pd.DataFrame(rows)


def label_strategies(strategies: Strategies) -> dict[str, Strategy]:
    """Strategies by label: the class's name, with its parameters where two share a class."""
    listed = list(strategies.values()) if isinstance(strategies, Mapping) else _listed("strategies", strategies)
    for strategy in _listed("strategies", listed):
        check_strategy(strategy)
    if isinstance(strategies, Mapping):
        return dict(strategies)
    counts = Counter(type(strategy).__name__ for strategy in listed)
    labels = [type(s).__name__ if counts[type(s).__name__] == 1 else repr(s).removesuffix("()") for s in listed]
    if len(set(labels)) < len(labels):
        raise ValueError(f"Two strategies would share a label in {labels}. Give them as a dict, by label.")
    return dict(zip(labels, listed))


def _grid_points(world: World, strategies: dict[str, Strategy], grid: Mapping[str, Any]) -> list[dict[str, Any]]:
    if not isinstance(world, Panel | Scenario):
        raise TypeError(f"world must be a Panel or a Scenario, not a {type(world).__name__}.")
    allowed = [name for strategy in strategies.values() for name in strategy.parameter_names()]
    allowed += Scenario.parameter_names() if isinstance(world, Scenario) else []
    check_names("This sweep", grid, dict.fromkeys(allowed), ValueError)
    return [dict(zip(grid, values)) for values in product(*(_listed(name, grid[name]) for name in grid))]


def _plan(
    world: World, strategies: dict[str, Strategy], points: list[dict[str, Any]], budgets: list[float], seeds: list[int]
) -> tuple[list[dict[str, Any]], dict[tuple[World, int], dict[Any, _Trial]]]:
    """The rows of the result, and the trials to run in each world with each seed."""
    rows: list[dict[str, Any]] = []
    plan: dict[tuple[World, int], dict[Any, _Trial]] = {}
    for point, (label, strategy) in product(points, strategies.items()):
        variant = world.with_parameters(**_own(world, point)) if isinstance(world, Scenario) else world
        changes = _own(strategy, point)
        strategy = strategy.with_parameters(**changes) if changes else strategy
        for budget, seed in product(budgets, seeds):
            trials = plan.setdefault((variant, seed), {})
            trials.setdefault((label, repr(changes), budget), _Trial(strategy, budget, [])).rows.append(len(rows))
            rows.append({"strategy": label, "budget": budget, "seed": seed, **point})
    return rows, plan


def _run_trials(world: World, seed: int, trials: list[_Trial], warmup: int, skip: int) -> list[tuple[int, dict]]:
    panel = simulate(world, seed) if isinstance(world, Scenario) else world
    script = list(turns(panel)) if len(panel.values) <= _MOST_REPORTS_SCRIPTED else None
    scores = []
    for trial in trials:
        loop = Loop(trial.strategy, trial.budget, seed)
        score = Run(panel, loop.strategy, play(panel, loop, warmup, script=script)).score(skip)
        scores += [(row, score) for row in trial.rows]
    return scores


def _own(owner: Scenario | Strategy, point: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in point.items() if name in owner.parameter_names()}


def _seeds(seeds: Any) -> list[int]:
    if not isinstance(seeds, Iterable):
        check_count("seeds", seeds)
        return list(range(seeds))
    listed = _listed("seeds", seeds)
    for seed in listed:
        check_count("seed", seed, low=0)
    return listed


def _listed(name: str, values: Any) -> list[Any]:
    listed = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    if not listed:
        raise ValueError(f"{name} needs at least one value.")
    return listed
