"""A league table as a picture: who comes close to the best in each world, and who is far behind."""

import textwrap

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, LogNorm
from matplotlib.figure import Figure

from tidy_lab.checks import check_choice
from tidy_lab.framework.arrays import Floats

_BEST = "#B9DCF2"
_BEHIND = LinearSegmentedColormap.from_list("behind", ["#FFFFFF", "#F6C3A0", "#D55E00", "#7A2E00"])
_DARKEST_RATIO = 8
_WHITE_TEXT_FROM = 4


def plot_league(errors: pd.DataFrame, highlight: str | None = None, title: str | None = None) -> Figure:
    """The table of `league`, each error as a multiple of the lowest in its row. `highlight` frames one strategy."""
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
    ax.set_yticks(range(n_rows), _row_labels(errors.index))
    ax.set(xlim=(-0.5, n_columns - 0.5), ylim=(n_rows - 0.5, -0.5), frame_on=False)
    ax.set_xlabel("Error ÷ the lowest in its row. Blue: the best. Darker: further behind")
    ax.tick_params(length=0, labeltop=True, labelbottom=False)
    margin = ax.secondary_yaxis("right")
    margin.set_ticks(range(n_rows), [_written(error, ".3g") for error in lowest])
    margin.set_ylabel("Lowest error")
    margin.tick_params(length=0)
    margin.spines[:].set_visible(False)
    if title:
        ax.set_title(title)
    return figure


def _draw_cells(ax: Axes, ratios: Floats) -> None:
    shade = LogNorm(1, _DARKEST_RATIO)
    for (row, column), ratio in np.ndenumerate(ratios):
        colour = _BEST if ratio == 1 else "0.9" if np.isnan(ratio) else _BEHIND(shade(min(ratio, _DARKEST_RATIO)))
        ax.add_patch(plt.Rectangle((column - 0.5, row - 0.5), 1, 1, facecolor=colour, edgecolor="white", linewidth=1))
        text = ">999" if ratio > 999 else _written(ratio, ".2f" if ratio < 10 else ".0f")
        ink, weight = "white" if ratio >= _WHITE_TEXT_FROM else "black", "bold" if ratio == 1 else "normal"
        ax.text(column, row, text, ha="center", va="center", color=ink, weight=weight, size="small", in_layout=False)


def _row_labels(index: pd.Index) -> list[str]:
    """The budget is named only if the rows differ in it."""
    rows = index.to_frame(index=False)
    if "budget" in rows and rows.shape[1] > 1:
        budgets = rows.pop("budget")
        if budgets.nunique() > 1:
            rows["budget"] = [f"budget {budget:g}" for budget in budgets]
    return [", ".join(map(str, row)) for row in rows.itertuples(index=False)]


def _wrapped(name: str) -> str:
    return "\n".join(textwrap.wrap(name, 9, break_long_words=False))


def _written(number: float, form: str) -> str:
    return "–" if np.isnan(number) else format(number, form)
