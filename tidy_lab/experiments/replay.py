"""One strategy on one panel."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pandas as pd

from tidy_lab.checks import check_count
from tidy_lab.experiments.metrics import mae
from tidy_lab.loop.faults import FaultLog
from tidy_lab.loop.loop import Loop
from tidy_lab.loop.playback import Turn, play, rehearse, turns
from tidy_lab.panels.panel import Panel
from tidy_lab.strategies.protocol import Strategy
from tidy_lab.summary import summary_html


class Run:
    """What happened when a strategy played a panel. `replay` makes one.

    Parameters
    ----------
    panel, strategy, budget, warmup, seed
        As for `replay`.
    watch : bool
        False leaves out the intervals and health checks, which is quicker.
    script : iterable, optional
        The panel's turns, if several runs share them.

    Attributes
    ----------
    strategy : Strategy
        The copy that played, with all that it has learnt.

    Examples
    --------
    >>> run = tl.replay(tl.weather_station(), tl.OBS(), budget=3)
    >>> list(run.rounds.columns)
    ['round', 'estimate', 'low', 'high', 'truth', 'error', 'cost']
    """

    def __init__(
        self,
        panel: Panel,
        strategy: Strategy,
        budget: float,
        warmup: int,
        seed: int,
        *,
        watch: bool = True,
        script: Iterable[Turn] | None = None,
    ):
        loop = Loop(strategy, budget, seed, watch)
        self.panel = panel
        self.budget = budget
        self.strategy = loop.strategy
        rehearsed = rehearse(panel, strategy, budget, seed, warmup) if watch and warmup else []
        self._faults = FaultLog()
        estimates = []
        reports = []
        for told in play(script or turns(panel), loop, warmup, rehearsed):
            estimates.append(told.estimate)
            reports.append(told.reports)
            if watch:
                self._faults.note(told.context.round, told.context.item, loop.health)
        self._asked = np.concatenate([answers.sources for answers in reports])
        self._values = np.concatenate([answers.values for answers in reports])
        self._question_of = np.repeat(np.arange(len(reports)), [len(answers) for answers in reports])
        estimate, low, high = np.array(list(zip(*estimates)))
        self._columns = {
            "estimate": estimate,
            "low": low,
            "high": high,
            "truth": panel.truths,
            "error": abs(estimate - panel.truths),
            "cost": np.bincount(self._question_of, panel.costs[self._asked], minlength=len(reports)),
        }

    @cached_property
    def rounds(self) -> pd.DataFrame:
        """One row per question: the estimate, its 90% interval, the truth, the absolute error and the money spent."""
        return pd.DataFrame(dict(self.panel.questions.items()) | self._columns)

    @cached_property
    def queries(self) -> pd.DataFrame:
        """One row per report that was paid for."""
        questions = self.panel.questions.take(self._question_of).reset_index(drop=True)
        return questions.assign(source=self.panel.ids[self._asked], value=self._values)

    @cached_property
    def health(self) -> pd.DataFrame:
        """One row for each spell in which an asked source was stuck or drifting: `since`, `until` and `why`."""
        return self._faults.table(self.panel)

    def mae(self, skip: int = 0) -> float:
        """Definition 13: the mean absolute error, over the questions with an estimate and a truth.

        Parameters
        ----------
        skip : int
            The first rounds, which are not scored.
        """
        return self.score(skip)["mae"]

    def score(self, skip: int = 0) -> dict[str, float]:
        """`mae`, the mean `cost` of a question, and how many were scored (`n_scored`) and unanswered (`n_missing`).

        Parameters
        ----------
        skip : int
            The first rounds, which are not scored.
        """
        check_skip(skip, len(self.panel.rounds))
        scored = {name: column[self.panel.round_of >= skip] for name, column in self._columns.items()}
        return {
            "mae": mae(scored),
            "cost": float(scored["cost"].mean()),
            "n_scored": int(np.isfinite(scored["error"]).sum()),
            "n_missing": int(np.isnan(scored["estimate"]).sum()),
        }

    def __repr__(self) -> str:
        score = self.score()
        return (
            f"Run({self.strategy!r}: mean absolute error {score['mae']:.4g} over {score['n_scored']} {self._unit}s; "
            f"{score['n_missing']} without an estimate)"
        )

    def _repr_html_(self) -> str:
        score = self.score()
        asked = self.queries["source"].value_counts()
        facts = {
            "mean absolute error": f"{score['mae']:.4g}, over {score['n_scored']:,} {self._unit}s",
            f"{self._unit}s without an estimate": f"{score['n_missing']:,}",
            f"mean cost of a {self._unit}": f"{score['cost']:.4g}, with a budget of {self.budget:g}",
            "asked most": ", ".join(asked.head().index) or "nobody",
        }
        return summary_html(f"Run of {self.strategy!r}", facts)

    @property
    def _unit(self) -> str:
        return "question" if len(self.panel.items) else "round"


def replay(panel: Panel, strategy: Strategy, budget: float = 5, warmup: int = 0, seed: int = 0) -> Run:
    """Play a panel question by question, showing the strategy only what it pays for.

    The sources available for a question are those with a report on it, unless their `left` round has come.

    Parameters
    ----------
    panel : Panel
        From `simulate`, `read_panel` or `load_dataset`.
    strategy : Strategy
        It is copied, so it learns nothing itself.
    budget : float
        The most that one question may cost. `math.inf` asks everyone.
    warmup : int
        The first rounds, in which everyone is asked whatever the budget.
    seed : int
        It decides all that is random.

    Returns
    -------
    Run

    Examples
    --------
    >>> tl.replay(tl.weather_station(), tl.OBS(), budget=3, warmup=30).score(skip=30)["cost"]
    3.0
    """
    if not isinstance(panel, Panel):
        raise TypeError(f"replay needs a Panel, from tl.simulate or tl.read_panel, not a {type(panel).__name__}.")
    check_count("warmup", warmup, low=0)
    return Run(panel, strategy, budget, warmup, seed)


def check_skip(skip: int, n_rounds: int, name: str = "skip") -> None:
    check_count(name, skip, low=0)
    if skip >= n_rounds:
        raise ValueError(f"{name} must be below the number of rounds, {n_rounds}, not {skip}, or nothing is scored.")
