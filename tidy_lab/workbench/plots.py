"""The workbench's figures. They stay out of pyplot, so that a widget can draw them too."""

from io import BytesIO
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from tidy_lab.text import plot_text
from tidy_lab.views.dendrogram import plot_dendrogram
from tidy_lab.views.theme import OTHER_COLOURS, strategy_colours, use_theme
from tidy_lab.workbench.advice import MEAN, MEDIAN, Advice
from tidy_lab.workbench.contest import FORMULA
from tidy_lab.workbench.formula import RELIABLE
from tidy_lab.workbench.study import Study

WIDTH = 8.5
LONGEST_LABEL = 24
COLUMNS = 4
MOST_POINTS = 240  # a longer series is drawn as the means of this many spells
CELL = np.array([0.95, 0.72])  # the part of its place in the grid that a source's picture fills
BELOW_LABEL = 0.85  # the part of that picture's height that the lines take
SOURCE_COLOUR = "#0072B2"
REFERENCE_COLOUR = "0.62"
FAULT_COLOURS = {"stuck": "#F5B7A0", "drifting": "#F7E09A", "silent": "#DCD6EE"}


def plot_costs(study: Study, advice: Advice) -> Figure:
    """Each method that nearly always answers: its error against what it paid."""
    figure = blank_figure(3.1)
    ax = figure.subplots()
    errors = study.errors[study.errors["answered"] >= RELIABLE]
    for name, colour in strategy_colours([FORMULA, *study.strategies]).items():
        if len(rows := errors[errors["strategy"] == name]):
            label, style = (
                ("A formula, with no reference", "o-") if name == FORMULA else (f"{name}, with the reference", ".--")
            )
            ax.plot(rows["cost"], rows["mae"], style, color=colour, label=label)
    for name, marker in {MEAN: "s", MEDIAN: "D"}.items():
        rows = errors[errors["strategy"] == name]
        ax.plot(rows["cost"], rows["mae"], marker, color="0.3", markerfacecolor="none", label=name)
    ax.axhline(advice.plain_error, color="0.3", linewidth=0.8, linestyle=":")
    advised = errors[errors["strategy"] == (advice.plain if advice.is_plain else FORMULA)].tail(1)
    ax.scatter(advised["cost"], advised["mae"], s=260, facecolors="none", edgecolors="black", label="The advice")
    ax.set(xscale="log", xlabel="Cost of a round" if np.ptp(study.panel.costs) else "Reports in a round")
    ax.set_ylim(0, 1.15 * errors["mae"].max() or 1)
    ax.set_ylabel(error_label(study))
    ticks = pd.Series([*study.budgets[:-1], errors["cost"].max()]).round(2)
    ticks = ticks[ticks <= errors["cost"].max() * 1.01].drop_duplicates()
    ax.set_xticks(ticks, [f"{tick:.3g}" if tick < 100 else f"{tick:,.0f}" for tick in ticks])
    ax.set_xticks([], minor=True)
    figure.legend(loc="outside right center", labelspacing=0.9)
    return figure


def error_label(study: Study) -> str:
    if study.readings.yes_or_no:
        return "Share of wrong answers"
    return "Error ÷ that of the median" if len(study.panel.items) > 1 else "Average error"


