"""The decision: a formula is chosen at several splits in time, and each is judged on the rounds that follow."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tidy_lab.experiments.paired import Comparison
from tidy_lab.framework.arrays import Bools, Floats
from tidy_lab.framework.sampling import BUDGET_SLACK
from tidy_lab.workbench.formula import FEWEST_TO_FIT, NEARLY_AS_GOOD, RELIABLE, Chooser, Formula
from tidy_lab.workbench.readings import FEWEST_TRUTHS, Readings, mean_of_known

MEAN = "Mean of all"
MEDIAN = "Median of all"
SHARES = (2 / 8, 3 / 8, 4 / 8, 5 / 8, 6 / 8)  # of the rounds with a truth, before each split
MIDDLE = 4 / 8
NO_WORSE = 1.02  # these three are ratios of errors
MUCH_BETTER = 0.8
DECISIVE = 0.5
LATE = 0.1  # a share of the earlier rounds that passed before a source joined
TOO_LATE = 0.75


@dataclass(frozen=True)
class Split:
    earlier: Readings  # the questions that chose the formula
    later: Readings  # and those that judge it
    chooser: Chooser
    formula: Formula

    @classmethod
    def at(cls, first_later: int, readings: Readings, usable: Bools, budget: float) -> "Split":
        before = readings.judged[readings.judged.rounds < first_later]
        known = before[readings.panel.known_from[before.questions] <= first_later]
        earlier = known if known.n_rounds >= FEWEST_TO_FIT else before  # a laboratory may send all truths at the end
        later = readings[readings.rounds >= first_later]
        chooser = Chooser(earlier, later, usable)
        formula = chooser.formula(budget)
        # If a late joiner is of use, the choice is made again on the rounds that it shares with the others.
        joined = np.isfinite(earlier.values[:, formula.sources]).argmax(axis=0).max(initial=0)
        if LATE < joined / len(earlier) <= TOO_LATE and earlier[joined:].n_rounds >= FEWEST_TRUTHS:
            earlier = earlier[joined:]
            chooser = Chooser(earlier, later, usable)
            formula = chooser.formula(budget)
        return cls(earlier, later.judged, chooser, formula)

    @cached_property
    def estimates(self) -> Floats:
        return self.formula.estimate(self.later)

    @property
    def error(self) -> float:
        return self.later.error(self.estimates)

    @property
    def coverage(self) -> float:
        return self.later.coverage(self.estimates)

    def replaces(self, older: "Split") -> bool:
        """Whether later rounds have shown the older formula to be out of date."""
        if min(self.coverage, older.coverage) < RELIABLE:
            return self.coverage >= RELIABLE
        comparison = self.later.compare(self.estimates, older.formula.estimate(self.later))
        return comparison.verdict == "better" and comparison.ratio < MUCH_BETTER


class Advice:
    """The formula of the middle split, unless a later one replaces it, against the plain mean or median of all."""

    def __init__(self, readings: Readings, usable: Bools, budget: float):
        self.readings = readings
        rounds = np.unique(readings.judged.rounds)
        places = {int(share * len(rounds)) for share in SHARES}
        places = {place for place in places if FEWEST_TO_FIT <= place <= len(rounds) - FEWEST_TO_FIT}
        splits = {place: Split.at(rounds[place], readings, usable, budget) for place in sorted(places)}
        self.splits = list(splits.values())
        self.split, *newer = (split for place, split in splits.items() if place >= int(MIDDLE * len(rounds)))
        for split in newer:
            if split.replaces(self.split):
                self.split = split
        later = self.split.later
        errors = {name: later.error(plain_estimates(later, name)) for name in (MEAN, MEDIAN)}
        self.plain = MEDIAN if NEARLY_AS_GOOD * errors[MEDIAN] < errors[MEAN] else MEAN
        self.plain_error = errors[self.plain]
        self.comparison = later.compare(self.split.estimates, plain_estimates(later, self.plain))
        self.over_all_splits = self._compare_over_all_splits()
        self.everyone = readings[readings.rounds >= later.rounds[0]].heard()
        self.outcome = self._outcome(min(errors.values()), usable, budget)

    @property
    def is_plain(self) -> bool:
        return self.outcome in ("plain", "gaps")

    @cached_property
    def formula(self) -> Formula | None:
        """What to use. The median is no weighted mean, and has none."""
        if not self.is_plain:
            return self.split.formula
        return Formula.plain_mean(self.everyone) if self.plain == MEAN else None

    @property
    def keep(self) -> Bools:
        return np.asarray((self.formula.weight if self.formula else self.everyone).any(axis=0))

    def estimate(self, readings: Readings) -> Floats:
        return self.formula.estimate(readings) if self.formula else readings.median

    def _compare_over_all_splits(self) -> Comparison:
        """Each round is answered by the latest formula that was chosen before it."""
        judged = self.splits[0].later
        estimates = np.empty(len(judged))
        for split in self.splits:
            estimates[-len(split.later) :] = split.estimates
        return judged.compare(estimates, plain_estimates(judged, self.plain))

    def _outcome(self, lowest_plain_error: float, usable: Bools, budget: float) -> str:
        costs = self.split.later.panel.costs
        cost_of_all = costs[usable.any(axis=0)].sum()
        ahead = self.comparison.verdict == "better"
        # One stretch of rounds can favour a formula by slow luck, so on its own it must show a large gain.
        convincing = self.over_all_splits.verdict == "better" or (ahead and self.comparison.ratio < DECISIVE)
        if self.split.coverage < RELIABLE:
            return "gaps"
        if convincing and self.split.error < lowest_plain_error:
            return "gain"
        as_good = ahead or (self.comparison.ratio <= NO_WORSE and self.over_all_splits.ratio <= NEARLY_AS_GOOD)
        if as_good and costs[self.split.formula.sources].sum() < cost_of_all:
            return "saving"
        return "within budget" if cost_of_all > budget * BUDGET_SLACK else "plain"


def plain_estimates(readings: Readings, name: str) -> Floats:
    return readings.median if name == MEDIAN else mean_of_known(readings.values, axis=1)
