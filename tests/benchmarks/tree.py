"""The model tree beside Weka's M5P and one linear tree of LightGBM: fit and predict, warm, in processor time."""

import time
from statistics import median

import lightgbm
import numpy as np

from tests.weka import run_m5p, source_pairs, why_unavailable
from tidy_lab import M5Regressor

SIZES = (4_950, 50_000, 500_000)


def measure() -> list[tuple[str, float, str]]:
    """What was measured, its value and its unit. Without Weka, only the ratios to LightGBM."""
    figures = []
    for rows in SIZES:
        X, y = source_pairs(rows, seed=0)
        ours, predictions = _time(_fit_and_predict, X, y)
        linear_tree, _ = _time(_lightgbm, X, y)
        size = f"{rows:,} rows"
        figures.append((f"M5Regressor, {size}", 1000 * ours, "ms"))
        figures.append((f"M5Regressor's speed against LightGBM's linear tree, {size}", linear_tree / ours, "×"))
        if not why_unavailable():
            weka, expected = _time_weka(X, y)
            same = np.mean(np.abs(predictions - expected) <= 1e-8)
            figures.append((f"M5Regressor's speed against Weka, {size}", weka / ours, "×"))
            figures.append((f"LightGBM's speed against Weka, {size}", weka / linear_tree, "×"))
            figures.append((f"Predictions within 1e-8 of Weka's, {size}", 100 * float(same), "%"))
    return figures


def weka_seconds(rows: int) -> float:
    """Weka's warm time to fit one tree to this many pairs and predict them, without its garbage collection."""
    return _time_weka(*source_pairs(rows, seed=0))[0]


def _time_weka(X, y):
    warm_up = source_pairs(5_000, seed=1)
    repeats = min(9, max(1, 150_000 // len(y)))
    results = run_m5p([(*warm_up, warm_up[0])] * 15 + [(X, y, X)] * repeats)[-repeats:]
    return median(result.seconds for result in results), results[-1].predictions


def _time(function, X, y):
    """The median time of a call. Other data comes between calls, or the processor would learn this set's branches."""
    other = source_pairs(5_000, seed=1)
    seconds = []
    for _ in range(min(25, max(5, 1_000_000 // len(y)))):
        function(*other)
        start = time.process_time()
        predictions = function(X, y)
        seconds.append(time.process_time() - start)
    return median(seconds), predictions


def _fit_and_predict(X, y):
    return M5Regressor().fit(X, y).predict(X)


def _lightgbm(X, y):
    options = {"objective": "regression", "linear_tree": True, "learning_rate": 1, "num_threads": 1, "verbose": -1}
    return lightgbm.train(options, lightgbm.Dataset(X, y), num_boost_round=1).predict(X, num_threads=1)


if __name__ == "__main__":
    for what, value, unit in measure():
        print(f"{what}: {value:.3g} {unit}")
