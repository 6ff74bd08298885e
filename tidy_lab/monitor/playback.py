"""Drives the loop through a recorded panel."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from tidy_lab.framework.arrays import Floats, Ints
from tidy_lab.monitor.loop import Loop, Population, Told
from tidy_lab.panels.panel import Panel
from tidy_lab.strategies.protocol import Reports, Strategy

Turn = tuple[Ints, Floats, Population]


def turns(panel: Panel) -> Iterator[Turn]:
    """For each round: who is available, what they would say, and what is known of the population by then."""
    n_known = panel.joined.searchsorted(np.arange(len(panel.rounds)), side="right").tolist()
    ids, present, before = panel.ids.to_numpy(), np.empty(0, dtype=np.int64), 0
    features, costs = panel.features[np.arange(len(ids))], panel.costs.copy()  # a strategy must not alter the panel
    for position, known in enumerate(n_known):
        arrivals, before = np.arange(before, known), known
        present = np.concatenate([present, arrivals])
        present = present[panel.left[present] > position]
        reporters, values = panel.round_reports(position)
        staying = panel.left[reporters] > position
        population = Population(present, arrivals, features[:known], costs[:known], ids[:known])
        yield reporters[staying], values[staying], population


def play(
    panel: Panel, loop: Loop, warmup: int = 0, judged: Sequence[float] = (), script: Sequence[Turn] | None = None
) -> Iterator[Told]:
    """Each round as it is told. Truths are revealed as they fall due. `script` is `turns(panel)`, if at hand."""
    due: dict[int, list[tuple[Told, float]]] = defaultdict(list)
    rounds = zip(
        panel.rounds.tolist(), panel.queries, panel.truths.tolist(), panel.known_from.tolist(), script or turns(panel)
    )
    for position, (round, query, truth, known_from, (available, values, population)) in enumerate(rounds):
        for earlier, its_truth in due.pop(position, ()):
            loop.reveal(earlier, its_truth)
        context = loop.begin(round, query, available, population)
        asked = np.arange(len(available)) if position < warmup else loop.select(context)
        reports = Reports(available[asked], values[asked])
        told = loop.tell(context, reports, judged[position] if position < len(judged) else None)
        if truth == truth and known_from < len(panel.truths):
            due[known_from].append((told, truth))
        yield told


def rehearse(panel: Panel, strategy: Strategy, budget: float, seed: int, rounds: int) -> list[float]:
    """The estimates of the first rounds under the budget.

    A warm-up asks everyone, so its own errors would make the first budgeted intervals too narrow.
    """
    return [told.context.estimate for told in islice(play(panel, Loop(strategy, budget, seed)), rounds)]
