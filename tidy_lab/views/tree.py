"""A drawing of a model tree, like the paper's Figure 2."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.text import Text

from tidy_lab.checks import check_count
from tidy_lab.framework.model_tree.tree import ModelTree
from tidy_lab.text import plot_text
from tidy_lab.views.theme import GROUP_COLOURS

if TYPE_CHECKING:
    from tidy_lab.framework.model_tree.regressor import M5Regressor

MOST_LEAVES = 64
MOST_TERMS = 6
LONGEST_NAME = 24
FONT_SIZE = 9
POINTS_PER_INCH = 72
TINT = 0.12  # the share of a box's colour in its background
GAP_ACROSS = 1.6  # between boxes, in ems
GAP_DOWN = 3.5
COLOURS = {"test": GROUP_COLOURS[0], "leaf": GROUP_COLOURS[2], "cut": "#7F7F7F"}


def plot_tree(
    tree: "ModelTree | M5Regressor",
    feature_names: Iterable[object] | None = None,
    max_depth: int | None = 3,
    ax: Axes | None = None,
) -> Axes:
    """Draw a model tree, with tests at the inner nodes and linear models at the leaves.

    Parameters
    ----------
    tree : ModelTree or M5Regressor
        A fitted tree.
    feature_names : iterable, optional
        By default, the columns that the regressor was fitted on.
    max_depth : int or None, default 3
        Below this depth a grey box stands for a subtree. None draws everything, up to 64 leaves.
    ax : Axes, optional
        Where to draw. By default, a new figure of the size that the tree needs.

    Examples
    --------
    >>> distance = np.arange(40.0)
    >>> model = tl.M5Regressor().fit(distance[:, None], distance < 20)
    >>> ax = tl.views.plot_tree(model, ["distance"])
    """
    if not isinstance(tree, ModelTree):
        if not hasattr(tree, "tree_"):
            raise ValueError("tree must be a ModelTree or a fitted M5Regressor: call fit first.")
        feature_names = getattr(tree, "feature_names_in_", None) if feature_names is None else feature_names
        tree = tree.tree_
    if max_depth is not None:
        check_count("max_depth", max_depth, low=0)
    names = [_shortened(name) for name in tree.names(feature_names)]
    depths = dict(tree.walk(max_depth=max_depth))
    ends = [node for node, depth in depths.items() if depth == max_depth or not tree.children(node)]
    if len(ends) > MOST_LEAVES:
        raise ValueError(f"{len(ends):,} leaves are too many to draw (at most {MOST_LEAVES}): lower max_depth.")

    across = {node: float(place) for place, node in enumerate(ends)}
    for node in reversed(depths):
        if node not in across:
            across[node] = sum(across[child] for child in tree.children(node)) / 2

    own_figure = ax is None
    if ax is None:
        ax = plt.figure(layout="none").add_axes((0, 0, 1, 1))
    boxes = []
    for node, depth in depths.items():
        kind = "test" if node not in ends else "cut" if tree.children(node) else "leaf"
        boxes.append(_box(ax, across[node], depth, _label(tree, node, kind, names), COLOURS[kind]))
        for child, answer in zip(tree.children(node) if kind == "test" else (), ("yes", "no")):
            _branch(ax, across[node], across[child], depth, answer)
    ax.set(xlim=(-0.5, len(ends) - 0.5), ylim=(max(depths.values()) + 0.5, -0.5))
    ax.set_axis_off()
    _make_room(ax, boxes, len(ends), max(depths.values()) + 1, own_figure)
    return ax


def _shortened(name: str) -> str:
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…"


def _label(tree: ModelTree, node: int, kind: str, names: list[str]) -> str:
    if kind == "test":
        lines = [f"{names[tree.feature[node]]} ≤ {tree.threshold[node]:.4g}"]
    elif kind == "cut":
        lines = [f"{tree.count_leaves(node):,} leaves"]
    else:
        lines = [term.replace("-", "−", 1) if term[0] == "-" else term for term in tree.terms(node, names)]
        if len(lines) > MOST_TERMS:
            lines[MOST_TERMS - 1 :] = [f"+ {len(lines) - MOST_TERMS + 1} more terms"]
    return plot_text("\n".join([*lines, f"n = {tree.size[node]:,}"]))


def _box(ax: Axes, x: float, depth: int, label: str, colour: str) -> Text:
    tint = [1 - TINT + TINT * channel for channel in to_rgba(colour)]
    frame = {"boxstyle": "round,pad=0.4", "facecolor": tint, "edgecolor": colour}
    return ax.text(x, depth, label, ha="center", va="center", fontsize=FONT_SIZE, bbox=frame, zorder=3)


def _branch(ax: Axes, parent_x: float, child_x: float, depth: int, answer: str) -> None:
    ax.plot([parent_x, child_x], [depth, depth + 1], color="0.55", linewidth=1)
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 1}
    along = 0.4
    x = parent_x + along * (child_x - parent_x)
    y = depth + along
    ax.text(x, y, answer, ha="center", va="center", fontsize=FONT_SIZE - 1, color="0.3", bbox=backing)


def _make_room(ax: Axes, boxes: list[Text], n_columns: int, n_levels: int, own_figure: bool) -> None:
    """Give every box a cell of its own: by sizing a new figure, or by shrinking the text in the caller's axes."""
    extents = [box.get_window_extent() for box in boxes]
    em = FONT_SIZE / POINTS_PER_INCH * ax.figure.dpi
    width = n_columns * (max(extent.width for extent in extents) + GAP_ACROSS * em)
    height = n_levels * (max(extent.height for extent in extents) + GAP_DOWN * em)
    if own_figure:
        plt.gcf().set_size_inches(width / ax.figure.dpi, height / ax.figure.dpi)
    else:
        scale = min(1, ax.bbox.width / width, ax.bbox.height / height)
        for text in ax.texts:
            text.set_fontsize(scale * float(text.get_fontsize()))
