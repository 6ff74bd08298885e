"""Faults over time, as a table with a row for each spell."""

from typing import Any

import numpy as np
import pandas as pd

from tidy_lab.loop.bounds import Bounds
from tidy_lab.loop.health import Condition, Health
from tidy_lab.loop.playback import turns
from tidy_lab.panels.panel import Panel
from tidy_lab.strategies.protocol import Reports


class FaultLog:
    """Follows the health checks from question to question."""

    def __init__(self) -> None:
        self._ends: dict[tuple[int, Any, Condition], Any] = {}
        self._current: dict[Any, dict[int, Condition]] = {}

    def note(self, round: Any, item: Any, health: Health) -> None:
        before = self._current.get(item, {})
        now = health.of(item).faults
        if now != before:
            self._ends |= {(source, item, condition): round for source, condition in before.items() - now.items()}
            self._ends |= {(source, item, condition): None for source, condition in now.items() - before.items()}
            self._current[item] = now.copy()

    def table(self, panel: Panel) -> pd.DataFrame:
        """`source`, `item` if any, `state`, `since`, `until` (the first round after it, or empty) and `why`."""
        rows = [
            (panel.ids[source], item, condition.state, condition.since, until, condition.why)
            for (source, item, condition), until in self._ends.items()
        ]
        table = pd.DataFrame(rows, columns=["source", "item", "state", "since", "until", "why"])
        table = table.sort_values(["since", "source", "item"], ignore_index=True)
        return table if len(panel.items) else table.drop(columns="item")


def check_panel(panel: Panel) -> pd.DataFrame:
    """The faults that the checks find when everyone is asked. A source is expected once it has reported on an item."""
    health = Health()
    log = FaultLog()
    bounds = {item: Bounds() for item in [None, *panel.items]}
    expected = {item: np.zeros(len(panel.ids), dtype=bool) for item in bounds}
    for turn in turns(panel):
        reports = Reports(turn.available, turn.values)
        expected[turn.item][reports.sources] = False
        silent = np.flatnonzero(expected[turn.item] & (panel.left > turn.round_index))
        expected[turn.item][reports.sources] = True
        if len(reports):
            bounds[turn.item].see(*reports.values.tolist())
            checks = health.of(turn.item, len(panel.ids))
            consensus = checks.see(turn.round, reports, silent.tolist(), bounds[turn.item].is_yes_or_no)
            checks.accepts(reports, consensus, turn.truth)
            log.note(turn.round, turn.item, health)
    return log.table(panel)
