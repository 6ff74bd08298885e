"""Observed agreement: how far two sources stray together, and how much evidence there is for it."""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from tidy_lab.framework.arrays import Floats, Ints
from tidy_lab.workbench.readings import mean_of_known

FEWEST_SHARED_ROUNDS = 8


@dataclass(frozen=True)
class Agreement:
    """Square matrices, and the size of each source's deviations."""

    correlation: Floats  # 0 where it is unknown
    evidence: Floats  # how many independent rounds it rests on
    scales: Floats

    def between(self, some: Ints, others: Ints) -> tuple[float, float]:
        """The mean correlation between two sets of sources, and the evidence for it."""
        block = np.ix_(some, others)
        evidence = self.evidence[block].sum()
        return (self.correlation[block] * self.evidence[block]).sum() / max(evidence, 1e-9), evidence

    def covariance(self, rows: Ints, columns: Ints) -> Floats:
        return self.correlation[np.ix_(rows, columns)] * np.outer(self.scales[rows], self.scales[columns])


def deviations_from_consensus(readings: Floats, votes: Floats) -> Floats:
    """How each report strays from its round's consensus, beyond its source's offset and gain. `votes` are weights."""
    consensus = np.nanmedian(readings, axis=1)
    for _ in range(2):
        # The median exposes spikes and noisy sources, but may sit inside one group. A tamed mean favours none.
        deviations = deviations_from(consensus, readings)
        sizes = mean_of_known(np.abs(deviations))
        noisy = 2 * np.average(sizes, weights=votes) or 1.0
        weights = np.isfinite(readings) * votes / np.maximum(sizes / noisy, 1) ** 2
        consensus = consensus + np.nansum(deviations * weights, axis=1) / weights.sum(axis=1)
    deviations = deviations_from(consensus, readings)
    deviations[np.isfinite(readings).sum(axis=1) < 2] = np.nan
    return deviations


def deviations_from(level: Floats, readings: Floats) -> Floats:
    """What a straight line through `level` leaves of each source's reports, with spikes clipped."""
    gaps = tamed = readings - level[:, None]
    for _ in range(3):
        line = _fitted_lines(level, tamed)
        limit = 5 * mean_of_known(np.abs(tamed - line))
        tamed = line + np.clip(gaps - line, -limit, limit)
    rounding = 1e-11 * np.abs(level).max()
    return (tamed - line) * (limit > rounding)


def correlate(deviations: Floats) -> Agreement:
    """Each pair's correlation over the rounds that both reported in. Wild rounds count less."""
    sizes = mean_of_known(np.abs(deviations))
    deviations = deviations / (1 + mean_of_known(np.abs(deviations) / np.where(sizes, sizes, np.nan), axis=1))[:, None]
    present, filled = np.isfinite(deviations).astype(float), np.nan_to_num(deviations - mean_of_known(deviations))
    shared, squares = present.T @ present, (filled**2).T @ present
    norms = np.sqrt(squares) * np.sqrt(squares.T)
    known = (shared >= FEWEST_SHARED_ROUNDS) & (norms > 0) & ~np.eye(len(shared), dtype=bool)
    correlation = np.clip(filled.T @ filled / np.where(known, norms, np.inf), -1, 1)
    # Bartlett's formula: slow drifts correlate by chance far more than noise does.
    memory = fft.irfft(np.abs(fft.rfft(filled, 2 * len(filled), axis=0)) ** 2, axis=0)[: len(filled) // 4 + 1]
    memory = memory[1:] / np.where(memory[0] > 0, memory[0], np.inf)
    # Two rare slips in one round are one coincidence. With normal errors, `telling` is at least the shared rounds.
    sizes = np.abs(filled) / (np.abs(filled).max() or 1)
    telling = 3 * (sizes.T @ sizes) ** 2 / np.maximum((sizes**2).T @ sizes**2, 1e-300)
    evidence = np.maximum(np.minimum(shared / np.maximum(1 + 2 * memory.T @ memory, 1), telling) - 4, 0.5)
    return Agreement(correlation, evidence * known, np.sqrt(mean_of_known(deviations**2)))


def _fitted_lines(x: Floats, columns: Floats) -> Floats:
    """Each column's least-squares line against x, fitted on the rows that it has."""
    centred = np.where(np.isfinite(columns), x[:, None], np.nan)
    centred -= mean_of_known(centred)
    squares = np.nansum(centred**2, axis=0) + 1e-9 * x.var()
    levels = mean_of_known(columns)
    return levels + centred * np.nansum(centred * (columns - levels), axis=0) / np.where(squares > 0, squares, np.inf)
