"""Yardsticks that need no strategy: ask everyone, or ask no one."""

import numpy as np
import pandas as pd

from tidy_lab.experiments.replay import check_skip
from tidy_lab.framework.arrays import Floats
from tidy_lab.panels.panel import Panel


def reference_estimates(panel: Panel) -> pd.DataFrame:
    """Indexed by round: "Mean of all", "Median of all" and "Last known truth", each NaN where it has nothing to go on.

    As in a replay, a source that has left is not heard, and a truth counts only from its `known_from`.
    """
    everywhere = np.arange(len(panel.rounds))
    positions = np.repeat(everywhere, np.diff(panel.offsets))
    heard = panel.left[panel.reporters] > positions
    by_round = pd.Series(panel.values[heard]).groupby(positions[heard])
    estimates = pd.DataFrame({"Mean of all": by_round.mean(), "Median of all": by_round.median()}).reindex(everywhere)
    estimates["Last known truth"] = _last_known_truth(panel)
    return estimates.set_axis(panel.rounds.rename("round"))


def reference_errors(panel: Panel, skip: int = 0) -> dict[str, float]:
    """Each yardstick's mean absolute error after the first `skip` rounds; NaN if it has no round to be scored on."""
    check_skip(skip, len(panel.rounds))
    errors = reference_estimates(panel).sub(panel.truths, axis="index").abs()
    return errors.iloc[skip:].mean().to_dict()


def _last_known_truth(panel: Panel) -> Floats:
    """The truth of the latest round among those known by then, in whatever order they came in."""
    n_rounds = len(panel.rounds)
    revealed = np.flatnonzero(np.isfinite(panel.truths) & (panel.known_from < n_rounds))
    latest = np.full(n_rounds, -1)
    np.maximum.at(latest, panel.known_from[revealed], revealed)
    latest = np.maximum.accumulate(latest)
    return np.where(latest >= 0, panel.truths[latest], np.nan)
