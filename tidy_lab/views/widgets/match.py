"""The rules of the game: the reader and DBS face one town, with the same history and the same budget."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from tidy_lab.checks import check_choice
from tidy_lab.experiments.replay import replay
from tidy_lab.framework.evidence import beta_mean, report_assessment
from tidy_lab.framework.fusion import weighted_mean
from tidy_lab.panels.panel import Panel
from tidy_lab.panels.scenario import Scenario
from tidy_lab.panels.simulation import hidden_roles, simulate
from tidy_lab.strategies.dbs import DBS

BUDGET = 5
HISTORY = 30
ROUNDS = 8
CLOSE_ENOUGH = 0.1
TOWN = Scenario.malicious(0.7, n_sources=30, rounds=HISTORY + ROUNDS, churn=0.25, missing=0.3, noise=0.03)
# No two pairs of streets are equally far apart, so a distance tells DBS as much as the names tell the reader.
STREETS = {"Quay": 0, "Market": 1, "Mill": 4, "Park": 9, "Abbey": 11}
RULES = ("mean", "median", "trust")


class Match:
    """Both players have seen every report of the first 30 rounds. After those, each sees only what it pays for."""

    def __init__(self, seed: int = 0):
        world = simulate(TOWN, seed)
        profiles = hidden_roles(TOWN, seed).set_index("source")["profile"]
        self.streets = profiles.map(dict(zip(sorted(set(profiles)), STREETS))).rename("street")
        sources = world.sources[["source", "left"]]
        kilometres = sources["source"].map(self.streets).map(STREETS)
        panel = Panel(world.reports, world.truth, sources.assign(km=kilometres))
        dbs = DBS(agreement_threshold=CLOSE_ENOUGH, trust_threshold=CLOSE_ENOUGH)
        self._rival = replay(panel, dbs, BUDGET, HISTORY)
        self._reports = panel.reports.merge(panel.truth[["round", "truth"]]).join(self.streets, on="source")
        self.seen = self._reports[self._reports["round"] <= HISTORY]
        self.results: list[dict[str, float]] = []
        self.bought: dict[str, pd.DataFrame] = {}  # each player's reports of the last round

    @property
    def round(self) -> int:
        return HISTORY + len(self.results) + 1

    @property
    def is_over(self) -> bool:
        return len(self.results) == ROUNDS

    def board(self) -> pd.DataFrame:
        """Who can be asked now, with the street and the `good` and `bad` reports that the reader has seen."""
        awake = self._reports.loc[self._reports["round"] == self.round, "source"]
        verdicts = report_assessment(self.seen["value"].to_numpy(), self.seen["truth"].to_numpy(), CLOSE_ENOUGH)
        good = pd.Series(verdicts == 1)
        records = pd.DataFrame({"good": good, "bad": ~good}).groupby(self.seen["source"].to_numpy()).sum()
        return records.reindex(awake, fill_value=0).join(self.streets)

    def play(self, chosen: Sequence[str], rule: str = "mean") -> None:
        """Ask five sources, and combine their reports by their mean, their median, or a mean weighted by trust."""
        check_choice("rule", rule, RULES)
        if self.is_over:
            raise ValueError("The match is over. Start a new one.")
        board = self.board()
        if len(chosen) != BUDGET or board.index.isin(chosen).sum() != BUDGET:
            raise ValueError(f"Choose {BUDGET} different sources from the board, not {list(chosen)}.")
        rivals_choice = self._rival.queries.loc[self._rival.queries["round"] == self.round, "source"]
        self.bought = {"You": self._buy(chosen), "DBS": self._buy(rivals_choice)}
        values = self.bought["You"]["value"].to_numpy()
        records = board.loc[self.bought["You"]["source"]]
        trust = np.asarray(beta_mean(records["good"], records["bad"]))
        estimates = {"mean": values.mean(), "median": np.median(values), "trust": weighted_mean(values, trust)}
        rival = self._rival.rounds.iloc[self.round - 1]
        self.results.append({"truth": rival["truth"], "You": estimates[rule], "DBS": rival["estimate"]})
        self.seen = pd.concat([self.seen, self.bought["You"]])

    def _buy(self, sources: Iterable[str]) -> pd.DataFrame:
        now = self._reports[self._reports["round"] == self.round]
        return now[now["source"].isin(sources)]

    def errors(self, player: str) -> list[float]:
        """Round by round, for "You" or "DBS"."""
        return [abs(result[player] - result["truth"]) for result in self.results]
