"""The history of merges as a tree, with the cut at ψ and one colour per group."""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import ArrayLike
from scipy.cluster import hierarchy

from tidy_lab.framework.arrays import Floats, Ints
from tidy_lab.text import plot_text
from tidy_lab.views.theme import GROUP_COLOURS

MOST_LABELS = 70
BETWEEN_GROUPS = "#999999"


def group_colours(groups: ArrayLike) -> list[str]:
    """A colour for each group number, the same in every figure. Grey stands for −1, no one group."""
    return [GROUP_COLOURS[group % len(GROUP_COLOURS)] if group >= 0 else BETWEEN_GROUPS for group in np.ravel(groups)]


class Dendrogram:
    """A drawn tree, whose colours and cut can change without drawing it anew."""

    def __init__(self, merges: Floats, ax: Axes, labels: Sequence[Any] | None = None):
        self._children = merges[:, :2].astype(int)
        size = len(merges) + 1
        order = hierarchy.leaves_list(merges) if len(merges) else np.zeros(1, dtype=int)
        across = np.append(order.argsort(), np.zeros(len(merges)))
        similarity = np.append(np.ones(size), 1 - merges[:, 2])
        brackets = []
        for node, (left, right) in enumerate(self._children, start=size):
            across[node] = (across[left] + across[right]) / 2
            brackets.append(
                np.column_stack([across[[left, left, right, right]], similarity[[left, node, node, right]]])
            )
        self.places = across[:size]
        self.branches = LineCollection(brackets, linewidths=1.6 if size <= 30 else 1.0)
        ax.add_collection(self.branches)
        self.leaves = ax.scatter(self.places, np.ones(size), s=36 if size <= 30 else 10, linewidths=0, zorder=3)
        self.cut = ax.axhline(0, color="black", linestyle="--", linewidth=1, visible=False)
        self.cut_label = ax.annotate("", (1, 1), (0, 3), self.cut, "offset points", ha="right", va="bottom")
        ax.set(xlim=(-0.5 - size / 50, size * 1.15), ylim=(1.04, -0.1), xticks=[], xlabel="sources")
        ax.set_ylabel("similarity at the merge")
        if labels is not None and size <= MOST_LABELS:
            names = np.array([plot_text(label) for label in labels])[order]
            crowded = size * max(map(len, names)) > 50
            ax.set_xticks(
                range(size), names, rotation=90 * crowded, fontsize=7 if size > 30 else 8 if size > 12 else None
            )

    def colour(self, groups: Ints, psi: float | None = None) -> None:
        of_node = list(groups)
        for left, right in self._children:
            of_node.append(of_node[left] if of_node[left] == of_node[right] else -1)
        self.leaves.set_color(group_colours(groups))
        self.branches.set_color(group_colours(of_node[len(groups) :]))
        if psi is not None:
            self.cut.set(ydata=[psi, psi], visible=True)
            self.cut_label.set_text(f"ψ = {psi:g}")


def plot_dendrogram(
    merges: ArrayLike,
    groups: ArrayLike,
    *,
    labels: Sequence[Any] | None = None,
    psi: float | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a SciPy linkage on 1 − similarity. `groups` and `labels` have one entry per source, in the linkage's order.

    Labels are left out above 70 sources, where they would overlap.
    """
    merges, groups = np.asarray(merges, dtype=float).reshape(-1, 4), np.asarray(groups, dtype=np.int64)
    for name, values in (("groups", groups), ("labels", labels)):
        if values is not None and len(values) != len(merges) + 1:
            raise ValueError(f"{name} needs one entry for each of the {len(merges) + 1} sources, not {len(values)}.")
    ax = ax or plt.subplots()[1]
    Dendrogram(merges, ax, labels).colour(groups, psi)
    return ax
