"""The one way to play a recorded panel through the loop."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np

from tidy_lab.framework.arrays import Floats, Ints
from tidy_lab.loop.intervals import Guess
from tidy_lab.loop.loop import Loop, Population, Told
from tidy_lab.panels.panel import Panel
from tidy_lab.strategies.protocol import Reports, Strategy


class Turn(NamedTuple):
    """One question: who is available, what they would say, and the position of the round in which its truth comes."""

    round_index: int
    round: Any
    item: Any
    query: Any
    available: Ints
    values: Floats
    population: Population
    truth: float
    known_from: int


def turns(panel: Panel) -> Iterator[Turn]:
    """The panel's questions in order, each with only what is known of the population by then."""
    questions = panel.questions.to_dict("list")
    items = questions.get("item", [None] * len(panel.questions))
    labels = zip(panel.round_of.tolist(), questions["round"], items, panel.queries)
    outcomes = zip(panel.truths.tolist(), panel.known_from.tolist())
    for position, (label, population, outcome) in enumerate(zip(labels, _populations(panel), outcomes)):
        reporters, values = panel.round_reports(position)
        staying = panel.left[reporters] > panel.round_of[position]
        yield Turn(*label, reporters[staying], values[staying], population, *outcome)


def play(script: Iterable[Turn], loop: Loop, warmup: int = 0, rehearsed: Iterable[Guess] = ()) -> Iterator[Told]:
    """Each question as it is told. Everyone is asked in the warm-up, and truths are revealed as they fall due."""
    due: dict[int, list[tuple[Told, float]]] = defaultdict(list)
    rehearsed = iter(rehearsed)
    for turn in script:
        for earlier, truth in due.pop(turn.round_index, ()):
            loop.reveal(earlier, truth)
        context = loop.begin(turn.round_index, turn.round, turn.item, turn.query, turn.available, turn.population)
        asked = np.arange(len(turn.available)) if turn.round_index < warmup else loop.select(context)
        told = loop.tell(context, Reports(turn.available[asked], turn.values[asked]), rehearsed=next(rehearsed, None))
        if not math.isnan(turn.truth):
            due[turn.known_from].append((told, turn.truth))
        yield told


def rehearse(panel: Panel, strategy: Strategy, budget: float, seed: int, rounds: int) -> list[Guess]:
    """The estimate of each question of the first rounds, under the budget.

    A warm-up asks everyone, so its own errors would make the first budgeted intervals too narrow.
    """
    script = takewhile(lambda turn: turn.round_index < rounds, turns(panel))
    played = play(script, Loop(strategy, budget, seed, watch=False))
    return [Guess.of(told.estimate.value, told.reports.values) for told in played]


def _populations(panel: Panel) -> Iterator[Population]:
    features = panel.features[np.arange(len(panel.ids))]
    costs = panel.costs.copy()
    ids = panel.ids.to_numpy(copy=True)
    for shared in (features.values, costs, ids):  # by all strategies of a comparison, so none may alter them
        shared.flags.writeable = False
    n_known = panel.joined.searchsorted(np.arange(len(panel.questions)), side="right").tolist()
    present = np.empty(0, dtype=np.int64)
    for round_index, before, known in zip(panel.round_of.tolist(), [0, *n_known], n_known):
        arrivals = np.arange(before, known)
        present = np.concatenate([present, arrivals])
        present = present[panel.left[present] > round_index]
        yield Population(present, arrivals, features[:known], costs[:known], ids[:known])
