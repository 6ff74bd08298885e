"""Mean errors with their intervals, from the rows of `compare` or `sweep`."""

from collections.abc import Mapping
from itertools import cycle
from textwrap import fill
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from tidy_lab.experiments.statistics import mean_errors
from tidy_lab.text import plot_text
from tidy_lab.views.theme import strategy_colours, strategy_markers

_DASHES = ["--", ":", "-.", (0, (8, 2, 1, 2, 1, 2))]


def plot_errors(
    results: pd.DataFrame,
    x: str,
    *,
    references: Mapping[str, float] | None = None,
    ax: Axes | None = None,
    xlabel: str | None = None,
    ylabel: str = "Mean absolute error",
    title: str = "",
    legend: bool = True,
) -> Axes:
    """Each strategy's mean error against the column `x`, with a 95% interval over seeds.

    Numbers give curves; anything else, such as `x="strategy"`, gives points side by side. `references` maps labels
    to errors, drawn as horizontal lines. The legend stands beside the plot, where it covers nothing.
    """
    means = mean_errors(results, ["strategy", x])
    ax = plt.subplots()[1] if ax is None else ax
    numeric = means[x].dtype.kind in "iuf" and means[x].notna().all() and means[x].nunique() > 1
    handles = _draw_curves(ax, means, x) if numeric else _draw_points(ax, means, x)
    if x == "strategy":
        handles = []
    for (label, error), dashes in zip((references or {}).items(), cycle(_DASHES)):
        if np.isfinite(error):
            handles.append((label, ax.axhline(error, color="0.25", linestyle=dashes, linewidth=1, zorder=1)))
    ax.set_xlabel(plot_text(x.replace("_", " ").capitalize() if xlabel is None else xlabel))
    ax.set(ylabel=plot_text(ylabel), title=plot_text(title))
    if legend and handles:
        labels = [_label(label, 28) for label, _ in handles]
        # Labels are set afterwards, because matplotlib drops those that begin with an underscore.
        key = ax.legend([h for _, h in handles], [""] * len(labels), loc="upper left", bbox_to_anchor=(1.01, 1))
        for text, label in zip(key.get_texts(), labels):
            text.set_text(label)
    return ax


def plot_errors_by_budget(results: pd.DataFrame, x: str, **options: Any) -> Figure:
    """`plot_errors` once for each budget, side by side on one scale, like the paper's Figures 3, 5 and 7."""
    budgets = list(results.groupby("budget"))
    size = (2.8 * len(budgets) + 1.6, 3.3)
    figure, axes = plt.subplots(1, len(budgets), figsize=size, sharey=True, squeeze=False, layout="constrained")
    for ax, (budget, rows) in zip(axes[0], budgets):
        plot_errors(rows, x, ax=ax, title=f"Budget {budget:g}", legend=ax is axes[0, -1], **options)
        ax.label_outer()
    return figure


def _draw_curves(ax: Axes, means: pd.DataFrame, x: str) -> list[tuple[str, Any]]:
    handles, markers = [], strategy_markers(means["strategy"])
    for label, colour in strategy_colours(means["strategy"]).items():
        rows = means[means["strategy"] == label].sort_values(x)
        ax.fill_between(rows[x], rows["low"], rows["high"], color=colour, alpha=0.18, linewidth=0)
        handles.append((label, ax.plot(rows[x], rows["mae"], color=colour, marker=markers[label], markersize=4)[0]))
    if means[x].dtype.kind in "iu":
        ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    return handles


def _draw_points(ax: Axes, means: pd.DataFrame, x: str) -> list[tuple[str, Any]]:
    places, values = pd.factorize(means[x], use_na_sentinel=False)
    colours, markers = strategy_colours(means["strategy"]), strategy_markers(means["strategy"])
    step = 0 if x == "strategy" else 0.6 / len(colours)
    handles = []
    for index, (label, colour) in enumerate(colours.items()):
        own = (means["strategy"] == label).to_numpy()
        rows, at = means[own], places[own] + step * (index - (len(colours) - 1) / 2)
        ax.vlines(at, rows["low"], rows["high"], color=colour)
        handles.append((label, ax.plot(at, rows["mae"], color=colour, marker=markers[label], linestyle="none")[0]))
    names = [_label("None" if pd.isna(value) else value, 24) for value in values]
    crowded = len(names) * max(len(line) for name in names for line in name.split("\n")) > 8 * _width_in_inches(ax)
    slant: dict[str, Any] = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    ax.set_xticks(range(len(names)), names, **slant)
    ax.set_xlim(-0.5, len(names) - 0.5)
    return handles


def _width_in_inches(ax: Axes) -> float:
    return ax.bbox.width / ax.figure.dpi


def _label(text: Any, width: int) -> str:
    return plot_text(fill(str(text), width))
