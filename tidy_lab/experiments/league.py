"""Many strategies in many worlds, scored so that neither silence nor a large item can fool the table."""

import sys
import warnings
from collections.abc import Iterable, Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd
from tqdm.auto import tqdm

from tidy_lab.checks import as_seeds, check_count
from tidy_lab.experiments.metrics import Metric, coverage, named_metrics
from tidy_lab.experiments.plan import Strategies, Sweep, World, listed
from tidy_lab.experiments.replay import Run
from tidy_lab.framework.sampling import BUDGET_SLACK
from tidy_lab.panels.panel import Panel
from tidy_lab.strategies import BUILT_IN, built_in
from tidy_lab.strategies.protocol import Strategy

LOWEST_RATIO = 0.25  # so that one rout cannot hide many losses


def rivals() -> dict[str, Strategy]:
    """The methods to beat, by label: every built-in strategy but Adaptive, and OBS and RBS with the median.

    Examples
    --------
    >>> list(tl.rivals())
    ['DBS', 'OBS', 'MBS', 'RBS', 'Bandit', 'Calibrated', 'CRH', 'CATD', 'OBS, median', 'RBS, median']
    """
    plain = {name: built_in(name)() for name in BUILT_IN if name != "Adaptive"}
    return plain | {f"{name}, median": built_in(name)(fusion="median") for name in ("OBS", "RBS")}


def league(
    worlds: Mapping[str, World | Sequence[World]],
    strategies: Strategies,
    *,
    budgets: float | Iterable[float] = 5,
    seeds: int | Iterable[int] = 10,
    metric: str | Metric = "mae",
    skip: int = 30,
    warmup: int = 0,
    n_jobs: int | None = 1,
) -> pd.DataFrame:
    """Play every strategy in every world, and give its mean score over the seeds.

    A question that could have been answered and was not is charged the error of its worst report, with a warning.
    With items, the score is the mean over the items of the error divided by that of the median of all reports.

    Parameters
    ----------
    worlds : dict
        A Scenario or a Panel for each name. A list of them is a family, whose members count equally.
    strategies, budgets, seeds, warmup, n_jobs
        As for `compare`.
    metric : str or callable
        One of `compare`'s metrics. `rank` and `plot_league` take the lowest score for the best.
    skip : int
        The first rounds, which are not scored. Nor is a longer warm-up.

    Returns
    -------
    DataFrame
        A row per world and budget, and a column per strategy. A failed run gives a NaN, and a warning that says why.

    Examples
    --------
    >>> table = tl.league({"station": tl.weather_station()}, [tl.OBS(), tl.RBS()], budgets=3, seeds=2)
    >>> table.idxmin(axis="columns").to_dict()
    {('station', 3): 'OBS'}
    """
    if not isinstance(worlds, Mapping) or not worlds:
        raise TypeError('Give the worlds as a dict by name, as in league({"mine": panel}, ...).')
    if not (isinstance(metric, str) or callable(metric)):
        raise TypeError(f'A league has one metric, a name such as "rmse" or a function, not {metric!r}.')
    check_count("skip", skip, low=0)
    check_count("warmup", warmup, low=0)
    skip = max(skip, warmup)
    (function,) = named_metrics(metric).values()
    plan = partial(
        Sweep,
        strategies=strategies,
        grid={},
        budgets=listed("budgets", budgets),
        seeds=as_seeds(seeds),
        warmup=warmup,
        skip=skip,
        metrics=metric,
        score=partial(_score, metric=function),
    )
    plans = []
    for name, family in worlds.items():
        for world in family if isinstance(family, Sequence) else [family]:
            try:
                plans.append((name, plan(world)))
                _check_truths(world, skip)
            except ValueError as error:
                raise ValueError(f"In the world {name!r}: {error}") from None
    runs = _played(plans, n_jobs)
    _tell_of_trouble(runs)
    scores = runs.groupby(["world", "budget", "strategy"], sort=False)["score"].agg(lambda s: s.mean(skipna=False))
    rows = scores.index.droplevel("strategy").unique()
    return scores.unstack("strategy").reindex(index=rows, columns=runs["strategy"].unique()).rename_axis(columns=None)


def against_best_rival(errors: pd.DataFrame, challenger: str) -> pd.DataFrame:
    """Set one strategy against the best of the others, in each row of a league.

    Parameters
    ----------
    errors : DataFrame
        The table of `league`.
    challenger : str
        One of its columns.

    Examples
    --------
    >>> tl.experiments.against_best_rival(pd.DataFrame({"Mine": [1], "A": [2], "B": [4]}), "Mine")
       error best rival  its error  ratio
    0      1          A          2    0.5
    """
    others = errors.drop(columns=challenger)
    own = errors[challenger]
    best = others.min(axis="columns")
    ratio = (own / best).mask(own == best, 1.0)  # 0 / 0 is a tie
    rival = others.dropna(how="all").idxmin(axis="columns").reindex(errors.index)
    return pd.DataFrame({"error": own, "best rival": rival, "its error": best, "ratio": ratio})


