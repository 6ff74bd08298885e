"""A panel as a matrix with a row per question and a column per source, and how estimates are scored on it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from tidy_lab.experiments.paired import Comparison, compare_errors
from tidy_lab.framework.arrays import Bools, Floats, Ints
from tidy_lab.panels.panel import Panel

MOST_SOURCES = 2_000
MOST_CELLS = 10_000_000
FEWEST_TRUTHS = 10
YES_ABOVE = 0.5


@dataclass(frozen=True)
class Readings:
    """Some of a panel's questions, each with at least one report. A panel without items has the one item 0."""

    panel: Panel
    questions: Ints
    values: Floats  # NaN for no report
    truths: Floats
    items: Ints
    yes_or_no: bool

    @classmethod
    def of(cls, panel: Panel) -> "Readings":
        values = panel.report_matrix()
        items = panel.items.get_indexer(panel.questions["item"]) if len(panel.items) else np.zeros(len(values), int)
        truths = panel.truths[np.isfinite(panel.truths)]
        yes_or_no = np.isin(truths, [0, 1]).all() and panel.values.min() >= 0 and panel.values.max() <= 1
        everything = cls(panel, np.arange(len(values)), values, panel.truths, items, bool(yes_or_no and len(truths)))
        return everything[np.isfinite(values).any(axis=1)]

    def __len__(self) -> int:
        return len(self.questions)

    def __getitem__(self, rows: Any) -> "Readings":
        return replace(self, **{name: getattr(self, name)[rows] for name in ("questions", "values", "truths", "items")})

    @property
    def rounds(self) -> Ints:
        return self.panel.round_of[self.questions]

    @property
    def n_rounds(self) -> int:
        return len(np.unique(self.rounds))

    @cached_property
    def judged(self) -> "Readings":
        return self[np.isfinite(self.truths)]

    @cached_property
    def median(self) -> Floats:
        return pd.DataFrame(self.values).median(axis="columns").to_numpy()

    def by_item(self) -> Iterator[tuple[int, Bools]]:
        return ((item, self.items == item) for item in np.unique(self.items))

    def heard(self) -> Bools:
        """By item and source: whether there is any report."""
        heard = np.zeros((max(len(self.panel.items), 1), self.values.shape[1]), bool)
        np.logical_or.at(heard, self.items, np.isfinite(self.values))
        return heard

    def thinned(self, most_questions: float) -> "Readings":
        """Whole rounds, evenly spaced."""
        places = np.unique(self.rounds, return_inverse=True)[1]
        n_kept = max(most_questions / max(len(self), 1) * self.n_rounds, 2 * FEWEST_TRUTHS)
        return self[np.isin(places, np.linspace(0, self.n_rounds - 1, int(min(n_kept, self.n_rounds))).round())]

    def misses(self, estimates: Floats) -> Floats:
        """Absolute errors in each item's own units. For yes or no, 1 is a wrong answer."""
        if self.yes_or_no:
            estimates = np.where(np.isnan(estimates), np.nan, estimates > YES_ABOVE)
        return np.abs(estimates - self.truths)

    @cached_property
    def scales(self) -> Floats:
        """Divisors that give each item an equal say, and the median of all an error of 1, as in a league."""
        if len(self.panel.items) < 2 or self.yes_or_no:
            return np.ones(len(self))
        totals = np.bincount(self.items, self.misses(self.median))
        of_sources = np.bincount(self.items, mean_of_known(np.abs(self.values - self.truths[:, None]), axis=1))
        totals = np.select([totals > 0, of_sources > 0], [totals, of_sources], default=1)
        return totals[self.items] * len(np.unique(self.items)) / len(self)

    def error(self, estimates: Floats) -> float:
        """The mean over the questions that were answered. Several seeds are rows."""
        return float(pd.Series(np.ravel(self.misses(estimates) / self.scales)).mean())

    def coverage(self, estimates: Floats) -> float:
        """The share of questions that were answered, in the item where it is lowest."""
        return min(float(np.isfinite(estimates[..., rows]).mean()) for _, rows in self.by_item())

    def compare(self, estimates: Floats, rival: Floats, risk: float = 0.05) -> Comparison:
        """The items of a round share their luck, so each round counts once."""
        errors = np.vstack([self.misses(estimates), self.misses(rival)]) / self.scales
        errors[:, np.isnan(errors).any(axis=0)] = np.nan
        by_round = pd.DataFrame(errors.T).groupby(self.rounds).mean().to_numpy().T
        batches = pd.Series(self.panel.known_from[self.questions]).groupby(self.rounds).max()
        return compare_errors(by_round[:-1], by_round[-1], batches, risk)

    def to_panel(self, sources: Ints | None = None) -> Panel:
        """These questions as a panel, with the reports of all sources or of some."""
        rows, columns = np.nonzero(np.isfinite(self.values))
        keys = self.panel.questions.iloc[self.questions]
        reports = keys.iloc[rows].assign(source=self.panel.ids[columns], value=self.values[rows, columns])
        if sources is not None:
            reports = reports[np.isin(columns, sources)]
        return Panel(reports, self.panel.truth.merge(keys), self.panel.sources)


def within_limits(panel: Panel) -> Panel:
    """The panel itself or, if its matrix would be too large, the busiest sources of its latest rounds."""
    n_questions = MOST_CELLS // min(len(panel.ids), MOST_SOURCES)
    if len(panel.ids) <= MOST_SOURCES and len(panel.questions) <= n_questions:
        return panel
    first = panel.questions["round"].tail(n_questions).iloc[0]
    reports = panel.reports.loc[lambda table: table["round"] >= first]
    busiest = reports["source"].value_counts().index[:MOST_SOURCES]
    truth = panel.truth.loc[lambda table: table["round"] >= first]
    return Panel(reports[reports["source"].isin(busiest)], truth, panel.sources)


def mean_of_known(values: Floats, axis: int = 0) -> Floats:
    """The mean without the NaNs, or 0 where nothing is known."""
    return np.nansum(values, axis) / np.maximum(np.isfinite(values).sum(axis), 1)
