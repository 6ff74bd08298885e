"""What was read, what is missing, and how each source behaves."""

import numpy as np
import pandas as pd

from tidy_lab.framework.arrays import Bools
from tidy_lab.panels.panel import Panel
from tidy_lab.workbench.readings import MOST_ROUNDS, MOST_SOURCES, report_positions
from tidy_lab.workbench.wording import counted, listed, round_name

FEWEST_REPORTS = 10
USUAL_CODES = [sign * code for code in (99, 99.9, 999, 999.9, 9999, 9999.9, 99999) for sign in (-1, 1)]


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
    n_rounds, unknown = len(panel.rounds), np.isnan(panel.features.values).any(axis=0)
    names = {
        "Listed, but without any report": panel.sources["source"][~panel.sources["source"].isin(panel.ids)],
        f"With fewer than {FEWEST_REPORTS} reports": panel.ids[np.bincount(panel.reporters) < FEWEST_REPORTS],
        "Silent in the last tenth of the rounds, after reporting regularly": panel.ids[_silent(panel, n_rounds)],
        "Stuck at one value of late": panel.ids[_stuck(panel, n_rounds)],
        "Features that some sources lack": np.array(panel.features.names)[unknown],
    }
    gaps = [f"{kind}: {listed(found)}." for kind, found in names.items() if len(found)]
    lacking = {"report": np.diff(panel.offsets) == 0, "truth": np.isnan(panel.truths)}
    gaps += [f"No {what} in {lack.sum():,} of {n_rounds:,} rounds." for what, lack in lacking.items() if lack.any()]
    if "known_from" not in panel.truth and not lacking["truth"].all():
        gaps.append(
            "Each truth counts as known in the next round. If yours come later, give the delay or a known_from "
            "column, or methods that learn will look too good."
        )
    if len(panel.ids) > MOST_SOURCES or n_rounds > MOST_ROUNDS:
        gaps.append(
            f"Groups and short lists use at most the latest {MOST_ROUNDS:,} rounds open to them, and the "
            f"{MOST_SOURCES:,} sources that report most."
        )
    return gaps


def suspected_codes(panel: Panel) -> dict[float, int]:
    """Reports and truths such as -999 that lie further from the others than those span, and how often each occurs."""
    values = np.concatenate([panel.values, panel.truths[np.isfinite(panel.truths)]])
    usual = np.isin(values, USUAL_CODES)
    if usual.all():
        return {}
    low, high = np.quantile(values[~usual], [0.001, 0.999])
    far = (values < low - (high - low)) | (values > high + (high - low))
    codes, counts = np.unique(values[usual & far], return_counts=True)
    return dict(zip(codes.tolist(), counts.tolist()))


def in_service(panel: Panel, end: int) -> Bools:
    """By source number: whether, judged by the rounds before position `end`, it has not left, gone silent or stuck."""
    return (panel.left >= end) & ~_silent(panel, end) & ~_stuck(panel, end)


def _silent(panel: Panel, end: int) -> Bools:
    """Silent of late, for far longer than is usual for the source."""
    positions = _reports_before(panel, end).groupby("source")["position"]
    first, last, count = positions.min(), positions.max(), positions.size()
    silence, usual = last.max() - last, (last - first + 1) / count
    return _by_number((count >= FEWEST_REPORTS) & (silence > np.maximum(10 * usual, last.max() / 10)), panel)


def _stuck(panel: Panel, end: int) -> Bools:
    """At one value for the last tenth of its reports or more, while the rounds' median moved."""
    reports = _reports_before(panel, end)
    reports["level"] = reports.groupby("position")["value"].transform("median")
    by_source = reports.groupby("source")
    differs = reports["value"] != by_source["value"].transform("last")
    last_change = reports["position"].where(differs, -1).groupby(reports["source"]).transform("max")
    since = reports[reports["position"] > last_change].groupby("source")["level"]
    long = since.size() >= np.maximum(FEWEST_REPORTS, by_source.size() / 10)
    return _by_number(long & (since.std() > by_source["level"].std() / 4), panel)


def _reports_before(panel: Panel, end: int) -> pd.DataFrame:
    columns = {"position": report_positions(panel), "source": panel.reporters, "value": panel.values}
    return pd.DataFrame({name: column[: panel.offsets[end]] for name, column in columns.items()})


def _by_number(found: pd.Series, panel: Panel) -> Bools:
    return found.reindex(range(len(panel.ids)), fill_value=False).to_numpy(dtype=bool)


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
