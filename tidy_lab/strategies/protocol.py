"""What a strategy is given, and what it must do."""

import copy
import inspect
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from tidy_lab.checks import check_names
from tidy_lab.framework.arrays import Floats, Ints
from tidy_lab.framework.features import Features
from tidy_lab.framework.sampling import affordable, best_first


@dataclass(slots=True)
class Reports:
    """One round's answers: `values[i]` came from source number `sources[i]`. Numbers ascend."""

    sources: Ints
    values: Floats

    def __len__(self) -> int:
        return len(self.sources)


@dataclass(slots=True)
class Context:
    """All that a strategy may know in one round. Sources are numbers, given from 0 in the order of first appearance."""

    round: Any  # as the user names it: a number or a date
    index: int  # how many rounds came before
    query: Any  # the type of question, or None
    budget: float
    available: Ints  # who may be asked now, ascending
    present: Ints  # who is known and has not left, ascending
    arrivals: Ints  # who is new in this round, is back, or has new features
    features: Features  # by source number, like `costs` and `ids`
    costs: Floats
    ids: Any
    seed: int
    estimate: float = np.nan  # set once the round is fused
    _stream: int = field(default=0, repr=False)
    _rng: np.random.Generator | None = field(default=None, repr=False)

    @property
    def n_sources(self) -> int:
        """How many sources have appeared so far: the length of an array indexed by source number."""
        return len(self.costs)

    @property
    def rng(self) -> np.random.Generator:
        """A generator that depends only on the seed, the round and which of the strategy's methods is running."""
        if self._rng is None:
            self._rng = np.random.default_rng([self.seed, self.index, self._stream])
        return self._rng

    def use_stream(self, stream: int) -> None:
        self._stream, self._rng = stream, None

    def affordable(self, ranked: ArrayLike) -> Ints:
        """Go down a ranking of sources and take each one that still fits the budget."""
        ranked = np.asarray(ranked, dtype=np.int64)
        if len(ranked) and ranked.view(np.uint64).max() >= len(self.costs):
            raise ValueError("A ranking must hold source numbers from context.available.")
        return affordable(ranked, self.costs, self.budget)

    def best(self, scores: ArrayLike) -> Ints:
        """The highest-scoring sources that fit the budget, given a score per available source. Ties fall at random."""
        scores = np.asarray(scores, dtype=float)
        if scores.shape != self.available.shape:
            raise ValueError(f"Give one score for each of the {len(self.available)} available sources.")
        return affordable(self.available[best_first(scores, self.rng)], self.costs, self.budget)


class Strategy(ABC):
    """Whom to ask and how to combine the answers. Each run works on a deep copy, so an instance is a recipe.

    In each round come `begin_round`, `select`, `fuse` and `end_round`; `learn` comes when a round's truth does.
    """

    _arguments: tuple[tuple[Any, ...], dict[str, Any]]
    _has_played = False

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        if kwargs and not any(p.kind is p.VAR_KEYWORD for p in _signature(cls).parameters.values()):
            check_names(cls.__name__, kwargs, cls.parameter_names())
        strategy = super().__new__(cls)
        strategy._arguments = (args, kwargs)
        return strategy

    @abstractmethod
    def select(self, context: Context) -> ArrayLike:
        """The sources to ask. It is skipped in a warm-up and on loading, so no later call may depend on it."""

    @abstractmethod
    def fuse(self, context: Context, reports: Reports) -> float:
        """The estimate from at least one report."""

    def learn(self, context: Context, reports: Reports, truth: float) -> None:  # noqa: B027
        """Take in the truth of an earlier round, with that round's context and its reports, if there were any."""

    def begin_round(self, context: Context) -> None:  # noqa: B027
        """Take in who has come and gone."""

    def end_round(self, context: Context, reports: Reports) -> None:  # noqa: B027
        """Take in what the reports, if any, say without the truth."""

    @classmethod
    def parameter_names(cls) -> list[str]:
        return [p.name for p in _signature(cls).parameters.values() if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]

    def parameters(self) -> dict[str, Any]:
        """The constructor's arguments, by name."""
        bound = _signature(type(self)).bind(*self._arguments[0], **self._arguments[1])
        bound.apply_defaults()
        given = {name: bound.arguments[name] for name in self.parameter_names()} | self._arguments[1]
        return {name: vars(self).get(name, value) for name, value in given.items()}

    def with_parameters(self, **changes: Any) -> Self:
        """A new strategy like this one, but for the changes."""
        return type(self)(**(self.parameters() | changes))

    def working_copy(self) -> Self:
        """The copy for one run. What a strategy learnt in another run, about other source numbers, is left behind."""
        working = copy.deepcopy(self.with_parameters() if self._has_played else self)
        working._has_played = True
        return working

    def __repr__(self) -> str:
        defaults = {name: p.default for name, p in _signature(type(self)).parameters.items()}
        changed = [f"{name}={v!r}" for name, v in self.parameters().items() if repr(v) != repr(defaults.get(name))]
        return f"{type(self).__name__}({', '.join(changed)})"


@cache
def _signature(cls: type) -> inspect.Signature:
    constructor = cls.__init__  # type: ignore[misc]
    parameters = [] if constructor is object.__init__ else list(inspect.signature(constructor).parameters.values())
    return inspect.Signature(parameters[1:])
