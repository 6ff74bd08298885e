"""The later stages of M5: a linear model for every node, pruning from the leaves up, and smoothing."""

from math import sqrt

import numpy as np

from tidy_lab.framework.arrays import Bools, Floats, Ints
from tidy_lab.framework.model_tree.compiling import (
    Count,
    Counts,
    FlagTable,
    Number,
    Places,
    Table,
    Tables,
    Vector,
    compiled,
    helper,
    helper_with_fma,
)
from tidy_lab.framework.model_tree.growing import DEEPEST, Grown

LEAF = -1  # As in `growing`. A compiled loop would not notice a change to an imported constant.
RIDGE = 1e-8
MAX_STANDARDISED_COEFFICIENT = 1.5
NEGLIGIBLE_SHARE_OF_ROOT_SD = 1e-5
OVERFITTED_PENALTY = 10.0


def fit_models(tree: Grown, prune: bool) -> tuple[Floats, Floats]:
    """Each node's slopes and intercept, and the sum of squares that each feature explains. Prunes `tree` in place."""
    d = tree.table.shape[1] - 1
    # A stack of finished subtrees. A parent's summary follows from its children's, so no row is read twice.
    height = min(DEEPEST, len(tree.size))
    mean = np.empty((height, d + 1))  # Of the features, then of the target.
    scatter = np.empty((height, d + 1, d + 1))  # Sums of products of deviations from the mean: the lower triangle.
    tested = np.empty((height, d), bool)
    explained = np.empty((height, d))
    error = np.empty(height)  # The sum of squared errors.
    parameters = np.empty(height, np.int64)
    stack = mean, scatter, tested, explained, error, parameters
    room = np.empty(d, np.uint32), np.empty(d + 1), np.empty((d + 1, d + 1))
    models = np.zeros((len(tree.size), d + 1))
    negligible = NEGLIGIBLE_SHARE_OF_ROOT_SD * float(tree.table[:, d].std())
    _fit_models(tree.table, tree.feature, tree.size, int(prune), negligible, models, *stack, *room)
    return models, explained[0].copy()


def smooth(tree: Grown, models: Floats, smoothing: float) -> tuple[Ints, Ints, Floats]:
    """The nodes that pruning left, level by level; each one's left child; and its model, smoothed as a leaf's."""
    kept, left = np.empty((2, len(models)), np.uint32)
    smoothed = np.empty_like(models)
    smoothed[0] = models[0]
    count = _smooth(tree.feature, tree.size, tree.right, models, smoothing, kept, left, smoothed, np.ones(len(models)))
    return kept[:count], left[:count].copy(), smoothed[:count].copy()


@helper
def _summarise_leaf(rows: Floats, mean: Floats, scatter: Floats, shift: Floats) -> None:
    """Welford's running mean and scatter."""
    for a in range(len(mean)):
        mean[a] = rows[0, a]
    scatter[-1, -1] = 0.0
    for i in range(1, len(rows)):
        share = 1 / (i + 1)
        for a in range(len(mean)):
            shift[a] = rows[i, a] - mean[a]
            mean[a] += share * shift[a]
            for b in range(a + 1):
                scatter[a, b] = (scatter[a, b] if i > 1 else 0.0) + (1 - share) * shift[a] * shift[b]


@helper
def _join_children(mean: Floats, scatter: Floats, top: int, n_left: int, n: int, shift: Floats) -> float:
    """Merge the left child, at `top + 1`, into the right, at `top`. Gives the sum of squares between the two."""
    left_share = n_left / n
    weight = left_share * (n - n_left)
    for a in range(len(shift)):
        shift[a] = mean[top + 1, a] - mean[top, a]
        mean[top, a] += left_share * shift[a]
        for b in range(a + 1):
            scatter[top, a, b] += scatter[top + 1, a, b] + weight * shift[a] * shift[b]
    return weight * shift[-1] * shift[-1]


@helper_with_fma
def _regress(scatter: Floats, n: int, k: int, chosen: Ints, slopes: Floats, system: Floats) -> float:
    """Ridge regression on the first k chosen features, by Gaussian elimination. Gives the squared error."""
    d = len(scatter) - 1
    ridge = RIDGE / (n - 1)  # Times a feature's scatter, this is the ridge on the standardised feature.
    for a in range(k):
        for b in range(a + 1):
            system[a, b] = scatter[max(chosen[a], chosen[b]), min(chosen[a], chosen[b])]
        system[a, a] *= 1 + ridge
        system[k, a] = scatter[d, chosen[a]]
    system[k, k] = scatter[d, d]
    for pivot in range(k):
        inverse = 1 / system[pivot, pivot] if system[pivot, pivot] > 0 else 0.0
        for a in range(pivot + 1, k + 1):
            system[pivot, a] = factor = system[a, pivot] * inverse
            for b in range(pivot + 1, a + 1):
                system[a, b] -= factor * system[b, pivot]
    error = system[k, k]
    for a in range(k - 1, -1, -1):
        slope = system[a, k]
        for b in range(a + 1, k):
            slope -= system[a, b] * slopes[b]
        slopes[a] = slope
        error -= ridge * slope * slope * scatter[chosen[a], chosen[a]]
    return error if error > 0 else 0.0


