"""Quinlan's M5 model tree, as Weka's M5P builds it: tests at the inner nodes and linear models at the leaves."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tidy_lab.checks import check_choice, check_count, check_number
from tidy_lab.framework.arrays import Floats, Ints
from tidy_lab.framework.model_tree.compiling import compiled
from tidy_lab.framework.model_tree.growing import DEEPEST, LEAF, grow
from tidy_lab.framework.model_tree.growing import split_gain as split_gain
from tidy_lab.framework.model_tree.pruning import fit_models, smooth

BLOCK = 64
LARGEST = 1e100  # Squares of larger numbers, multiplied together, would overflow.


class Split(NamedTuple):
    """Rows with `X[:, feature] <= threshold` go left."""

    feature: int
    threshold: float
    gain: float


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class ModelTree:
    """A fitted tree, as arrays with one entry per node. Node 0 is the root."""

    feature: Ints
    threshold: Floats  # Infinite at a leaf.
    left: Ints  # The right child comes next. A leaf points at itself.
    size: Ints  # Training rows.
    models: Floats  # Slopes, then the intercept, smoothed: what the node predicts if it is a leaf.
    means: Floats  # Per feature: what stands in for a missing value.
    feature_importances: Floats  # Per feature: its share of the variance that the tree explains.

    def predict(self, X: ArrayLike) -> Floats:
        """One prediction per row of X, in which NaN is a missing value."""
        X = np.ascontiguousarray(X, dtype=float)
        if X.ndim != 2 or X.shape[1] != len(self.means):
            raise ValueError(f"X must be a table with {len(self.means)} columns, but its shape is {X.shape}.")
        if not len(self.means):
            return np.full(len(X), self.models[0, 0])
        predictions = np.empty(len(X))
        block, nodes = np.empty((BLOCK, X.shape[1])), np.empty(BLOCK, np.uint32)
        _predict(X, self.feature, self.threshold, self.left, self.models, self.means, block, nodes, predictions)
        if not np.isfinite(predictions).all():
            _refuse_huge(X)
        return predictions

    @property
    def n_leaves(self) -> int:
        return (len(self.left) + 1) // 2

    @property
    def depth(self) -> int:
        return max(depth for _, depth in self.walk())

    def children(self, node: int) -> tuple[int, ...]:
        """The left and the right child, or none for a leaf."""
        left = int(self.left[node])
        return () if left == node else (left, left + 1)

    def walk(self, node: int = 0, max_depth: int | None = None) -> Iterator[tuple[int, int]]:
        """Each node from this one down, with its depth below it: parents first, and left before right."""
        pending = [(node, 0)]
        while pending:
            node, depth = pending.pop()
            yield node, depth
            if depth != max_depth:
                pending += [(child, depth + 1) for child in reversed(self.children(node))]

    def count_leaves(self, node: int) -> int:
        return sum(not self.children(below) for below, _ in self.walk(node))

    def names(self, feature_names: Iterable[object] | None = None) -> list[str]:
        """The given names, checked, or x0, x1 and so on."""
        count = len(self.means)
        names = [f"x{j}" for j in range(count)] if feature_names is None else list(map(str, feature_names))
        if len(names) != count:
            raise ValueError(f"feature_names must have one name for each of the {count} features, not {len(names)}.")
        return names

    def terms(self, node: int, names: list[str]) -> list[str]:
        """A node's linear model, term by term: ['0.9', '- 0.25 × distance']."""
        *slopes, intercept = self.models[node]
        products = [f"{'-' if b < 0 else '+'} {abs(b):.3g} × {name}" for b, name in zip(slopes, names) if b]
        return [f"{intercept:.4g}", *products]

    def to_text(self, feature_names: Iterable[object] | None = None, max_depth: int | None = None) -> str:
        """The tree as nested rules, down to `max_depth` tests."""
        if max_depth is not None:
            check_count("max_depth", max_depth, low=0)
        names = self.names(feature_names)

        def lines(node: int, depth: int) -> list[str]:
            indent, children = "    " * depth, self.children(node)
            if not children:
                return [f"{indent}y = {' '.join(self.terms(node, names))}  (n = {self.size[node]:,})"]
            if depth == max_depth:
                return [f"{indent}... {self.count_leaves(node):,} leaves  (n = {self.size[node]:,})"]
            test = f"{indent}if {names[self.feature[node]]} <= {self.threshold[node]:.6g}:"
            return [test, *lines(children[0], depth + 1), f"{indent}else:", *lines(children[1], depth + 1)]

        return "\n".join(lines(0, 0))

    def __str__(self) -> str:
        return self.to_text()

    def __repr__(self) -> str:
        return f"ModelTree(features={len(self.means)}, rows={self.size[0]}, leaves={self.n_leaves})"


