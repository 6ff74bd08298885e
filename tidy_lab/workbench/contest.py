"""What each budget buys: its formula, and the strategies that go on learning from the reference."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from tidy_lab.experiments.references import reference_estimates
from tidy_lab.experiments.replay import Run
from tidy_lab.framework.arrays import Floats
from tidy_lab.panels.panel import Panel
from tidy_lab.strategies import built_in
from tidy_lab.workbench.advice import MEAN, MEDIAN, Advice, plain_estimates
from tidy_lab.workbench.formula import Formula
from tidy_lab.workbench.readings import Readings

FORMULA = "Formula"
WITH_REFERENCE = "Adaptive on the kept"
LAST_TRUTH = "Last known truth"
RISK = 0.05
MOST_REPLAYED = 1_500  # questions
WARMUP_ROUNDS = 100
MOST_WARMUP = 1_000  # questions
MOST_WARMUP_PAIRS = 2_000_000  # of reports, all of which DBS compares


class Entry(NamedTuple):
    strategy: str
    budget: float  # NaN for a yardstick
    cost: float  # paid for a question, on average
    questions: Readings
    estimates: Floats  # a row per seed


class Replays:
    """Strategies hear everyone in the last of the earlier rounds, and then only those whom they pay."""

    def __init__(self, advice: Advice):
        split = advice.split
        pairs = np.isfinite(split.earlier.values).sum(axis=1).mean() ** 2
        n_items = max(len(split.earlier.panel.items), 1)
        warmup = split.earlier[-int(min(WARMUP_ROUNDS * n_items, MOST_WARMUP, MOST_WARMUP_PAIRS / pairs + 1)) :]
        self.judged = split.later.thinned(MOST_REPLAYED)
        known = advice.readings.judged
        in_warmup = (known.rounds >= warmup.rounds[0]) & (known.rounds < self.judged.rounds[0])
        self._played = known[in_warmup | np.isin(known.questions, self.judged.questions)]
        self._everyone = self._played.to_panel()
        self._kept = self._played.to_panel(np.flatnonzero(advice.keep)) if advice.keep.any() else self._everyone

    def of_the_kept(self) -> Entry:
        return self._entry(WITH_REFERENCE, "Adaptive", self._kept, math.inf, [0])._replace(budget=np.nan)

    def of_strategy(self, name: str, budget: float, seeds: list[int]) -> Entry:
        return self._entry(name, name, self._everyone, budget, seeds)

    def _entry(self, label: str, strategy: str, panel: Panel, budget: float, seeds: list[int]) -> Entry:
        keys = self.judged.panel.questions.iloc[self.judged.questions]
        warmup = self._played.n_rounds - self.judged.n_rounds if budget < math.inf else 0
        played = (Run(panel, built_in(strategy)(), budget, warmup, seed, watch=False) for seed in seeds)
        runs = [keys.merge(run.rounds, how="left") for run in played]
        cost = float(np.mean([run["cost"].fillna(0) for run in runs]))
        return Entry(label, budget, cost, self.judged, np.array([run["estimate"] for run in runs]))


def fixed_entries(later: Readings, formulas: dict[float, Formula]) -> Iterator[Entry]:
    """Each budget's formula, and the yardsticks."""
    prices = np.isfinite(later.values).mean(axis=0) * later.panel.costs
    for budget, formula in formulas.items():
        yield Entry(FORMULA, budget, prices[formula.sources].sum(), later, formula.estimate(later))
    for name in (MEAN, MEDIAN):
        yield Entry(name, np.nan, prices.sum(), later, plain_estimates(later, name))
    yield Entry(LAST_TRUTH, np.nan, 0, later, reference_estimates(later.panel)[LAST_TRUTH].to_numpy()[later.questions])


def error_table(entries: list[Entry]) -> pd.DataFrame:
    """Each entry against the mean and the median of all. Bonferroni's rule shares the risk of a false claim."""
    rows = []
    for strategy, budget, cost, questions, estimates in entries:
        mean, median = (
            questions.compare(estimates, plain_estimates(questions, name), RISK / len(entries))
            for name in (MEAN, MEDIAN)
        )
        rows.append(
            {
                "strategy": strategy,
                "budget": budget,
                "cost": cost,
                "mae": questions.error(estimates),
                "answered": questions.coverage(estimates),
                "difference": mean.difference,
                "low": mean.low,
                "high": mean.high,
                "against_mean": "" if strategy == MEAN else mean.verdict,
                "against_median": "" if strategy == MEDIAN else median.verdict,
            }
        )
    return pd.DataFrame(rows).replace([-np.inf, np.inf], np.nan)
