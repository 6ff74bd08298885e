"""The first stage of M5: split the rows again and again, each time where the target's spread falls most."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tidy_lab.framework.arrays import Bools, Floats, Ints
from tidy_lab.framework.model_tree.compiling import compiled, compiled_with_fma

LEAF = -1
MIN_ROWS_TO_SPLIT = 4
MIN_SHARE_OF_ROOT_SD = 0.05
MIN_GAP = 1e-10  # Values closer than this count as equal.
LATER_FEATURE_MARGIN = 1e-6  # A later feature must beat an earlier one's gain by this much.
DEEPEST = 128  # Each side keeps over a fifth of the rows, so even 2^32 rows make fewer levels than this.
VECTOR = 8  # The most floats that a processor handles in one step.


class Grown(NamedTuple):
    """An unpruned tree, one entry per node. A node is followed by its left subtree, then by its right one."""

    feature: Ints
    threshold: Floats
    gain: Floats
    size: Ints
    right: Ints
    table: Floats  # The rows of the first leaf, then those of the second, and so on.


class Candidates(NamedTuple):
    """Room for the possible splits of a node: what each has on its left, and its gain. `ends` separates features."""

    n_left: Floats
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


def grow(table: Floats, max_depth: int) -> Grown:
    """Grow a tree on a table of features, then the target. Rows are sorted once, and every split keeps their order."""
    n, n_features = len(table), table.shape[1] - 1
    order = np.empty((max(n_features, 1), n), np.uint32)
    order[0] = np.arange(n)
    if n_features:
        table = table.take(_argsort(table[:, 0]), axis=0)  # A node's rows then lie closer together in memory.
    for other in range(1, n_features):
        order[other] = _argsort(table[:, other])
    feature, size, right = np.empty((3, n), np.int32)  # A leaf has two rows or more, so n nodes are enough.
    threshold, gain = np.empty((2, n))
    tree = Grown(feature, threshold, gain, size, right, table)
    counts, totals, squares, gains = np.zeros((4, n_features * (3 * n // 5 + 2) + VECTOR))
    candidates = Candidates(counts, totals, squares, gains, np.empty(n_features, np.int64))
    pending, goes_left, spare = np.empty((DEEPEST, 4), np.int64), np.empty(n, bool), np.empty(n, np.uint32)
    count = _grow(order, max_depth, tree, candidates, pending, goes_left, spare)
    return Grown(
        feature[:count], threshold[:count], gain[:count], size[:count], right[:count], table.take(order[0], axis=0)
    )


def _argsort(values: Floats) -> Ints:
    """`argsort`, several times as fast as NumPy's own.

    The last bits of each value give way to its row number, so a plain sort carries the rows along. A second sort,
    quick on what is nearly in order, settles values that differ in those bits alone.
    """
    values = np.ascontiguousarray(values)
    row_bits = (1 << len(values).bit_length()) - 1
    keys = values.view(np.int64) & ~row_bits
    keys |= np.arange(len(values))
    keys.view(np.float64).sort()
    keys &= row_bits
    return keys.take(values.take(keys).argsort(kind="stable"))


@compiled
def _grow(
    order: Ints,
    max_depth: int,
    tree: Grown,
    candidates: Candidates,
    pending: Ints,
    goes_left: Bools,
    spare: Ints,
) -> int:
    """Fill `tree` and count its nodes. A node owns `order[:, start:stop]`; right children wait in `pending`."""
    table = tree.table
    start, stop, depth, waiting, least_variance = 0, len(table), 0, 0, 0.0
    for node in range(len(table)):
        n = stop - start
        feature, n_left, gain = LEAF, 0, 0.0
        if n >= MIN_ROWS_TO_SPLIT and len(candidates.ends) and depth < max_depth:
            found, total, squares = _list_candidates(table, order, start, stop, candidates)
            variance = squares / n - (total / n) ** 2
            if node == 0:
                least_variance = MIN_SHARE_OF_ROOT_SD**2 * variance
            if variance > least_variance:
                _score_candidates(candidates, found, float(n), total, squares)
                feature, n_left, gain = _best_candidate(candidates)
        tree.feature[node], tree.gain[node], tree.size[node] = feature, gain, n

        if feature != LEAF:
            middle = start + n_left
            below, above = table[order[feature, middle - 1], feature], table[order[feature, middle], feature]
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
def _list_candidates(
    table: Floats, order: Ints, start: int, stop: int, candidates: Candidates
) -> tuple[int, float, float]:
    """List the cuts between distinct values that leave over a fifth of the rows on each side.

    Gives their number, and the node's sum and sum of squares. Targets are measured from one of them, so that a large
    mean costs no precision.
    """
    n, y = stop - start, table[:, -1]
    least, origin = max(1, n // 5) + 1, y[order[0, start]]
    found = np.uint64(0)  # An unsigned index spares numba the test for a negative one.
    for feature in range(len(order)):
        total, squares = _sums(y, order[feature, start : start + least - 1], origin)
        values, rows = table[:, feature], order[feature, start + least - 1 : stop]
        value, count = values[rows[0]], least - 1.0
        for i in range(n - 2 * least + 1):
            target, following = y[rows[i]] - origin, values[rows[i + 1]]
            count += 1
            total += target
            squares += target * target
            # Always write, and move on only after a real candidate: a branch here would be hard to predict.
            candidates.n_left[found], candidates.total[found], candidates.squares[found] = count, total, squares
            found += np.uint64(following - value >= MIN_GAP)
            value = following
        candidates.ends[feature] = found
    last_total, last_squares = _sums(y, order[-1, stop - least : stop], origin)
    return int(np.int64(found)), total + last_total, squares + last_squares


@compiled
def _sums(y: Floats, rows: Ints, origin: float) -> tuple[float, float]:
    total = squares = 0.0
    for i in range(len(rows)):
        target = y[rows[i]] - origin
        total += target
        squares += target * target
    return total, squares


@compiled
def _score_candidates(candidates: Candidates, found: int, n: float, total: float, squares: float) -> None:
    counts, totals, all_squares, gains, _ = candidates
    for i in range((found + VECTOR - 1) // VECTOR * VECTOR):  # A few spare gains cost less than a part-filled step.
        gains[i] = _gain(counts[i], totals[i], all_squares[i], n, total, squares)


@compiled_with_fma
def _gain(n_left: float, total_left: float, squares_left: float, n: float, total: float, squares: float) -> float:
    left = _spread(n_left, total_left, squares_left)
    right = _spread(n - n_left, total - total_left, squares - squares_left)
    return max(0.0, _spread(n, total, squares) - (n_left * left + (n - n_left) * right) * (1 / n))


@compiled_with_fma
def _spread(n: float, total: float, squares: float) -> float:
    """The fifth root of the population variance."""
    share = 1 / n
    return _fifth_root(abs(squares - total * total * share) * share)


@compiled_with_fma
def _fifth_root(x: float) -> float:
    """x ** 0.2 to about 1e-15, in steps that the processor can take for several numbers at once, as `**` cannot."""
    # A float's bits are nearly its logarithm, so a fifth of them, negated, gives r ≈ x^(−1/5) to 3%.
    leading_bits = np.int32(np.float64(x).view(np.int64) >> 32)
    r = np.int64(np.int64(np.int32(1_287_168_000 - 0.2 * leading_bits)) << 32).view(np.float64)
    error = 1 - (x * r) * (r * r) * (r * r)
    r += r * error * (1 / 5 + error * (3 / 25 + error * (11 / 125)))  # The series of (1 − error)^(−1/5).
    root = x * (r * r) * (r * r)
    error = 1 - root * r
    return root + root * error * (4 / 5 + error * (18 / 25 + error * (84 / 125)))  # And of (1 − error)^(−4/5).


@compiled
def _best_candidate(candidates: Candidates) -> tuple[int, int, float]:
    """The feature, rows on the left and gain of the best split. The first wins a tie."""
    bits = candidates.gain.view(np.int64)  # Gains are not negative, so their bits rank them, and much faster.
    best_feature, best_begin, best_gain, begin = LEAF, 0, -np.inf, 0
    for feature in range(len(candidates.ends)):
        own, top = bits[begin : candidates.ends[feature]], 0
        for i in range(len(own)):
            top = max(top, own[i])
        gain = np.int64(top).view(np.float64)
        if len(own) and gain > best_gain + LATER_FEATURE_MARGIN:
            best_feature, best_begin, best_gain = feature, begin, gain
        begin += len(own)
    while candidates.gain[best_begin] < best_gain:
        best_begin += 1
    return best_feature, int(candidates.n_left[best_begin]), best_gain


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
