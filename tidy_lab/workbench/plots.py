"""The workbench's figures. They stay out of pyplot, so that a widget can draw them too."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tidy_lab.text import plot_text
from tidy_lab.views.curves import plot_errors
from tidy_lab.views.dendrogram import MOST_LABELS, group_colours, plot_dendrogram
from tidy_lab.views.theme import strategy_colours, use_theme
from tidy_lab.workbench.contest import MEAN, Contest
from tidy_lab.workbench.study import Study

LONGEST_LABEL = 24
MOST_FEATURES = 10


def plot_sources(study: Study) -> Axes:
    """Each source's bias and spread, coloured by group: by name or, if there are many, as a cloud."""
    table, level = study.behaviour.sort_values(["group", "bias"]), "truth" if study.has_truth else "round's median"
    ax, colours = _axes(4), group_colours(table["group"] - 1)
    if len(table) > MOST_LABELS:
        ax.scatter(table["bias"], table["spread"], c=colours, s=12, alpha=0.7, linewidths=0)
        ax.axvline(0, color="0.25", linewidth=1)
        ax.set(xlabel=f"Bias: mean of report − {level}", ylabel="Spread: its standard deviation")
        return ax
    places = np.arange(len(table))
    ax.axhline(0, color="0.25", linewidth=1)
    ax.vlines(places, table["bias"] - table["spread"], table["bias"] + table["spread"], colors=colours)
    ax.scatter(places, table["bias"], c=colours, s=18, zorder=3)
    ax.set_xticks(places, [plot_text(_short(name)) for name in table["source"]], rotation=90, fontsize=7)
    ax.set(ylabel=f"Report − {level}:\nbias ± spread", xlim=(-1, len(table)))
    return ax


def plot_groups(study: Study) -> Axes:
    grouping = study.grouping
    labels = [_short(name) for name in study.panel.ids[grouping.sources]]
    ax = plot_dendrogram(grouping.merges, grouping.groups - 1, labels=labels, ax=_axes(4))
    ax.set_xlim(-1, len(labels))
    return ax


def plot_features(importance: pd.Series) -> Axes:
    shown = importance.head(MOST_FEATURES)[::-1]
    ax = _axes(0.9 + 0.25 * len(shown))
    ax.barh(range(len(shown)), 100 * shown, tick_label=[plot_text(_short(name)) for name in shown.index])
    ax.set(xlabel="Share of the variance in agreement that it explains (%)", xlim=(0, 100))
    return ax


def plot_budgets(contest: Contest) -> Axes:
    results = contest.results
    references = results[results["budget"].isna()].set_index("strategy")["mae"].to_dict()
    return plot_errors(contest.runs.dropna(), "budget", references=references, ax=_axes(4.2), xlabel="Budget per round")


def plot_differences(results: pd.DataFrame, budget: float) -> Axes:
    """Each method at one budget, and each yardstick, against the mean of all."""
    colours = strategy_colours(results["strategy"][results["budget"].notna()])
    rows = results[(results["budget"].fillna(budget) == budget) & (results["strategy"] != MEAN)]
    rows = rows.dropna(subset="difference").sort_values("difference", ascending=False)
    ax, places = _axes(0.9 + 0.22 * len(rows)), np.arange(len(rows))
    shades = [colours.get(label, "0.25") for label in rows["strategy"]]
    ax.axvline(0, color="0.25", linewidth=1)
    ax.hlines(places, rows["low"], rows["high"], colors=shades)
    ax.scatter(rows["difference"], places, c=shades, zorder=3)
    ax.set_yticks(places, rows["strategy"])
    ax.set(xlabel=f"Error at budget {budget:g} − error of the mean of all (left of zero is better)")
    return ax


def plot_buttons(labels: list[str]) -> Axes:
    """What stands in for the upload widget where it cannot run."""
    ax = _axes(0.8)
    for place, label in enumerate(labels):
        ax.text(place / len(labels), 0.7, f"  {label}  ", bbox={"facecolor": "0.93", "linewidth": 0})
    ax.text(0, 0, "Run this cell in JupyterLab to use the buttons.", color="0.35")
    ax.set_axis_off()
    return ax


def _axes(height: float) -> Axes:
    use_theme()
    return Figure(figsize=(9, height)).subplots()


def _short(name: Any) -> str:
    """Both ends of a long name, since serial numbers differ at the end."""
    name, half = " ".join(str(name).split()), LONGEST_LABEL // 2
    return name if len(name) <= LONGEST_LABEL else f"{name[: half - 1]}…{name[-half:]}"
