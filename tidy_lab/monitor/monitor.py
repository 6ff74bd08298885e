"""A strategy at work on live sources."""

import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from tidy_lab.checks import check_budget, check_count
from tidy_lab.loop.intervals import Estimate
from tidy_lab.monitor import files, tables
from tidy_lab.monitor.history import history_entries
from tidy_lab.monitor.journal import Journal
from tidy_lab.monitor.labels import Entry, Question, plain, zone_of
from tidy_lab.monitor.roster import source_rows
from tidy_lab.monitor.store import Store
from tidy_lab.monitor.validation import as_number, check_affordable, check_kind, check_order, checked_reports
from tidy_lab.panels.panel import Panel
from tidy_lab.strategies import built_in
from tidy_lab.strategies.protocol import Context, Strategy
from tidy_lab.summary import summary_html

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Monitor:
    """A strategy at work on live sources.

    Each round, `ask` whom to query and `tell` what they said. `reveal` the truth whenever it comes. The estimates are
    those that `replay` would give. A call that raises an error changes nothing.

    Parameters
    ----------
    sources : list, DataFrame or path
        The sources' ids, or a sources table or its file. The feature columns are fixed from now on.
    strategy : Strategy, optional
        By default, `Adaptive()`.
    budget : float
        What may be spent on one question. `math.inf` asks everyone.
    seed : int
        The seed of every random choice.
    history : Panel, optional
        Learnt from first, as a warm-up is. Its sources that are not in `sources` count as removed.

    Examples
    --------
    >>> monitor = tl.Monitor(["north", "south"], tl.RBS(), budget=2)
    >>> monitor.ask("2024-03-01")
    ['north', 'south']
    >>> monitor.tell("2024-03-01", {"north": 20.0, "south": 21.0}).value
    20.5
    >>> monitor.reveal("2024-03-01", 20.25)
    >>> monitor.rounds
           round  estimate  low  high  truth  error
    0 2024-03-01      20.5  NaN   NaN  20.25   0.25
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
        if not isinstance(history, Panel | None):
            raise TypeError(f"history must be a Panel, from tl.read_panel, not a {type(history).__name__}.")
        check_count("seed", seed, low=0)
        strategy = built_in("Adaptive")() if strategy is None else strategy
        features, rows = source_rows(sources)
        past_features, past_rows = ([], []) if history is None else source_rows(history.sources)
        store = Store()
        store.set(budget=_as_stored(budget), seed=seed, features=list(dict.fromkeys(features + past_features)))
        self._start(store, strategy)
        if history is not None:
            self._add_sources([{"source": row["source"]} for row in rows] + past_rows)
            for entry in history_entries(history, strategy, budget, seed):
                self._journal.record(entry)
            self.remove_sources({str(row["source"]) for row in past_rows} - {str(row["source"]) for row in rows})
        self._add_sources(rows)
        check_affordable(budget, self._journal.state)

    def ask(
        self, round: Any, *, item: Any = None, available: Iterable[Any] | None = None, query: Any = None
    ) -> list[Any]:
        """The ids of the sources to query. Until the round is told, asking again gives the same ones.

        Parameters
        ----------
        round : number, date or ISO text
            Rounds are asked in order. A time is one round, whichever zone names it.
        item : str, optional
            Which of the round's questions this is. Give it always or never.
        available : list, optional
            The ids of those who could answer. By default, all who have not left.
        query : str, optional
            The type of question.

        Examples
        --------
        >>> tl.Monitor(["a", "b", "c"], tl.RBS(), budget=2).ask(1, item="Leeds", available=["a", "c"])
        ['a', 'c']
        """
        question, calls = self._find(round, item)
        roster = self._journal.state.roster
        names = None if available is None else roster.names_of(available, refuse_removed=True)
        entry = question.entry("ask", zone=zone_of(round), available=names, query=plain(query))
        if "tell" in calls:
            raise ValueError(f"Round {question} has been told already. Ask for a later round.")
        if "ask" not in calls:
            check_order(question, self._journal.state)
            self._journal.record(entry)
        elif any(calls["ask"][key] != entry[key] for key in ("available", "query")):
            raise ValueError(f"Round {question} was asked already, with other sources or another query. Tell it next.")
        return [roster.rows[name]["source"] for name in calls.get("ask", entry)["asked"]]

    def tell(self, round: Any, reports: Mapping[Any, Any] | pd.Series, *, item: Any = None) -> Estimate:
        """The estimate and its interval, from the answers to `ask`. Once given, it never changes.

        Parameters
        ----------
        round, item
            As they were asked. Later rounds may have been asked since.
        reports : dict or Series
            A value by source. Leave out a silent source, or give it None or NaN. Every finite number is a reading.

        Examples
        --------
        >>> monitor = tl.Monitor(["a", "b"], tl.RBS(), budget=2)
        >>> asked = monitor.ask(1)
        >>> monitor.tell(1, {"a": 3.0, "b": None}).value
        3.0
        """
        question, calls = self._find(round, item)
        if "tell" in calls:
            raise ValueError(f"Round {question} has been told already, and an estimate once given never changes.")
        if "ask" not in calls:
            raise ValueError(f"Round {question} has not been asked. Call ask before tell.")
        values = checked_reports(question, reports, calls["ask"]["asked"], self._journal.state)
        entry = question.entry("tell", reports=values)
        self._journal.record(entry)
        return tables.estimate_of(entry)

    def reveal(self, round: Any, truth: float | None, *, item: Any = None) -> None:
        """Give the truth of a round that has been told: at once, late, or in any order.

        Parameters
        ----------
        round, item
            As they were told. With items, truths are learnt when the next round starts.
        truth : float or None
            Another value corrects the first, and None withdraws it. Later estimates are as if there was no mistake.

        Examples
        --------
        >>> monitor = tl.Monitor(["a"], tl.RBS(), budget=1)
        >>> estimate = monitor.tell(1, dict.fromkeys(monitor.ask(1), 3.0))
        >>> monitor.reveal(1, 35.0)
        >>> monitor.reveal(1, 3.5)
        >>> monitor.rounds["error"].tolist()
        [0.5]
        """
        question, calls = self._find(round, item)
        if "tell" not in calls:
            raise ValueError(f"Round {question} has not been told. Call ask and tell before reveal.")
        earlier = calls.get("reveal")
        if truth is None:
            if earlier:
                self._journal.amend(erase=[earlier])
            return
        entry = question.entry("reveal", truth=as_number(truth, f"The truth of round {question}"))
        if earlier is None:
            self._journal.record(entry)
        elif "known_from" in earlier and self._journal.state.holds_back(question):  # the history's, and known now
            self._journal.amend(erase=[earlier], write=[entry])
        elif earlier["truth"] != entry["truth"]:
            self._journal.amend(write=[earlier | entry])

    def cancel(self, round: Any, *, item: Any = None, told: bool = False) -> None:
        """Take back an `ask`, as if it had never been made.

        Parameters
        ----------
        round, item
            As they were asked.
        told : bool
            Take it back even if it has been told, and erase its reports, estimate and truth. For a wrong clock.

        Examples
        --------
        >>> monitor = tl.Monitor(["a"], tl.RBS(), budget=1)
        >>> asked = monitor.ask("2042-03-02")
        >>> monitor.cancel("2042-03-02")
        >>> monitor.ask("2024-03-02")
        ['a']
        """
        question, calls = self._find(round, item)
        if not calls:
            raise ValueError(f"Round {question} has not been asked, so there is nothing to cancel.")
        if "tell" in calls and not told:
            raise ValueError(f"Round {question} has been told already. To erase it and its reports, pass told=True.")
        self._journal.amend(erase=calls.values())

    def update_sources(self, table: Any) -> None:
        """Add sources, bring them back, or change their features and costs.

        Parameters
        ----------
        table : list, DataFrame or path
            Ids, or rows of a sources table. Columns that are not given keep their values.

        Examples
        --------
        >>> monitor = tl.Monitor(["a"], tl.RBS(), budget=2)
        >>> monitor.update_sources(["b"])
        >>> monitor.ask(1)
        ['a', 'b']
        """
        self._add_sources(source_rows(table, self._journal.state.roster.categories)[1])

    def remove_sources(self, ids: Iterable[Any]) -> None:
        """Never ask these sources again, unless `update_sources` brings them back.

        Parameters
        ----------
        ids : list
            The sources to remove.

        Examples
        --------
        >>> monitor = tl.Monitor(["a", "b"], tl.RBS(), budget=2)
        >>> monitor.remove_sources(["a"])
        >>> monitor.ask(1)
        ['b']
        """
        self._journal.record({"call": "remove_sources", "sources": self._journal.state.roster.names_of(ids)})

    @property
    def budget(self) -> float:
        """What may be spent on one question. Setting it takes effect from the next round, and is saved."""
        return self._journal.state.budget

    @budget.setter
    def budget(self, budget: float) -> None:
        if (_as_stored(budget) or math.inf) != self.budget:
            check_affordable(budget, self._journal.state)
            self._journal.record({"call": "budget", "budget": _as_stored(budget)})

    @property
    def strategy(self) -> Strategy:
        """The copy of the strategy that is at work, with all that it has learnt."""
        return self._journal.state.loop.strategy

    def context(self, round: Any, *, item: Any = None) -> Context:
        """What the strategy was given for a question.

        Parameters
        ----------
        round, item
            A question that has been asked and not yet told.

        Examples
        --------
        >>> monitor = tl.Monitor(["a", "b"], tl.RBS(), budget=1)
        >>> asked = monitor.ask(1)
        >>> monitor.context(1).available.tolist()
        [0, 1]
        """
        question, calls = self._find(round, item)
        if calls.keys() != {"ask"}:
            raise ValueError(f"Round {question} is not open. Call context between ask and tell.")
        return self._journal.context(question)

    @property
    def rounds(self) -> pd.DataFrame:
        """One row per question told: the estimate and interval as they were given, the truth so far, and the error."""
        return tables.rounds_table(self._store, self._journal.state)

    @property
    def queries(self) -> pd.DataFrame:
        """One row per source asked in a question that was told, with its value: NaN if it was silent."""
        return tables.told_by_source(self._store, self._journal.state, "reports", "value").astype({"value": float})

    def health(self) -> pd.DataFrame:
        """One row per source that has not left (and item): its `state`, `since` which round, and `why`.

        The state is "sound", "stuck", "silent" or "drifting". A source is judged only when it is asked.

        Examples
        --------
        >>> monitor = tl.Monitor(["a", "b"], tl.RBS(), budget=2)
        >>> for round in range(5):
        ...     asked = monitor.ask(round)
        ...     estimate = monitor.tell(round, {"a": 20.0 + round})
        >>> monitor.health()["state"].tolist()
        ['sound', 'silent']
        """
        return tables.health_table(self._journal.state)

    def plot(self, *, item: Any = None, last: int | None = None) -> "Figure":
        """The estimates, intervals and truths over time, above the faults that `health` gave in each round.

        Parameters
        ----------
        item : str, optional
            The item to show. By default, the first.
        last : int, optional
            How many of the latest rounds to show. By default, all.

        Examples
        --------
        >>> monitor = tl.Monitor(["a"], tl.RBS(), budget=1)
        >>> estimate = monitor.tell(1, dict.fromkeys(monitor.ask(1), 3.0))
        >>> monitor.plot().savefig("monitor.png")
        """
        from tidy_lab.monitor.plotting import plot_monitor  # a scheduled tick need not wait for Matplotlib

        faults = tables.told_by_source(self._store, self._journal.state, "faults", "state")
        return plot_monitor(self.rounds, faults, item, last)

    def save(self, path: str | Path, overwrite: bool = False) -> None:
        """Write the whole monitor to a file. If this is interrupted, the previous file stays whole.

        Parameters
        ----------
        path : str or Path
            A new file, or one that this monitor came from or was saved to, and that has not changed since.
        overwrite : bool
            Replace any file at `path`, and lose what it holds.

        Examples
        --------
        >>> tl.Monitor(["a", "b"], tl.RBS(), budget=1).save("saved.db")
        """
        path = Path(path).resolve()
        self._journal.take_snapshot()
        if path == self._store.path:  # opened, so every call is in it already
            return
        with files.locked(path):
            if not overwrite:
                files.check_replaceable(path, self._revisions.get(path))
            files.write(self._store, path)
        self._revisions[path] = self._store.setting("revision")

    @classmethod
    def load(cls, path: str | Path, strategy: Strategy | None = None) -> Self:
        """A copy of a saved monitor. It leaves the file alone until `save`, and does not wait for `open`.

        Parameters
        ----------
        path : str or Path
            A file written by `save`, in this release or an earlier one.
        strategy : Strategy, optional
            Takes the place of the saved one. A class of your own is not stored, so pass a new instance of it.

        Examples
        --------
        >>> tl.Monitor(["a", "b"], tl.RBS(), budget=1).save("loaded.db")
        >>> tl.Monitor.load("loaded.db")
        Monitor(RBS(), budget 1, 0 rounds told)
        """
        path = Path(path).resolve()
        store = files.read(path).copy()
        revision = store.setting("revision")
        monitor = cls.__new__(cls)._start(store, strategy)
        monitor._revisions[path] = revision
        return monitor

    @classmethod
    @contextmanager
    def open(cls, path: str | Path, strategy: Strategy | None = None) -> Iterator[Self]:
        """Work on a saved monitor in its file, in a `with` block. Other processes wait their turn.

        Each call is in the file when it returns, even if the block then fails. With a built-in strategy, the cost does
        not grow with the monitor's age. After the block, the monitor can be read but not changed.

        Parameters
        ----------
        path, strategy
            As for `load`.

        Examples
        --------
        >>> tl.Monitor(["a", "b"], tl.RBS(), budget=1).save("opened.db")
        >>> with tl.Monitor.open("opened.db") as monitor:
        ...     monitor.budget = 2
        >>> tl.Monitor.load("opened.db").budget
        2.0
        """
        path = Path(path).resolve()
        with files.locked(path):
            store = files.read(path)
            if store.path is None:  # format 1
                files.write(cls.__new__(cls)._start(store, strategy)._store, path)
                store = files.read(path)
            with closing(store):
                monitor = cls.__new__(cls)._start(store, strategy)
                try:
                    yield monitor
                finally:
                    monitor._journal.take_snapshot()

    def __repr__(self) -> str:
        n_told = tables.count_told(self._store)
        return f"Monitor({self._journal.strategy!r}, budget {self.budget:g}, {n_told:,} rounds told)"

    def _repr_html_(self) -> str:
        return summary_html(
            f"Monitor of {self._journal.strategy!r}", tables.summary_facts(self._store, self._journal.state)
        )

    def _start(self, store: Store, strategy: Strategy | None) -> Self:
        self._store = store
        self._journal = Journal(store, strategy)
        self._revisions: dict[Path, str] = {}  # of each file, when this monitor last read or wrote it
        return self

    def _add_sources(self, rows: list[dict[str, Any]]) -> None:
        state = self._journal.state
        state.roster.check_rows(rows, state.round)
        self._journal.record({"call": "update_sources", "rows": rows})

    def _find(self, round: Any, item: Any) -> tuple[Question, dict[str, Entry]]:
        """The question, and its entries so far by call."""
        question = Question.of(round, item)
        check_kind(question, self._journal.state)
        return question, self._store.about(question)


def _as_stored(budget: float) -> float | None:
    """JSON has no infinity."""
    check_budget(budget)
    return None if budget == math.inf else float(budget)
