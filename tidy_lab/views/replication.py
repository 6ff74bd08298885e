"""Our comparisons beside the paper's, from the table of `beside_published`."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tidy_lab.experiments.significance import BANDS, BASELINES
from tidy_lab.views.theme import STRATEGY_COLOURS, STRATEGY_MARKERS

_WIN = "#B9DCF2"
_LOSS = "#F6C3A0"
_UNDECIDED = "#F3F3F3"


def plot_band_tests(comparisons: pd.DataFrame) -> Figure:
    """Figure 4 or 6, the paper's above ours: the gain of DBS in each cell, coloured where it is significant.

    Parameters
    ----------
    comparisons : DataFrame
        The rows of ``tl.experiments.beside_published`` for one experiment.

    Examples
    --------
    >>> cell = {"experiment": "malicious", "budget": 5, "band": "high", "baseline": "OBS"}
    >>> gains = {"gain": 0.2, "significant": True, "paper_gain": 0.3, "paper_significant": True}
    >>> figure = tl.views.plot_band_tests(pd.DataFrame([cell | gains]))
    """
    if comparisons["experiment"].nunique() != 1:
        raise ValueError("Select the rows of one experiment first.")
    budgets = list(comparisons.groupby("budget"))
    size = (2.7 * len(budgets) + 1, 4)
    figure, axes = plt.subplots(
        2, len(budgets), figsize=size, squeeze=False, layout="constrained", gridspec_kw={"hspace": 0.12, "wspace": 0.06}
    )
    for (above, below), (budget, cells) in zip(axes.T, budgets):
        _draw_cells(above, cells, "paper_")
        _draw_cells(below, cells, "")
        above.set(title=f"Budget {budget:g}", ylabel="The paper")
        below.set(ylabel="Ours", xlabel=f"{cells['experiment'].iloc[0].capitalize()} share")
        above.label_outer()
        below.label_outer()
    figure.suptitle(
        "Gain of DBS in mean absolute error. Blue: a significant win. Orange: a significant loss", fontsize="medium"
    )
    return figure


def plot_gains(comparisons: pd.DataFrame) -> Figure:
    """Our gain against the published one, wherever the paper prints a gain. Perfect agreement is the diagonal.

    Parameters
    ----------
    comparisons : DataFrame
        The rows of ``tl.experiments.beside_published``. Each experiment gets a panel.

    Examples
    --------
    >>> cell = {"experiment": "malicious", "baseline": "OBS", "gain": 0.2, "paper_gain": 0.3, "paper_significant": True}
    >>> figure = tl.views.plot_gains(pd.DataFrame([cell]))
    """
    experiments = list(comparisons[comparisons["paper_significant"]].groupby("experiment", sort=False))
    figure, axes = plt.subplots(1, len(experiments), figsize=(9, 3.7), squeeze=False, layout="constrained")
    for ax, (experiment, cells) in zip(axes[0], experiments):
        for baseline in BASELINES:
            own = cells[cells["baseline"] == baseline]
            style: dict[str, Any] = {"color": STRATEGY_COLOURS[baseline], "marker": STRATEGY_MARKERS[baseline]}
            ax.scatter(own["paper_gain"], own["gain"], label=f"over {baseline}", zorder=3, **style)
        ax.axline((0, 0), slope=1, color="0.25", linestyle="--", linewidth=1, label="equal gains")
        ax.axhline(0, color="0.85", linewidth=1)
        ax.axvline(0, color="0.85", linewidth=1)
        limits = [*ax.get_xlim(), *ax.get_ylim()]
        span = (min(limits), max(limits))
        ax.set(xlim=span, ylim=span, title=f"{experiment.capitalize()} sources")
        ax.set(xlabel="Published gain (°C)", ylabel="Our gain (°C)")
    axes[0, -1].legend(loc="upper left", bbox_to_anchor=(1.01, 1))
    return figure


def _draw_cells(ax: Axes, cells: pd.DataFrame, prefix: str) -> None:
    columns = ["band", "baseline", f"{prefix}gain", f"{prefix}significant"]
    for band, baseline, gain, significant in cells[columns].to_numpy():
        x = list(BANDS).index(band)
        y = BASELINES.index(baseline)
        colour = _UNDECIDED if not significant else _WIN if gain > 0 else _LOSS
        ax.add_patch(plt.Rectangle((x - 0.5, y - 0.5), 1, 1, facecolor=colour, edgecolor="white", linewidth=2))
        text = "n.s." if np.isnan(gain) else f"{gain:+z.2f}".replace("-", "−").replace("+0.00", "0.00")
        ax.text(x, y, text, ha="center", va="center", color="black" if significant else "0.4")
    ax.set_xticks(range(len(BANDS)), list(BANDS))
    ax.set_yticks(range(len(BASELINES)), [f"over {baseline}" for baseline in BASELINES])
    ax.set(xlim=(-0.5, len(BANDS) - 0.5), ylim=(len(BASELINES) - 0.5, -0.5), frame_on=False)
    ax.tick_params(length=0)
