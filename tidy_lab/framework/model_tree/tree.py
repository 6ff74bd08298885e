"""Quinlan's M5 model tree, as Weka's M5P builds it: tests at the inner nodes and linear models at the leaves."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tidy_lab.checks import check_choice, check_count, check_number
from tidy_lab.framework.arrays import Floats, Ints

BLOCK = 64  # Rows that step down the tree together.
LARGEST = 1e100  # Squares of larger numbers, multiplied together, would overflow.
NARROW = 1e-4  # Weka's tolerances are absolute, so a column that spans less than this is fitted in a smaller unit.
ROUNDING = 1e-14  # A column that varies by less than this share of its size is a constant.


class Split(NamedTuple):
    """Rows with `X[:, feature] <= threshold` go left."""

    feature: int
    threshold: float
    gain: float


@dataclass(frozen=True, eq=False, repr=False)
class ModelTree:
    """A fitted tree, as arrays with one entry per node. Node 0 is the root. `fit_tree` makes one."""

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
        if not np.abs(X).max(initial=0) <= LARGEST:
            _refuse_huge(X)
            X = np.where(np.isnan(X), self.means, X)
        predictions = np.empty(len(X))
        nodes = np.empty(BLOCK, np.uint32)
        _stage("predicting").predict(X, self.feature, self.threshold, self.left, self.models, nodes, predictions)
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
    """Grow, prune and smooth a tree that predicts y from the columns of X, in which NaN is a missing value.

    Parameters
    ----------
    X, y : array-like
        A row of features for each target.
    max_depth, smoothing, prune
        As for `M5Regressor`.

    Examples
    --------
    >>> print(tl.framework.fit_tree([[1], [2], [3], [4]], [3, 1, -1, -3]))
    y = 5 - 2 × x0  (n = 4)
    """
    if max_depth is not None:
        check_count("max_depth", max_depth, low=0)
    check_number("smoothing", smoothing)
    check_choice("prune", prune, (True, False))
    table, means, units = _training_set(X, y)
    grown = _stage("growing").grow(table, max_depth)
    models, explained = _stage("pruning").fit_models(grown, prune)
    kept, left, smoothed = _stage("pruning").smooth(grown, models, float(smoothing))
    is_leaf = left == np.arange(len(left))
    feature = np.where(is_leaf, 0, grown.feature[kept]).astype(np.uint32)
    explained = np.maximum(explained, 0)
    return ModelTree(
        feature=feature,
        threshold=np.where(is_leaf, np.inf, grown.threshold[kept]) * units[feature],
        left=left,
        size=grown.size[kept],
        models=smoothed * units[-1] / np.append(units[:-1], 1),
        means=means,
        feature_importances=explained / (explained.sum() or 1),
    )


def split_gain(left: ArrayLike, right: ArrayLike) -> float:
    """The gain of parting these targets: V^(1/5) − Σ (nᵢ/n)·Vᵢ^(1/5), with V the population variance.

    Parameters
    ----------
    left, right : array-like
        The targets on each side.

    Examples
    --------
    >>> round(tl.framework.split_gain([0, 2], [10, 12]), 3)  # 26 ** 0.2 - 1
    0.919
    """
    if not (np.size(left) and np.size(right)):
        raise ValueError("A split needs at least one target on each side.")
    both = np.append(left, right).astype(float)
    both -= both[0]
    part = both[: np.size(left)]
    return float(_stage("growing").gain(len(part), part.sum(), part @ part, len(both), both.sum(), both @ both))


def best_split(X: ArrayLike, y: ArrayLike) -> Split | None:
    """The split that the tree makes of these rows, or None if it makes them a leaf.

    Parameters
    ----------
    X, y : array-like
        A row of features for each target.

    Examples
    --------
    >>> tl.framework.best_split([[1], [2], [4], [8]], [0, 2, 10, 12])
    Split(feature=0, threshold=3.0, gain=0.918...)
    """
    table, _, units = _training_set(X, y)
    stump = _stage("growing").grow(table, max_depth=1)
    if len(stump.size) == 1:
        return None
    feature = int(stump.feature[0])
    left, right = np.split(stump.table[:, -1] * units[-1], [stump.size[1]])
    return Split(feature, float(stump.threshold[0] * units[feature]), split_gain(left, right))


@cache
def _stage(name: str) -> ModuleType:
    """A module of compiled loops, loaded when a tree first needs it."""
    # Ctrl-C reaches the main thread alone. So it ends the wait, but cannot leave numba half way through its work.
    loader = ThreadPoolExecutor(1)
    loading = loader.submit(import_module, f"{__package__}.{name}")
    loader.shutdown(wait=False)
    return loading.result()


def _training_set(X: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats, Floats]:
    """X and y side by side, with gaps filled; the features' means, which fill them; and each column's unit."""
    X = np.asarray(X, dtype=float)
    y = np.asarray(y, dtype=float)
    if X.ndim != 2 or y.shape != X.shape[:1] or not len(y):
        raise ValueError(f"X must be a table with rows and y one number per row, but they are {X.shape} and {y.shape}.")
    if not np.abs(y).max() <= LARGEST:
        row = np.argmin(np.abs(y) <= LARGEST)
        raise ValueError(f"y must hold numbers within ±{LARGEST:g}, but row {row} is {y[row]}.")
    table = np.empty((len(y), X.shape[1] + 1))
    means, units = np.empty((2, table.shape[1]))
    for column, values in enumerate(map(np.ascontiguousarray, [*X.T, y])):
        low = values.min()
        high = values.max()
        if -LARGEST <= low <= high <= LARGEST:
            means[column] = values.sum() / len(y)
        else:
            _refuse_huge(X)
            missing = np.isnan(values)
            means[column] = 0 if missing.all() else values[~missing].mean()
            values = np.where(missing, means[column], values)
            low = values.min()
            high = values.max()
        units[column] = _unit(low, high)
        np.divide(values, units[column], out=table[:, column])
    return table, means[:-1].copy(), units


def _unit(low: float, high: float) -> float:
    """1 for an ordinary column. For a narrow one, a power of two near its span, as dividing by that rounds nothing."""
    span = high - low
    return 2.0 ** np.frexp(span)[1] if ROUNDING * abs(high) < span < NARROW else 1.0


def _refuse_huge(X: Floats) -> None:
    if (huge := np.abs(X) > LARGEST).any():
        row, column = np.argwhere(huge)[0]
        raise ValueError(
            f"X must hold NaN or numbers within ±{LARGEST:g}, but row {row}, column {column} is {X[row, column]}."
        )
