"""A fixed few sources, each with a line and a weight, and how they are chosen from earlier rounds."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from tidy_lab.framework.arrays import Bools, Floats, Ints
from tidy_lab.framework.sampling import BUDGET_SLACK
from tidy_lab.panels.panel import Panel
from tidy_lab.strategies.calibration import Lines, fit_lines, inverse_variance
from tidy_lab.workbench.readings import Readings, mean_of_known

FEWEST_TO_FIT = 5
PRIOR_REPORTS = 3  # imaginary reports of a typical spread, since a few say little
EXACT = 1e-6  # of the largest spread: no source gets an infinite weight
FOLDS = 4
LEAST_GAIN = 0.02  # the search ends at a source that lowers the error by a smaller share
NEARLY_AS_GOOD = 1.05
SILENCE = 2  # no answer counts as this many times a typical source's error
RELIABLE = 0.98  # the share of each item's rounds in which a method must give an estimate
MOST_CELLS = 200_000


@dataclass(frozen=True)
class Formula:
    """The arrays have a row per item and a column per source of the panel. A weight of 0 leaves a source out."""

    offset: Floats
    slope: Floats
    weight: Floats

    @classmethod
    def plain_mean(cls, usable: Bools) -> "Formula":
        return cls(np.zeros(usable.shape), np.ones(usable.shape), usable.astype(float))

    @classmethod
    def fitted(cls, readings: Readings, usable: Bools) -> "Formula":
        """Every usable source, corrected by its line and weighted by its precision."""
        formula = cls.plain_mean(usable)
        for item, rows in readings.by_item():
            counts = np.isfinite(readings.values[rows]).sum(axis=0)
            known = usable[item] & (counts >= FEWEST_TO_FIT)
            if known.any():
                lines = _helpful_lines(readings.values[rows][:, known], readings.truths[rows])
                spread = np.maximum(lines.spread / (lines.spread.max() or 1), EXACT)
                credit = counts[known] / (counts[known] + PRIOR_REPORTS)
                weights = inverse_variance(spread**credit * np.median(spread) ** (1 - credit))
                formula.offset[item, known] = lines.offset
                formula.slope[item, known] = lines.slope
                formula.weight[item] *= weights.min()
                formula.weight[item, known] = weights
        return formula

    @property
    def sources(self) -> Ints:
        return np.flatnonzero(self.weight.any(axis=0))

    def only(self, sources: list[int]) -> "Formula":
        return Formula(self.offset, self.slope, self.weight * np.isin(np.arange(self.weight.shape[1]), sources))

    def terms(self, readings: Readings, sources: Ints | list[int] | slice) -> tuple[Floats, Floats]:
        """For each report of these sources: weight × (offset + slope × report), and the weight. Both are 0 for none."""
        values = readings.values[:, sources]
        weights = self.weight[:, sources][readings.items] * np.isfinite(values)
        corrected = self.offset[:, sources][readings.items] + self.slope[:, sources][readings.items] * values
        return weights * np.nan_to_num(corrected), weights

    def estimate(self, readings: Readings) -> Floats:
        weighted, weights = self.terms(readings, self.sources)
        return _divided(weighted.sum(axis=1), weights.sum(axis=1))

    def table(self, panel: Panel) -> pd.DataFrame:
        """The rows of formula.csv. An item's weights sum to 1."""
        items, sources = np.nonzero(self.weight)
        table = pd.DataFrame({"item": panel.items[items]} if len(panel.items) else {})
        table["source"] = panel.ids[sources]
        table["offset"] = self.offset[items, sources]
        table["slope"] = self.slope[items, sources]
        table["weight"] = self.weight[items, sources] / self.weight.sum(axis=1)[items]
        return table.iloc[np.lexsort([-table["weight"], items])].reset_index(drop=True)


