"""A panel as the entries that a monitor would have logged, had it asked everyone."""

import math
from collections.abc import Iterator

from tidy_lab.loop.playback import rehearse, turns
from tidy_lab.monitor.labels import Entry, Question, label_of, plain, zone_of
from tidy_lab.panels.panel import Panel
from tidy_lab.strategies.protocol import Strategy


def history_entries(panel: Panel, strategy: Strategy, budget: float, seed: int) -> Iterator[Entry]:
    """The history ends with its last report. Each truth waits for its `known_from`, also beyond that end."""
    n_questions = int(panel.offsets.searchsorted(panel.offsets[-1]))
    n_rounds = int(panel.round_of[:n_questions].max(initial=-1)) + 1
    known_from = panel.questions.merge(panel.truth, how="left").reindex(columns=["known_from"])["known_from"]
    ids = panel.ids.to_numpy()
    rehearsed = rehearse(panel, strategy, budget, seed, n_rounds)
    for position, (guess, turn, due) in enumerate(zip(rehearsed, turns(panel), known_from)):
        question = Question.of(turn.round, turn.item)
        reporters = ids[panel.round_reports(position)[0]].tolist()
        reports = dict(zip(ids[turn.available], turn.values.tolist()))
        zone = zone_of(turn.round)
        yield question.entry("ask", zone=zone, available=reporters, query=plain(turn.query), asked=list(reports))
        yield question.entry("tell", reports=reports, rehearsed=list(map(plain, guess)))
        if not math.isnan(turn.truth):
            yield question.entry("reveal", truth=turn.truth, known_from=None if plain(due) is None else label_of(due))
