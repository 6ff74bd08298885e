"""The numbers and small tables that the report's sentences rest on."""

from typing import Any

import numpy as np
import pandas as pd

from tidy_lab.workbench.advice import Advice, plain_estimates
from tidy_lab.workbench.contest import LAST_TRUTH
from tidy_lab.workbench.formula import RELIABLE
from tidy_lab.workbench.inventory import round_name
from tidy_lab.workbench.readings import Readings
from tidy_lab.workbench.study import Study


def key_figures(study: Study, advice: Advice) -> dict[str, Any]:
    panel = study.panel
    later = advice.split.later
    estimates = advice.estimate(later)
    as_read = study.as_read.judged[study.as_read.judged.rounds >= later.rounds[0]]
    learning = study.entries[0]
    fixed = advice.estimate(learning.questions)
    errors = study.errors[study.errors["answered"] >= RELIABLE]
    live = errors[errors["strategy"].isin(study.strategies)]
    winners = live[(live["against_mean"] == "better") & (live["against_median"] == "better")]
    return {
        "kept": list(study.sources["source"][study.sources["keep"]]),
        "cost": panel.costs[advice.keep].sum(),
        "cost_of_all": panel.costs[study.usable.any(axis=0)].sum(),
        "terms": advice.formula.table(panel) if advice.formula else None,
        "chosen_on": _span(advice.split.earlier),
        "judged_on": _span(later),
        "error": later.error(estimates),
        "error_as_read": as_read.error(advice.estimate(as_read)),
        "learning_error": learning.questions.error(learning.estimates),
        "learning": learning.questions.compare(learning.estimates, fixed),
        "thinned": len(learning.questions) < len(later),
        "best_live": winners.loc[winners["mae"].idxmin()] if len(winners) else None,
        "last_truth": errors[errors["strategy"] == LAST_TRUTH]["mae"].min(),
        "by_item": _by_item(later, estimates, plain_estimates(later, advice.plain)),
        "splits": _splits(advice),
    }


def _span(readings: Readings) -> str:
    first, last = readings.panel.rounds[readings.rounds[[0, -1]]]
    return f"{round_name(first)} to {round_name(last)}"


def _by_item(later: Readings, estimates: np.ndarray, plain: np.ndarray) -> pd.DataFrame:
    """In each item's own units."""
    misses = pd.DataFrame({"advice": later.misses(estimates), "plain": later.misses(plain)})
    return misses.groupby(later.panel.questions.get("item", pd.Series()).reindex(later.questions).array).mean()


def _splits(advice: Advice) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "chosen_on": _span(split.earlier),
            "sources": ", ".join(sorted(split.later.panel.ids[split.formula.sources])),
            "rounds": split.later.n_rounds,
            "error": split.error,
            "plain": split.later.error(plain_estimates(split.later, advice.plain)),
            "answered": split.coverage,
            "advised": split is advice.split and not advice.is_plain,
        }
        for split in advice.splits
    )