@helper
def _extremes(scatter: Floats, k: int, chosen: Ints, slopes: Floats) -> tuple[int, int, float]:
    """Where the standardised coefficient is smallest and largest, and the largest's slope² × scatter."""
    weakest = strongest = 0
    least = np.inf
    most = 0.0
    for i in range(k):
        strength = slopes[i] * slopes[i] * scatter[chosen[i], chosen[i]]
        if strength < least:
            weakest = i
            least = strength
        if strength > most:
            strongest = i
            most = strength
    return weakest, strongest, most


@helper
def _select_model(
    scatter: Floats, n: int, tested: Bools, model: Floats, chosen: Ints, slopes: Floats, system: Floats
) -> tuple[int, float]:
    """Regress on the tested features, less the unstable and the useless. Gives the number of slopes and the error."""
    k = 0
    for feature in range(len(tested)):
        chosen[k] = feature
        k += tested[feature]

    while True:
        error = _regress(scatter, n, k, chosen, slopes, system)
        weakest, strongest, strength = _extremes(scatter, k, chosen, slopes)
        if strength <= MAX_STANDARDISED_COEFFICIENT * MAX_STANDARDISED_COEFFICIENT * scatter[-1, -1]:
            break
        k -= 1
        chosen[strongest] = chosen[k]

    full_error = error
    freedom = n - k - 1
    while k:
        for i in range(k):
            model[chosen[i]] = slopes[i]
        dropped = chosen[weakest]
        chosen[weakest] = chosen[k - 1]
        smaller_error = _regress(scatter, n, k - 1, chosen, slopes, system)
        if not (smaller_error - error) * freedom < 2 * full_error:  # Akaike's criterion no longer falls.
            break
        k -= 1
        error = smaller_error
        model[dropped] = 0.0
        weakest = _extremes(scatter, k, chosen, slopes)[0]
    return k, error


@helper
def _adjusted_error(squared_error: float, n: int, parameters: int) -> float:
    """The root mean squared error, raised for a model with many parameters and few rows."""
    penalty = (n + 2 * parameters) / (n - parameters) if n > parameters else OVERFITTED_PENALTY
    return sqrt(squared_error / n) * penalty


@compiled
def _fit_models(
    table: Table,
    features: Counts,
    sizes: Counts,
    prune: Count,
    negligible: Number,
    models: Table,
    mean: Table,
    scatter: Tables,
    tested: FlagTable,
    explained: Table,
    errors: Vector,
    parameters: Counts,
    chosen: Places,
    vector: Vector,
    system: Table,
) -> None:
    """Backwards through the nodes, so that both children are on top of the stack when their parent's turn comes."""
    d = len(vector) - 1
    top = -1
    stop = len(table)
    for node in range(len(models) - 1, -1, -1):
        n = sizes[node]
        feature = features[node]
        if feature == LEAF:
            top += 1
            _summarise_leaf(table[stop - n : stop], mean[top], scatter[top], vector)
            stop -= n
            for j in range(d):
                tested[top, j] = False
                explained[top, j] = 0.0
            errors[top] = scatter[top, d, d]
            parameters[top] = 1
            models[node, d] = mean[top, d]
            continue
        top -= 1
        for j in range(d):
            tested[top, j] |= tested[top + 1, j]
            explained[top, j] += explained[top + 1, j]
        tested[top, feature] = True
        explained[top, feature] += _join_children(mean, scatter, top, sizes[node + 1], n, vector)
        errors[top] += errors[top + 1]
        parameters[top] += parameters[top + 1] + 1

        k, error = _select_model(scatter[top], n, tested[top], models[node], chosen, vector, system)
        models[node, d] = mean[top, d]
        for j in range(d):
            models[node, d] -= models[node, j] * mean[top, j]
        as_leaf = _adjusted_error(error, n, k + 1)
        as_subtree = _adjusted_error(errors[top], n, parameters[top])
        if prune and (as_leaf <= as_subtree or as_leaf < negligible):
            features[node] = LEAF
            errors[top] = error
            parameters[top] = k + 1
            for j in range(d):
                explained[top, j] = models[node, j] * scatter[top, d, j]


@compiled
def _smooth(
    features: Counts,
    sizes: Counts,
    rights: Counts,
    models: Table,
    smoothing: Number,
    kept: Places,
    left: Places,
    smoothed: Table,
    own_weight: Vector,
) -> int:
    """On its way up, a prediction p becomes (n_child·p + smoothing·p_parent) / (n_child + smoothing)."""
    # That is a weighted mean of linear models, and so one linear model, which is worked out here from the root down.
    kept[0] = 0
    place = 0
    count = 1
    while place < count:
        node = np.int64(kept[place])
        left[place] = place if features[node] == LEAF else count
        if features[node] != LEAF:
            for child in (node + 1, rights[node]):
                kept[count] = child
                own_weight[count] = own_weight[place] * sizes[child] / (sizes[child] + smoothing)
                for j in range(models.shape[1]):
                    smoothed[count, j] = smoothed[place, j] + own_weight[count] * (models[child, j] - models[node, j])
                count += 1
        place += 1
    return count
