"""A fixed few sources to keep, chosen from what was known at one time."""

import numpy as np

from tidy_lab.framework.arrays import Floats, Ints
from tidy_lab.framework.sampling import BUDGET_SLACK
from tidy_lab.panels.panel import Panel
from tidy_lab.workbench.inventory import in_service
from tidy_lab.workbench.readings import mean_of_known, reading_matrix

PRIOR_ROUNDS = 3


def choose_lists(panel: Panel, positions: Ints, end: int, budgets: list[float]) -> dict[float, list[str]]:
    """For each budget that buys any, the sources whose calibrated, weighted mean came closest in these rounds.

    Only sources that were still in service before the position `end` are taken.
    """
    positions, sources, readings = reading_matrix(panel, positions)
    truths, staying = panel.truths[positions], in_service(panel, end)[sources]
    errors, weights = _calibrated_errors(readings, truths)
    # A round in which nobody on the list answers is worse than any answer, on average.
    silence = 2 * max(np.abs(truths - truths.mean()).mean(), mean_of_known(np.abs(errors)).max())
    costs, lists = np.where(staying, panel.costs[sources], np.inf), {}
    for budget in budgets:
        # Best value for money can fill the budget with cheap sources and miss one good one, so try both rules.
        rules = [np.ones(len(sources)), panel.costs[sources]]
        _, chosen = min(_greedy(errors, weights, silence, costs, budget, prices) for prices in rules)
        if chosen:
            lists[budget] = sorted(panel.ids[sources[chosen]])
    return lists


def restricted(panel: Panel, keep: list[str]) -> Panel:
    """The panel as it would be with only these sources."""
    reports = panel.reports
    return Panel(reports[reports["source"].isin(keep)], panel.truth, panel.sources)


def _calibrated_errors(readings: Floats, truths: Floats) -> tuple[Floats, Floats]:
    """Errors once each source's bias is corrected, and weights: its precision, or 0 for no report."""
    errors, counts = readings - truths[:, None], np.isfinite(readings).sum(axis=0)
    credit = counts / (counts + PRIOR_ROUNDS)  # a few reports say little of a source's bias and spread
    errors -= credit * mean_of_known(errors)
    spreads = mean_of_known(np.abs(errors))
    spreads = credit * spreads + (1 - credit) * np.median(spreads)
    return errors, np.isfinite(errors) * np.maximum(spreads / (spreads.max() or 1), 1e-6) ** -2


def _greedy(
    errors: Floats, weights: Floats, silence: float, costs: Floats, budget: float, prices: Floats
) -> tuple[float, list[int]]:
    """Add the source that lowers the error most for its price, until the budget is spent. Gives the error, too."""
    weighted, error = np.nan_to_num(errors) * weights, silence
    chosen: list[int] = []
    fits = costs <= budget * BUDGET_SLACK
    while fits.any():
        totals = weights.take(chosen, axis=1).sum(axis=1, keepdims=True) + weights
        sums = np.abs(weighted.take(chosen, axis=1).sum(axis=1, keepdims=True) + weighted)
        trials = np.divide(sums, totals, out=np.full(totals.shape, silence), where=totals > 0).mean(axis=0)
        gains = ((error - trials) / (silence or 1)).round(9) / prices
        chosen.append(int(np.where(fits, gains, -np.inf).argmax()))
        error = trials[chosen[-1]]
        fits &= costs + costs[chosen].sum() <= budget * BUDGET_SLACK
        fits[chosen] = False
    return error, chosen
