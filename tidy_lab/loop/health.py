"""Health checks that need no truth: which sources are stuck, drifting from their peers, or silent."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tidy_lab.framework.arrays import Bools, grown
from tidy_lab.loop.peers import Peers
from tidy_lab.loop.repeats import Repeats
from tidy_lab.strategies.protocol import Reports

SILENCES = 3  # in a row, or as many times the usual wait for a source that answers only now and then


class Condition(NamedTuple):
    """A source's state, the round in which that was noticed, and the reason."""

    state: str
    since: Any
    why: str


SOUND = Condition("sound", None, "")


class Health:
    """The checks of every item. Each has its own, since a source can fail on one item alone."""

    def __init__(self) -> None:
        self._items: dict[Any, ItemHealth] = {}

    def of(self, item: Any, n_sources: int = 0) -> "ItemHealth":
        if item not in self._items:
            self._items[item] = ItemHealth()
        self._items[item].make_room(n_sources)
        return self._items[item]

    def state(self, source: int, item: Any = None) -> Condition:
        return self._items[item].faults.get(source, SOUND) if item in self._items else SOUND


class ItemHealth:
    """One item's checks. `faults` holds the condition of each source that is not sound, by number."""

    def __init__(self) -> None:
        self.faults: dict[int, Condition] = {}
        self.faulty = np.zeros(0, dtype=bool)  # stuck or drifting
        self.suspect = np.zeros(0, dtype=bool)  # not yet faulty, but its last report was wild or a doubtful repeat
        self._peers = Peers()
        self._reference = Repeats(math.nan, math.nan)
        self._answers = np.zeros(0)
        self._silences = np.zeros(0)
        self._in_a_row = np.zeros(0)

    def make_room(self, n_sources: int) -> None:
        if n_sources > len(self.faulty):
            self._peers.make_room(n_sources)
            self.faulty = grown(self.faulty, n_sources)
            self.suspect = grown(self.suspect, n_sources)
            self._answers = grown(self._answers, n_sources)
            self._silences = grown(self._silences, n_sources)
            self._in_a_row = grown(self._in_a_row, n_sources)

    def see(self, round: Any, reports: Reports, silent: Sequence[int], is_yes_or_no: bool) -> float:
        """Check one question's answers, and return their consensus. Yes and no are too few values to judge by."""
        consensus = self._peers.see(reports) if len(reports) and not is_yes_or_no else math.nan
        self._answers[reports.sources] += 1
        self._in_a_row[reports.sources] = 0
        self._note_faults(round, reports)
        for source in silent:
            self._note_silence(round, source)
        return consensus

    def accepts(self, reports: Reports, consensus: float, truth: float) -> bool:
        """Whether a truth is to be believed: not if the reference stands still while the reports move."""
        if not math.isnan(consensus + truth) and len(reports) > 1:
            self._reference.see(truth, consensus, self._peers.tolerance)
            if self._reference.is_stuck:
                return False
            self._peers.acquit(reports, truth)
        return True

    def _note_faults(self, round: Any, reports: Reports) -> None:
        faulty: Bools = self._peers.stuck[reports.sources] | self._peers.drifting[reports.sources]
        self.faulty[reports.sources] = faulty
        self.suspect[reports.sources] = self._peers.suspect[reports.sources] & ~faulty
        if not (self.faults or faulty.any()):
            return
        for source, value, is_faulty in zip(reports.sources.tolist(), reports.values.tolist(), faulty.tolist()):
            if not is_faulty:
                self.faults.pop(source, None)
            elif self._peers.stuck[source]:
                self._note(source, Condition("stuck", round, f"It repeats {value:g} while its peers move."))
            else:
                side = "high" if self._peers.lean[source] > 0 else "low"
                self._note(source, Condition("drifting", round, f"Against its peers, it now reads far too {side}."))

    def _note_silence(self, round: Any, source: int) -> None:
        self._silences[source] += 1
        self._in_a_row[source] += 1
        earlier_silences = self._silences[source] - self._in_a_row[source]
        usual_wait = 1 + earlier_silences / (self._answers[source] + 1)
        if self._in_a_row[source] >= SILENCES * math.floor(usual_wait + 0.5):
            self._note(source, Condition("silent", round, "It has stopped answering."))

    def _note(self, source: int, condition: Condition) -> None:
        if self.faults.get(source, SOUND).state != condition.state:
            self.faults[source] = condition
