"""The means of a metric with their intervals, from the rows of `compare` or `sweep`."""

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

METRIC_LABELS = {
    "mae": "Mean absolute error",
    "rmse": "Root mean square error",
    "error_rate": "Share of wrong answers",
    "coverage": "Share of truths in the interval",
    "width": "Mean width of the interval",
    "cost": "Mean cost of a question",
}
_DASHES = ["--", ":", "-.", (0, (8, 2, 1, 2, 1, 2))]
_LETTERS_IN_A_LINE = 26
_LETTERS_IN_AN_INCH = 8
_CLUSTER_WIDTH = 0.6  # of the strategies' points at one value, where the values are 1 apart


def plot_errors(
    results: pd.DataFrame,
    x: str,
    *,
    metric: str = "mae",
    references: Mapping[str, float] | None = None,
    ax: Axes | None = None,
    xlabel: str | None = None,
    ylabel: str | None = None,
    title: str = "",
    legend: bool = True,
) -> Axes:
    """Each strategy's mean error, or any other metric, with a 95% interval over the seeds.

    Parameters
    ----------
    results : DataFrame
        The rows of ``tl.compare`` or ``tl.sweep``.
    x : str
        The column to draw across. Numbers give curves; anything else, such as "strategy", gives points side by side.
    metric : str, default "mae"
        The column to draw upwards.
    references : mapping, optional
        Values to draw as horizontal lines, by their labels.
    ax : Axes, optional
        Where to draw. By default, a new figure.
    xlabel, ylabel, title : str, optional
        By default the axes are named after their columns.
    legend : bool, default True
        Whether to put a legend beside the plot.

    Examples
    --------
    >>> results = tl.compare(tl.weather_station(), [tl.RBS()], budgets=[2, 8], seeds=3, metrics=["mae", "rmse"])
    >>> tl.views.plot_errors(results, "budget", metric="rmse").get_ylabel()
    'Root mean square error'
    """
    means = mean_errors(results, ["strategy", x], metric)
    ax = ax or plt.subplots()[1]
    numeric = means[x].dtype.kind in "iuf" and np.isfinite(means[x]).all() and means[x].nunique() > 1
    lines = (_draw_curves if numeric else _draw_points)(ax, means, x, metric)
    for line in lines.values():
        line.sticky_edges.y.append(0)  # the axis's margin stops at zero
    ax.autoscale_view()
    entries = [] if x == "strategy" else list(lines.items())
    for (label, value), dashes in zip((references or {}).items(), cycle(_DASHES)):
        if np.isfinite(value):
            entries.append((label, ax.axhline(value, color="0.25", linestyle=dashes, linewidth=1, zorder=1)))
    ax.set_xlabel(plot_text(_in_words(x) if xlabel is None else xlabel))
    ax.set_ylabel(plot_text(METRIC_LABELS.get(metric, _in_words(metric)) if ylabel is None else ylabel))
    ax.set_title(plot_text(title))
    if legend and entries:
        labels, handles = zip(*entries)
        # Labels are set afterwards, because matplotlib drops those that begin with an underscore.
        key = ax.legend(handles, [""] * len(labels), loc="upper left", bbox_to_anchor=(1.01, 1))
        for text, label in zip(key.get_texts(), labels):
            text.set_text(_label(label))
    return ax


def plot_errors_by_budget(results: pd.DataFrame, x: str, **options: Any) -> Figure:
    """``plot_errors`` once for each budget, side by side on one scale, like the paper's Figures 3, 5 and 7.

    Parameters
    ----------
    results, x
        As in ``plot_errors``.
    **options
        Its ``metric``, ``references``, ``xlabel`` and ``ylabel``.

    Examples
    --------
    >>> results = tl.compare(tl.weather_station(), [tl.RBS(), tl.MBS()], budgets=[2, 8], seeds=2)
    >>> [ax.get_title() for ax in tl.views.plot_errors_by_budget(results, "strategy").axes]
    ['Budget 2', 'Budget 8']
    """
    budgets = list(results.groupby("budget"))
    size = (2.8 * len(budgets) + 1.6, 3.3)
    figure, axes = plt.subplots(1, len(budgets), figsize=size, sharey=True, squeeze=False, layout="constrained")
    for ax, (budget, rows) in zip(axes[0], budgets):
        plot_errors(rows, x, ax=ax, title=f"Budget {budget:g}", legend=ax is axes[0, -1], **options)
        ax.label_outer()
    return figure


def _draw_curves(ax: Axes, means: pd.DataFrame, x: str, metric: str) -> dict[str, Any]:
    markers = strategy_markers(means["strategy"])
    lines = {}
    for label, colour in strategy_colours(means["strategy"]).items():
        rows = means[means["strategy"] == label].sort_values(x)
        ax.fill_between(rows[x], rows["low"], rows["high"], color=colour, alpha=0.18, linewidth=0)
        (lines[label],) = ax.plot(rows[x], rows[metric], color=colour, marker=markers[label], markersize=4)
    ax.update_datalim(means[[x, x]].to_numpy(), updatey=False)  # values without a score keep their place
    if means[x].dtype.kind in "iu":
        ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    return lines


def _draw_points(ax: Axes, means: pd.DataFrame, x: str, metric: str) -> dict[str, Any]:
    places, values = pd.factorize(means[x], use_na_sentinel=False)
    colours = strategy_colours(means["strategy"])
    markers = strategy_markers(means["strategy"])
    step = 0 if x == "strategy" else _CLUSTER_WIDTH / len(colours)
    middle = (len(colours) - 1) / 2
    lines = {}
    for index, (label, colour) in enumerate(colours.items()):
        own = (means["strategy"] == label).to_numpy()
        rows = means[own]
        across = places[own] + step * (index - middle)
        ax.vlines(across, rows["low"], rows["high"], color=colour)
        (lines[label],) = ax.plot(across, rows[metric], color=colour, marker=markers[label], linestyle="none")
    names = [_label("None" if pd.isna(value) else value) for value in values]
    longest = max(len(line) for name in names for line in name.split("\n"))
    crowded = len(names) * longest > _LETTERS_IN_AN_INCH * ax.bbox.width / ax.figure.dpi
    slant: dict[str, Any] = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    ax.set_xticks(range(len(names)), names, **slant)
    ax.set_xlim(-0.5, len(names) - 0.5)
    return lines


def _in_words(column: str) -> str:
    return column.replace("_", " ").capitalize()


def _label(text: Any) -> str:
    return plot_text(fill(str(text), _LETTERS_IN_A_LINE))
