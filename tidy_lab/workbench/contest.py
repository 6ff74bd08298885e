"""Every method learns from the earlier half of the rounds, and is judged on the later half."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from tidy_lab.experiments.references import reference_estimates
from tidy_lab.experiments.replay import Run
from tidy_lab.framework.arrays import Floats, Ints
from tidy_lab.loop.playback import turns
from tidy_lab.panels.panel import Panel
from tidy_lab.strategies import built_in
from tidy_lab.strategies.protocol import Strategy
from tidy_lab.workbench.readings import report_positions
from tidy_lab.workbench.shortlist import choose_lists, restricted
from tidy_lab.workbench.uncertainty import error_difference

MEAN, LAST_TRUTH, RANDOM = "Mean of all", "Last known truth", "RBS"
LIST, LIST_MEAN = "Short list", "Short list, mean"
STRATEGIES: dict[str, Strategy] = {
    **{name: built_in(name)() for name in ("Adaptive", "Bandit", "DBS", "OBS", "MBS", RANDOM)},
    **{f"{name}, median": built_in(name)(fusion="median") for name in ("OBS", RANDOM)},
}
# With a budget that covers the whole list, RBS is its plain mean.
LIST_RULES = {LIST: STRATEGIES["Adaptive"], LIST_MEAN: STRATEGIES[RANDOM]}
FEWEST_TRUTHS = 10
FEWEST_TO_CHOOSE = 3
RELIABLE = 0.98  # the share of rounds in which a method must give an estimate
NEARLY_AS_GOOD = 1.05
RISK = 0.05
MOST_WARMUP_PAIRS = 5_000_000

Progress = Callable[[int, int], object]


class Entry(NamedTuple):
    strategy: str
    budget: float  # NaN for a yardstick
    errors: Floats  # a row per seed and a column per round; NaN without an estimate or a truth
    costs: Floats  # per round


@dataclass(frozen=True)
class Contest:
    earlier: Ints  # the positions of the rounds whose truths chose the tested lists
    later: Ints  # and of those that judged
    results: pd.DataFrame  # a row per method and budget
    runs: pd.DataFrame  # `strategy`, `budget`, `seed`, `mae`
    tested: dict[float, list[str]]  # by budget, the short list that the earlier rounds chose
    advised: dict[float, list[str]]  # and the one that all rounds choose, by the same rule
    choice: pd.Series | None  # the row of `results` for the short list that the earlier rounds favoured


def hold_contest(panel: Panel, budgets: list[float], seeds: list[int], progress: Progress) -> Contest | None:
    """None if too few rounds have both a report and a truth."""
    yardsticks = _yardsticks(panel)
    scored = np.flatnonzero(np.isfinite(yardsticks[0].errors[0]))
    if len(scored) < FEWEST_TRUTHS:
        return None
    later = scored[len(scored) // 2 :]
    earlier = scored[panel.known_from[scored] <= later[0]]
    tested = choose_lists(panel, earlier, later[0], budgets) if len(earlier) >= FEWEST_TO_CHOOSE else {}
    advised = choose_lists(panel, scored, len(panel.rounds), list(tested))
    fixed = []
    for budget, keep in tested.items():
        few = restricted(panel, keep)
        fixed += [_entry(label, budget, [_run(few, rule, budget)], panel) for label, rule in LIST_RULES.items()]
    live, script, warmup = [], list(turns(panel)), _warmup(panel, later[0])
    for (label, strategy), budget in product(STRATEGIES.items(), budgets):
        live.append(_entry(label, budget, [_run(panel, strategy, budget, s, warmup, script) for s in seeds], panel))
        progress(len(live), len(STRATEGIES) * len(budgets))
    favourite = _favourite(fixed, earlier) if fixed else None
    results = _judge([*fixed, *live, *yardsticks], favourite, later, panel.known_from[later])
    runs = pd.DataFrame(
        {"strategy": entry.strategy, "budget": entry.budget, "seed": seed, "mae": _mean(errors[later])}
        for entry in [*fixed, *live]
        for seed, errors in zip(seeds, entry.errors)
    )
    choice = None if favourite is None else results.iloc[favourite]
    return Contest(earlier, later, results, runs, tested, advised, choice)


def _warmup(panel: Panel, split: int) -> int:
    """Strategies hear everyone until the split, as a monitor does in its history; in a huge panel, for less long."""
    pairs = np.cumsum(np.diff(panel.offsets) ** 2)
    return min(split, max(int(pairs.searchsorted(MOST_WARMUP_PAIRS)), FEWEST_TRUTHS))


def _run(
    panel: Panel, strategy: Strategy, budget: float, seed: int = 0, warmup: int = 0, script: list | None = None
) -> pd.DataFrame:
    return Run(panel, strategy, budget, warmup, seed, watch=False, script=script).rounds


def _entry(label: str, budget: float, runs: list[pd.DataFrame], panel: Panel) -> Entry:
    runs = [run.set_index("round").reindex(panel.rounds) for run in runs]
    errors, costs = (np.array([run[column] for run in runs]) for column in ("error", "cost"))
    return Entry(label, budget, errors, np.nan_to_num(costs).mean(axis=0))


def _yardsticks(panel: Panel) -> list[Entry]:
    positions = report_positions(panel)
    paid = panel.costs[panel.reporters] * (panel.left[panel.reporters] > positions)
    costs = np.bincount(positions, paid, len(panel.rounds))
    return [
        Entry(str(label), np.nan, np.abs(estimates.to_numpy() - panel.truths)[None], costs * (label != LAST_TRUTH))
        for label, estimates in reference_estimates(panel).items()
    ]


def _favourite(fixed: list[Entry], earlier: Ints) -> int:
    """The first, and so the cheapest, of the lists that were reliable and nearly as good as the best."""
    answered = np.array([np.isfinite(entry.errors[0, earlier]).mean() for entry in fixed])
    errors = np.array([_mean(entry.errors[0, earlier[len(earlier) // 2 :]]) for entry in fixed])
    errors[(answered < min(RELIABLE, answered.max())) | np.isnan(errors)] = np.inf
    errors[[entry.strategy != LIST for entry in fixed]] = np.inf
    return int(np.argmax(errors <= errors.min() * NEARLY_AS_GOOD))


def _judge(entries: list[Entry], favourite: int | None, later: Ints, batches: Ints) -> pd.DataFrame:
    """Each entry against the mean of all and, if it has a budget, against the mean of sources asked at random.

    Bonferroni's rule shares the risk of a false claim. The favourite, picked without these rounds, takes half of it.
    """
    plain = next(entry.errors[:, later] for entry in entries if entry.strategy == MEAN)
    at_random = {entry.budget: entry.errors[:, later] for entry in entries if entry.strategy == RANDOM}
    rows = []

    def against(errors: Floats, rival: Floats, risk: float) -> tuple[float, float, float, str]:
        difference, low, high = error_difference(errors, rival, batches, risk)
        return difference, low, high, "better" if high < 0 else "worse" if low > 0 else "unclear"

    for index, (label, budget, errors, costs) in enumerate(entries):
        errors, risk = errors[:, later], RISK / 2 / (1 if index == favourite else len(entries))
        row = {"strategy": label, "budget": budget, "cost": costs[later].mean(), "mae": _mean(errors)}
        row["answered"] = np.isfinite(errors).mean()
        row |= dict(zip(["difference", "low", "high", "against_mean"], against(errors, plain, risk)))
        row["against_random"] = against(errors, at_random[budget], risk)[-1] if budget in at_random else ""
        rows.append(row | {MEAN: {"against_mean": ""}, RANDOM: {"against_random": ""}}.get(label, {}))
    return pd.DataFrame(rows).replace([-np.inf, np.inf], np.nan)


def _mean(errors: Floats) -> float:
    return float(np.nanmean(errors)) if np.isfinite(errors).any() else np.nan
