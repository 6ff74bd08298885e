"""The panel: who reported what in each round, what was true, and what is known about each source."""

from typing import Any

import numpy as np
import pandas as pd

from tidy_lab.framework.arrays import Floats, Ints
from tidy_lab.framework.features import Features

NOT_FEATURES = ["source", "query_cost", "left"]


class Panel:
    """Three clean tables, held as arrays. `read_panel` makes one from anything less tidy.

    Sources are numbered in the order of their first report, then by id, so no result depends on the order of rows
    or on a source that is still to come. The reports of the round at position `i` are the slice
    `offsets[i]:offsets[i + 1]` of `reporters` and `values`.
    """

    def __init__(self, reports: pd.DataFrame, truth: pd.DataFrame | None = None, sources: pd.DataFrame | None = None):
        round_codes, rounds = pd.factorize(reports["round"])
        self.rounds: pd.Index = rounds if truth is None else rounds.union(pd.Index(truth["round"]), sort=False)
        self.rounds = self.rounds.sort_values()
        self._index_reports(self.rounds.get_indexer(rounds)[round_codes], reports)
        self._index_truth(pd.DataFrame({"round": self.rounds[:0], "truth": np.empty(0)}) if truth is None else truth)
        self._index_sources(pd.DataFrame({"source": self.ids}) if sources is None else sources)

    @property
    def reports(self) -> pd.DataFrame:
        """A copy of the table `round`, `source`, `value`, sorted by round and source."""
        positions = np.repeat(np.arange(len(self.rounds)), np.diff(self.offsets))
        order = np.argsort(positions * len(self.ids) + self.ids.argsort().argsort()[self.reporters], kind="stable")
        return pd.DataFrame(
            {"round": self.rounds[positions], "source": self.ids[self.reporters[order]], "value": self.values[order]}
        )

    @property
    def truth(self) -> pd.DataFrame:
        """A copy of the table `round`, `truth` and, if given, `known_from` and `query`."""
        return self._truth.copy()

    @property
    def sources(self) -> pd.DataFrame:
        """A copy of the table `source`, the features and, if given, `query_cost` and `left`."""
        return self._sources.copy()

    def round_reports(self, position: int) -> tuple[Ints, Floats]:
        """The numbers of the sources that reported in one round, ascending, and their values."""
        span = slice(self.offsets[position], self.offsets[position + 1])
        return self.reporters[span], self.values[span]

    def __repr__(self) -> str:
        return (
            f"Panel({len(self.ids):,} sources, {len(self.rounds):,} rounds, {len(self.values):,} reports, "
            f"{np.isfinite(self.truths).sum():,} truths, features {list(self.features.names)})"
        )

    def _index_reports(self, positions: Ints, reports: pd.DataFrame) -> None:
        codes, ids = pd.factorize(reports["source"])
        ids = pd.Index(ids.astype(str))
        first = np.full(len(ids), len(self.rounds))
        np.minimum.at(first, codes, positions)
        by_id = ids.argsort()
        by_arrival = by_id[np.argsort(first[by_id], kind="stable")]
        numbers = by_arrival.argsort()[codes]
        order = np.argsort(positions * len(ids) + numbers, kind="stable")
        self.ids: pd.Index = ids[by_arrival]
        self.joined: Ints = first[by_arrival]
        self.reporters: Ints = numbers[order]
        self.values: Floats = reports["value"].to_numpy(dtype=float)[order]
        self.offsets: Ints = np.append(0, np.bincount(positions, minlength=len(self.rounds)).cumsum())

    def _index_truth(self, truth: pd.DataFrame) -> None:
        self._truth = truth.sort_values("round", ignore_index=True)
        by_round = self._truth.set_index("round").reindex(self.rounds)
        following = np.arange(1, len(self.rounds) + 1)
        self.truths: Floats = by_round["truth"].to_numpy(dtype=float, na_value=np.nan)
        self.known_from: Ints = np.maximum(self._positions(by_round, "known_from", default=0), following)
        queries = by_round["query"] if "query" in by_round else [None] * len(self.rounds)
        self.queries: list[Any] = [None if pd.isna(query) else query for query in queries]

    def _index_sources(self, sources: pd.DataFrame) -> None:
        listed = sources.astype({"source": str}).set_index("source")
        listed = listed.reindex(listed.index.union(self.ids, sort=False)).rename_axis("source")
        self._sources = listed.sort_index().reset_index()
        by_number = listed.reindex(self.ids)
        self.features: Features = Features.from_table(by_number.drop(columns=NOT_FEATURES, errors="ignore"))
        costs = by_number["query_cost"].fillna(1) if "query_cost" in by_number else np.ones(len(self.ids))
        self.costs: Floats = np.asarray(costs, dtype=float)
        self.left: Ints = self._positions(by_number, "left", default=len(self.rounds))

    def _positions(self, table: pd.DataFrame, column: str, default: int) -> Ints:
        """For each label in the column, the position of the first round that is not before it."""
        positions = np.full(len(table), default)
        if column in table and (given := table[column].notna().to_numpy()).any():
            positions[given] = self.rounds.searchsorted(pd.Index(table[column][given]).infer_objects())
        return positions
