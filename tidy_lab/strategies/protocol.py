"""What a strategy is given, and what it must do."""

import zlib
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tidy_lab.framework.arrays import Bools, Floats, Ints
from tidy_lab.framework.features import Features
from tidy_lab.framework.sampling import affordable, best_first
from tidy_lab.strategies.recipe import Recipe
from tidy_lab.strategies.seeding import generator


@dataclass(slots=True)
class Reports:
    """The answers to one question. Its length is their number.

    Parameters
    ----------
    sources : ndarray of int
        Source numbers, ascending.
    values : ndarray
        What each of them said.

    Examples
    --------
    >>> len(tl.Reports(sources=np.array([0, 3]), values=np.array([20.4, 21.0])))
    2
    """

    sources: Ints
    values: Floats

    def __len__(self) -> int:
        return len(self.sources)

    def copy(self) -> "Reports":
        """The same answers in new arrays, which can be sorted or corrected in place."""
        return Reports(self.sources.copy(), self.values.copy())


@dataclass(slots=True)
class Context:
    """All that a strategy may know of one question. Sources are numbers, from 0 in the order of first appearance.

    Parameters
    ----------
    round : number or Timestamp
        The round, as the user names it.
    index : int
        How many rounds came before. It is the same for all items of a round.
    item : str or None
        Which of the round's questions this is. None without items.
    query : object
        The type of question, or None.
    budget : float
        The most that may be spent on this question. It can be infinite.
    available, present, arrivals : ndarray of int
        Who may be asked now; who is known and has not left; who is new, is back or has new features.
    features : Features
        `features.values` has a row for each source number.
    costs, ids : ndarray
        The price of a query, and the user's name, by source number.
    seed : int
        The run's seed.
    estimate : float
        Set once the reports are fused.
    faulty, suspect : ndarray of bool or None
        By source number, who is stuck or drifting on this item, and who must be asked again to settle that. A strategy
        whose `heeds_health` is True has them in every method but `learn`. In `fuse` they reflect the new reports.
    notes : dict
        The strategy's own, to keep a few numbers about this question until `learn`.

    Examples
    --------
    >>> monitor = tl.Monitor(["north", "south", "roof"], tl.RBS(), budget=2)
    >>> asked = monitor.ask(1)
    >>> context = monitor.context(1)
    >>> context.ids[context.best([0.1, 0.9, 0.5])].tolist()
    ['roof', 'south']
    """

    round: Any
    index: int
    item: Any
    query: Any
    budget: float
    available: Ints
    present: Ints
    arrivals: Ints
    features: Features
    costs: Floats
    ids: Any
    seed: int
    estimate: float = np.nan
    faulty: Bools | None = None
    suspect: Bools | None = None
    notes: dict[Any, Any] = field(default_factory=dict)
    _stream: int = field(default=0, repr=False)
    _rng: np.random.Generator | None = field(default=None, repr=False)

    @property
    def n_sources(self) -> int:
        """How many sources have appeared so far: the length of an array indexed by source number."""
        return len(self.costs)

    @property
    def rng(self) -> np.random.Generator:
        """A generator that depends only on the seed, the question and which of the strategy's methods is running."""
        if self._rng is None:
            item = [] if self.item is None else [zlib.crc32(str(self.item).encode())]
            self._rng = generator(self.seed, self.index, self._stream, *item)
        return self._rng

    def use_stream(self, stream: int) -> None:
        """Start `rng` afresh. The loop does so before each step, so that a step that is skipped changes no other.

        Parameters
        ----------
        stream : int
            The step's number.
        """
        self._stream = stream
        self._rng = None

    def affordable(self, ranked: ArrayLike) -> Ints:
        """Go down a ranking of sources, and take each one that still fits the budget.

        Parameters
        ----------
        ranked : array_like of int
            Numbers from `available`, the most wanted first.
        """
        ranked = np.asarray(ranked, dtype=np.int64)
        try:
            return affordable(ranked, self.costs, self.budget)
        except IndexError:
            raise ValueError("A ranking must hold source numbers from context.available.") from None

    def best(self, scores: ArrayLike) -> Ints:
        """The highest-scoring sources that fit the budget. Ties fall at random.

        Parameters
        ----------
        scores : array_like
            One score for each source in `available`.
        """
        scores = np.asarray(scores, dtype=float)
        if scores.shape != self.available.shape:
            raise ValueError(f"Give one score for each of the {len(self.available)} available sources.")
        return self.affordable(self.available[best_first(scores, self.rng)])


class Strategy(Recipe, ABC):
    """Whom to ask and how to combine the answers. Subclass it, with `select` and `fuse` at least.

    For each question come `begin_round`, `select`, `fuse` and `end_round`; `learn` comes when its truth does. A
    question is a round, or one item of a round. Each run works on a deep copy, so an instance is a recipe.

    Attributes
    ----------
    heeds_health : bool
        Set it to True in your class to be given `context.faulty`, and to be spared the truths of a frozen reference.

    Examples
    --------
    >>> class Cheapest(tl.Strategy):
    ...     def select(self, context):
    ...         return context.best(-context.costs[context.available])
    ...
    ...     def fuse(self, context, reports):
    ...         return np.median(reports.values)
    >>> len(tl.replay(tl.weather_station(hours=10), Cheapest(), budget=3).queries)
    30
    """

    heeds_health = False

    def __init__(self) -> None:
        """A subclass's constructor takes its parameters, and need not call this one."""

    @abstractmethod
    def select(self, context: Context) -> ArrayLike:
        """The numbers of the sources to ask. It is skipped in a warm-up and on loading, so nothing may depend on it.

        Parameters
        ----------
        context : Context
            The question, with at least one available source.
        """

    @abstractmethod
    def fuse(self, context: Context, reports: Reports) -> float:
        """The estimate: one finite number.

        Parameters
        ----------
        context : Context
            The question.
        reports : Reports
            At least one answer.
        """

    def learn(self, context: Context, reports: Reports, truth: float) -> None:  # noqa: B027
        """Take in the truth of an earlier question that had answers.

        Parameters
        ----------
        context : Context
            That question's, with its `estimate` and `notes`.
        reports : Reports
            Its answers.
        truth : float
            What was true.
        """

    def begin_round(self, context: Context) -> None:  # noqa: B027
        """Take in who has come and gone.

        Parameters
        ----------
        context : Context
            The new question.
        """

    def end_round(self, context: Context, reports: Reports) -> None:  # noqa: B027
        """Take in what the reports say without the truth.

        Parameters
        ----------
        context : Context
            The question, with its `estimate`.
        reports : Reports
            The answers, which may be none.
        """