class Chooser:
    """Chooses formulas from the truths of `earlier`. Of `later` it sees only who answers, which takes no reference.

    Sources are added one by one, either corrected and weighted or as a plain mean. How many, and in which of the two
    ways, is settled on blocks of the earlier rounds that the search did not see.
    """

    def __init__(self, earlier: Readings, later: Readings, usable: Bools):
        self._heard = np.isfinite(later.values) & usable[later.items]
        self._later_items = later.items
        self._costs = earlier.panel.costs
        self._all = earlier.thinned(MOST_CELLS / usable.shape[1])
        errors = pd.DataFrame(np.abs(self._all.values - self._all.truths[:, None]) / self._all.scales[:, None])
        self._silence = 1.0 if earlier.yes_or_no else SILENCE * errors.mean().median() or 1.0
        blocks = pd.factorize(self._all.rounds)[0] * FOLDS // self._all.n_rounds
        self._held_out = [blocks == block for block in range(FOLDS)]
        self._plain = Formula.plain_mean(usable)
        self._fitted = Formula.fitted(self._all, usable)
        self._fitted_without = [Formula.fitted(self._all[~rows], usable) for rows in self._held_out]

    def formula(self, budget: float) -> Formula:
        """The cheapest within the budget that is nearly as good as the best. It may have no source at all."""
        ways = [(self._plain, [self._plain] * FOLDS), (self._fitted, self._fitted_without)]
        # Value for money can fill a budget with cheap sources and miss one good one, so both rules are tried.
        rules = np.unique([np.ones(len(self._costs)), self._costs / self._costs.min()], axis=0)
        candidates = []
        for (whole, parts), prices in product(ways, rules):
            order = self._search(whole, np.ones(len(self._all), bool), budget, prices)
            errors = np.zeros(len(order))
            for part, rows in zip(parts, self._held_out):
                its_order = self._search(part, ~rows, budget, prices)
                errors += self._errors_by_size(part, rows, its_order, len(order))
            candidates += [(error, whole, order[:size]) for size, error in enumerate(errors, start=1)]
        if not candidates:
            return self._plain.only([])
        bar = NEARLY_AS_GOOD * min(error for error, _, _ in candidates)
        good = [candidate for candidate in candidates if candidate[0] <= bar]
        _, whole, chosen = min(good, key=lambda candidate: (self._costs[candidate[2]].sum(), candidate[0]))
        covering = self._with_backups(chosen, budget)
        return whole.only(chosen) if covering == chosen else self._fitted.only(covering)

    def _loss(self, rows: Bools, weighted: Floats, weights: Floats) -> Floats:
        """The summed error of each column of estimates. Votes are squared, so that a surer one counts as better."""
        errors = np.abs(_divided(weighted, weights) - self._all.truths[rows, None]) / self._all.scales[rows, None]
        return np.where(weights > 0, errors**2 if self._all.yes_or_no else errors, self._silence).sum(axis=0)

    def _search(self, formula: Formula, rows: Bools, budget: float, prices: Floats) -> list[int]:
        """Add the source that lowers the error most for its price, while one helps and the money lasts."""
        weighted, weights = formula.terms(self._all[rows], slice(None))
        error = np.inf
        chosen: list[int] = []
        while (fits := self._affordable(chosen, budget) & weights.any(axis=0)).any():
            so_far = weighted[:, chosen].sum(axis=1, keepdims=True)
            trials = self._loss(rows, so_far + weighted, weights[:, chosen].sum(axis=1, keepdims=True) + weights)
            helpful = fits & (trials < (1 - LEAST_GAIN) * error - EXACT**2 * self._silence)
            if not helpful.any():
                break
            gains = (error if chosen else self._silence * rows.sum()) - trials
            chosen.append(int(np.where(helpful, gains / prices, -np.inf).argmax()))
            error = trials[chosen[-1]]
        return chosen

    def _errors_by_size(self, formula: Formula, rows: Bools, order: list[int], longest: int) -> Floats:
        """The error with the first 1, 2, ... `longest` sources of the order, or with as many as it has."""
        weighted, weights = (np.pad(term, [(0, 0), (0, longest)]) for term in formula.terms(self._all[rows], order))
        return self._loss(rows, weighted.cumsum(axis=1), weights.cumsum(axis=1))[:longest]

    def _affordable(self, chosen: list[int], budget: float) -> Bools:
        fits = self._costs + self._costs[chosen].sum() <= budget * BUDGET_SLACK
        fits[chosen] = False
        return fits

    def _with_backups(self, chosen: list[int], budget: float) -> list[int]:
        """Until every item is covered, add the most precise of the sources that fill many of the gaps."""
        while True:
            gaps = ~self._heard[:, chosen].any(axis=1)
            gaps &= pd.Series(gaps).groupby(self._later_items).transform("mean").to_numpy() > 1 - RELIABLE
            filled = self._heard[gaps].sum(axis=0) * self._affordable(chosen, budget) / self._costs
            if not filled.any():
                return chosen
            precision = mean_of_known(self._fitted.weight[np.unique(self._later_items[gaps])])
            chosen = [*chosen, int((precision * (filled >= filled.max() / 2)).argmax())]


def _helpful_lines(values: Floats, truths: Floats) -> Lines:
    """A source is left as it is unless its line lowers its error by more than a little."""
    lines = fit_lines(values, truths)
    as_given = mean_of_known(np.abs(values - truths[:, None]))
    helps = NEARLY_AS_GOOD * lines.spread < as_given
    return Lines(lines.offset * helps + 0, np.where(helps, lines.slope, 1), np.where(helps, lines.spread, as_given))


def _divided(weighted: Floats, weights: Floats) -> Floats:
    return weighted / np.where(weights > 0, weights, np.nan)
