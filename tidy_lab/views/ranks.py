"""The critical-difference diagram of a ranking."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure

from tidy_lab.experiments.ranking import Ranking
from tidy_lab.text import plot_text

BAR_STEP = 0.45  # in lines of text
LINE_HEIGHT = 0.25  # in inches


def plot_ranks(ranking: Ranking) -> Figure:
    """Each strategy hangs from its mean rank. A thick bar joins strategies among which no difference is significant.

    Parameters
    ----------
    ranking : Ranking
        From `tl.rank`.

    Examples
    --------
    >>> figure = tl.views.plot_ranks(tl.rank(pd.DataFrame({"A": [1, 2], "B": [3, 4]})))
    """
    if not isinstance(ranking, Ranking):
        raise TypeError("plot_ranks needs a ranking, as in plot_ranks(tl.rank(table)).")
    ranks = ranking.mean_ranks
    count = len(ranks)
    bars = _bars(ranking.significant.to_numpy())
    first_line = BAR_STEP * len(bars) + 1
    depth = first_line + count / 2
    figure, ax = plt.subplots(figsize=(7.5, 0.7 + LINE_HEIGHT * depth), layout="constrained")
    for place, (name, mean_rank) in enumerate(ranks.items()):
        on_left = place < count / 2
        line = first_line + (place if on_left else count - 1 - place)
        edge = 1 if on_left else count
        ax.plot([mean_rank, mean_rank, edge], [0, line, line], color="0.5", marker="o", markevery=[0], clip_on=False)
        label = plot_text(f" {name} ({mean_rank:.1f}) ")
        ax.text(edge, line, label, ha="right" if on_left else "left", va="center")
    for level, ends in enumerate(bars, start=1):
        ax.plot(ranks.iloc[ends], [BAR_STEP * level] * 2, color="black", linewidth=3, solid_capstyle="projecting")
    ax.set(xlim=(1, count), ylim=(depth, 0), xticks=range(1, count + 1), yticks=[])
    ax.set_xlabel(f"Mean rank in {ranking.n_worlds} worlds (1 is best). A bar joins those not told apart")
    ax.xaxis.set_label_position("top")
    ax.xaxis.tick_top()
    ax.spines[:].set_visible(False)
    ax.spines["top"].set_visible(True)
    return figure


def _bars(significant: np.ndarray) -> list[list[int]]:
    """The first and last place of each longest stretch of places in which no pair differs."""
    bars: list[list[int]] = []
    for first in range(len(significant)):
        last = first
        while last + 1 < len(significant) and not significant[first : last + 1, last + 1].any():
            last += 1
        if last > first and (not bars or last > bars[-1][1]):
            bars.append([first, last])
    return bars
