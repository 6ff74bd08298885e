"""Stacking (Breiman, 1996): the mixture of several estimators that would have erred least."""

from collections import deque
from typing import Any

import numpy as np
from scipy.optimize import nnls

from tidy_lab.framework.arrays import Floats
from tidy_lab.strategies.adaptive.constants import CHANCE, HUBER, POOLED, REFIT_EVERY, REFIT_STEPS, STACK_PRIOR, WINDOW
from tidy_lab.strategies.calibration import ROUNDING, TINY, WORST_MISS


class Stack:
    """Weights for each item that are positive, sum to 1, stay near `prior`, and make the past absolute error small."""

    def __init__(self, prior: Floats):
        self._latest = self._prior = prior / prior.sum()
        departure = np.eye(len(prior)) - self._latest[:, None]
        self._penalty = STACK_PRIOR * departure.T @ departure
        self._weights: dict[Any, Floats] = {}
        self._errors: dict[Any, deque[Floats]] = {}
        self._pooled: deque[Floats] = deque(maxlen=WINDOW)
        self._scales: dict[Any, float] = {}
        self._counts: dict[Any, int] = {}

    def weights(self, item: Any) -> Floats:
        return self._weights.get(item, self._latest)

    def learn(self, item: Any, errors: Floats) -> None:
        """Take in each estimator's error on one question."""
        size = np.abs(errors).mean()
        scale = self._scales.get(item, size)
        if not scale:
            return
        count = self._counts[item] = self._counts.get(item, 0) + 1
        self._scales[item] = scale + (min(size, WORST_MISS * scale) - scale) / min(count, POOLED)
        errors = errors / ((scale + size) / 2)  # free of units, and no one question can decide the weights
        self._errors.setdefault(item, deque(maxlen=WINDOW)).append(errors)
        self._pooled.append(errors)
        if count < 2 * REFIT_EVERY or count % REFIT_EVERY == 0:
            self._weights[item] = self._latest = self._fit(item)

    def _fit(self, item: Any) -> Floats:
        """Least absolute error, by reweighted least squares. The prior is left as far as that clearly pays."""
        own = self._errors[item]
        pooled = self._pooled if len(self._errors) > 1 else []
        errors = np.array([*own, *pooled])
        importance = np.ones(len(errors))
        importance[len(own) :] = POOLED / max(len(pooled), POOLED)
        weights = self.weights(item)
        for _ in range(REFIT_STEPS):
            misses = np.abs(errors @ weights)
            misses = np.maximum(misses, HUBER * misses.mean() + np.sqrt(ROUNDING))
            weights = least_on_simplex((errors.T * (importance / misses)) @ errors + self._penalty)
        # Reweighting only creeps toward a corner, which is the answer where one estimator is exact.
        fits = np.vstack([weights, np.eye(len(weights))])
        losses = importance @ np.abs(errors @ fits.T)
        weights = fits[losses.argmin()]
        loss = losses.min()
        saving = max(importance @ np.abs(errors @ self._prior) - loss, 0)
        chance = CHANCE * loss / importance.sum()
        return self._prior + (weights - self._prior) * saving**2 / (saving**2 + chance**2 + TINY)


def least_on_simplex(quadratic: Floats) -> Floats:
    """The weights, positive and summing to 1, with the least `weights @ quadratic @ weights`."""
    size = len(quadratic)
    root = np.linalg.cholesky(quadratic / quadratic.trace() + ROUNDING * np.eye(size)).T
    weights = nnls(np.vstack([root, np.ones(size)]), np.eye(size + 1)[-1])[0]
    return weights / weights.sum()
