"""Yardsticks that need no strategy: ask everyone, or ask no one."""

import numpy as np
import pandas as pd

from tidy_lab.experiments.replay import check_skip
from tidy_lab.framework.arrays import Floats, Ints
from tidy_lab.panels.panel import Panel


def reference_estimates(panel: Panel) -> pd.DataFrame:
    """By question: "Mean of all", "Median of all" and "Last known truth", each NaN where it has nothing to go on.

    As in a replay, a source that has left is not heard, and a truth counts only from its `known_from`.
    """
    questions = panel.question_of_reports()
    heard = panel.left[panel.reporters] > panel.round_of[questions]
    reports = pd.Series(panel.values[heard]).groupby(questions[heard])
    estimates = pd.DataFrame({"Mean of all": reports.mean(), "Median of all": reports.median()})
    estimates = estimates.reindex(panel.questions.index)
    items = panel.questions.get("item", np.zeros(len(estimates)))
    last_truth = np.empty(len(estimates))
    for of_item in panel.questions.groupby(items).indices.values():
        last_truth[of_item] = _last_known_truth(panel, of_item)
    estimates["Last known truth"] = last_truth
    return estimates.set_index([panel.questions[key] for key in panel.questions])


def reference_errors(panel: Panel, skip: int = 0) -> dict[str, float]:
    """The mean absolute error of three yardsticks: the mean of all reports, their median, and the last known truth.

    Parameters
    ----------
    panel : Panel
        The panel to score them on.
    skip : int
        The first rounds, which are not scored.

    Examples
    --------
    >>> list(tl.experiments.reference_errors(tl.weather_station(), skip=30))
    ['Mean of all', 'Median of all', 'Last known truth']
    """
    check_skip(skip, len(panel.rounds))
    errors = reference_estimates(panel).sub(panel.truths, axis="index").abs()
    return errors[panel.round_of >= skip].mean().to_dict()


def _last_known_truth(panel: Panel, questions: Ints) -> Floats:
    """For each of one item's questions, the latest truth among those known by then, in whatever order they came."""
    revealed = questions[np.isfinite(panel.truths[questions])]
    latest = np.full(len(panel.rounds) + 1, -1)
    np.maximum.at(latest, panel.known_from[revealed], revealed)
    latest = np.maximum.accumulate(latest)[panel.round_of[questions]]
    return np.where(latest >= 0, panel.truths[latest], np.nan)
