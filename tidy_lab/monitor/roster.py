"""A monitor's sources: who is listed, who has left, and the number by which the loop knows each."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tidy_lab.framework.arrays import Ints
from tidy_lab.framework.features import Features
from tidy_lab.loop.loop import Population
from tidy_lab.monitor.labels import Label, check_comparable, label_of, plain
from tidy_lab.panels.panel import NOT_FEATURES

Row = dict[str, Any]


def source_rows(sources: Any, categories: Sequence[str] = ()) -> tuple[list[str], list[Row]]:
    """The feature names and plain rows of a sources table, a file, or a list of ids. Whole-number ids stay numbers."""
    from tidy_lab.panels.reading import read_sources  # a scheduled tick need not wait for the reader

    if not isinstance(sources, pd.DataFrame | str | Path):
        sources = pd.DataFrame({"source": list(sources)})
    is_table = isinstance(sources, pd.DataFrame)
    table = sources if is_table and not len(sources) else read_sources(sources, categories=categories)
    rows = [{str(name): plain(value) for name, value in row.items()} for row in table.to_dict("records")]
    if is_table and "source" in sources and sources["source"].dtype.kind in "iu":
        rows = [row | {"source": int(row["source"])} for row in rows]
    return [str(name) for name in table.columns if name not in NOT_FEATURES], rows


class Roster:
    """As in a panel, a source is numbered when it is first available, and ties go by id. Its name is its id as text."""

    def __init__(self, feature_names: list[str]):
        self.rows: dict[str, Row] = {}
        self.numbers: dict[str, int] = {}
        self.staying: set[str] = set()
        self.features = Features(
            np.empty((0, len(feature_names))), np.zeros(len(feature_names), bool), (*feature_names,)
        )
        self.costs = np.empty(0)
        self.ids = np.empty(0, dtype=object)
        self._removed: set[str] = set()
        self._departures: dict[str, Label] = {}
        self._settled: set[str] = set()  # those whom the strategy knows as they are now
        self._is_category: dict[str, bool] = {}  # for each feature that has had a value
        self._codes: dict[str, int] = {}

    @property
    def categories(self) -> list[str]:
        """The features that hold text, even where a few new rows of it look like numbers."""
        return [name for name, is_category in self._is_category.items() if is_category]

    def names_of(self, ids: Iterable[Any], *, refuse_removed: bool = False) -> list[str]:
        """The sources' names, after checking that each is listed."""
        names = [ids] if isinstance(ids, str) else sorted(set(map(str, ids)))
        for name in names:
            if name not in self.rows or (refuse_removed and name in self._removed):
                state = "was removed" if name in self.rows else "is unknown"
                raise ValueError(f"Source {name!r} {state}. Add it with update_sources first.")
        return names

    def numbers_of(self, names: Iterable[str]) -> Ints:
        return np.array(sorted(map(self.numbers.__getitem__, names)), dtype=np.int64)

    def check_rounds(self, *rounds: Label) -> None:
        some_departure = next(iter(self._departures.values()), None)
        check_comparable([round for round in (some_departure, *rounds) if round is not None])

    def check_rows(self, rows: list[Row], latest_round: Label) -> None:
        self.check_rounds(latest_round, *(label_of(row["left"]) for row in rows if row.get("left") is not None))
        for row in rows:
            for name, value in row.items():
                if name not in self.features.names and name not in NOT_FEATURES:
                    raise ValueError(
                        f"This monitor has no feature {name!r}. Its features were fixed when it was made: "
                        f"{', '.join(self.features.names) or 'none'}. Drop or rename the column."
                    )
                if isinstance(value, str) and not self._is_category.get(name, True):
                    raise ValueError(f"Feature {name!r} holds numbers, but source {row['source']!r} has {value!r}.")

    def update(self, rows: list[Row]) -> None:
        """Add sources, bring them back, or change them. A column that is not given keeps its values."""
        for row in rows:
            name = str(row["source"])
            before = self.rows.get(name, {})
            self.rows[name] = before | row | {"source": before.get("source", row["source"])}
            self.staying.add(name)
            self._removed.discard(name)
            if "left" in row:
                self._departures.pop(name, None)
            if row.get("left") is not None:
                self._departures[name] = label_of(row["left"])
            for feature in row.keys() & self.features.names:
                if row[feature] is not None:
                    self._is_category.setdefault(feature, isinstance(row[feature], str | bool))
                if row[feature] != before.get(feature):
                    self._settled.discard(name)
        self._store([name for row in rows if (name := str(row["source"])) in self.numbers])

    def remove(self, names: list[str]) -> None:
        self._removed.update(names)
        self._let_go(names)

    def let_go_by(self, round: Label) -> None:
        self._let_go([name for name, left in self._departures.items() if left <= round])

    def offer(self, available: list[str] | None) -> tuple[Ints, Population]:
        """Who may be asked a question, and the population by then. `available` is None for all who have not left."""
        offered = self.staying if available is None else set(available)
        if newcomers := sorted(offered.difference(self.numbers)):
            self.numbers.update((name, number) for number, name in enumerate(newcomers, len(self.numbers)))
            self._store(newcomers)
        present = self.staying.intersection(self.numbers)
        arrivals = self.numbers_of((present - self._settled).union(newcomers))
        self._settled = present
        population = Population(self.numbers_of(present), arrivals, self.features, self.costs, self.ids)
        return self.numbers_of(offered & self.staying), population

    def _let_go(self, names: list[str]) -> None:
        for name in names:
            self.staying.discard(name)
            self._settled.discard(name)
            self._departures.pop(name, None)

    def _store(self, names: list[str]) -> None:
        """Into new arrays, since a strategy may hold the old ones."""
        feature_names = self.features.names
        values = np.resize(self.features.values, (len(self.numbers), len(feature_names)))
        self.costs = np.resize(self.costs, len(self.numbers))
        self.ids = np.resize(self.ids, len(self.numbers))
        for name in names:
            number = self.numbers[name]
            row = self.rows[name]
            values[number] = [self._encode(feature, row.get(feature)) for feature in feature_names]
            self.costs[number] = row.get("query_cost") or 1
            self.ids[number] = row["source"]
        self.features = Features(values, np.isin(feature_names, self.categories), feature_names)

    def _encode(self, feature: str, value: Any) -> float:
        if value is None:
            return np.nan
        return self._codes.setdefault(str(value), len(self._codes)) if self._is_category[feature] else value
