"""How alike sources look, as a few coordinates each, so that no work is done pair by pair."""

import numpy as np
from numba import njit

from tidy_lab.framework.arrays import Bools, Floats, Ints
from tidy_lab.framework.features import Features

MOST_LANDMARKS = 16
_OTHER_CATEGORY, _ONE_MISSING = 3.0, 2.0  # squared distances, in the units of a z-score


class Likeness:
    """Two sources' coordinates multiply to about 1 if their features are equal, and to 0 if they are far apart.

    This is Nyström's method. The landmarks are picked from `sources`, favouring those of high `importance`.
    """

    def __init__(self, features: Features, sources: Ints, importance: Floats):
        values, self._categorical = features.values[sources], features.categorical
        self._inverse_sd = _inverse_sd(values)
        landmarks, triangle = _pick_landmarks(values, importance, self._inverse_sd, self._categorical)
        self._landmarks, self._whitening = values[landmarks], np.linalg.inv(triangle)

    def profiles(self, features: Features, sources: Ints) -> Floats:
        """A row per source: a 1, and then its coordinates."""
        alike = _kernel(features.values[sources], self._landmarks, self._inverse_sd, self._categorical)
        profiles = np.ones((len(sources), 1 + len(self._landmarks)))
        profiles[:, 1:] = alike @ self._whitening
        return profiles


@njit(cache=True)
def _inverse_sd(values: Floats) -> Floats:
    """By feature. Zero marks one that is the same for all, which says nothing."""
    inverse = np.zeros(values.shape[1])
    for feature in range(len(inverse)):
        known = values[:, feature][~np.isnan(values[:, feature])]
        if len(known) and known.min() < known.max():
            inverse[feature] = 1 / known.std()
    return inverse


@njit(cache=True)
def _kernel(rows: Floats, landmarks: Floats, inverse_sd: Floats, categorical: Bools) -> Floats:
    alike, n_useful = np.empty((len(rows), len(landmarks))), np.count_nonzero(inverse_sd)
    for row in range(len(rows)):
        for landmark in range(len(landmarks)):
            distance = 0.0
            for feature in range(len(inverse_sd)):
                one, other = rows[row, feature], landmarks[landmark, feature]
                if inverse_sd[feature] == 0:
                    continue
                if np.isnan(one) or np.isnan(other):
                    distance += _ONE_MISSING * (np.isnan(one) != np.isnan(other))
                elif categorical[feature]:
                    distance += _OTHER_CATEGORY * (one != other)
                else:
                    distance += ((one - other) * inverse_sd[feature]) ** 2
            broad = np.exp(-distance / n_useful)
            alike[row, landmark] = 0.6 * broad + 0.4 * broad**6  # the narrow part tells neighbouring groups apart
    return alike


@njit(cache=True)
def _pick_landmarks(values: Floats, importance: Floats, inverse_sd: Floats, categorical: Bools) -> tuple[Ints, Floats]:
    """Pivoted Cholesky: each landmark is the source that those before it describe worst."""
    coordinates, undescribed = np.zeros((MOST_LANDMARKS, len(values))), np.ones(len(values))
    landmarks, found = np.empty(MOST_LANDMARKS, dtype=np.int64), 0
    while found < MOST_LANDMARKS and inverse_sd.any() and undescribed.max() > 0.02:
        worst = (undescribed * importance * (undescribed > 0.02)).argmax()
        alike = _kernel(values, values[worst : worst + 1], inverse_sd, categorical).ravel()
        for earlier in range(found):
            alike -= coordinates[earlier] * coordinates[earlier, worst]
        coordinates[found] = alike / np.sqrt(undescribed[worst])
        undescribed -= coordinates[found] ** 2
        landmarks[found], found = worst, found + 1
    return landmarks[:found], coordinates[:found][:, landmarks[:found]]
