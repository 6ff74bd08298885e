"""Keeps a monitor's state in step with its log, so that a call is either wholly in both or in neither."""

import copy
import json
import math
from collections.abc import Callable, Collection
from typing import Any

from tidy_lab.loop.loop import Loop, check_strategy
from tidy_lab.monitor.cache import Cache, LostCacheError
from tidy_lab.monitor.labels import Entry, Question, plain
from tidy_lab.monitor.snapshots import CODE_VERSION
from tidy_lab.monitor.state import Shelf, State
from tidy_lab.monitor.store import Store
from tidy_lab.strategies import BUILT_IN, built_in
from tidy_lab.strategies.combine import Combine
from tidy_lab.strategies.protocol import Context, Strategy

SNAPSHOT_EVERY = 20  # rounds


class Journal:
    """A built-in strategy goes on from the latest snapshot. A user's own class replays the whole log."""

    def __init__(self, store: Store, strategy: Strategy | None):
        self.store = store
        saved = store.setting("strategy")
        if strategy is None and saved["parameters"] is None:
            raise ValueError(
                f"{store.name} was saved with a strategy of your own. Pass it, as in strategy={saved['name']}(...)."
            )
        self.strategy = _strategy_of(saved) if strategy is None else copy.deepcopy(strategy)
        check_strategy(self.strategy)
        recipe = json.loads(json.dumps(_recipe_of(self.strategy), default=plain))
        self._is_built_in = recipe["parameters"] is not None
        self._state: State | None = None
        with store.connection:
            if recipe != saved:
                store.set(strategy=recipe)
                store.mark_changed()
            self._cache = Cache(store, made_by=f"{CODE_VERSION} {json.dumps(recipe)}")
        self._carry_out(self._catch_up)

    @property
    def state(self) -> State:
        return self._state or self._carry_out(self._catch_up)

    def context(self, question: Question) -> Context:
        return self.state.context(question, self._shelf)

    def record(self, entry: Entry) -> None:
        """Carry out a new entry, and append it with its outcome."""
        self._carry_out(lambda: self._apply(entry, self._catch_up()))

    def amend(self, *, erase: Collection[Entry] = (), write: Collection[Entry] = ()) -> None:
        """Change the past, and go on as if it had always been so."""

        def rewrite() -> None:
            for entry in erase:
                self.store.erase(entry)
                self._cache.drop_from(entry["id"])
            for entry in write:
                self._cache.drop_from(self.store.write(entry))
            self._state = None
            self._catch_up()

        self._carry_out(rewrite)

    def take_snapshot(self) -> None:
        state = self.state
        if self._is_built_in and not self.store.is_closed:
            self._carry_out(lambda: self._cache.add(self._applied, state))

    def _carry_out(self, step: Callable[[], Any], *, may_retry: bool = True) -> Any:
        """In one transaction. If the cache fails it, it starts again from the log alone."""
        if self.store.is_closed:
            raise ValueError(f"{self.store.name} is closed. Make this call under `with Monitor.open(path)`.")
        try:
            with self.store.connection:
                return step()
        except BaseException as error:
            self._state = None  # a strategy may have failed halfway
            if not (may_retry and isinstance(error, LostCacheError)):
                raise
        with self.store.connection:
            self._cache.clear()
        return self._carry_out(step, may_retry=False)

    def _catch_up(self) -> State:
        if self._state is None:
            store = self.store
            self._shelf: Shelf = self._cache if self._is_built_in else {}
            self._applied, state = self._cache.latest()
            if state is None:
                loop = Loop(self.strategy, store.setting("budget") or math.inf, store.setting("seed"))
                state = State(loop, store.setting("features"))
            for entry in store.entries("id > ?", self._applied):
                self._apply(entry, state)
            self._state = state
        return self._state

    def _apply(self, entry: Entry, state: State) -> None:
        index = state.index
        state.apply(entry, self._shelf)
        self._applied = entry.get("id") or self.store.write(entry)
        if self._is_built_in and state.index > index and state.index % SNAPSHOT_EVERY == SNAPSHOT_EVERY - 1:
            self._cache.add(self._applied, state)


def _recipe_of(strategy: Strategy) -> dict[str, Any]:
    """A strategy's name and parameters. The parameters are None if it is, or holds, a class of the user's own."""
    name = type(strategy).__name__
    if type(strategy) is not Combine and (name not in BUILT_IN or type(strategy) is not built_in(name)):
        return {"name": name, "parameters": None}
    parameters = strategy.parameters()
    parts = {key: _recipe_of(part) for key, part in parameters.items() if isinstance(part, Strategy)}
    is_plain = all(part["parameters"] is not None for part in parts.values())
    return {"name": name, "parameters": parameters | parts if is_plain else None}


def _strategy_of(recipe: dict[str, Any]) -> Strategy:
    kind = Combine if recipe["name"] == "Combine" else built_in(recipe["name"])
    parameters = recipe["parameters"]
    return kind(**parameters | {key: _strategy_of(part) for key, part in parameters.items() if isinstance(part, dict)})
