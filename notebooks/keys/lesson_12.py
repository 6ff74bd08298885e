"""The key to lesson 12, the tournament."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from tidy_lab.course import Choice, Code, Value
from tidy_lab.experiments.replay import replay
from tidy_lab.framework.arrays import Floats, Ints
from tidy_lab.framework.fusion import weighted_mean
from tidy_lab.panels.panel import Panel
from tidy_lab.strategies.protocol import Context, Reports, Strategy


def _last_round(make: Callable[[], Strategy], rounds: list[list[float]], truths: list[float]) -> dict[str, Any]:
    """Everyone is heard in the rounds with a truth. In the one after them, the strategy asks two sources."""
    reports = pd.DataFrame(rounds).rename_axis(index="round", columns="source").stack().rename("value").reset_index()
    panel = Panel(reports, pd.DataFrame({"round": range(len(truths)), "truth": truths}))
    run = replay(panel, make(), budget=2, warmup=len(truths))
    asked = run.queries.loc[run.queries["round"] == len(truths), "source"]
    return {"asked": sorted(map(int, asked)), "estimate": float(run.rounds["estimate"].iloc[-1])}


class _Strikes(Strategy):
    """The strategy of exercise 12.2, with a parameter for each step that can go wrong."""

    def __init__(
        self,
        sign: int = -1,
        combine: Callable[[Floats, Floats], float] = weighted_mean,
        is_strike: Callable[[Floats], Any] = lambda errors: abs(errors) > 1,
    ):
        self.sign, self.combine, self.is_strike = sign, combine, is_strike
        self.strikes: Counter[int] = Counter()

    def select(self, context: Context) -> Ints:
        return context.best([self.sign * self.strikes[source] for source in context.available])

    def fuse(self, context: Context, reports: Reports) -> float:
        return self.combine(reports.values, np.array([1 / (1 + self.strikes[source]) for source in reports.sources]))

    def learn(self, context: Context, reports: Reports, truth: float) -> None:
        self.strikes.update(reports.sources[self.is_strike(reports.values - truth)])


def _halfway(weights: Any, side: Any = "left") -> int:
    return int(np.searchsorted(np.cumsum(weights), np.sum(weights) / 2, side))


EXERCISES = {
    "12.1": Value(
        0.909,
        hint="Divide by the better rival in each row, raise any ratio below 0.25, multiply, and take the cube root.",
        mistakes=[
            (0.669, "One ratio is below 0.25. Count it as 0.25."),
            (1.25, "That is the plain mean. For the geometric mean, multiply and take the cube root."),
            (1.2, "That is the plain mean of the raw ratios. Apply the floor, then take the geometric mean."),
            (0.75, "That is the product. There are three worlds, so take its cube root."),
            (1.494, "Your ratios are upside down: your error goes on top."),
        ],
        why="A score below 1, although you lost in two worlds of three. Always read the table as well as the score.",
        tolerance=0.002,
    ),
    "12.2": Code(
        [
            (([[10, 12, 7], [20, 20.5, 23], [30, 33, 36]], [10, 20]), {"asked": [0, 1], "estimate": 31}),
            (
                ([[8, 11, 13], [17, 19, 20], [35, 30, 28], [50, 40, 44]], [10, 20, 30]),
                {"asked": [1, 2], "estimate": 41},
            ),
        ],
        call=_last_round,
        hint="Fill in all three methods, as in Tracker. Look strikes up by source number: `self.strikes[source]`.",
        mistakes=[
            (partial(_Strikes, sign=1), "`context.best` takes the highest scores, and you want the fewest strikes."),
            (
                partial(_Strikes, combine=lambda values, weights: values.mean()),
                "That is the plain mean. Give `np.average` a weight for each of `reports.sources`.",
            ),
            (
                partial(_Strikes, combine=lambda values, weights: (values * weights).mean()),
                "Divide by the sum of the weights, not by the number of reports.",
            ),
            (partial(_Strikes, is_strike=lambda errors: errors > 1), "A report can also be too low. Use `abs`."),
            (
                partial(_Strikes, is_strike=lambda errors: abs(errors) >= 1),
                "A miss of exactly 1 is no strike: it takes more than 1.",
            ),
        ],
        why="That is a whole strategy. Its weak spot is the 1, which means something else in every unit.",
    ),
    "12.3": Choice(
        "c",
        options=["a", "b", "c"],
        hint="Which method fills `self.miss`, and when is it called? Then see what `context.best` does with ties.",
        mistakes=[
            ("a", "To tell good sources from bad, Tracker needs `learn`. Is that ever called here?"),
            ("b", "All scores do stay equal. But how does `context.best` break a tie?"),
        ],
        why="`learn` is never called, so all scores tie at 0. Only `end_round` can learn here, from agreement.",
    ),
    "12.4": Code(
        [
            (([1, 2, 9], [1, 1, 1]), 2),
            (([1, 2, 9], [1, 1, 5]), 9),
            (([9, 1, 2, 4], [1, 4, 1, 1]), 1),
            (([7, 3, 5], [2, 1, 1]), 5),
            (([8, 1, 4], [1, 1, 1]), 4),
        ],
        call=lambda answer, values, weights: answer(np.array(values), np.array(weights)),
        hint="`np.argsort(values)` orders both arrays. Then compare `np.cumsum` with half the total weight.",
        mistakes=[
            (lambda values, weights: np.median(values), "That ignores the weights."),
            (weighted_mean, "That is the weighted mean, which one wild report can still drag away."),
            (lambda values, weights: values[_halfway(weights)], "Sort by value before you add up the weights."),
            (
                lambda values, weights: np.sort(values)[_halfway(weights)],
                "You sorted the values but not their weights. Put both in the order of `np.argsort(values)`.",
            ),
            (
                lambda values, weights: np.sort(values)[_halfway(weights[np.argsort(values)], "right")],
                "Stop as soon as the sum reaches half. Exactly half is enough.",
            ),
        ],
        why="Wild reports cannot drag it away while they hold less than half of the weight. Try it in your entry.",
    ),
    "12.5": Choice(
        "b",
        options=["a", "b", "c"],
        hint="What does the champion know about the sources that the other nineteen do not?",
        mistakes=[
            ("a", "It would stay ahead if it had won by skill. What does its number tell it about a new panel?"),
            ("c", "Luck is not paid back. The new draws know nothing of the old ones."),
        ],
        why="Every place is equally likely. The best of many tries looks better than it is, and so will your entry.",
    ),
}
