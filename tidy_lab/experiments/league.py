"""Many strategies in many worlds, each judged against the best of its rivals there."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from tidy_lab.experiments.plan import Strategies, World
from tidy_lab.experiments.sweep import compare
from tidy_lab.panels.scenario import Scenario
from tidy_lab.strategies import built_in
from tidy_lab.strategies.protocol import Strategy

SKIP = 30
LOWEST_RATIO = 0.25  # so that one rout cannot hide many losses


def rivals() -> dict[str, Strategy]:
    """The paper's four strategies, Bandit, and OBS and RBS with median fusion."""
    plain = {name: built_in(name)() for name in ("DBS", "OBS", "MBS", "RBS", "Bandit")}
    return plain | {f"{name}, median": built_in(name)(fusion="median") for name in ("OBS", "RBS")}


def harder_worlds() -> dict[str, Scenario]:
    """Every named world but the paper's two."""
    return {name: Scenario.named(name) for name in Scenario.names() if name not in ("malicious", "dependent")}


def league(
    worlds: Mapping[str, World | Sequence[World]],
    strategies: Strategies,
    *,
    budgets: float | Iterable[float] = 5,
    seeds: int | Iterable[int] = 10,
    warmup: int = 0,
    n_jobs: int | None = 1,
) -> pd.DataFrame:
    """The mean absolute error from round 31: a row per world and budget, a column per strategy.

    A list of worlds is a family, and its error is the mean over its members.
    """
    runs = pd.concat(
        compare(member, strategies, budgets=budgets, seeds=seeds, warmup=warmup, skip=SKIP, n_jobs=n_jobs).assign(
            world=name
        )
        for name, family in worlds.items()
        for member in (family if isinstance(family, Sequence) else [family])
    )
    return runs.pivot_table("mae", ["world", "budget"], "strategy", sort=False).rename_axis(columns=None)


def against_best_rival(errors: pd.DataFrame, challenger: str) -> pd.DataFrame:
    """For each row of a league: the challenger's error, the best of the other strategies, and the ratio of the two."""
    others = errors.drop(columns=challenger)
    table = {"error": errors[challenger], "best rival": others.idxmin(axis=1), "its error": others.min(axis=1)}
    return pd.DataFrame(table).assign(ratio=lambda t: t["error"] / t["its error"])


def overall_ratio(ratios: Iterable[float]) -> float:
    """The geometric mean, with no ratio counted below `LOWEST_RATIO`."""
    return float(np.exp(np.log(np.maximum(list(ratios), LOWEST_RATIO)).mean()))
