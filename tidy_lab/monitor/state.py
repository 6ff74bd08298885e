"""The state that follows from a monitor's log. Applying the same entries always gives the same state."""

import math
from typing import Any

import numpy as np

from tidy_lab.loop.loop import Loop, Told
from tidy_lab.monitor.labels import Round, as_round
from tidy_lab.monitor.roster import Roster
from tidy_lab.monitor.silence import Silences
from tidy_lab.strategies.protocol import Context, Reports

Entry = dict[str, Any]


class State:
    """Carries out entries of the log. A new entry is completed with its outcome; an old one keeps its own."""

    def __init__(self, loop: Loop, feature_names: list[str], log: list[Entry]):
        self.loop, self.roster = loop, Roster(feature_names)
        self.asks: dict[Round, Entry] = {}
        self.tells: dict[Round, Entry] = {}
        self.open: dict[Round, Context] = {}
        self.waiting: dict[Round, Told] = {}
        self._silences = Silences()
        self._embargoed: dict[Round, Round | None] = {}
        # A corrected truth takes the place of the first one, as if the mistake had never been made.
        self.truths = {as_round(entry["round"]): entry["truth"] for entry in log if entry["call"] == "reveal"}
        for entry in log:
            self.apply(entry)

    def apply(self, entry: Entry) -> None:
        match entry["call"]:
            case "update_sources":
                self.roster.update(entry["rows"])
            case "remove_sources":
                self.roster.remove(entry["sources"])
            case "ask":
                self._ask(as_round(entry["round"]), entry)
            case "tell":
                self._tell(as_round(entry["round"]), entry)
            case "reveal":
                self._reveal(as_round(entry["round"]), entry)
            case call:
                raise ValueError(f"unknown call {call!r}")

    def _ask(self, round: Round, entry: Entry) -> None:
        for earlier, known_from in list(self._embargoed.items()):
            if known_from is None or known_from <= round:
                self._learn(earlier)
        offered, population = self.roster.begin(round, entry["available"])
        available = self._silences.awake(len(self.asks), offered, population.costs, self.loop.budget)
        context = self.loop.begin(len(self.asks), round, None, entry["query"], available, population)
        if "asked" not in entry:
            entry["asked"] = [str(source) for source in context.ids[context.available[self.loop.select(context)]]]
        self.asks[round], self.open[round] = entry, context

    def _tell(self, round: Round, entry: Entry) -> None:
        names = sorted(entry["reports"], key=self.roster.numbers.__getitem__)
        reports = Reports(self.roster.numbers_of(names), np.array([entry["reports"][n] for n in names], dtype=float))
        told = self.loop.tell(self.open.pop(round), reports, rehearsed=entry.get("judged"))
        asked = self.roster.numbers_of(self.asks[round]["asked"])
        self._silences.note(told.context.index, asked.tolist(), reports.sources.tolist())
        entry.setdefault("estimate", _or_none(told.context.estimate))
        entry.setdefault("half_width", _or_none(told.estimate.high - told.estimate.value))
        told.context.estimate = _or_nan(entry["estimate"])
        self.tells[round], self.waiting[round] = entry, told

    def _reveal(self, round: Round, entry: Entry) -> None:
        self.truths.setdefault(round, entry["truth"])
        if "known_from" in entry:
            self._embargoed[round] = None if entry["known_from"] is None else as_round(entry["known_from"])
        elif round in self.waiting:
            self._learn(round)

    def _learn(self, round: Round) -> None:
        self._embargoed.pop(round, None)
        self.loop.reveal(self.waiting.pop(round), self.truths[round])


def _or_none(value: float) -> float | None:
    return None if math.isnan(value) else value


def _or_nan(value: float | None) -> float:
    return math.nan if value is None else value
