"""A monitor's estimates, intervals, truths and faults over time."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from tidy_lab.checks import check_choice, check_count

ESTIMATE_COLOUR = "#0072B2"
FAULT_STYLES = {"stuck": ("#D55E00", "s"), "drifting": ("#CC79A7", "^"), "silent": ("#7F7F7F", "x")}
MOST_SOURCES_NAMED = 8


def plot_monitor(rounds: pd.DataFrame, faults: pd.DataFrame, item: Any, last: int | None) -> Figure:
    if rounds.empty:
        raise ValueError("This monitor has nothing to plot yet. Call ask and tell first.")
    if "item" in rounds:
        item = rounds["item"].min() if item is None else str(item)
        check_choice("item", item, rounds["item"].unique())
        rounds = rounds[rounds["item"] == item]
        faults = faults[faults["item"] == item]
    if last is not None:
        check_count("last", last)
        rounds = rounds.tail(last)
        faults = faults[faults["round"].isin(rounds["round"])]
    return _draw(rounds, faults, title=item or "")


def _draw(rounds: pd.DataFrame, faults: pd.DataFrame, title: str) -> Figure:
    with plt.rc_context({"date.converter": "concise", "text.parse_math": False}):
        figure, (above, below) = plt.subplots(
            2, sharex=True, height_ratios=[5, 2], figsize=(7.5, 4.6), layout="constrained"
        )
        when = rounds["round"]
        above.fill_between(when, rounds["low"], rounds["high"], color=ESTIMATE_COLOUR, alpha=0.25, lw=0)
        above.plot(when, rounds["estimate"], color=ESTIMATE_COLOUR, lw=1)
        above.plot(when, rounds["truth"], ".", color="black", ms=3)
        above.set(ylabel="Value", title=title)
        labels = ["90% interval", "estimate", "truth"]
        handles = [*above.collections, *above.lines]

        lanes, sources = pd.factorize(faults["source"], sort=False)
        for state, (colour, marker) in FAULT_STYLES.items():
            if (chosen := (faults["state"] == state).to_numpy()).any():
                handles += below.plot(faults["round"][chosen], lanes[chosen], marker, color=colour, ms=3)
                labels.append(state)
        named = np.arange(len(sources))[:: 1 + len(sources) // MOST_SOURCES_NAMED]
        below.set_yticks(named, map(str, sources[named]))
        below.set(xlabel="Round", ylabel="Faults" if len(sources) else "No faults", ylim=(len(sources), -1))
        figure.legend(handles, labels, loc="outside lower center", ncols=len(labels), frameon=False)
    return figure
