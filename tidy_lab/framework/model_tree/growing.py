"""The first stage of M5: split the rows again and again, each time where the target's spread falls most."""

from typing import NamedTuple

import numpy as np

from tidy_lab.framework.arrays import Floats, Ints
from tidy_lab.framework.model_tree.compiling import (
    Count,
    Counts,
    Flags,
    Places,
    PlaceTable,
    Table,
    Vector,
    compiled,
    helper,
    helper_with_fma,
)

LEAF = -1
MIN_ROWS_TO_SPLIT = 4
MIN_SHARE_OF_ROOT_SD = 0.05
MIN_GAP = 1e-10  # Values closer than this count as equal.
LATER_FEATURE_MARGIN = 1e-6  # A later feature must beat an earlier one's gain by this much.
DEEPEST = 128  # Each side keeps over a fifth of the rows, so even 2^32 rows make fewer levels than this.
VECTOR = 8  # The most floats that a processor handles in one step.
N_LEFT, TOTAL, SQUARES, GAIN = range(4)  # The rows of `candidates`, which has a column for each possible split.


class Grown(NamedTuple):
    """An unpruned tree, one entry per node. A node is followed by its left subtree, then by its right one."""

    feature: Ints
    threshold: Floats
    size: Ints
    right: Ints
    table: Floats  # The rows of the first leaf, then those of the second, and so on.


