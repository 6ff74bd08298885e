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
FEW_SOURCES = 30  # more get finer lines and smaller labels
MOST_LETTERS_ACROSS = 50
BETWEEN_GROUPS = "#999999"


def group_colours(groups: ArrayLike) -> list[str]:
    """A colour for each group number, the same in every figure. Grey stands for −1, no one group."""
    return [GROUP_COLOURS[group % len(GROUP_COLOURS)] if group >= 0 else BETWEEN_GROUPS for group in np.ravel(groups)]


class Dendrogram:
    """A drawn tree, whose colours and cut can change without drawing it anew."""

    def __init__(self, merges: Floats, ax: Axes, labels: Sequence[Any] | None = None):
        self._children = merges[:, :2].astype(int)
        size = len(merges) + 1
        few = size <= FEW_SOURCES
        order = hierarchy.leaves_list(merges) if len(merges) else np.zeros(1, dtype=int)
        self.places = order.argsort()
        self.branches = LineCollection(self._brackets(1 - merges[:, 2]), linewidths=1.6 if few else 1.0)
        ax.add_collection(self.branches)
        self.leaves = ax.scatter(self.places, np.ones(size), s=36 if few else 10, linewidths=0, zorder=3)
        self.cut = ax.axhline(0, color="black", linestyle="--", linewidth=1, visible=False)
        self.cut_label = ax.annotate("", (1, 1), (0, 3), self.cut, "offset points", ha="right", va="bottom")
        ax.set(xlim=(-0.5 - size / 50, size * 1.15), xticks=[], xlabel="sources")
        ax.set(ylim=(1.04, -0.1), ylabel="similarity at the merge")
        if labels is not None and size <= MOST_LABELS:
            names = np.array([plot_text(label) for label in labels])[order]
            crowded = size * max(map(len, names)) > MOST_LETTERS_ACROSS
            ax.set_xticks(range(size), names, rotation=90 if crowded else 0, fontsize="small" if few else "x-small")

    def _brackets(self, similarities: Floats) -> list[list[tuple[float, float]]]:
        """For each merge, a line up from one child, across, and down to the other."""
        nodes = [(float(place), 1.0) for place in self.places]
        brackets = []
        for children, similarity in zip(self._children, similarities):
            left, right = (nodes[child] for child in children)
            brackets.append([left, (left[0], similarity), (right[0], similarity), right])
            nodes.append(((left[0] + right[0]) / 2, similarity))
        return brackets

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
    """Draw the merges that form the groups, with one colour for each group.

    Parameters
    ----------
    merges : array_like
        A SciPy linkage on 1 − similarity.
    groups : array_like of int
        The group of each source, in the linkage's order.
    labels : sequence, optional
        The sources' names, in the same order. They are left out above 70 sources, where they would overlap.
    psi : float, optional
        The similarity at which to draw the cut.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Examples
    --------
    >>> merges = [[0, 1, 0.1, 2], [2, 3, 0.8, 3]]
    >>> ax = tl.views.plot_dendrogram(merges, groups=[0, 0, 1], labels=["a", "b", "c"], psi=0.4)
    """
    merges = np.asarray(merges, dtype=float).reshape(-1, 4)
    groups = np.asarray(groups, dtype=np.int64)
    for name, values in (("groups", groups), ("labels", labels)):
        if values is not None and len(values) != len(merges) + 1:
            raise ValueError(f"{name} needs one entry for each of the {len(merges) + 1} sources, not {len(values)}.")
    ax = ax or plt.subplots()[1]
    Dendrogram(merges, ax, labels).colour(groups, psi)
    return ax