def fit_tree(
    X: ArrayLike, y: ArrayLike, *, max_depth: int | None = None, smoothing: float = 15.0, prune: bool = True
) -> ModelTree:
    """Grow, prune and smooth a tree that predicts y from the columns of X, in which NaN is a missing value."""
    if max_depth is not None:
        check_count("max_depth", max_depth, low=0)
    check_number("smoothing", smoothing)
    check_choice("prune", prune, (True, False))
    table, means = _training_set(X, y)
    grown = grow(table, DEEPEST if max_depth is None else min(int(max_depth), DEEPEST))
    models, explained = fit_models(grown, bool(prune))
    kept, left, smoothed = smooth(grown, models, float(smoothing))
    feature, explained = grown.feature[kept], np.maximum(explained, 0)
    return ModelTree(
        feature=np.maximum(feature, 0).astype(np.uint32),
        threshold=np.where(feature == LEAF, np.inf, grown.threshold[kept]),
        left=left,
        size=grown.size[kept],
        models=smoothed,
        means=means,
        feature_importances=explained / (explained.sum() or 1),
    )


def best_split(X: ArrayLike, y: ArrayLike) -> Split | None:
    """The split that the tree makes of these rows, or None if it makes them a leaf."""
    table, _ = _training_set(X, y)
    root = grow(table, max_depth=1)
    if root.feature[0] == LEAF:
        return None
    return Split(int(root.feature[0]), float(root.threshold[0]), float(root.gain[0]))


def _training_set(X: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
    """X and y side by side, with each feature's mean in place of its missing values; and those means."""
    X, y = np.asarray(X, dtype=float), np.asarray(y, dtype=float)
    if X.ndim != 2 or y.shape != X.shape[:1] or not len(y):
        raise ValueError(f"X must be a table with rows and y one number per row, but they are {X.shape} and {y.shape}.")
    if not np.abs(y).max() <= LARGEST:
        row = np.argmin(np.abs(y) <= LARGEST)
        raise ValueError(f"y must hold numbers within ±{LARGEST:g}, but row {row} is {y[row]}.")
    table, means = np.empty((len(y), X.shape[1] + 1)), np.empty(X.shape[1])
    table[:, -1] = y
    for feature, values in enumerate(map(np.ascontiguousarray, X.T)):
        if np.abs(values).max() <= LARGEST:
            table[:, feature], means[feature] = values, values.sum() / len(y)
        else:
            _refuse_huge(X)
            missing = np.isnan(values)
            means[feature] = 0 if missing.all() else values[~missing].mean()
            table[:, feature] = np.where(missing, means[feature], values)
    return table, means


def _refuse_huge(X: Floats) -> None:
    if (huge := np.abs(X) > LARGEST).any():
        row, column = np.argwhere(huge)[0]
        raise ValueError(
            f"X must hold NaN or numbers within ±{LARGEST:g}, but row {row}, column {column} is {X[row, column]}."
        )


@compiled
def _predict(
    X: Floats,
    feature: Ints,
    threshold: Floats,
    left: Ints,
    models: Floats,
    means: Floats,
    block: Floats,
    nodes: Ints,
    predictions: Floats,
) -> None:
    """A block of rows steps down together, so the processor overlaps their steps and has no branch to guess."""
    d = len(means)
    for start in range(0, len(X), BLOCK):
        rows, results = X[start : start + BLOCK], predictions[start : start + BLOCK]
        for i in range(len(rows)):
            nodes[i] = 0
            for j in range(d):
                block[i, j] = means[j] if np.isnan(rows[i, j]) else rows[i, j]
        moved = True
        while moved:
            moved = False
            for i in range(len(rows)):
                node = nodes[i]
                nodes[i] = left[node] + (block[i, feature[node]] > threshold[node])
                moved |= nodes[i] != node
        for i in range(len(rows)):
            prediction = models[nodes[i], d]
            for j in range(d):
                prediction += models[nodes[i], j] * block[i, j]
            results[i] = prediction
