"""What was read, what is missing, and how each source behaves."""

import numpy as np
import pandas as pd

from tidy_lab.panels.panel import Panel
from tidy_lab.workbench.readings import MOST_ROUNDS, MOST_SOURCES, report_positions
from tidy_lab.workbench.wording import counted, listed, round_name

FEWEST_REPORTS = 10


def what_was_read(panel: Panel) -> pd.DataFrame:
    """One row per item, in words."""
    known = np.flatnonzero(np.isfinite(panel.truths))
    truths = f"{len(known):,}" if len(known) else "none"
    if len(known):
        truths += f", typically known {counted(int(np.median(panel.known_from[known] - known)), 'round')} later"
    filled = len(panel.values) / len(panel.ids) / len(panel.rounds)
    cheapest, dearest = panel.costs.min(), panel.costs.max()
    items = {
        "Sources": f"{len(panel.ids):,}",
        "Rounds": f"{len(panel.rounds):,}, from {round_name(panel.rounds[0])} to {round_name(panel.rounds[-1])}",
        "Reports": f"{len(panel.values):,}, or {filled:.0%} of all possible",
        "Values": f"from {panel.values.min():.6g} to {panel.values.max():.6g}",
        "Truths": truths,
        "Features": listed(panel.features.names) or "none",
        "Cost of a report": f"{cheapest:g}" if cheapest == dearest else f"from {cheapest:g} to {dearest:g}",
    }
    return pd.DataFrame({"item": list(items), "read": list(items.values())})


def what_is_missing(panel: Panel) -> list[str]:
    """A sentence for each kind of gap that the panel has."""
    values, n_rounds = pd.Series(panel.values).groupby(panel.reporters), len(panel.rounds)
    enough, unknown = values.size().to_numpy() >= FEWEST_REPORTS, np.isnan(panel.features.values).any(axis=0)
    names = {
        "Listed, but without any report": panel.sources["source"][~panel.sources["source"].isin(panel.ids)],
        f"With fewer than {FEWEST_REPORTS} reports": panel.ids[~enough],
        "Silent in the last tenth of the rounds, after reporting regularly": stopped_sources(panel),
        "Stuck at one value": panel.ids[enough & (values.min() == values.max()).to_numpy()],
        "Features that some sources lack": np.array(panel.features.names)[unknown],
    }
    gaps = [f"{kind}: {listed(found)}." for kind, found in names.items() if len(found)]
    lacking = {"report": np.diff(panel.offsets) == 0, "truth": np.isnan(panel.truths)}
    gaps += [f"No {what} in {lack.sum():,} of {n_rounds:,} rounds." for what, lack in lacking.items() if lack.any()]
    if "known_from" not in panel.truth and not lacking["truth"].all():
        gaps.append(
            "No known_from column: each truth counts as known in the next round. If yours come later, add it, or "
            "methods that learn will look too good."
        )
    if len(panel.ids) > MOST_SOURCES or n_rounds > MOST_ROUNDS:
        gaps.append(
            f"Groups and short lists use at most the latest {MOST_ROUNDS:,} rounds open to them, and the "
            f"{MOST_SOURCES:,} sources that report most."
        )
    return gaps


def stopped_sources(panel: Panel) -> pd.Index:
    """Those that have been silent of late, for far longer than is usual for them."""
    positions = pd.Series(report_positions(panel)).groupby(panel.reporters)
    first, last, count = positions.min(), positions.max(), positions.size()
    silence, usual = last.max() - last, (last - first + 1) / count
    return panel.ids[((count >= FEWEST_REPORTS) & (silence > np.maximum(10 * usual, last.max() / 10))).to_numpy()]


def bias_and_spread(panel: Panel, against_truth: bool) -> pd.DataFrame:
    """Per source: the mean, standard deviation and mean size of its gaps from the truth, or from the round's median."""
    positions = report_positions(panel)
    level = panel.truths[positions] if against_truth else pd.Series(panel.values).groupby(positions).transform("median")
    gaps = pd.Series(panel.values - level)
    by_source = gaps.groupby(panel.reporters)
    return pd.DataFrame(
        {
            "source": panel.ids,
            "cost": panel.costs,
            "reports": by_source.size(),
            "missing": 1 - by_source.size() / len(panel.rounds),
            "bias": by_source.mean(),
            "spread": by_source.std(),
            "mean_gap": gaps.abs().groupby(panel.reporters).mean(),
        }
    )
