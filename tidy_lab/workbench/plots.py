"""The workbench's figures. They stay out of pyplot, so that a widget can draw them too."""

from dataclasses import replace
from io import BytesIO
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle
from PIL import Image

from tidy_lab.framework.arrays import Floats, Ints
from tidy_lab.text import plot_text
from tidy_lab.views.dendrogram import plot_dendrogram
from tidy_lab.views.theme import OTHER_COLOURS, strategy_colours, use_theme
from tidy_lab.workbench.advice import MEAN, MEDIAN, Advice
from tidy_lab.workbench.contest import FORMULA, LAST_TRUTH
from tidy_lab.workbench.formula import RELIABLE
from tidy_lab.workbench.readings import Readings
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
    errors = study.errors[(study.errors["answered"] >= RELIABLE) & (study.errors["strategy"] != LAST_TRUTH)]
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
    readings = study.readings if study.has_truth else replace(study.readings, truths=study.readings.median)
    marks = [list(table.itertuples()) for table in (study.faults, study.suspects)]
    for place, source in enumerate(sources):
        row, column = divmod(place, COLUMNS)
        faults, suspects = ([mark for mark in kind if mark.source == study.panel.ids[source]] for kind in marks)
        _draw_source(ax, np.array([column + 0.02, -row - 0.94]), readings, source, faults, suspects)
    colours = {"source": SOURCE_COLOUR, "reference" if study.has_truth else "median": REFERENCE_COLOUR} | FAULT_COLOURS
    figure.legend(handles=[Patch(color=colour, label=name) for name, colour in colours.items()], ncols=5, loc=9)
    return figure


def _draw_source(ax: Axes, corner: Floats, readings: Readings, source: int, faults: list, suspects: list) -> None:
    panel = readings.panel
    title = _short(panel.ids[source])
    if len(panel.items):
        heard = np.bincount(readings.items, np.isfinite(readings.values[:, source]))
        item = next((mark.item for mark in [*faults, *suspects]), panel.items[heard.argmax()])
        readings = readings[readings.items == panel.items.get_loc(item)]
        faults, suspects = ([mark for mark in marks if mark.item == item] for marks in (faults, suspects))
        title = f"{_short(panel.ids[source], LONGEST_LABEL // 2)}: {_short(item, LONGEST_LABEL // 2)}"

    def across(round: Any) -> float:
        return corner[0] + CELL[0] * (1 if pd.isna(round) else panel.rounds.get_loc(round) / len(panel.rounds))

    n_spells = min(len(panel.rounds), MOST_POINTS)
    spells, spell_of = np.unique(readings.rounds * n_spells // len(panel.rounds), return_inverse=True)
    means = np.array([_means(spell_of, series) for series in (readings.truths, readings.values[:, source])])
    low = np.nanmin(means)
    high = np.nanmax(means)
    x = corner[0] + CELL[0] * (spells + 0.5) / n_spells
    y = corner[1] + BELOW_LABEL * CELL[1] * (means - low) / (high - low or 1)
    for line, colour, width in zip(y, [REFERENCE_COLOUR, SOURCE_COLOUR], [1.5, 0.6]):
        beside_a_gap = np.convolve(np.isnan(line), [1, 1, 1])[1:-1] > 0  # a lone value would draw no line
        ax.add_artist(Line2D(x, line, color=colour, lw=width, marker=".", ms=2.5, markevery=beside_a_gap.tolist()))
    for fault in faults:
        width = across(fault.until) - across(fault.since)
        shade = Rectangle((across(fault.since), corner[1]), width, CELL[1], color=FAULT_COLOURS[fault.state], zorder=0)
        ax.add_artist(shade)
    for suspect in suspects:
        ax.add_artist(Line2D([across(suspect.round)], [corner[1] + CELL[1] / 2], marker="x", color=OTHER_COLOURS[0]))
    ax.add_artist(Rectangle(tuple(corner), *CELL, fill=False, edgecolor="0.85"))
    right, top = corner + CELL
    ax.text(corner[0], top + 0.04, plot_text(title), fontsize=8)
    ax.text(right - 0.01, top - 0.02, f"{low:.4g} to {high:.4g}", fontsize=6.5, color="0.3", ha="right", va="top")


def _means(groups: Ints, values: Floats) -> Floats:
    counts = np.bincount(groups, np.isfinite(values))
    return np.bincount(groups, np.nan_to_num(values)) / np.where(counts, counts, np.nan)


def plot_groups(study: Study) -> Figure:
    figure = blank_figure(3.6)
    labels = [_short(name) for name in study.panel.ids]
    ax = plot_dendrogram(study.grouping.merges, study.grouping.groups - 1, labels=labels, ax=figure.subplots())
    ax.set_xlim(-1, len(labels))
    return figure


def blank_figure(height: float) -> Figure:
    use_theme()
    return Figure(figsize=(WIDTH, height), dpi=100)


def as_png(figure: Figure) -> bytes:
    """With a palette, which makes the file a third as large."""
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    file = BytesIO()
    image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    image.quantize(method=Image.Quantize.MAXCOVERAGE, colors=64, dither=Image.Dither.NONE).save(file, "png")
    return file.getvalue()


def _short(name: Any, longest: int = LONGEST_LABEL) -> str:
    """Both ends of a long name, since serial numbers differ at the end."""
    name = " ".join(str(name).split())
    return name if len(name) <= longest else f"{name[: longest // 2 - 1]}…{name[-longest // 2 :]}"
