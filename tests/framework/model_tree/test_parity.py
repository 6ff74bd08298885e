"""The tree against Debian's Weka, on the training rows and on new ones."""

import numpy as np
import pytest

from tests.weka import run_m5p, source_pairs, why_unavailable
from tidy_lab import M5Regressor

pytestmark = pytest.mark.skipif(bool(why_unavailable()), reason=why_unavailable())

SEEDS = 12


def with_gaps(X, rng):
    return np.where(rng.random(X.shape) < 0.15, np.nan, X)


FEATURES = {
    "uniform": lambda rng, n: rng.random((n, 4)),
    "one column": lambda rng, n: rng.normal(size=(n, 1)),
    "twelve columns": lambda rng, n: rng.normal(size=(n, 12)),
    "skewed": lambda rng, n: rng.lognormal(size=(n, 3)),
    "correlated": lambda rng, n: rng.normal(size=(n, 1)) + rng.normal(0, 0.1, (n, 3)),
    "ties": lambda rng, n: rng.integers(8, size=(n, 3)) / 4,
    "near ties": lambda rng, n: rng.integers(8, size=(n, 3)) / 4 + rng.random((n, 3)) * 1e-11,
    "0/1 columns": lambda rng, n: np.column_stack([rng.random(n), rng.integers(2, size=(n, 3))]),
    "constant column": lambda rng, n: np.column_stack([rng.random((n, 2)), np.ones(n)]),
    "missing values": lambda rng, n: with_gaps(rng.random((n, 3)), rng),
}
TARGETS = {
    "linear": lambda X: 2 * X[:, 0] - X[:, -1],
    "curved": lambda X: np.sin(4 * X[:, 0]) + X[:, 0] * X[:, -1],
    "step": lambda X: 3.0 * (X[:, 0] > 0.5),
    "noise": lambda X: np.zeros(len(X)),
}


def continuous_set(features, target, n, seed):
    rng = np.random.default_rng(seed)
    queries = FEATURES[features](rng, n + 50)
    X = queries[:n]
    return X, TARGETS[target](np.nan_to_num(X)) + rng.normal(0, 0.1, n), queries


def differences(sets):
    pairs = zip(sets, run_m5p(sets), strict=True)
    return np.array([abs(M5Regressor().fit(X, y).predict(new) - weka.predictions).max() for (X, y, new), weka in pairs])


def test_every_set_with_a_continuous_target_matches():
    cases = [(kind, target, 20 + 30 * seed, seed) for kind in FEATURES for target in TARGETS for seed in range(SEEDS)]
    cases += [
        (kind, "curved", n, seed) for kind in ("uniform", "one column") for n in range(1, 17) for seed in range(9)
    ]
    found = differences([continuous_set(*case) for case in cases])
    assert {case: gap for case, gap in zip(cases, found) if not gap <= 1e-8} == {}


def test_97_percent_of_sets_of_source_pairs_match():
    sets = [source_pairs((190, 435, 1225)[seed % 3] if seed % 10 else 4950, seed) for seed in range(200)]
    assert np.mean(differences([(X, y, X) for X, y in sets]) <= 1e-8) >= 0.97
