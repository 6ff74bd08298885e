"""Judges each source of one item by the other reports alone."""

import math

import numpy as np

from tidy_lab.framework.arrays import Bools, Floats, Ints, grown
from tidy_lab.loop.repeats import Repeats
from tidy_lab.strategies.calibration import ROUNDING, TINY, Calibration, median
from tidy_lab.strategies.protocol import Reports

FEWEST_REPORTS = 3  # of two that differ, neither can be blamed
FEWEST_COMPARISONS = 5  # before a source's usual distance from its peers is known
REAL_MOVE = 3.0  # in typical spreads: less than this may be noise
# A source's lean is a moving average of its residuals, in spreads: an EWMA control chart.
LEAN_RATE = 0.2
LARGEST_RESIDUAL = 8.0  # so that it takes four wild reports in a row to raise an alarm
ALARM = 4.5
CALM = 1.5  # above this lean a line is not updated, or it would follow a slow drift; below it, an alarm ends


class Peers:
    """Keeps a line from each source to the consensus, and notes who leaves its line or stands still."""

    def __init__(self) -> None:
        self.lines = Calibration()
        self.repeats: dict[int, Repeats] = {}
        self.lean = np.zeros(0)
        self.drifting = np.zeros(0, dtype=bool)
        self.stuck = np.zeros(0, dtype=bool)
        self.suspect = np.zeros(0, dtype=bool)
        self._last_value = np.zeros(0)
        self._last_consensus = np.zeros(0)
        self._resolution = math.inf  # the smallest step that most sources have taken together

    @property
    def tolerance(self) -> float:
        """How far the consensus can move through noise and rounding alone."""
        return REAL_MOVE * self.lines.typical + self._rounding

    def make_room(self, n_sources: int) -> None:
        self.lines.make_room(n_sources)
        if n_sources > len(self.lean):
            self.lean = grown(self.lean, n_sources)
            self.drifting = grown(self.drifting, n_sources)
            self.stuck = grown(self.stuck, n_sources)
            self.suspect = grown(self.suspect, n_sources)
            self._last_value = grown(self._last_value, n_sources, np.nan)
            self._last_consensus = grown(self._last_consensus, n_sources, np.nan)

    def see(self, reports: Reports) -> float:
        """Judge one question's reports, and return their consensus."""
        corrected = self.lines.correct(reports.sources, reports.values)
        steps = abs(reports.values - self._last_value[reports.sources])
        self._note_resolution(steps)
        self.suspect[reports.sources] = False
        was_stuck = self.stuck[reports.sources]
        trusted = ~self._check_repeats(reports, corrected, changed=steps != 0) & ~self.drifting[reports.sources]
        consensus = median(corrected[trusted] if trusted.any() else corrected)
        if len(reports) >= FEWEST_REPORTS:
            self._check_drift(reports.sources, corrected - consensus, was_stuck)
        calm = trusted & (abs(self.lean[reports.sources]) < CALM)
        if np.count_nonzero(calm) > 1:
            self.lines.learn(reports.sources[calm], reports.values[calm], consensus)
        self._last_value[reports.sources] = reports.values
        self._last_consensus[reports.sources] = consensus
        return consensus

    def acquit(self, reports: Reports, truth: float) -> None:
        """A source that was right is sound, whatever its peers said."""
        errors = abs(reports.values - truth)
        closest = reports.sources[errors < median(errors)]
        self.lean[closest] = 0
        self.drifting[closest] = False
        for source in reports.sources[errors == 0].tolist():
            if source in self.repeats:
                self.repeats[source].contradictions = 0
                self.stuck[source] = False

    @property
    def _rounding(self) -> float:
        return self._resolution if self._resolution < math.inf else 0.0

    def _note_resolution(self, steps: Floats) -> None:
        if 0 < (step := median(steps)) < self._resolution:
            self._resolution = step

    def _check_repeats(self, reports: Reports, corrected: Floats, changed: Bools) -> Bools:
        """Which reports are repeats that the others contradict. The witnesses are the reports that changed."""
        doubted = np.zeros(len(reports), dtype=bool)
        witnesses = corrected[changed]
        if not self.repeats and len(witnesses) == len(reports):
            return doubted
        peers = median(witnesses if len(witnesses) else corrected)
        for position, (source, value) in enumerate(zip(reports.sources.tolist(), reports.values.tolist())):
            if not changed[position] and source not in self.repeats:
                self.repeats[source] = Repeats(value, anchor=self._last_consensus[source].item())
            if repeats := self.repeats.get(source):
                is_backed = np.count_nonzero(reports.values == value) > 2 * len(witnesses)
                is_right = bool(is_backed or abs(corrected[position] - peers) <= self.tolerance)
                repeats.see(value, peers, self.tolerance, is_right)
                self.stuck[source] = repeats.is_stuck
                is_odd = repeats.is_suspect and not is_backed if len(reports) > 1 else repeats.is_first_spell
                self.suspect[source] = is_odd and not changed[position]
                doubted[position] = repeats.is_stuck or not (changed[position] or is_right)
        return doubted

    def _check_drift(self, sources: Ints, residuals: Floats, was_stuck: Bools) -> None:
        spreads = self.lines.spread(sources) + self._rounding / REAL_MOVE
        residuals = residuals / (spreads + ROUNDING * abs(residuals) + TINY)  # finite where the spread is 0
        # In a round that is hard for everyone, as at a peak, nobody is blamed.
        residuals /= max(median(abs(residuals)), 1)
        residuals[self.lines.count[sources] < FEWEST_COMPARISONS] = 0
        self.suspect[sources] |= abs(residuals) > LARGEST_RESIDUAL
        residuals = np.minimum(np.maximum(residuals, -LARGEST_RESIDUAL), LARGEST_RESIDUAL)
        # Once a stuck source moves again, it is judged afresh.
        lean = np.where(was_stuck, residuals, self.lean[sources] + LEAN_RATE * (residuals - self.lean[sources]))
        self.lean[sources] = lean
        self.drifting[sources] = abs(lean) > np.where(self.drifting[sources] & ~was_stuck, CALM, ALARM)
