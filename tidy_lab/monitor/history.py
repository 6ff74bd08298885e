"""A panel as the entries that a monitor would have logged, had it asked everyone."""

from collections.abc import Iterator

from tidy_lab.loop.playback import rehearse, turns
from tidy_lab.monitor.labels import as_round, plain
from tidy_lab.monitor.state import Entry
from tidy_lab.panels.panel import Panel
from tidy_lab.strategies.protocol import Strategy


def history_entries(panel: Panel, strategy: Strategy, budget: float, seed: int) -> Iterator[Entry]:
    """The history ends with its last report. Each truth waits for its `known_from`, also beyond that end."""
    n_rounds = int(panel.offsets.searchsorted(panel.offsets[-1]))
    truth, ids = panel.truth.set_index("round"), panel.ids.to_numpy()
    known_from = truth["known_from"].to_dict() if "known_from" in truth else {}
    rehearsed = rehearse(panel, strategy, budget, seed, n_rounds)
    for position, (judged, turn) in enumerate(zip(rehearsed, turns(panel))):
        asked, values = turn.available, turn.values
        round, names = as_round(panel.rounds[position]), ids[asked].tolist()
        available, query = ids[panel.round_reports(position)[0]].tolist(), plain(panel.queries[position])
        yield {"call": "ask", "round": round, "available": available, "query": query, "asked": names}
        yield {"call": "tell", "round": round, "reports": dict(zip(names, values.tolist())), "judged": plain(judged)}
        if (value := plain(panel.truths[position])) is not None:
            yield {"call": "reveal", "round": round, "truth": value, "known_from": plain(known_from.get(round))}
