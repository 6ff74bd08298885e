"""One strategy on one panel."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pandas as pd

from tidy_lab.checks import check_count
from tidy_lab.monitor.loop import Loop, Told
from tidy_lab.monitor.playback import play, rehearse
from tidy_lab.panels.panel import Panel
from tidy_lab.strategies.protocol import Strategy


class Run:
    """What happened in a replay. `strategy` is the copy that played, with all that it has learnt."""

    def __init__(self, panel: Panel, strategy: Strategy, played: Iterable[Told]):
        self.panel, self.strategy = panel, strategy
        estimates, half_widths, self._reports = zip(*((t.context.estimate, t.half_width, t.reports) for t in played))
        self._estimates, self._half_widths = np.array(estimates), np.array(half_widths)
        self._errors = np.abs(self._estimates - panel.truths)
        self._asked = np.concatenate([reports.sources for reports in self._reports])
        self._positions = np.repeat(np.arange(len(estimates)), [len(reports.sources) for reports in self._reports])
        self._costs = np.bincount(self._positions, panel.costs[self._asked], minlength=len(estimates))

    @cached_property
    def rounds(self) -> pd.DataFrame:
        """One row per round: the estimate, its 90% interval, the truth, the absolute error and the money spent."""
        return pd.DataFrame(
            {
                "round": self.panel.rounds,
                "estimate": self._estimates,
                "low": self._estimates - self._half_widths,
                "high": self._estimates + self._half_widths,
                "truth": self.panel.truths,
                "error": self._errors,
                "cost": self._costs,
            }
        )

    @cached_property
    def queries(self) -> pd.DataFrame:
        """One row per report that was paid for."""
        values = np.concatenate([reports.values for reports in self._reports])
        return pd.DataFrame(
            {"round": self.panel.rounds[self._positions], "source": self.panel.ids[self._asked], "value": values}
        )

    def mae(self, skip: int = 0) -> float:
        """The mean absolute error after the first `skip` rounds, over those with an estimate and a truth."""
        return self.score(skip)["mae"]

    def score(self, skip: int = 0) -> dict[str, float]:
        """After the first `skip` rounds: the error, the cost per round, the rounds scored and those unanswered."""
        check_skip(skip, len(self._errors))
        errors = self._errors[skip:][np.isfinite(self._errors[skip:])]
        return {
            "mae": float(errors.mean()) if len(errors) else np.nan,
            "cost": float(self._costs[skip:].mean()),
            "n_scored": len(errors),
            "n_missing": int(np.isnan(self._estimates[skip:]).sum()),
        }

    def __repr__(self) -> str:
        score = self.score()
        return (
            f"Run({self.strategy!r}: mean absolute error {score['mae']:.4g} over {score['n_scored']} rounds; "
            f"{score['n_missing']} without an estimate)"
        )


def replay(panel: Panel, strategy: Strategy, budget: float = 5, warmup: int = 0, seed: int = 0) -> Run:
    """Play a panel round by round, showing the strategy only what it pays for. In the warm-up, everyone is asked."""
    if not isinstance(panel, Panel):
        raise TypeError(f"replay needs a Panel, from tl.simulate or tl.read_panel, not a {type(panel).__name__}.")
    check_count("warmup", warmup, low=0)
    loop = Loop(strategy, budget, seed)
    return Run(panel, loop.strategy, play(panel, loop, warmup, rehearse(panel, strategy, budget, seed, warmup)))


def check_skip(skip: int, n_rounds: int) -> None:
    check_count("skip", skip, low=0)
    if skip >= n_rounds:
        raise ValueError(f"skip must be below the number of rounds, {n_rounds}, not {skip}.")
