"""Several ways to weigh one question's reports. Each is best on some real panel."""

import numpy as np

from tidy_lab.framework.arrays import Floats
from tidy_lab.strategies.adaptive.constants import FEWEST_PEERS, RIDGE, WILD
from tidy_lab.strategies.calibration import ROUNDING, cauchy_weights, median

RAW = 0
CORRECTED = 1
# Each estimator: which reports it weighs, and its weight before any truth is known.
ESTIMATORS = {
    "corrected mean": (CORRECTED, 2),
    "least squares": (CORRECTED, 1),
    "weighted mean": (RAW, 1),
    "weighted median": (RAW, 0),
    "median": (RAW, 0),
    "minimum": (RAW, 0),
    "maximum": (RAW, 0),
}
KINDS, FIRST_WEIGHTS = np.array(list(ESTIMATORS.values())).T


def estimate_all(values: Floats, spreads: Floats, scale: float, correlations: Floats) -> tuple[Floats, Floats]:
    """Each estimator's estimate, and its weight on each report.

    `values` and their relative `spreads` have a raw row and a corrected one. A spread of 1 means errors of `scale`.
    """
    raw, precision, robust_precision = _screened(values[RAW], spreads[RAW], scale)
    corrected, _, corrected_precision = _screened(values[CORRECTED], spreads[CORRECTED], scale)
    weights = np.array(
        [
            corrected_precision,
            _least_squares_weights(corrected_precision, correlations),
            robust_precision,
            _median_weights(raw, precision),
            _median_weights(raw, np.sign(precision)),
            raw == raw.min(),
            raw == raw.max(),
        ]
    )
    weights /= weights.sum(axis=1, keepdims=True)
    return np.vecdot(weights, np.array([raw, corrected])[KINDS]), weights


def _screened(values: Floats, spreads: Floats, scale: float) -> tuple[Floats, Floats, Floats]:
    """The values, a wild one replaced; their precisions, 0 if wild; and those, discounted for lying far out."""
    has_peers = len(values) >= FEWEST_PEERS
    centre = median(values) if has_peers else values[spreads.argmin()]
    deviations = np.abs(values - centre)
    scatter = median(deviations) if has_peers or not scale else 0
    is_sane = deviations <= WILD * max(scale, scatter)
    precision = is_sane / spreads**2
    discount = cauchy_weights(deviations, np.maximum(scale * spreads, scatter))
    return np.where(is_sane, values, centre), precision, precision * discount


def _median_weights(values: Floats, weights: Floats) -> Floats:
    """All on the value that has half the weight on either side, or shared if that lies between two."""
    order = values.argsort(kind="stable")
    below = weights[order].cumsum()
    middle = np.zeros(len(values))
    middle[order[below.searchsorted(below[-1] / 2 * np.array([1 - ROUNDING, 1 + ROUNDING]))]] = 1
    return middle


def _least_squares_weights(precision: Floats, correlations: Floats) -> Floats:
    """Generalised least squares, in which copies share one weight. Reports past `correlations` get none."""
    roots = np.sqrt(precision[: len(correlations)]) + ROUNDING
    eigenvalues, axes = np.linalg.eigh(correlations)
    weights = np.zeros(len(precision))
    weights[: len(roots)] = roots * (axes @ (roots @ axes / (np.maximum(eigenvalues, 0) + RIDGE)))
    return weights
