"""The state that follows from a monitor's log. Applying the same entries always gives the same state."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from tidy_lab.loop.health import SOUND, Condition
from tidy_lab.loop.intervals import Guess
from tidy_lab.loop.loop import Loop, Told
from tidy_lab.monitor.labels import Entry, Label, Question, plain, round_of
from tidy_lab.monitor.roster import Roster
from tidy_lab.monitor.silence import Silences
from tidy_lab.strategies.protocol import Context, Reports

ROUNDS_KEPT_OPEN = 10  # for so long, a question that is not told holds back the truths of its round's other items
Shelf = Any  # a dict, or a `Cache`, for the questions of earlier rounds that still wait


class State:
    """Carries out entries of the log. A new entry is completed with its outcome; an old one keeps its own.

    Its size does not grow with the rounds, because a question that waits for long goes to the shelf.
    """

    def __init__(self, loop: Loop, feature_names: list[str]):
        self.loop = loop
        self.roster = Roster(feature_names)
        self.budget = loop.budget  # of the next round
        self.round: Label = None  # the latest
        self.zone: str | None = None
        self.index = -1
        self.silences: dict[str | None, Silences] = {}  # by item
        self._open: dict[Question, Context] = {}
        self._told: dict[Question, Told] = {}
        self._held: dict[Question, Entry] = {}  # truths that may not be learnt yet

    def apply(self, entry: Entry, shelf: Shelf) -> None:
        question = Question(entry.get("round"), entry.get("item"))
        match entry["call"]:
            case "update_sources":
                self.roster.update(entry["rows"])
            case "remove_sources":
                self.roster.remove(entry["sources"])
            case "budget":
                self.budget = entry["budget"] or math.inf
            case "ask":
                self._ask(question, entry, shelf)
            case "tell":
                self._tell(question, entry, shelf)
            case "reveal":
                self._held[question] = entry
                if question.item is None and "known_from" not in entry:
                    self._learn(question, shelf)

    @property
    def has_items(self) -> bool:
        return bool(self.silences) and None not in self.silences

    def holds_back(self, question: Question) -> bool:
        return question in self._held

    def health(self, name: str, item: str | None) -> Condition:
        number = self.roster.numbers.get(name)
        return SOUND if number is None else self.loop.health.state(number, item)

    def context(self, question: Question, shelf: Shelf) -> Context:
        return self._open.get(question) or self._with_population(shelf["ask", *question])

    def _ask(self, question: Question, entry: Entry, shelf: Shelf) -> None:
        if question.round != self.round:
            self._start_round(question.round, entry["zone"], shelf)
        offered, population = self.roster.offer(entry["available"])
        silences = self.silences.setdefault(question.item, Silences())
        available = silences.awake(self.index, offered, population.costs, self.loop.budget)
        if "asked" in entry:  # even those whom another release, or a cancelled round, would now let rest
            available = np.union1d(available, self.roster.numbers_of(entry["asked"]))
        round = round_of(question.round, self.zone)
        context = self.loop.begin(self.index, round, question.item, entry["query"], available, population)
        if "asked" not in entry:
            entry["asked"] = list(map(str, population.ids[available[self.loop.select(context)]]))
        self._open[question] = context

    def _start_round(self, round: Label, zone: str | None, shelf: Shelf) -> None:
        self.round = round
        self.zone = zone
        self.index += 1
        self.loop.budget = self.budget
        self.roster.let_go_by(round)
        for question, context in list(self._open.items()):
            if context.index < self.index - ROUNDS_KEPT_OPEN:
                shelf["ask", *question] = self._without_population(self._open.pop(question))
        unfinished = {question.round for question in self._open}
        for question, entry in sorted(self._held.items()):
            if question.round not in unfinished and (entry.get("known_from") is None or entry["known_from"] <= round):
                self._learn(question, shelf)
        for question, told in self._told.items():
            shelf["tell", *question] = told._replace(context=self._without_population(told.context))
        self._told = {}

    def _tell(self, question: Question, entry: Entry, shelf: Shelf) -> None:
        context = self.context(question, shelf)
        self._open.pop(question, None)
        answers = {self.roster.numbers[name]: value for name, value in entry["reports"].items() if value is not None}
        sources = np.array(sorted(answers), dtype=np.int64)
        reports = Reports(sources, np.array([answers[source] for source in sources.tolist()], dtype=float))
        asked = self.roster.numbers_of(entry["reports"]).tolist()
        silent = [source for source in asked if source not in answers]
        rehearsed = Guess(*np.array(entry["rehearsed"], dtype=float).tolist()) if "rehearsed" in entry else None
        told = self.loop.tell(context, reports, silent, rehearsed)
        self._told[question] = told
        self.silences[question.item].note(context.index, asked, answers)
        if "estimate" not in entry:
            entry.update(zip(("estimate", "low", "high"), map(plain, told.estimate)))
            faults = self.loop.health.of(question.item).faults
            states = {str(self.roster.ids[number]): faults[number].state for number in sorted(faults)}
            entry["faults"] = {name: state for name, state in states.items() if name in self.roster.staying}

    def _learn(self, question: Question, shelf: Shelf) -> None:
        if (told := self._told.pop(question, None)) is None:
            told = shelf["tell", *question]
            told = told._replace(context=self._with_population(told.context))
        self.loop.reveal(told, self._held.pop(question)["truth"])

    @staticmethod
    def _without_population(context: Context) -> Context:
        """The roster has the features, costs and ids, so only their number goes to the shelf."""
        blank: Any = {"features": None, "costs": None, "ids": context.n_sources}
        return replace(context, **blank)

    def _with_population(self, context: Context) -> Context:
        known = slice(context.ids)
        roster = self.roster
        return replace(context, features=roster.features[known], costs=roster.costs[known], ids=roster.ids[known])
