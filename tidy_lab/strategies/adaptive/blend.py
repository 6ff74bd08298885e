"""The mixture of estimators that would have erred least."""

from collections import deque

import numpy as np
from scipy.optimize import nnls

from tidy_lab.framework.arrays import Floats
from tidy_lab.strategies.adaptive.memory import MOST_ROUNDS

_DECAY = 0.99
_PRIOR_WEIGHT = 5.0  # in rounds


class Blend:
    """Weights that are positive, sum to 1, stay near `prior` and make the past absolute error small."""

    def __init__(self, prior: Floats):
        self.weights = prior / prior.sum()
        away_from_prior = np.eye(len(prior)) - self.weights[:, None]
        self._penalty = _PRIOR_WEIGHT * away_from_prior.T @ away_from_prior + 1e-6 * np.eye(len(prior))
        self._errors: deque[Floats] = deque(maxlen=MOST_ROUNDS)
        self._batches: deque[int] = deque(maxlen=MOST_ROUNDS)

    def add(self, errors: Floats, batch: int) -> None:
        """One round's errors, by estimator. Truths that arrive together share a `batch`, and count for less."""
        self._errors.append(errors)
        self._batches.append(batch)

    def refit(self) -> None:
        """Least absolute error, as a series of weighted least squares."""
        errors, batches = np.array(self._errors), np.array(self._batches)
        if not errors.any():
            return
        unavoidable = np.abs(errors).min(axis=1) + 1e-6 * np.abs(errors).mean()
        errors /= (unavoidable + unavoidable.mean())[:, None]  # a round in which all erred widely counts for less
        errors /= np.abs(errors).mean()
        batch_sizes = batches.searchsorted(batches, "right") - batches.searchsorted(batches)
        importance = _DECAY ** np.arange(len(errors))[::-1] / np.sqrt(batch_sizes)
        usual = np.inf
        for _ in range(30):
            misses = np.abs(errors @ self.weights)
            before, usual = usual, importance @ misses / importance.sum() + 1e-5
            if usual > 0.98 * before:
                break
            weighted = errors.T * (importance / (usual * np.maximum(misses, 0.1 * usual)))
            self.weights = _least_on_simplex(weighted @ errors + self._penalty)


def _least_on_simplex(quadratic: Floats) -> Floats:
    """The weights, positive and summing to 1, with the least `weights @ quadratic @ weights`."""
    size = len(quadratic)
    root = np.linalg.cholesky(quadratic + 1e-12 * np.diag(quadratic.diagonal())).T
    weights = nnls(np.vstack([root, np.ones(size)]), np.eye(size + 1)[-1])[0]
    return weights / weights.sum()
