"""Intervals for any strategy, by adaptive conformal prediction (Gibbs and Candès, 2021)."""

import math
from bisect import bisect_left, insort
from collections import deque
from typing import Any, NamedTuple, Self

from tidy_lab.framework.arrays import Floats
from tidy_lab.strategies.calibration import median

MISS_RATE = 0.1
STEP = 0.02
ERRORS_KEPT = 500


class ConformalWidth:
    """Half the width of a 90% interval: a quantile of recent errors, raised by each miss and lowered by each hit."""

    def __init__(self) -> None:
        self._miss_rate = MISS_RATE
        self._by_age: deque[float] = deque()
        self._by_size: list[float] = []

    def half_width(self) -> float:
        """NaN without past errors. Where the method asks for an infinite interval, the largest error stands in."""
        count = len(self._by_size)
        rank = math.ceil((count + 1) * (1 - self._miss_rate) - 1e-9)
        return self._by_size[min(max(rank, 1), count) - 1] if count else math.nan

    def update(self, error: float, half_width: float) -> None:
        """Take in an absolute error, and the half-width that was given with its estimate."""
        if not math.isnan(half_width):
            self._miss_rate += STEP * (MISS_RATE - (error > half_width * (1 + 1e-7)))
            # Exact reports never miss; unbounded, the rate would climb and take as long again to come back.
            self._miss_rate = min(self._miss_rate, 0.5)
        self._by_age.append(error)
        insort(self._by_size, error)
        if len(self._by_age) > ERRORS_KEPT:
            del self._by_size[bisect_left(self._by_size, self._by_age.popleft())]


class Estimate(NamedTuple):
    """An estimate and its 90% interval. All three are NaN if nobody answered.

    Parameters
    ----------
    value : float
        The estimate.
    low, high : float
        The ends of the interval. They are NaN until a truth has been seen.

    Examples
    --------
    >>> monitor = tl.Monitor(["north", "south"], tl.RBS(), budget=2)
    >>> asked = monitor.ask(1)
    >>> monitor.tell(1, {"north": 20.0, "south": 21.0})
    Estimate(value=20.5, low=nan, high=nan)
    """

    value: float
    low: float
    high: float


class Guess(NamedTuple):
    """An estimate, and how far apart the reports behind it were."""

    value: float
    disagreement: float

    @classmethod
    def of(cls, value: float, reports: Floats) -> Self:
        return cls(value, float(abs(reports - median(reports)).sum()) / max(len(reports) - 1, 1) if len(reports) else 0)


class Basis(NamedTuple):
    centre: float
    half_width: float


class Intervals:
    def __init__(self) -> None:
        self._widths: dict[Any, ConformalWidth] = {}

    def around(self, item: Any, guess: Guess, rehearsed: Guess | None) -> tuple[float, float, Basis]:
        value = guess.value
        half_width = self._widths.setdefault(item, ConformalWidth()).half_width()
        return (
            value - half_width,
            value + half_width,
            Basis(value if rehearsed is None else rehearsed.value, half_width),
        )

    def learn(self, item: Any, basis: Basis, truth: float) -> None:
        if not math.isnan(basis.centre):
            self._widths[item].update(abs(basis.centre - truth), basis.half_width)
