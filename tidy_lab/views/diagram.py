"""The framework as boxes and arrows, after the paper's Figure 1."""

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

SLOW = "#D6E6F4"
FAST = "#FBE7C6"
GIVEN = "#EEEEEE"
BOXES = {
    "agreement": (0, 2, "Agreement\nDefinitions 8, 9", SLOW),
    "metric": (1, 2, "Similarity metric\nDefinitions 6, 10", SLOW),
    "groups": (2, 2, "Diversity structure\nDefinition 7", SLOW),
    "features": (1, 3, "Sources' features\nDefinitions 2, 5", GIVEN),
    "reports": (0, 1, "Reports\nDefinitions 3, 4", FAST),
    "sampling": (2, 1, "Sampling\nDefinitions 13, 14", FAST),
    "budget": (3, 1, "Budget", GIVEN),
    "trust": (1, 0, "Trust\nDefinitions 11, 12", FAST),
    "truth": (2, 0, "The truth,\ntoo late to use", GIVEN),
    "fusion": (0, -1, "Fusion\nDefinition 15", FAST),
    "estimate": (1, -1, "Estimate\nDefinition 1", FAST),
}
ARROWS = [
    ("reports", "agreement"),
    ("agreement", "metric"),
    ("features", "metric"),
    ("metric", "groups"),
    ("groups", "sampling"),
    ("budget", "sampling"),
    ("sampling", "reports"),
    ("reports", "trust"),
    ("truth", "trust"),
    ("trust", "sampling"),
    ("reports", "fusion"),
    ("trust", "fusion"),
    ("fusion", "estimate"),
]


def plot_framework(ax: Axes | None = None) -> Axes:
    """The paper's Figure 1. Grey is given, orange happens in every round, and blue learns who is alike.

    Parameters
    ----------
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Examples
    --------
    >>> ax = tl.views.plot_framework()
    """
    ax = ax or plt.subplots(figsize=(7.5, 4.4))[1]
    boxes = {}
    for name, (x, y, text, colour) in BOXES.items():
        frame = {"boxstyle": "round,pad=0.5", "facecolor": colour, "edgecolor": "0.5"}
        boxes[name] = ax.text(x, y, text, ha="center", va="center", bbox=frame, fontsize=10)
    for start, end in ARROWS:
        ends = {"patchA": boxes[start].get_bbox_patch(), "patchB": boxes[end].get_bbox_patch()}
        style = {"arrowstyle": "-|>", "color": "0.25", "shrinkA": 2, "shrinkB": 2}
        ax.annotate("", BOXES[end][:2], BOXES[start][:2], arrowprops=ends | style, zorder=4)
    ax.set(xlim=(-0.5, 3.3), ylim=(-1.4, 3.4))
    ax.set_axis_off()
    return ax
