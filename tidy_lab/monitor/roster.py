"""A monitor's sources: who is listed, who has left, and the number by which the loop knows each."""

import heapq
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tidy_lab.framework.arrays import Ints, grown
from tidy_lab.framework.features import Features
from tidy_lab.loop.loop import Population
from tidy_lab.monitor.labels import Round, as_round, check_comparable, plain
from tidy_lab.panels.panel import NOT_FEATURES
from tidy_lab.panels.reading import read_sources

Row = dict[str, Any]


def source_rows(sources: Any, categories: Sequence[str] = ()) -> tuple[list[str], list[Row]]:
    """The feature names and plain rows of a sources table, a file, or a list of ids. Whole-number ids stay numbers."""
    if not isinstance(sources, pd.DataFrame | str | Path):
        sources = pd.DataFrame({"source": list(sources)})
    table = (
        sources
        if isinstance(sources, pd.DataFrame) and not len(sources)
        else read_sources(sources, categories=categories)
    )
    rows = [{str(name): plain(value) for name, value in row.items()} for row in table.to_dict("records")]
    if isinstance(sources, pd.DataFrame) and "source" in sources and sources["source"].dtype.kind in "iu":
        rows = [row | {"source": int(row["source"])} for row in rows]
    return [str(name) for name in table.columns if name not in NOT_FEATURES], rows


class Roster:
    """As in a panel, a source is numbered in the first round in which it is available, and ties go by id."""

    def __init__(self, feature_names: list[str]):
        self.feature_names = tuple(feature_names)
        self.rows: dict[str, Row] = {}
        self.numbers: dict[str, int] = {}
        self._staying: set[str] = set()
        self._removed: set[str] = set()
        self._latest_round: list[Round] = []
        self._departures: list[tuple[Round, str]] = []
        self._present: set[str] = set()
        self._present_numbers: Ints = np.empty(0, dtype=np.int64)
        self._changed: set[str] = set()
        self._examples: dict[str, Any] = {}
        self._codes: dict[str, int] = {}
        self._values, self._costs = np.empty((0, len(feature_names))), np.empty(0)
        self.ids = np.empty(0, dtype=object)

    def names_of(self, ids: Iterable[Any], *, refuse_removed: bool = False) -> list[str]:
        """The sources' ids as text, after checking that each is listed."""
        names = [ids] if isinstance(ids, str) else list(dict.fromkeys(map(str, ids)))
        for name in names:
            if name not in self.rows or (refuse_removed and name in self._removed):
                state = "was removed" if name in self.rows else "is unknown"
                raise ValueError(f"Source {name!r} {state}. Add it with update_sources first.")
        return names

    @property
    def categories(self) -> list[str]:
        """The features that hold text, even where a few new rows of it look like numbers."""
        return [name for name, example in self._examples.items() if isinstance(example, str)]

    def check_rounds(self, rounds: list[Round]) -> None:
        check_comparable([*self._latest_round, *(left for left, _ in self._departures[:1]), *rounds])

    def check_rows(self, rows: list[Row]) -> None:
        self.check_rounds([as_round(row["left"]) for row in rows if row.get("left") is not None])
        for row in rows:
            for name, value in row.items():
                if name not in self.feature_names and name not in NOT_FEATURES:
                    raise ValueError(
                        f"This monitor has no feature {name!r}. Its features were fixed when it was made: "
                        f"{', '.join(self.feature_names) or 'none'}. Drop or rename the column."
                    )
                if isinstance(value, str) and name in self._examples and not self._is_category(name):
                    raise ValueError(f"Feature {name!r} holds numbers, but source {row['source']!r} has {value!r}.")

    def update(self, rows: list[Row]) -> None:
        """Add sources, bring them back, or change them. A column that is not given keeps its values."""
        for row in rows:
            name = str(row["source"])
            before = self.rows.get(name, {})
            returning = {"left": None} if name not in self._staying else {}
            self.rows[name] = after = before | returning | row | {"source": before.get("source", row["source"])}
            self._staying.add(name)
            self._removed.discard(name)
            if row.get("left") is not None:
                heapq.heappush(self._departures, (as_round(row["left"]), name))
            for feature in self.feature_names:
                if after.get(feature) is not None:
                    self._examples.setdefault(feature, after[feature])
                if name in self._present and after.get(feature) != before.get(feature):
                    self._changed.add(name)
            if name in self.numbers:
                self._store(name)

    def remove(self, names: list[str]) -> None:
        self._removed.update(names)
        self._let_go(names)

    def begin(self, round: Round, available: list[str] | None) -> tuple[Ints, Population]:
        """Move on to a round. `available` is None for everyone who has not left."""
        self._latest_round = [round]
        while self._departures and self._departures[0][0] <= round:
            left, name = heapq.heappop(self._departures)
            if self.rows[name]["left"] is not None and as_round(self.rows[name]["left"]) == left:
                self._let_go([name])
        offered = self._staying if available is None else set(available)
        newcomers = sorted(offered - self._present)
        for name in newcomers:
            if name not in self.numbers:
                self.numbers[name] = len(self.numbers)
                self._store(name)
        if joining := self._staying.intersection(newcomers):
            self._present |= joining
            self._present_numbers = np.union1d(self._present_numbers, self.numbers_of(joining))
        arrivals, self._changed = self.numbers_of(self._changed.union(newcomers)), set()
        known = len(self.numbers)
        categorical = np.array([self._is_category(name) for name in self.feature_names], dtype=bool)
        features = Features(self._values[:known], categorical, self.feature_names)
        population = Population(self._present_numbers, arrivals, features, self._costs[:known], self.ids[:known])
        return self._present_numbers if available is None else self.numbers_of(offered & self._staying), population

    def numbers_of(self, names: Iterable[str]) -> Ints:
        return np.array(sorted(map(self.numbers.__getitem__, names)), dtype=np.int64)

    def _let_go(self, names: list[str]) -> None:
        leaving = self._present.intersection(names)
        self._staying.difference_update(names)
        self._present -= leaving
        self._present_numbers = np.delete(
            self._present_numbers, self._present_numbers.searchsorted(self.numbers_of(leaving))
        )

    def _store(self, name: str) -> None:
        number, row = self.numbers[name], self.rows[name]
        self._values, self._costs, self.ids = (grown(a, number + 1) for a in (self._values, self._costs, self.ids))
        self._values[number] = [self._encode(feature, row.get(feature)) for feature in self.feature_names]
        self._costs[number], self.ids[number] = row.get("query_cost") or 1, row["source"]

    def _encode(self, feature: str, value: Any) -> float:
        if value is None:
            return np.nan
        return self._codes.setdefault(str(value), len(self._codes)) if self._is_category(feature) else value

    def _is_category(self, feature: str) -> bool:
        return isinstance(self._examples.get(feature), str | bool)
