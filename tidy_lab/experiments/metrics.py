"""Ways to score a run. Each is a function of its table `rounds`, and counts the questions that it can judge."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from tidy_lab.checks import check_choice

Metric = Callable[[Any], float]


def mae(rounds: Any) -> float:
    """The mean absolute error."""
    return _mean(rounds["error"])


def rmse(rounds: Any) -> float:
    """The root of the mean squared error."""
    return _mean(rounds["error"] ** 2) ** 0.5


def error_rate(rounds: Any) -> float:
    """The share of estimates that, rounded to the nearest whole number, are not the truth."""
    return _mean(np.sign(abs(np.rint(rounds["estimate"]) - rounds["truth"])))


def coverage(rounds: Any) -> float:
    """The share of truths that lie in their interval."""
    covered = (rounds["low"] <= rounds["truth"]) & (rounds["truth"] <= rounds["high"])
    return _mean(covered[np.isfinite(rounds["low"] + rounds["truth"])])


def width(rounds: Any) -> float:
    """The mean width of the intervals."""
    return _mean(rounds["high"] - rounds["low"])


METRICS: dict[str, Metric] = {metric.__name__: metric for metric in (mae, rmse, error_rate, coverage, width)}
WITHOUT_INTERVALS = (mae, rmse, error_rate)


def named_metrics(metrics: str | Metric | Iterable[str | Metric] | Mapping[str, str | Metric]) -> dict[str, Metric]:
    """Metrics by the name of their column."""
    if isinstance(metrics, Mapping):
        return {name: _function(metric) for name, metric in metrics.items()}
    listed = [metrics] if isinstance(metrics, str) or callable(metrics) else list(metrics)
    functions = list(dict.fromkeys(map(_function, listed)))
    named = {getattr(function, "__name__", repr(function)): function for function in functions}
    if len(named) < len(functions):
        raise ValueError(f"Two metrics share a name among {list(named)}. Give them as a dict, by name.")
    return named


def _function(metric: str | Metric) -> Metric:
    if callable(metric):
        return metric
    check_choice("A metric's name", metric, METRICS)
    return METRICS[metric]


def _mean(values: Any) -> float:
    values = np.asarray(values, dtype=float)
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else np.nan
