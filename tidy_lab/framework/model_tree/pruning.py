"""The later stages of M5: a linear model for every node, pruning from the leaves up, and smoothing."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from tidy_lab.framework.arrays import Bools, Floats, Ints
from tidy_lab.framework.model_tree.compiling import compiled, compiled_with_fma
from tidy_lab.framework.model_tree.growing import DEEPEST, LEAF, Grown

RIDGE = 1e-8
MAX_STANDARDISED_COEFFICIENT = 1.5
NEGLIGIBLE_SHARE_OF_ROOT_SD = 1e-5


class Subtrees(NamedTuple):
    """A stack of finished subtrees. A parent's summary follows from its children's, so no row is read twice."""

    mean: Floats  # Of the features, then of the target.
    scatter: Floats  # Sums of products of deviations from the mean: the lower triangle.
    tested: Bools
    explained: Floats  # The target's sum of squares that each feature accounts for.
    error: Floats  # The sum of squared errors.
    parameters: Ints


class Regression(NamedTuple):
    """Room for fitting one linear model."""

    features: Ints
    slopes: Floats
    system: Floats


def fit_models(tree: Grown, prune: bool) -> tuple[Floats, Floats]:
    """Each node's slopes and intercept, and the sum of squares that each feature explains.

    Pruning marks nodes as leaves in `tree`.
    """
    d = tree.table.shape[1] - 1
    height = min(DEEPEST, len(tree.size))
    subtrees = Subtrees(
        mean=np.empty((height, d + 1)),
        scatter=np.empty((height, d + 1, d + 1)),
        tested=np.empty((height, d), bool),
        explained=np.empty((height, d)),
        error=np.empty(height),
        parameters=np.empty(height, np.int64),
    )
    regression = Regression(np.empty(d, np.uint32), np.empty(d), np.empty((d + 1, d + 1)))
    models = np.zeros((len(tree.size), d + 1))
    negligible = NEGLIGIBLE_SHARE_OF_ROOT_SD * float(tree.table[:, d].std())
    _fit_models(tree, prune, negligible, models, subtrees, regression, np.empty(d + 1))
    return models, subtrees.explained[0].copy()


@compiled
def _fit_models(
    tree: Grown,
    prune: bool,
    negligible: float,
    models: Floats,
    subtrees: Subtrees,
    regression: Regression,
    shift: Floats,
) -> None:
    """Backwards through the nodes, so that both children are on top of the stack when their parent's turn comes."""
    d, top, stop = len(shift) - 1, -1, len(tree.table)
    for node in range(len(models) - 1, -1, -1):
        n, feature = tree.size[node], tree.feature[node]
        if feature == LEAF:
            top += 1
            _summarise_leaf(tree.table[stop - n : stop], subtrees, top, shift)
            models[node, d] = subtrees.mean[top, d]
            stop -= n
            continue
        top -= 1
        _join_children(subtrees, top, feature, tree.size[node + 1], n, shift)
        mean, scatter = subtrees.mean[top], subtrees.scatter[top]
        k, error = _select_model(scatter, n, subtrees.tested[top], regression, models[node])
        models[node, d] = mean[d]
        for j in range(d):
            models[node, d] -= models[node, j] * mean[j]

        as_leaf = _adjusted_error(error, n, k + 1)
        as_subtree = _adjusted_error(subtrees.error[top], n, subtrees.parameters[top])
        if prune and (as_leaf <= as_subtree or as_leaf < negligible):
            tree.feature[node], subtrees.error[top], subtrees.parameters[top] = LEAF, error, k + 1
            for j in range(d):
                subtrees.explained[top, j] = models[node, j] * scatter[d, j]


@compiled
def _adjusted_error(squared_error: float, n: int, parameters: int) -> float:
    """The root mean squared error, raised for a model with many parameters and few rows."""
    return sqrt(squared_error / n) * ((n + 2 * parameters) / (n - parameters) if n > parameters else 10.0)


@compiled
def _summarise_leaf(rows: Floats, subtrees: Subtrees, top: int, shift: Floats) -> None:
    """Welford's running mean and scatter."""
    d, mean, scatter = len(shift) - 1, subtrees.mean[top], subtrees.scatter[top]
    for a in range(d + 1):
        mean[a] = rows[0, a]
    for i in range(1, len(rows)):
        share = 1 / (i + 1)
        for a in range(d + 1):
            shift[a] = rows[i, a] - mean[a]
            mean[a] += share * shift[a]
            for b in range(a + 1):
                scatter[a, b] = (scatter[a, b] if i > 1 else 0.0) + (1 - share) * shift[a] * shift[b]
    for a in range(d):
        subtrees.tested[top, a], subtrees.explained[top, a] = False, 0.0
    subtrees.error[top], subtrees.parameters[top] = scatter[d, d] if len(rows) > 1 else 0.0, 1


