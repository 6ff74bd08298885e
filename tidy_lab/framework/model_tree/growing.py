"""The first stage of M5: split the rows again and again, each time where the target's spread falls most."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tidy_lab.framework.arrays import Bools, Floats, Ints
from tidy_lab.framework.model_tree.compiling import compiled

LEAF = -1
MIN_ROWS_TO_SPLIT = 4
MIN_SHARE_OF_ROOT_SD = 0.05
MIN_GAP = 1e-10
LATER_FEATURE_MARGIN = 1e-6
DEEPEST = 128  # Each side keeps over a fifth of the rows, so even 2^32 rows make fewer levels than this.
ROUNDING = 1e-13
VECTOR = 8


class Grown(NamedTuple):
    """An unpruned tree, one entry per node. A node is followed by its left subtree, then by its right one."""

    feature: Ints
    threshold: Floats
    gain: Floats
    size: Ints
    right: Ints
    rows: Ints  # The rows of the first leaf, then those of the second, and so on.


class Candidates(NamedTuple):
    """Room for the possible splits of a node: what each has on its left, and its gain. `ends` separates features."""

    count: Floats
    total: Floats
    squares: Floats
    gain: Floats
    ends: Ints


def split_gain(left: ArrayLike, right: ArrayLike) -> float:
    """The gain of parting these targets: V^(1/5) − Σ (nᵢ/n)·Vᵢ^(1/5), with V the population variance."""
    left, right = np.asarray(left, dtype=float), np.asarray(right, dtype=float)
    if not (left.size and right.size):
        raise ValueError("A split needs at least one target on each side.")
    both = np.append(left, right) - left.flat[0]
    part = both[: left.size]
    return _gain(float(part.size), part.sum(), part @ part, float(both.size), both.sum(), both @ both)


def grow(columns: Floats, y: Floats, max_depth: int) -> Grown:
    """Grow a tree on one row of `columns` per feature. Rows are sorted once, and every split keeps their order."""
    n_features, n = columns.shape
    order = _sorted_rows(columns) if n_features else np.arange(n, dtype=np.uint32)[None]
    feature, size, right = np.empty((3, n), np.int32)  # A leaf has two rows or more, so n nodes are enough.
    threshold, gain = np.empty((2, n))
    tree = Grown(feature, threshold, gain, size, right, order[0])
    counts, totals, squares, gains = np.empty((4, n_features * (3 * n // 5 + 2) + VECTOR))
    candidates = Candidates(counts, totals, squares, gains, np.empty(n_features, np.int64))
    pending, goes_left, spare = np.empty((DEEPEST, 4), np.int64), np.empty(n, bool), np.empty(n, np.uint32)
    count = _grow(columns, y, order, max_depth, tree, candidates, pending, goes_left, spare)
    return Grown(feature[:count], threshold[:count], gain[:count], size[:count], right[:count], order[0])


def _sorted_rows(columns: Floats) -> Ints:
    """Each feature's rows by rising value, several times as fast as `argsort`.

    The last bits of each value give way to its row number, so a plain sort carries the rows along. A second sort,
    quick on what is nearly in order, settles values that differ in those bits alone.
    """
    n = columns.shape[1]
    row_bits = (1 << n.bit_length()) - 1
    order = np.empty(columns.shape, np.uint32)
    for rows, values in zip(order, columns):
        keys = values.view(np.int64) & ~row_bits
        keys |= np.arange(n)
        keys.view(np.float64).sort()
        keys &= row_bits
        rows[:] = keys.take(values.take(keys).argsort(kind="stable"))
    return order


@compiled
def _grow(
    columns: Floats,
    y: Floats,
    order: Ints,
    max_depth: int,
    tree: Grown,
    candidates: Candidates,
    pending: Ints,
    goes_left: Bools,
    spare: Ints,
) -> int:
    """Fill `tree` and count its nodes. A node owns `order[:, start:stop]`; right children wait in `pending`."""
    start, stop, depth, waiting, least_variance = 0, len(y), 0, 0, 0.0
    for node in range(len(y)):
        n = stop - start
        feature, n_left, gain = LEAF, 0, 0.0
        if n >= MIN_ROWS_TO_SPLIT and depth < max_depth:
            origin, total, squares = _sums(y, order[0, start:stop])
            variance = squares / n - (total / n) ** 2
            if node == 0:
                least_variance = MIN_SHARE_OF_ROOT_SD**2 * variance
            if variance > least_variance:
                found = _list_candidates(columns, y, order, start, stop, origin, candidates)
                _score_candidates(candidates, found, float(n), total, squares)
                feature, n_left, gain = _best_candidate(candidates)
        tree.feature[node], tree.gain[node], tree.size[node] = feature, gain, n

        if feature != LEAF:
            middle = start + n_left
            below, above = columns[feature, order[feature, middle - 1]], columns[feature, order[feature, middle]]
            midpoint = below / 2 + above / 2
            tree.threshold[node] = midpoint if midpoint < above else below
            _partition(order, feature, start, middle, stop, goes_left, spare)
            depth += 1
            pending[waiting, 0], pending[waiting, 1], pending[waiting, 2] = node, stop, depth
            waiting += 1
            stop = middle
        elif waiting:
            waiting -= 1
            tree.right[pending[waiting, 0]] = node + 1
            start, stop, depth = stop, pending[waiting, 1], pending[waiting, 2]
        else:
            break
    return node + 1


@compiled
def _sums(y: Floats, rows: Ints) -> tuple[float, float, float]:
    """The sum and the sum of squares, measured from one of the targets so that a large mean costs no precision."""
    origin, total, squares = y[rows[0]], 0.0, 0.0
    for i in range(len(rows)):
        target = y[rows[i]] - origin
        total += target
        squares += target * target
    return origin, total, squares


@compiled
def _list_candidates(
    columns: Floats, y: Floats, order: Ints, start: int, stop: int, origin: float, candidates: Candidates
) -> int:
    """List and count the cuts between distinct values that leave over a fifth of the rows on each side."""
    n = stop - start
    least = max(1, n // 5) + 1
    found = np.uint64(0)  # An unsigned index spares numba the test for a negative one.
    for feature in range(len(columns)):
        values, rows = columns[feature], order[feature, start:stop]
        total = squares = 0.0
        for i in range(least - 1):
            target = y[rows[i]] - origin
            total += target
            squares += target * target
        rows = rows[least - 1 :]
        value, count = values[rows[0]], least - 1.0
        for i in range(n - 2 * least + 1):
            target, following = y[rows[i]] - origin, values[rows[i + 1]]
            count += 1
            total += target
            squares += target * target
            # Always write, and move on only after a real candidate: a branch here would be hard to predict.
            candidates.count[found], candidates.total[found], candidates.squares[found] = count, total, squares
            found += np.uint64(following - value >= MIN_GAP)
            value = following
        candidates.ends[feature] = found
    return int(np.int64(found))


@compiled
def _score_candidates(candidates: Candidates, found: int, n: float, total: float, squares: float) -> None:
    counts, totals, all_squares, gains, _ = candidates
    for i in range(found):
        gains[i] = _gain(counts[i], totals[i], all_squares[i], n, total, squares)


@compiled
def _gain(n_left: float, total_left: float, squares_left: float, n: float, total: float, squares: float) -> float:
    left = _spread(n_left, total_left, squares_left)
    right = _spread(n - n_left, total - total_left, squares - squares_left)
    return _spread(n, total, squares) - (n_left * left + (n - n_left) * right) * (1 / n)


@compiled
def _spread(n: float, total: float, squares: float) -> float:
    """The fifth root of the population variance."""
    share = 1 / n
    return _fifth_root(abs(squares - total * total * share) * share)


@compiled
def _fifth_root(x: float) -> float:
    """x ** 0.2 to about 1e-15, in steps that the processor can take for several numbers at once, as `**` cannot."""
    # A float's bits are nearly its logarithm, so a fifth of them, negated, gives r ≈ x^(−1/5) to 3%.
    leading_bits = np.int32(np.float64(x).view(np.int64) >> 32)
    r = np.int64(np.int64(np.int32(1287140000.0 - 0.2 * leading_bits)) << 32).view(np.float64)
    for _ in range(2):
        error = 1 - (x * r) * (r * r) * (r * r)
        r += r * error * (1 / 5 + error * (3 / 25 + error * (11 / 125)))  # The series of (1 − error)^(−1/5).
    return (x * r) * (r * r) * r


@compiled
def _best_candidate(candidates: Candidates) -> tuple[int, int, float]:
    """The feature, rows on the left and gain of the best split. The first wins a tie."""
    best_feature, best_count, best_gain, begin = LEAF, 0.0, -np.inf, 0
    for feature in range(len(candidates.ends)):
        gains = candidates.gain[begin : candidates.ends[feature]]
        position, gain = 0, -np.inf
        for i in range(len(gains)):
            if gains[i] > gain:
                position, gain = i, gains[i]
        if gain > best_gain + LATER_FEATURE_MARGIN:
            best_feature, best_count, best_gain = feature, candidates.count[begin + position], gain
        begin += len(gains)
    return best_feature, int(best_count), best_gain


@compiled
def _partition(order: Ints, feature: int, start: int, middle: int, stop: int, goes_left: Bools, spare: Ints) -> None:
    """Bring the left child's rows to the front in every feature's order, keeping both sides sorted."""
    rows = order[feature, start:stop]
    for i in range(len(rows)):
        goes_left[rows[i]] = i < middle - start
    for other in range(len(order)):
        if other != feature:
            rows = order[other, start:stop]
            n_left = np.uint64(0)
            for i in range(len(rows)):
                row = rows[i]
                rows[n_left] = spare[np.uint64(i) - n_left] = row
                n_left += np.uint64(goes_left[row])
            rows = order[other, middle:stop]
            for i in range(len(rows)):
                rows[i] = spare[i]
