"""A league table as pictures: who comes close to the best in each world, and what a larger budget buys."""

import math
import textwrap

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from tidy_lab.checks import check_choice
from tidy_lab.experiments.league import row_labels
from tidy_lab.framework.arrays import Floats
from tidy_lab.text import plot_text
from tidy_lab.views.curves import plot_errors

_BEST = "#B9DCF2"
_BEHIND = LinearSegmentedColormap.from_list("behind", ["#FFFFFF", "#F6C3A0", "#D55E00", "#7A2E00"])
_DARKEST_RATIO = 8
_WHITE_TEXT_FROM = 4
_LABEL_WIDTH = 10
_PLOTS_IN_A_ROW = 3


def plot_league(errors: pd.DataFrame, highlight: str | None = None, title: str | None = None) -> Figure:
    """A league table, with each error as a multiple of the lowest in its row.

    Parameters
    ----------
    errors : DataFrame
        From `league`.
    highlight : str, optional
        A strategy whose column is framed.
    title : str, optional
        Text above the table.

    Examples
    --------
    >>> figure = tl.views.plot_league(pd.DataFrame({"A": [1, 4], "B": [2, 3]}, ["calm", "stormy"]))
    """
    if errors.empty:
        raise ValueError("The league needs at least one world and one strategy.")
    if highlight is not None:
        check_choice("highlight", highlight, list(errors.columns))
    n_rows, n_columns = errors.shape
    size = (max(6.5, 3 + 0.7 * n_columns), 1.2 + 0.26 * n_rows + 0.3 * bool(title))
    figure, ax = plt.subplots(figsize=size, layout="constrained")
    lowest = errors.min(axis="columns")
    ratios = errors.div(lowest, axis="index").mask(errors.eq(lowest, axis="index"), 1.0)  # 0 / 0 is a tie for best
    _draw_cells(ax, ratios.to_numpy(dtype=float))
    if highlight is not None:
        corner = (list(errors.columns).index(highlight) - 0.5, -0.5)
        ax.add_patch(plt.Rectangle(corner, 1, n_rows, fill=False, edgecolor="black", linewidth=1.5, clip_on=False))

    ax.set_xticks(range(n_columns), [_wrapped(str(name)) for name in errors.columns], fontsize="small")
    ax.set_yticks(range(n_rows), [plot_text(label) for label in row_labels(errors.index)])
    ax.set(xlim=(-0.5, n_columns - 0.5), ylim=(n_rows - 0.5, -0.5), frame_on=False)
    ax.set_xlabel("Error ÷ the lowest in its row. Blue: the best. Darker: further behind")
    ax.tick_params(length=0, labeltop=True, labelbottom=False)
    margin = ax.secondary_yaxis("right")
    margin.set_ticks(range(n_rows), [_written(error, ".3g") for error in lowest])
    margin.set_ylabel("Lowest error")
    margin.tick_params(length=0)
    margin.spines[:].set_visible(False)
    if title:
        ax.set_title(plot_text(title))
    return figure


def plot_budgets(errors: pd.DataFrame, targets: pd.Series) -> Figure:
    """Each strategy's error against the budget, with a plot for each world.

    Parameters
    ----------
    errors : DataFrame
        From `league`, with several budgets.
    targets : Series
        By world, an error to draw as a line. The series' name labels it.

    Examples
    --------
    >>> errors = tl.league({"station": tl.weather_station()}, [tl.RBS()], budgets=[1, 5], seeds=1)
    >>> figure = tl.views.plot_budgets(errors, pd.Series({"station": 0.3}, name="Good enough"))
    """
    errors = errors[np.isfinite(errors.index.get_level_values("budget"))]
    worlds = errors.index.unique("world")
    columns = min(len(worlds), _PLOTS_IN_A_ROW)
    rows = math.ceil(len(worlds) / columns)
    figure = plt.figure(figsize=(3 * columns + 1.6, 3.6 * rows), layout="constrained")
    for place, world in enumerate(worlds, start=1):
        runs = errors.loc[world].melt(var_name="strategy", value_name="mae", ignore_index=False).reset_index()
        ax = figure.add_subplot(rows, columns, place)
        references = {str(targets.name): targets[world]}
        plot_errors(runs.assign(seed=0), "budget", references=references, ax=ax, title=world, legend=place == columns)
        budgets = runs["budget"].unique()
        ax.set(xscale="log", yscale="log", ylabel="Score")
        ax.set_xticks(budgets, [f"{budget:g}" for budget in budgets])
        ax.set_xticks([], minor=True)
        ax.yaxis.set_major_locator(LogLocator(subs=(1, 2, 3, 5, 7)))
        ax.yaxis.set_major_formatter("{x:g}")
        ax.set_yticks([], minor=True)
    return figure


def _draw_cells(ax: Axes, ratios: Floats) -> None:
    shade = LogNorm(1, _DARKEST_RATIO)
    for (row, column), ratio in np.ndenumerate(ratios):
        colour = _BEST if ratio == 1 else "0.9" if np.isnan(ratio) else _BEHIND(shade(min(ratio, _DARKEST_RATIO)))
        ax.add_patch(plt.Rectangle((column - 0.5, row - 0.5), 1, 1, facecolor=colour, edgecolor="white", linewidth=1))
        text = ">999" if ratio > 999 else _written(ratio, ".2f" if ratio < 10 else ".0f")
        ink = "white" if ratio >= _WHITE_TEXT_FROM else "black"
        weight = "bold" if ratio == 1 else "normal"
        ax.text(column, row, text, ha="center", va="center", color=ink, weight=weight, size="small", in_layout=False)


def _wrapped(name: str) -> str:
    return plot_text("\n".join(textwrap.wrap(name, _LABEL_WIDTH)))


def _written(number: float, form: str) -> str:
    return "–" if np.isnan(number) else format(number, form)
