"""Several ways to turn reports into an estimate. Each is best in some world."""

from typing import NamedTuple

import numpy as np
from numba import njit

from tidy_lab.framework.arrays import Floats
from tidy_lab.strategies.adaptive.errors import ErrorModel
from tidy_lab.strategies.adaptive.trail import Trail
from tidy_lab.strategies.protocol import Context, Reports

_MOST_VOTERS = 25
_LOWEST_GAIN = 0.3  # dividing by less would only magnify noise


class Opinions(NamedTuple):
    """One number per estimator. docs/adaptive.md describes them."""

    regression: float
    regression_less_drift: float
    last_truth_plus_change: float
    robust: float
    vote: float
    median: float
    weighted_mean: float
    minimum: float
    maximum: float


def first_opinions(values: Floats) -> Opinions:
    """Before there is a model, the consensus or the median stands in for each estimator that needs one."""
    agreed, middle = consensus(values), _median(values)
    return Opinions(agreed, agreed, agreed, agreed, middle, middle, agreed, values.min(), values.max())


def opinions(context: Context, reports: Reports, model: ErrorModel, trail: Trail, previous: float) -> Opinions:
    beliefs = model.beliefs(context.features, reports.sources, previous)
    forecast, step, spread = model.forecast.expected(previous), model.forecast.spread, beliefs.spread
    slopes = beliefs.loadings[:, 0] / step
    gains = np.maximum(slopes, _LOWEST_GAIN)
    corrected, widths = forecast + (reports.values - beliefs.expected) / gains, spread / gains
    robust = robust_location(corrected, widths, forecast, step)

    anticipated = beliefs.expected + slopes * (robust - forecast)
    values = anticipated + spread * _pulled_in((reports.values - anticipated) / spread, 8.0, 1.0)
    regression = forecast + step * regression_weights(beliefs.loadings, beliefs.noise) @ (values - beliefs.expected)

    carried, fresh = trail.carry_forward(context.index, reports.sources, reports.values, gains)
    weights = (fresh + 0.1) / widths**2
    each = (fresh * carried + (1 - fresh) * corrected - robust) / widths
    moved = robust + weights @ (_pulled_in(each, 8.0, 1.0) * widths) / weights.sum()

    voters = reports.values[spread.argsort(kind="stable")[:_MOST_VOTERS]]
    voted = vote(voters, model.usual_errors, model.unit, forecast, step)
    weights = spread**-3  # steeper than precision, because the worse sources tend to err together
    plain = (
        _median(values if len(values) == 2 else reports.values),
        weights @ values / weights.sum(),
        values.min(),
        values.max(),
    )
    return Opinions(regression, regression - trail.drift, moved, robust, voted, *plain)


def consensus(values: Floats) -> float:
    """The mean of the reports, after the wild ones are pulled in."""
    middle = _median(values)
    return middle + _pulled_in(values - middle, 2.0, 0.0).mean()


@njit(cache=True)
def regression_weights(loadings: Floats, noise: Floats) -> Floats:
    """How far the expected first cause moves with each report. The arguments are as in `Beliefs`."""
    weighted, identity = loadings.T / noise**2, np.eye(loadings.shape[1])
    return (np.linalg.inv(weighted @ loadings + identity) @ weighted)[0]


@njit(cache=True)
def robust_location(values: Floats, spreads: Floats, forecast: float, forecast_spread: float) -> float:
    """The likeliest truth near the median, if errors have heavy tails. The forecast counts as one more report."""
    everyone, spreads = np.append(values, forecast), np.append(spreads, forecast_spread)
    location = _median(values if len(values) > 2 else everyone)
    for _ in range(6):
        weights = 1 / (1.5 * spreads**2 + (everyone - location) ** 2)
        location += (weights * (everyone - location)).sum() / weights.sum()
    return location


@njit(cache=True)
def vote(values: Floats, usual_errors: Floats, unit: float, forecast: float, forecast_spread: float) -> float:
    """Each report, and the forecast, weighted by how usual the others' errors would be if it were the truth.

    `usual_errors` are evenly spaced quantiles of past errors. Each carries a Cauchy bump as wide as its nearest gap.
    """
    bumps = usual_errors[1:-1]
    widths = np.minimum(bumps - usual_errors[:-2], usual_errors[2:] - bumps) + 0.01 * unit
    equals = np.array([(values == value).sum() for value in values])
    candidates = np.append(values, forecast)
    surprise = (candidates - forecast) / forecast_spread
    # The forecast's own errors follow Student's t with 10 degrees of freedom.
    support = np.log(0.39 * unit / forecast_spread) - 5.5 * np.log1p(surprise**2 / 10)
    support[-1] = 0
    # Equal reports may be copies, so each counts for less below. But where reports are often exact, so may these be.
    support[:-1] += (equals - 1) * np.log1p(3 * (np.abs(bumps) < 1e-7 * unit).mean())
    for candidate, truth in enumerate(candidates):
        for other, value in enumerate(values):
            if other != candidate:
                density = 0.0
                for index in range(len(bumps)):
                    density += widths[index] / (widths[index] ** 2 + (value - truth - bumps[index]) ** 2)
                support[candidate] += np.log(density * unit / (np.pi * len(bumps))) / np.sqrt(equals[other])
    weights = np.exp(2 * (support - support.max()))
    return forecast + (weights * (candidates - forecast)).sum() / weights.sum()


@njit(cache=True)
def _pulled_in(deviations: Floats, reach: float, least_size: float) -> Floats:
    """Deviations, none further from zero than `reach` times their median size."""
    sizes = np.abs(deviations)
    limit = reach * max(sizes.min() if len(sizes) == 2 else _median(sizes), least_size)  # one of two may be wild
    return np.minimum(np.maximum(deviations, -limit), limit)


@njit(cache=True)
def _median(values: Floats) -> float:
    return np.median(values)
