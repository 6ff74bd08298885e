"""Which sources err together."""

import numpy as np

from tidy_lab.framework.arrays import Floats, Ints
from tidy_lab.strategies.adaptive.constants import (
    FADE,
    GROUP_PRIOR,
    LOOKALIKE_CORRELATION,
    MOST_GROUPS,
    MOST_PAIRED,
    PAIR_PRIOR,
)


class Correlations:
    """Σ ab / Σ ½(a² + b²) over the standardised errors of each pair, shrunk toward that of their lookalikes.

    A source has the slot of its number modulo `MOST_PAIRED`, and takes it over from any other.
    """

    def __init__(self) -> None:
        self._owners = np.full(MOST_PAIRED, -1)
        self._pairs = np.zeros((2, MOST_PAIRED, MOST_PAIRED))
        self._groups = np.zeros((2, MOST_GROUPS, MOST_GROUPS))

    def among(self, sources: Ints, membership: Floats) -> Floats:
        products, squares = self._groups
        overall = products.sum() / (squares.sum() + PAIR_PRIOR)
        has_kinds = membership[:, 1:].any()
        assumed = overall + has_kinds * LOOKALIKE_CORRELATION * (1 - overall) * np.eye(MOST_GROUPS)
        lookalikes = membership @ ((products + GROUP_PRIOR * assumed) / (squares + GROUP_PRIOR)) @ membership.T
        slots = sources % MOST_PAIRED
        is_kept = self._owners[slots] == sources
        products, squares = self._pairs.take(slots, axis=1).take(slots, axis=2) * (is_kept[:, None] & is_kept)
        correlations = (products + PAIR_PRIOR * lookalikes) / (squares + PAIR_PRIOR)
        np.fill_diagonal(correlations, 1)
        return correlations

    def learn(self, sources: Ints, membership: Floats, errors: Floats) -> None:
        slots = sources % MOST_PAIRED
        taken_over = slots[self._owners[slots] != sources]
        self._pairs[:, taken_over] = 0
        self._pairs[:, :, taken_over] = 0
        self._owners[slots] = sources
        sums = np.array([errors[:, None] * errors, (errors[:, None] ** 2 + errors**2) / 2]) * (slots[:, None] != slots)
        self._pairs[:, slots[:, None], slots] = FADE * self._pairs[:, slots[:, None], slots] + sums
        self._groups = FADE * self._groups + membership.T @ sums @ membership
