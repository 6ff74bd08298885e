"""Many runs, as one table."""

import sys
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
from tqdm.auto import tqdm

from tidy_lab.experiments.plan import Strategies, Sweep, World


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with the rows that were finished by then as `results`."""

    def __init__(self, results: pd.DataFrame):
        super().__init__(f"{len(results)} runs had finished. To have them: import sys; runs = sys.last_value.results")
        self.results = results


def compare(
    world: World,
    strategies: Strategies,
    *,
    budgets: float | Iterable[float],
    seeds: int | Iterable[int] = 10,
    warmup: int = 0,
    skip: int | None = None,
    metrics: Any = "mae",
    n_jobs: int | None = 1,
    progress: Any = True,
) -> pd.DataFrame:
    """Play each strategy at each budget with each seed. All of them face the same panels.

    Parameters
    ----------
    world : Panel or Scenario
        Each seed draws its own panel from a scenario.
    strategies : list or dict of Strategy
        A dict gives the labels.
    budgets : float or list of float
        The most that one question may cost. `math.inf` asks everyone.
    seeds : int or list of int
        A count, from 0, or the seeds themselves.
    warmup : int
        The first rounds, in which everyone is asked.
    skip : int, optional
        The first rounds, which are not scored. By default, the warm-up.
    metrics : str, callable, or a list or dict of them
        "mae", "rmse", "error_rate", "coverage", "width", or a function of a run's `rounds` after those skipped.
    n_jobs : int
        The number of workers; -1 is one per core. The results are the same for any number.
    progress : bool or callable
        True for a bar, False for none, or a function of the runs done and the runs in all.

    Returns
    -------
    DataFrame
        One row per run: `strategy`, `budget`, `seed`, the metrics, and the columns of `Run.score`. A run in which the
        strategy fails gives a warning, and its row has no scores and says why under `failure`.

    Raises
    ------
    KeyboardInterrupt
        On Ctrl-C, with the finished rows as its attribute `results`.

    Examples
    --------
    >>> runs = tl.compare(tl.weather_station(), [tl.OBS(), tl.RBS()], budgets=3, seeds=2, metrics=["mae", "coverage"])
    >>> runs.groupby("strategy")["mae"].mean().idxmin()
    'OBS'
    """
    plan = Sweep(world, strategies, {}, budgets=budgets, seeds=seeds, warmup=warmup, skip=skip, metrics=metrics)
    return carry_out(plan, n_jobs, progress)


def sweep(
    world: World,
    strategies: Strategies,
    grid: Mapping[str, Iterable[Any]],
    *,
    budgets: float | Iterable[float],
    seeds: int | Iterable[int] = 10,
    warmup: int = 0,
    skip: int | None = None,
    metrics: Any = "mae",
    n_jobs: int | None = 1,
    progress: Any = True,
) -> pd.DataFrame:
    """`compare` at every point of a grid of scenario and strategy parameters.

    Parameters
    ----------
    world, strategies, budgets, seeds, warmup, skip, metrics, n_jobs, progress
        As for `compare`.
    grid : dict
        A list of values for each parameter. A strategy without that parameter gets the same row at each value.

    Returns
    -------
    DataFrame
        The rows of `compare`, with a column for each of the grid's keys.

    Examples
    --------
    >>> runs = tl.sweep(tl.Scenario.malicious(0.5), [tl.RBS()], {"share": [0.0, 0.5]}, budgets=5, seeds=2)
    >>> runs.groupby("share")["mae"].mean().round(1).tolist()
    [0.1, 0.5]
    """
    plan = Sweep(world, strategies, grid, budgets=budgets, seeds=seeds, warmup=warmup, skip=skip, metrics=metrics)
    return carry_out(plan, n_jobs, progress)


def carry_out(plan: Sweep, n_jobs: int | None = 1, progress: Any = True) -> pd.DataFrame:
    """Run a plan to its end, and tell of the runs that failed."""
    bar = tqdm(total=len(plan), unit="run", delay=1, leave=False, disable=progress is not True, file=sys.stderr)
    try:
        for done, _ in enumerate(plan.runs(n_jobs), start=1):
            bar.update()
            if callable(progress):
                progress(done, len(plan))
    except KeyboardInterrupt:
        raise Interrupted(plan.table()) from None
    finally:
        bar.close()
    results = plan.table()
    if "failure" in results:
        _tell_of_failures(results)
    return results


def _tell_of_failures(results: pd.DataFrame) -> None:
    failed = results.dropna(subset="failure")
    for label, runs in failed.groupby("strategy", sort=False):
        first = runs.iloc[0]
        message = (
            f"{label} failed in {len(runs)} run(s), first at budget {first['budget']:g} with seed {first['seed']}."
        )
        if len(failed) == len(results):
            raise ValueError(f"{message} {first['failure']}")
        warnings.warn(f"{message} The other runs are kept. {first['failure']}", RuntimeWarning, stacklevel=4)
