"""The panel: who reported what in each round, what was true, and what is known about each source."""

from typing import Any

import numpy as np
import pandas as pd

from tidy_lab.framework.arrays import Floats, Ints
from tidy_lab.framework.features import Features
from tidy_lab.panels.tables import check_tables, describe_question
from tidy_lab.summary import summary_html

NOT_FEATURES = ["source", "query_cost", "left"]


class Panel:
    """Reports, truths and sources, from three clean tables. `read_panel` makes one from anything less tidy.

    Parameters
    ----------
    reports : DataFrame
        `round`, `source` and `value`, and `item` if a round holds several questions. Each value is a finite number,
        and a source answers a question at most once.
    truth : DataFrame, optional
        `round` and `truth`, and `item` if the reports have it. A truth may be empty. The optional `known_from` is the
        first round in which it may be used (by default the next), and `query` is the type of question.
    sources : DataFrame, optional
        `source`, and optionally `query_cost` (by default 1) and `left`, the first round in which it is gone. Every
        other column is a feature.

    Attributes
    ----------
    rounds, items : Index
        The distinct rounds and items, sorted. `items` is empty without items.
    questions : DataFrame
        The `round`, and `item` if any, of everything that has a report or a row of truth, sorted.
    round_of, truths, known_from, queries
        By question. `round_of` and `known_from` are positions in `rounds`.
    ids, features, costs, left
        By source number. Sources are numbered in the order of their first report, then by id, so that no result
        depends on the order of rows or on a source that is still to come.

    Examples
    --------
    >>> reports = pd.DataFrame({"round": [1, 1, 2], "source": ["elm", "oak", "elm"], "value": [20.4, 21.0, 19.8]})
    >>> tl.Panel(reports, pd.DataFrame({"round": [1], "truth": [20.5]}))
    Panel(2 sources, 2 rounds, 3 reports, 1 truths, features [])
    """

    def __init__(self, reports: pd.DataFrame, truth: pd.DataFrame | None = None, sources: pd.DataFrame | None = None):
        check_tables(reports, truth, sources)
        keys = ["round", "item"] if "item" in reports else ["round"]
        if truth is None or truth.empty:
            truth = reports[keys][:0].assign(truth=np.empty(0))
        of_reports, of_truths = self._index_questions(reports, truth)
        self._index_reports(of_reports, reports)
        self._index_truth(of_truths, truth)
        self._index_sources(pd.DataFrame({"source": self.ids}) if sources is None else sources)

    @property
    def reports(self) -> pd.DataFrame:
        """A copy of the table `round`, `item` if any, `source` and `value`, sorted in that order."""
        questions = self.question_of_reports()
        rank_by_id = self.ids.argsort().argsort()
        order = np.argsort(questions * len(self.ids) + rank_by_id[self.reporters], kind="stable")
        table = self.questions.take(questions).reset_index(drop=True)
        return table.assign(source=self.ids[self.reporters[order]], value=self.values[order])

    @property
    def truth(self) -> pd.DataFrame:
        """A copy of the table `round`, `truth` and, if given, `item`, `known_from` and `query`."""
        return self._truth.copy()

    @property
    def sources(self) -> pd.DataFrame:
        """A copy of the table `source`, the features and, if given, `query_cost` and `left`."""
        return self._sources.copy()

    def round_reports(self, position: int) -> tuple[Ints, Floats]:
        """The numbers of the sources that answered one question, ascending, and their values.

        Parameters
        ----------
        position : int
            The question's position in `questions`. Without items, that is the round's.
        """
        span = slice(self.offsets[position], self.offsets[position + 1])
        return self.reporters[span], self.values[span]

    def question_of_reports(self) -> Ints:
        """For each entry of the arrays `reporters` and `values`, the position of its question."""
        return np.repeat(np.arange(len(self.questions)), np.diff(self.offsets))

    def report_matrix(self) -> Floats:
        """A row per question and a column per source number. NaN where a source was silent or had left."""
        matrix = np.full((len(self.questions), len(self.ids)), np.nan)
        matrix[self.question_of_reports(), self.reporters] = self.values
        matrix[self.round_of[:, None] >= self.left] = np.nan
        return matrix

    def __repr__(self) -> str:
        counts = ", ".join(f"{count:,} {name}" for name, count in self._counts().items())
        return f"Panel({counts}, features {list(self.features.names)})"

    def _repr_html_(self) -> str:
        facts = {name: f"{count:,}" for name, count in self._counts().items()}
        if len(self.values):
            facts["rounds"] += f", from {self.rounds[0]} to {self.rounds[-1]}"
            facts["reports"] += f", from {self.values.min():g} to {self.values.max():g}"
        return summary_html("Panel", facts | {"features": ", ".join(self.features.names) or "none"})

    def _counts(self) -> dict[str, int]:
        items = {"items": len(self.items)} if len(self.items) else {}
        sizes = {"sources": len(self.ids), "rounds": len(self.rounds), **items}
        return sizes | {"reports": len(self.values), "truths": int(np.isfinite(self.truths).sum())}

    def _index_questions(self, reports: pd.DataFrame, truth: pd.DataFrame) -> tuple[Ints, Ints]:
        """Find the questions, and return the question of each report and of each truth."""
        self.rounds, of_reports, of_truths = _numbered(reports["round"], truth["round"])
        self.round_of: Ints = np.arange(len(self.rounds))
        self.items = pd.Index([], dtype=str)
        self.questions = pd.DataFrame({"round": self.rounds})
        if "item" in reports:
            self.items, report_items, truth_items = _numbered(reports["item"], truth["item"], as_text=True)
            n_items = len(self.items)
            keys, of_reports, of_truths = _numbered(
                of_reports * n_items + report_items, of_truths * n_items + truth_items
            )
            self.round_of, item_of = np.divmod(keys.to_numpy(), n_items)
            self.questions = pd.DataFrame({"round": self.rounds[self.round_of], "item": self.items[item_of]})
        return of_reports, of_truths

    def _index_reports(self, questions: Ints, reports: pd.DataFrame) -> None:
        ids, codes, _ = _numbered(reports["source"], reports["source"][:0], as_text=True)
        first_question = np.full(len(ids), len(self.questions))
        np.minimum.at(first_question, codes, questions)
        by_arrival = first_question.argsort(kind="stable")
        numbers = by_arrival.argsort()[codes]
        keys = questions * len(ids)
        keys += numbers
        order = keys.argsort(kind="stable")
        self.ids: pd.Index = ids[by_arrival]
        self.joined: Ints = first_question[by_arrival]
        self.reporters: Ints = numbers[order]
        self.values: Floats = reports["value"].to_numpy(dtype=float)[order]
        self.offsets: Ints = np.append(0, np.bincount(questions, minlength=len(self.questions)).cumsum())
        same_source = np.flatnonzero(self.reporters[1:] == self.reporters[:-1])
        earlier, later = order[same_source], order[same_source + 1]
        if len(repeated := later[questions[earlier] == questions[later]]):
            row = reports.iloc[repeated[0]]
            raise ValueError(
                f"Source {str(row['source'])!r} has two reports in {describe_question(row)}. If they answer different "
                "questions, name those in a column 'item'. If they are repeats, average them."
            )

    def _index_truth(self, questions: Ints, truth: pd.DataFrame) -> None:
        if (repeated := pd.Index(questions).duplicated()).any():
            question = describe_question(truth[repeated].iloc[0])
            raise ValueError(f"The truth has two rows for {question}. Give each question one truth.")
        truth = truth.astype({"item": str}) if "item" in truth else truth
        self._truth = truth.take(questions.argsort()).reset_index(drop=True)
        by_question = truth.set_axis(questions).reindex(range(len(self.questions)))
        self.truths: Floats = by_question["truth"].to_numpy(dtype=float, na_value=np.nan)
        self.known_from: Ints = np.maximum(self._positions(by_question, "known_from", default=0), self.round_of + 1)
        self.queries: list[Any] = [None] * len(self.questions)
        if "query" in by_question:
            self.queries = by_question["query"].astype(object).where(by_question["query"].notna(), None).tolist()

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


def _numbered(many: Any, few: Any, as_text: bool = False) -> tuple[pd.Index, Ints, Ints]:
    """The sorted labels that occur in two columns, and each entry's position among them."""
    codes, distinct = pd.factorize(many)
    distinct, others = (pd.Index(labels, dtype=str if as_text else None) for labels in (distinct, few))
    try:
        labels = (distinct.append(others) if len(others) else distinct).unique().sort_values().rename(None)
    except TypeError as error:
        raise ValueError(f"Keep to one kind of round, such as numbers or dates, in all tables: {error}.") from None
    positions = labels.get_indexer(distinct)
    in_order = (positions == np.arange(len(positions))).all()  # as in most files, which saves a copy
    return labels, codes if in_order else positions[codes], labels.get_indexer(others)