@compiled
def _join_children(subtrees: Subtrees, top: int, feature: int, n_left: int, n: int, shift: Floats) -> None:
    """Replace the right child, at `top`, with its parent. The left child is just above it."""
    mean, scatter, tested, explained, error, parameters = subtrees
    d, left, left_share = len(shift) - 1, top + 1, n_left / n
    weight = left_share * (n - n_left)
    for a in range(d + 1):
        shift[a] = mean[left, a] - mean[top, a]
        mean[top, a] += left_share * shift[a]
        for b in range(a + 1):
            scatter[top, a, b] += scatter[left, a, b] + weight * shift[a] * shift[b]
        if a < d:
            tested[top, a] |= tested[left, a]
            explained[top, a] += explained[left, a]
    tested[top, feature] = True
    explained[top, feature] += weight * shift[d] * shift[d]
    error[top] += error[left]
    parameters[top] += parameters[left] + 1


@compiled
def _select_model(scatter: Floats, n: int, tested: Bools, regression: Regression, model: Floats) -> tuple[int, float]:
    """Regress on the tested features, less the unstable and the useless. Gives the number of slopes and the error."""
    features, slopes, _ = regression
    d, k = len(tested), 0
    for feature in range(d):
        features[k] = feature
        k += tested[feature]

    while True:
        error = _regress(scatter, n, k, regression)
        weakest, strongest, strength = _extremes(scatter, k, regression)
        if strength <= MAX_STANDARDISED_COEFFICIENT**2 * scatter[d, d]:
            break
        k -= 1
        features[strongest] = features[k]

    full_error, freedom = error, n - k - 1
    while k:
        for i in range(k):
            model[features[i]] = slopes[i]
        dropped, features[weakest] = features[weakest], features[k - 1]
        smaller_error = _regress(scatter, n, k - 1, regression)
        if not (smaller_error - error) * freedom < 2 * full_error:  # Akaike's criterion no longer falls.
            break
        k, error, model[dropped] = k - 1, smaller_error, 0.0
        weakest = _extremes(scatter, k, regression)[0]
    return k, error


@compiled
def _extremes(scatter: Floats, k: int, regression: Regression) -> tuple[int, int, float]:
    """Where the standardised coefficient is smallest and largest, and the largest's slope² × scatter."""
    weakest, strongest, least, most = 0, 0, np.inf, 0.0
    for i in range(k):
        feature = regression.features[i]
        strength = regression.slopes[i] * regression.slopes[i] * scatter[feature, feature]
        if strength < least:
            weakest, least = i, strength
        if strength > most:
            strongest, most = i, strength
    return weakest, strongest, most


@compiled_with_fma
def _regress(scatter: Floats, n: int, k: int, regression: Regression) -> float:
    """Ridge regression on the first k features, by Gaussian elimination. Fills the slopes; gives the squared error."""
    features, slopes, system = regression
    d = len(scatter) - 1
    ridge = RIDGE / (n - 1)  # Times a feature's scatter, this is the ridge on the standardised feature.
    for a in range(k):
        for b in range(a + 1):
            system[a, b] = scatter[max(features[a], features[b]), min(features[a], features[b])]
        system[a, a] *= 1 + ridge
        system[k, a] = scatter[d, features[a]]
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
        error -= ridge * slope * slope * scatter[features[a], features[a]]
    return max(error, 0.0)


def smooth(tree: Grown, models: Floats, smoothing: float) -> tuple[Ints, Ints, Floats]:
    """The nodes that pruning left, level by level; each one's left child; and its model, smoothed as a leaf's."""
    kept, left = np.empty((2, len(models)), np.uint32)
    smoothed, own_weight = np.empty_like(models), np.empty(len(models))
    count = _smooth(tree, models, smoothing, kept, left, smoothed, own_weight)
    return kept[:count], left[:count].copy(), smoothed[:count].copy()


@compiled
def _smooth(
    tree: Grown, models: Floats, smoothing: float, kept: Ints, left: Ints, smoothed: Floats, own_weight: Floats
) -> int:
    """On its way up, a prediction p becomes (n_child·p + smoothing·p_parent) / (n_child + smoothing).

    That is a weighted mean of linear models, and so one linear model, which is worked out here from the root down.
    """
    kept[0], own_weight[0], count, place = 0, 1.0, 1, 0
    for j in range(models.shape[1]):
        smoothed[0, j] = models[0, j]
    while place < count:
        node = kept[place]
        left[place] = place if tree.feature[node] == LEAF else count
        if tree.feature[node] != LEAF:
            for child in (np.int64(node + 1), np.int64(tree.right[node])):
                kept[count] = child
                own_weight[count] = own_weight[place] * tree.size[child] / (tree.size[child] + smoothing)
                for j in range(models.shape[1]):
                    smoothed[count, j] = smoothed[place, j] + own_weight[count] * (models[child, j] - models[node, j])
                count += 1
        place += 1
    return count