def plot_sources(study: Study, sources: list[int]) -> Figure:
    """A small picture of each source over time. All share one pair of axes, which draws many times faster."""
    n_rows = -(-len(sources) // COLUMNS)
    figure = blank_figure(n_rows + 0.3)
    figure.set_layout_engine("none")
    ax = figure.add_axes((0, 0, 1, n_rows / (n_rows + 0.3)), xlim=(0, COLUMNS), ylim=(-n_rows, 0))
    ax.set_axis_off()
    for place, source in enumerate(sources):
        row, column = divmod(place, COLUMNS)
        _draw_source(ax, np.array([column + 0.02, -row - 0.94]), study, source)
    colours = {"source": SOURCE_COLOUR, "reference" if study.has_truth else "median": REFERENCE_COLOUR} | FAULT_COLOURS
    figure.legend(handles=[Patch(color=colour, label=name) for name, colour in colours.items()], ncols=5, loc=9)
    return figure


def _draw_source(ax: Any, corner: np.ndarray, study: Study, source: int) -> None:
    panel = study.panel
    name = panel.ids[source]
    faults = study.faults[study.faults["source"] == name]
    suspects = study.suspects[study.suspects["source"] == name]
    readings = study.readings
    title = _short(name)
    if len(panel.items):
        heard = np.bincount(readings.items, np.isfinite(readings.values[:, source]))
        item = [*faults["item"], *suspects["item"], panel.items[heard.argmax()]][0]
        readings = readings[readings.items == panel.items.get_loc(item)]
        faults, suspects = (table[table["item"] == item] for table in (faults, suspects))
        title = f"{_short(name, LONGEST_LABEL // 2)}: {_short(item, LONGEST_LABEL // 2)}"
    n_rounds = len(panel.rounds)
    series = {REFERENCE_COLOUR: readings.truths if study.has_truth else readings.median}
    series[SOURCE_COLOUR] = readings.values[:, source]
    n_spells = min(n_rounds, MOST_POINTS)
    means = pd.DataFrame(series).groupby(readings.rounds * n_spells // n_rounds).mean()
    low, high = np.nanmin(means), np.nanmax(means)
    x = corner[0] + CELL[0] * (means.index + 0.5) / n_spells
    for colour, width in {REFERENCE_COLOUR: 1.5, SOURCE_COLOUR: 0.6}.items():
        y = corner[1] + BELOW_LABEL * CELL[1] * (means[colour] - low) / (high - low or 1)
        ax.plot(x, y, ".-", color=colour, linewidth=width, markersize=2 * width, markeredgewidth=0)
    for state, since, until in faults[["state", "since", "until"]].itertuples(index=False):
        start = panel.rounds.get_loc(since) / n_rounds
        end = 1 if pd.isna(until) else panel.rounds.get_loc(until) / n_rounds
        size = CELL * [end - start, 1]
        ax.add_artist(Rectangle(corner + CELL * [start, 0], *size, color=FAULT_COLOURS[state], zorder=0))
    if len(suspects):
        x = corner[0] + CELL[0] * (panel.rounds.get_indexer(suspects["round"]) + 0.5) / n_rounds
        ax.plot(x, np.full(len(x), corner[1] + 0.9 * CELL[1]), "x", color=OTHER_COLOURS[0])
    ax.add_artist(Rectangle(tuple(corner), *CELL, fill=False, edgecolor="0.85"))
    ax.text(*corner + CELL * [0, 1.05], plot_text(title), fontsize=8)
    ax.text(*corner + CELL * [0.99, 0.97], f"{low:.4g} to {high:.4g}", fontsize=6.5, color="0.3", ha="right", va="top")


def plot_groups(study: Study) -> Figure:
    figure = blank_figure(3.6)
    labels = [_short(name) for name in study.panel.ids]
    ax = plot_dendrogram(study.grouping.merges, study.grouping.groups - 1, labels=labels, ax=figure.subplots())
    ax.set_xlim(-1, len(labels))
    return figure


def blank_figure(height: float) -> Figure:
    use_theme()
    return Figure(figsize=(WIDTH, height))


def as_png(figure: Figure) -> bytes:
    file = BytesIO()
    figure.savefig(file, format="png", dpi=100)
    return file.getvalue()


def _short(name: Any, longest: int = LONGEST_LABEL) -> str:
    """Both ends of a long name, since serial numbers differ at the end."""
    name = " ".join(str(name).split())
    return name if len(name) <= longest else f"{name[: longest // 2 - 1]}…{name[-longest // 2 :]}"