def grow(table: Floats, max_depth: int | None) -> Grown:
    """Grow a tree on a table of features, then the target. Rows are sorted once, and every split keeps their order."""
    n = len(table)
    n_features = table.shape[1] - 1
    order = np.empty((max(n_features, 1), n), np.uint32)
    order[0] = np.arange(n)
    if n_features:
        table = table.take(_argsort(table[:, 0]), axis=0)  # A node's rows then lie closer together in memory.
    for other in range(1, n_features):
        order[other] = _argsort(table[:, other])
    feature, size, right = np.empty((3, n), np.int64)  # A leaf has two rows or more, so n nodes are enough.
    threshold = np.empty(n)
    candidates = np.zeros((4, n_features * (3 * n // 5 + 2) + VECTOR))
    ends = np.empty(n_features, np.int64)
    pending = np.empty((DEEPEST, 3), np.uint32)
    room = candidates, ends, pending, np.empty(n, bool), np.empty(n, np.uint32)
    depth = DEEPEST if max_depth is None else min(int(max_depth), DEEPEST)
    count = _grow(table, order, depth, feature, threshold, size, right, *room)
    return Grown(feature[:count], threshold[:count], size[:count], right[:count], table.take(order[0], axis=0))


def _argsort(values: Floats) -> Ints:
    """`argsort`, several times as fast as NumPy's own."""
    # The last bits of each value give way to its row number, so a plain sort carries the rows along. A second sort,
    # quick on what is nearly in order, settles values that differ in those bits alone.
    values = np.ascontiguousarray(values)
    row_bits = (1 << len(values).bit_length()) - 1
    keys = values.view(np.int64) & ~row_bits
    keys |= np.arange(len(values))
    keys.view(np.float64).sort()
    keys &= row_bits
    return keys.take(values.take(keys).argsort(kind="stable"))


@helper_with_fma
def gain(n_left: float, total_left: float, squares_left: float, n: float, total: float, squares: float) -> float:
    """How much a split lowers the spread, from the count, sum and sum of squares of the left side and of the whole."""
    left = _spread(n_left, total_left, squares_left)
    right = _spread(n - n_left, total - total_left, squares - squares_left)
    fall = _spread(n, total, squares) - (n_left * left + (n - n_left) * right) * (1 / n)
    return fall if fall > 0 else 0.0


@helper_with_fma
def _spread(n: float, total: float, squares: float) -> float:
    """The variance ** 0.2, to about 1e-15, in steps that the processor can take for several numbers at once."""
    share = 1 / n
    x = abs(squares - total * total * share) * share
    # A float's bits are nearly its logarithm, so a fifth of them, negated, gives r ≈ x^(−1/5) to 3%.
    leading_bits = np.int32(np.float64(x).view(np.int64) >> 32)
    r = np.int64(np.int64(np.int32(1_287_168_000 - 0.2 * leading_bits)) << 32).view(np.float64)
    error = 1 - (x * r) * (r * r) * (r * r)
    r += r * error * (1 / 5 + error * (3 / 25 + error * (11 / 125)))  # The series of (1 − error)^(−1/5).
    root = x * (r * r) * (r * r)
    error = 1 - root * r
    return root + root * error * (4 / 5 + error * (18 / 25 + error * (84 / 125)))  # And of (1 − error)^(−4/5).


@helper
def _sums(table: Floats, rows: Ints, origin: float) -> tuple[float, float]:
    total = squares = 0.0
    for i in range(len(rows)):
        target = table[rows[i], -1] - origin
        total += target
        squares += target * target
    return total, squares


@helper
def _list_candidates(
    table: Floats, order: Ints, start: int, stop: int, candidates: Floats, ends: Ints
) -> tuple[float, float]:
    """List the cuts between distinct values that leave over a fifth of the rows on each side; give the node's sums."""
    n = stop - start
    least = max(1, n // 5) + 1
    origin = table[order[0, start], -1]  # Targets are measured from here, so a large mean costs no precision.
    found = np.uint64(0)
    for feature in range(len(order)):
        total, squares = _sums(table, order[feature, start : start + least - 1], origin)
        rows = order[feature, start + least - 1 : stop]
        value = table[rows[0], feature]
        count = least - 1.0
        for i in range(n - 2 * least + 1):
            target = table[rows[i], -1] - origin
            following = table[rows[i + 1], feature]
            count += 1
            total += target
            squares += target * target
            # Always write, and move on only after a real candidate: a branch here would be hard to predict.
            candidates[N_LEFT, found] = count
            candidates[TOTAL, found] = total
            candidates[SQUARES, found] = squares
            found += np.uint64(following - value >= MIN_GAP)
            value = following
        ends[feature] = found
    last_total, last_squares = _sums(table, order[-1, stop - least : stop], origin)
    return total + last_total, squares + last_squares


@helper
def _best_candidate(candidates: Floats, ends: Ints, n: float, total: float, squares: float) -> tuple[int, int]:
    """The feature of the best split, and its rows on the left. The first wins a tie."""
    gains = candidates[GAIN]
    for i in range((ends[-1] + VECTOR - 1) // VECTOR * VECTOR):  # A few spare gains cost less than a part-filled step.
        gains[i] = gain(candidates[N_LEFT, i], candidates[TOTAL, i], candidates[SQUARES, i], n, total, squares)
    best_feature = LEAF
    best_gain = -np.inf
    best = begin = 0
    for feature in range(len(ends)):
        own = gains[begin : ends[feature]]
        top_bits = np.int64(0)  # Gains are not negative, so their bits rank them, and much faster.
        for i in range(len(own)):
            top_bits = max(top_bits, np.float64(own[i]).view(np.int64))
        top_gain = np.int64(top_bits).view(np.float64)
        if len(own) and top_gain > best_gain + LATER_FEATURE_MARGIN:
            best_feature = feature
            best_gain = top_gain
            best = begin
        begin += len(own)
    while gains[best] < best_gain:
        best += 1
    return best_feature, int(candidates[N_LEFT, best])


@helper
def _partition(order: Ints, feature: int, start: int, middle: int, stop: int, goes_left: Flags, spare: Ints) -> None:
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


@compiled
def _grow(
    table: Table,
    order: PlaceTable,
    max_depth: Count,
    features: Counts,
    thresholds: Vector,
    sizes: Counts,
    rights: Counts,
    candidates: Table,
    ends: Counts,
    pending: PlaceTable,
    goes_left: Flags,
    spare: Places,
) -> int:
    """Fill in the nodes and count them. A node owns `order[:, start:stop]`; right children wait in `pending`."""
    start = depth = waiting = 0
    stop = len(table)
    least_variance = 0.0
    for node in range(len(table)):
        n = stop - start
        feature = LEAF
        n_left = 0
        if n >= MIN_ROWS_TO_SPLIT and len(ends) and depth < max_depth:
            total, squares = _list_candidates(table, order, start, stop, candidates, ends)
            variance = squares / n - (total / n) * (total / n)
            if node == 0:
                least_variance = MIN_SHARE_OF_ROOT_SD * MIN_SHARE_OF_ROOT_SD * variance
            if variance > least_variance:
                feature, n_left = _best_candidate(candidates, ends, n, total, squares)
        features[node] = feature
        sizes[node] = n

        if feature != LEAF:
            middle = start + n_left
            below = table[order[feature, middle - 1], feature]
            above = table[order[feature, middle], feature]
            midpoint = below / 2 + above / 2
            thresholds[node] = midpoint if midpoint < above else below
            _partition(order, feature, start, middle, stop, goes_left, spare)
            depth += 1
            pending[waiting, 0] = node
            pending[waiting, 1] = stop
            pending[waiting, 2] = depth
            waiting += 1
            stop = middle
        elif waiting:
            waiting -= 1
            start = stop
            rights[pending[waiting, 0]] = node + 1
            stop = pending[waiting, 1]
            depth = pending[waiting, 2]
        else:
            break
    return node + 1
