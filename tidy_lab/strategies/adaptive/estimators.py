"""Several ways to weigh one question's reports. Each is best on some real panel."""

import numpy as np

from tidy_lab.framework.arrays import Floats
from tidy_lab.strategies.adaptive.constants import FEWEST_PEERS, RIDGE, WINSOR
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
    precision = spreads**-2.0
    raw, raw_weights = _winsorised(values[RAW], precision[RAW], scale * spreads[RAW])
    corrected, corrected_weights = _winsorised(values[CORRECTED], precision[CORRECTED], scale * spreads[CORRECTED])
    weights = np.array(
        [
            corrected_weights,
            _least_squares_weights(corrected_weights, correlations),
            raw_weights,
            _median_weights(raw, precision[RAW]),
            _median_weights(raw, np.ones(len(raw))),
            raw == raw.min(),
            raw == raw.max(),
        ]
    )
    weights /= weights.sum(axis=1, keepdims=True)
    return np.vecdot(weights, np.array([raw, corrected])[KINDS]), weights


def _winsorised(values: Floats, precision: Floats, spreads: Floats) -> tuple[Floats, Floats]:
    """The values with wild ones pulled in, and their precisions, discounted for lying far from the others."""
    has_peers = len(values) >= FEWEST_PEERS
    centre = median(values) if has_peers else values[precision.argmax()]
    deviations = np.abs(values - centre)
    spreads = np.maximum(spreads, median(deviations)) if has_peers or not spreads.any() else spreads
    clipped = np.minimum(np.maximum(values, centre - WINSOR * spreads), centre + WINSOR * spreads)
    return clipped, precision * cauchy_weights(deviations, spreads)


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