def overall_ratio(ratios: Iterable[float]) -> float:
    """The geometric mean, with no ratio counted below 0.25, so that one rout cannot hide many losses.

    Parameters
    ----------
    ratios : list of float
        One for each world, as from `against_best_rival`.

    Examples
    --------
    >>> tl.experiments.overall_ratio([0.01, 4])
    1.0
    """
    return float(np.exp(np.log(np.maximum(list(ratios), LOWEST_RATIO)).mean()))


def row_labels(index: pd.Index) -> list[str]:
    """A name for each row of a league. It includes the budget only if the rows differ in that."""
    rows = index.to_frame(index=False)
    if "budget" in rows and rows.shape[1] > 1:
        budgets = rows.pop("budget")
        if budgets.nunique() > 1:
            rows["budget"] = [f"budget {budget:g}" for budget in budgets]
    return [", ".join(map(str, row)) for row in rows.itertuples(index=False)]


def _check_truths(world: World, skip: int) -> None:
    if isinstance(world, Panel) and np.isnan(world.truths[world.round_of >= skip]).all():
        raise ValueError(f"No truth comes after the first {skip} rounds, which skip leaves out, so nothing is scored.")


def _played(plans: list[tuple[str, Sweep]], n_jobs: int | None) -> pd.DataFrame:
    with tqdm(total=sum(len(plan) for _, plan in plans), unit="run", delay=1, leave=False, file=sys.stderr) as bar:
        for _, plan in plans:
            for _ in plan.runs(n_jobs):
                bar.update()
    runs = pd.concat(plan.table().assign(world=name) for name, plan in plans)
    return runs.reindex(columns=["world", "budget", "strategy", "score", "charged", "failure"])


def _tell_of_trouble(runs: pd.DataFrame) -> None:
    for label, own in runs[runs["charged"] > 0].groupby("strategy", sort=False):
        silence = (
            f"{label} left {own['charged'].sum():,.0f} question(s) unanswered, in {own['world'].nunique()} world(s)."
        )
        warnings.warn(f"{silence} Silence is charged: each counts as the error of its worst report.", stacklevel=3)
    for label, own in runs.dropna(subset="failure").groupby("strategy", sort=False):
        first = own.iloc[0]
        failure = f"{label} failed in {len(own)} run(s), first in the world {first['world']!r}, and has no score there."
        warnings.warn(f"{failure} {first['failure']}", RuntimeWarning, stacklevel=3)


def _score(run: Run, skip: int, metric: Metric) -> dict[str, float]:
    """One run's `score`, and how many questions it was `charged` for."""
    rounds = run.rounds[run.panel.round_of >= skip]
    silent = rounds["estimate"].isna() & rounds["truth"].notna()
    by_item = "item" in rounds and metric is not coverage  # coverage has no units to divide away
    if not (by_item or silent.any()):
        return {"score": metric(rounds), "charged": 0}
    offer = _on_offer(run.panel).reindex(rounds.index)
    by_worst = _answered_worst(rounds, offer)
    charged = silent & (offer["cheapest"] <= run.budget * BUDGET_SLACK)
    rounds = pd.concat([rounds[~charged], by_worst[charged]]).sort_index()
    if not by_item:
        return {"score": metric(rounds), "charged": charged.sum()}
    yardstick = _by_item(_answered(rounds, offer["median"], offer["low"], offer["high"]), metric)
    if (yardstick == 0).any():  # nothing can be divided by an exact median
        yardstick = yardstick.mask(yardstick == 0, _by_item(by_worst, metric))
    return {"score": (_by_item(rounds, metric) / yardstick.mask(yardstick == 0)).mean(), "charged": charged.sum()}


def _on_offer(panel: Panel) -> pd.DataFrame:
    """By question: the `low`, `median` and `high` of the reports on offer, and the `cheapest` one's cost."""
    questions = panel.question_of_reports()
    present = panel.left[panel.reporters] > panel.round_of[questions]
    reports = pd.DataFrame({"value": panel.values, "cost": panel.costs[panel.reporters]})[present]
    return reports.groupby(questions[present]).agg(
        low=("value", "min"), median=("value", "median"), high=("value", "max"), cheapest=("cost", "min")
    )


def _answered(rounds: pd.DataFrame, estimate: pd.Series, low: pd.Series, high: pd.Series) -> pd.DataFrame:
    return rounds.assign(estimate=estimate, low=low, high=high, error=(estimate - rounds["truth"]).abs())


def _answered_worst(rounds: pd.DataFrame, offer: pd.DataFrame) -> pd.DataFrame:
    """The worst report, with the widest interval around it that misses the truth: bad in width and in coverage."""
    truth = rounds["truth"]
    low_is_worst = truth - offer["low"] > offer["high"] - truth
    worst = offer["low"].where(low_is_worst, offer["high"])
    near_end = np.nextafter(truth, worst)
    far_end = worst + (worst - truth)
    return _answered(rounds, worst, low=np.minimum(near_end, far_end), high=np.maximum(near_end, far_end))


def _by_item(rounds: pd.DataFrame, metric: Metric) -> pd.Series:
    return pd.Series({item: metric(own) for item, own in rounds.groupby("item", observed=True)})
