"""What was read, and how each source behaves."""

from typing import Any

import numpy as np
import pandas as pd

from tidy_lab.panels.panel import Panel
from tidy_lab.workbench.readings import Readings, mean_of_known

PREVIEW_ROWS = 5
PREVIEW_SOURCES = 8


def what_was_read(panel: Panel) -> pd.DataFrame:
    known = np.isfinite(panel.truths)
    truths = f"{known.sum():,}" if known.any() else "none"
    if known.any():
        truths += (
            f", typically known {counted(int(np.median((panel.known_from - panel.round_of)[known])), 'round')} later"
        )
    filled = len(panel.values) / len(panel.ids) / len(panel.questions)
    read = {
        "Sources": f"{len(panel.ids):,}",
        "Items": f"{len(panel.items):,}" if len(panel.items) else None,
        "Rounds": f"{len(panel.rounds):,}, from {round_name(panel.rounds[0])} to {round_name(panel.rounds[-1])}",
        "Reports": f"{len(panel.values):,}, or {filled:.0%} of all possible",
        "Values": f"from {panel.values.min():.6g} to {panel.values.max():.6g}",
        "Truths": truths,
        "Features": ", ".join(panel.features.names) or "none",
        "Cost of a report": " to ".join(f"{cost:g}" for cost in sorted({panel.costs.min(), panel.costs.max()})),
        "Listed, but without a report": len(panel.sources) - len(panel.ids) or None,
    }
    return pd.DataFrame([(name, str(value)) for name, value in read.items() if value], columns=["item", "read"])


def first_rows(panel: Panel) -> pd.DataFrame:
    """The corner of the panel as a wide table."""
    first = panel.questions.assign(truth=panel.truths).head(PREVIEW_ROWS)
    reports = pd.DataFrame([pd.Series(*panel.round_reports(row)[::-1]) for row in first.index])
    return first.join(reports.iloc[:, :PREVIEW_SOURCES].rename(columns=lambda source: f" {panel.ids[source]}"))


def bias_and_spread(readings: Readings, against_truth: bool) -> pd.DataFrame:
    """By source: its gaps from the truth or from the round's median. With items, in units of each item's usual gap.

    `relative_gap` compares its mean gap with that of a typical report in the same rounds, so late joiners are fair.
    """
    gaps = pd.DataFrame(readings.values - (readings.truths if against_truth else readings.median)[:, None])
    if len(readings.panel.items) > 1:
        usual = gaps.abs().median(axis="columns").groupby(readings.items).transform("mean")
        gaps = gaps.div(usual.where(usual > 0, 1), axis="index")
    typical = gaps.notna().mul(gaps.abs().median(axis="columns"), axis="index").sum()
    return pd.DataFrame(
        {
            "source": readings.panel.ids,
            "cost": readings.panel.costs,
            "reports": np.isfinite(readings.values).sum(axis=0),
            "missing": mean_of_known(np.isnan(readings.values).astype(float)),
            "bias": gaps.mean(),
            "spread": gaps.std(),
            "mean_gap": gaps.abs().mean(),
            "relative_gap": gaps.abs().sum() / typical.where(typical > 0),
        }
    )


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (int(count) != 1)}"


def round_name(round: Any) -> str:
    return str(round).removesuffix(" 00:00:00") if isinstance(round, pd.Timestamp) else str(round)
