"""A strategy at work on live sources."""

import copy
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

import pandas as pd

from tidy_lab.loop.intervals import Estimate
from tidy_lab.loop.loop import Loop
from tidy_lab.monitor.history import history_entries
from tidy_lab.monitor.labels import Round, as_number, as_round, is_missing, plain
from tidy_lab.monitor.roster import source_rows
from tidy_lab.monitor.state import Entry, State
from tidy_lab.monitor.storage import read_monitor, write_monitor
from tidy_lab.panels.panel import Panel
from tidy_lab.strategies import BUILT_IN, built_in
from tidy_lab.strategies.protocol import Context, Strategy


class Monitor:
    """Each round, `ask` whom to query and `tell` what they said. `reveal` the truth whenever it comes.

    `sources` is a sources table, its file, or a list of ids. The strategy is `Adaptive()` unless one is given.
    `history` is a Panel to learn from first. A call that raises an error changes nothing.
    """

    def __init__(
        self,
        sources: Any,
        strategy: Strategy | None = None,
        *,
        budget: float,
        seed: int = 0,
        history: Panel | None = None,
    ):
        strategy = built_in("Adaptive")() if strategy is None else strategy
        features, rows = source_rows(sources)
        log: list[Entry] = []
        if history is not None:
            if not isinstance(history, Panel):
                raise TypeError(f"history must be a Panel, from tl.read_panel, not a {type(history).__name__}.")
            earlier_features, earlier_rows = source_rows(history.sources)
            features = list(dict.fromkeys(features + earlier_features))
            log = [
                {"call": "update_sources", "rows": [{"source": row["source"]} for row in rows] + earlier_rows},
                *history_entries(history, strategy, budget, seed),
            ]
        self._start(strategy, budget, seed, features, log)
        self._state.roster.check_rows(rows)
        self._record({"call": "update_sources", "rows": rows})
        if history is not None:
            self.remove_sources(sorted(self._state.roster.rows.keys() - {str(row["source"]) for row in rows}))

    def ask(self, round: Any, *, available: Iterable[Any] | None = None, query: Any = None) -> list[Any]:
        """The ids of the sources to query, among `available` or else among all that have not left.

        Rounds must come in order. Until a round is told, asking again gives the same sources.
        """
        round, state = as_round(round), self._state
        names = None if available is None else sorted(state.roster.names_of(available, refuse_removed=True))
        entry = {"call": "ask", "round": round, "available": names, "query": plain(query)}
        if round in state.tells:
            raise ValueError(f"Round {round} has been told already. Ask for a later round.")
        if round not in state.asks:
            self._check_order(round)
            self._record(entry)
        elif any(state.asks[round][key] != entry[key] for key in ("available", "query")):
            raise ValueError(f"Round {round} was asked already, with other sources or another query. Tell it next.")
        return [state.roster.rows[name]["source"] for name in state.asks[round]["asked"]]

    def tell(self, round: Any, reports: Mapping[Any, Any] | pd.Series) -> Estimate:
        """The estimate from the answers, `{source: value}`. Leave out a silent source, or give it None or NaN."""
        round, state = as_round(round), self._state
        if round in state.tells:
            raise ValueError(f"Round {round} has been told already, and an estimate once given never changes.")
        if round not in state.open:
            raise ValueError(f"Round {round} has not been asked. Call ask before tell.")
        if not isinstance(reports, Mapping | pd.Series):
            raise TypeError(f"reports must be a dict of source and value, not a {type(reports).__name__}.")
        asked, values = state.asks[round]["asked"], {}
        unanswered = set(asked)
        for source, value in reports.items():
            if (name := str(source)) not in unanswered:
                fault = "has two values" if name in asked else "was not asked" if name in state.roster.rows else ""
                raise ValueError(f"Source {source!r} {fault or 'is unknown'} in round {round}. Asked were: {asked}.")
            unanswered.remove(name)
            if not is_missing(value):
                values[name] = as_number(value, f"The report of source {source!r} in round {round}")
        self._record({"call": "tell", "round": round, "reports": values})
        return state.waiting[round].estimate

    def reveal(self, round: Any, truth: float) -> None:
        """Give the truth of a round that has been told. A different truth for the same round corrects the first."""
        round, state = as_round(round), self._state
        if round not in state.tells:
            raise ValueError(f"Round {round} has not been told. Call ask and tell before reveal.")
        entry = {"call": "reveal", "round": round, "truth": as_number(truth, f"The truth of round {round}")}
        if state.truths.get(round, entry["truth"]) != entry["truth"]:
            self._replay([*self._log, entry])
        elif round in state.waiting:
            self._record(entry)

    def update_sources(self, table: Any) -> None:
        """Add sources, bring them back, or change their features and costs. Columns that are not given stay."""
        _, rows = source_rows(table, self._state.roster.categories)
        self._state.roster.check_rows(rows)
        self._record({"call": "update_sources", "rows": rows})

    def remove_sources(self, ids: Iterable[Any]) -> None:
        """Never ask these sources again, unless `update_sources` brings them back."""
        self._record({"call": "remove_sources", "sources": self._state.roster.names_of(ids)})

    @property
    def strategy(self) -> Strategy:
        """The copy of the strategy that is at work, with all that it has learnt."""
        return self._state.loop.strategy

    def context(self, round: Any) -> Context:
        """What the strategy was given in a round that has been asked and not yet told."""
        if as_round(round) not in self._state.open:
            raise ValueError(f"Round {round} is not open. Call context between ask and tell.")
        return self._state.open[as_round(round)]

    @property
    def rounds(self) -> pd.DataFrame:
        """One row per round told: the estimate and interval as they were given, the truth so far, and the error."""
        tells = sorted(self._state.tells.items())
        table = pd.DataFrame([entry for _, entry in tells], columns=["estimate", "half_width"], dtype=float)
        estimate, half_width = table["estimate"], table.pop("half_width")
        truth = pd.Series([self._state.truths.get(round) for round, _ in tells], dtype=float)
        table.insert(0, "round", [round for round, _ in tells])
        return table.assign(
            low=estimate - half_width, high=estimate + half_width, truth=truth, error=abs(estimate - truth)
        )

    def save(self, path: str | Path) -> None:
        """Write the log of calls. If this is interrupted, the previous file stays whole."""
        name, loop = type(self._recipe).__name__, self._state.loop
        is_built_in = name in BUILT_IN and built_in(name) is type(self._recipe)
        parameters = self._recipe.parameters() if is_built_in else None
        settings = {"strategy": name, "parameters": parameters, "budget": loop.budget, "seed": loop.seed}
        write_monitor(path, settings | {"features": self._features, "log": self._log})

    @classmethod
    def load(cls, path: str | Path, strategy: Strategy | None = None) -> Self:
        """Replay a saved log. A class of your own is not stored, so pass a new instance of it as `strategy`."""
        saved = read_monitor(path)
        if strategy is None:
            if saved["parameters"] is None:
                raise ValueError(
                    f"{path} was saved with a strategy of your own. "
                    f"Pass it: Monitor.load(path, strategy={saved['strategy']}(...))."
                )
            strategy = built_in(saved["strategy"])(**saved["parameters"])
        monitor = cls.__new__(cls)
        monitor._start(strategy, saved["budget"], saved["seed"], saved["features"], saved["log"])
        return monitor

    def __repr__(self) -> str:
        return f"Monitor({self._recipe!r}, budget {self._budget:g}, {len(self._state.tells)} rounds told)"

    def _start(self, strategy: Strategy, budget: float, seed: int, features: list[str], log: list[Entry]) -> None:
        self._recipe, self._budget, self._seed, self._features = copy.deepcopy(strategy), budget, seed, features
        self._replay(log)

    def _replay(self, log: list[Entry]) -> None:
        self._state = State(Loop(self._recipe, self._budget, self._seed), self._features, log)
        self._log = log

    def _record(self, entry: Entry) -> None:
        try:
            self._state.apply(entry)
        except BaseException:
            self._replay(self._log)  # a strategy may have failed halfway
            raise
        self._log.append(entry)

    def _check_order(self, round: Round) -> None:
        self._state.roster.check_rounds([round])
        if round < (last := next(reversed(self._state.asks), round)):
            raise ValueError(f"Round {round} comes before round {last}, which was asked. Ask rounds in order.")
