"""A replay of DBS that keeps what it believed in each round, so that every choice can be explained."""

from typing import NamedTuple

import pandas as pd

from tidy_lab.experiments.replay import replay
from tidy_lab.framework.arrays import Floats
from tidy_lab.framework.diversity import DiversityStructure
from tidy_lab.panels.panel import Panel
from tidy_lab.strategies.dbs import DBS
from tidy_lab.strategies.protocol import Context, Reports


class TracedRound(NamedTuple):
    """`sources` has a row for each available source: its `group`, its `trust`, and its `report` if it was asked."""

    sources: pd.DataFrame
    group_trust: Floats
    structure: DiversityStructure | None
    estimate: float


class _TracedDBS(DBS):
    def __post_init__(self) -> None:
        super().__post_init__()
        self.rounds: list[TracedRound] = []

    def end_round(self, context: Context, reports: Reports) -> None:
        model = self.model(context.query)
        available = context.available
        columns = {
            "group": model.groups[available],
            "trust": model.records.trust[available],
            "report": pd.Series(reports.values, reports.sources).reindex(available).to_numpy(),
        }
        sources = pd.DataFrame(columns, index=pd.Index(context.ids[available], name="source"))
        self.rounds.append(TracedRound(sources, model.group_trust.copy(), model.structure, context.estimate))
        super().end_round(context, reports)


def trace(panel: Panel, strategy: DBS, budget: float = 5, warmup: int = 0, seed: int = 0) -> list[TracedRound]:
    """Replay DBS, and keep what it believed at each step.

    Parameters
    ----------
    panel, strategy, budget, warmup, seed
        As for `replay`. The strategy must be a `DBS`.

    Returns
    -------
    list
        For each question: `sources`, with each one's `group`, `trust` and `report`; `group_trust`; the diversity
        `structure`; and the `estimate`.

    Examples
    --------
    >>> first = tl.trace(tl.weather_station(hours=3), tl.DBS())[0]
    >>> first.group_trust
    array([0.5])
    """
    if type(strategy) is not DBS:
        raise TypeError(f"Only tl.DBS(...) can be traced, not {strategy!r}.")
    played = replay(panel, _TracedDBS(**strategy.parameters()), budget, warmup, seed).strategy
    assert isinstance(played, _TracedDBS)
    return played.rounds
