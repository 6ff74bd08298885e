"""A panel's reports as arrays with a row per round and a column per source."""

import numpy as np

from tidy_lab.framework.arrays import Floats, Ints
from tidy_lab.panels.panel import Panel

MOST_SOURCES = 2_000
MOST_ROUNDS = 5_000


def report_positions(panel: Panel) -> Ints:
    """For each report, the position of its round."""
    return np.repeat(np.arange(len(panel.rounds)), np.diff(panel.offsets))


def reading_matrix(panel: Panel, positions: Ints) -> tuple[Ints, Ints, Floats]:
    """The rounds kept, the sources kept, and their reports, with NaN where there is none.

    Empty rows and columns are dropped. Past the limits, which bound the memory, the latest rounds and the sources
    that report most in them are kept.
    """
    rounds = report_positions(panel)
    wanted = np.isin(rounds, positions[np.diff(panel.offsets)[positions] > 0][-MOST_ROUNDS:])
    counts = np.bincount(panel.reporters[wanted], minlength=len(panel.ids))
    sources = np.sort(np.argsort(-counts, kind="stable")[: min(MOST_SOURCES, np.count_nonzero(counts))])
    wanted &= np.isin(panel.reporters, sources)
    positions, rows = np.unique(rounds[wanted], return_inverse=True)
    matrix = np.full((len(positions), len(sources)), np.nan)
    matrix[rows, sources.searchsorted(panel.reporters[wanted])] = panel.values[wanted]
    return positions, sources, matrix


def mean_of_known(values: Floats, axis: int = 0) -> Floats:
    """The mean without the NaNs, or 0 where nothing is known."""
    return np.nansum(values, axis) / np.maximum(np.isfinite(values).sum(axis), 1)
