"""Other ways to read the paper, each tried on its headline: DBS against OBS at budget 5, with most sources lying."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from tidy_lab.experiments.paper import WARMUP, paper_strategies
from tidy_lab.experiments.sweep import sweep
from tidy_lab.panels.scenario import Scenario

HIGH_SHARES = [0.6, 0.7, 0.8, 0.9]


@dataclass(frozen=True)
class Reading:
    """Departures from the defaults: parameters of DBS, parameters of the Scenario, and the warm-up."""

    dbs: dict[str, Any] = field(default_factory=dict)
    world: dict[str, Any] = field(default_factory=dict)
    warmup: int = WARMUP


READINGS = {
    "The defaults": Reading(),
    "Equation 4 as printed": Reading(dbs={"newcomer_trust": "flat"}),
    "No free warm-up": Reading(warmup=0),
    "Five equal profiles": Reading(world={"layout": "equal"}),
    "Malice ignores profiles": Reading(world={"layout": "scattered"}),
    "Train on all pairs": Reading(dbs={"training_pairs": "all"}),
    "Single linkage": Reading(dbs={"linkage": "single"}),
    "Complete linkage": Reading(dbs={"linkage": "complete"}),
}


def run_readings(
    readings: dict[str, Reading] | None = None,
    *,
    seeds: int | Iterable[int] = 10,
    n_jobs: int | None = 1,
    progress: Any = True,
) -> pd.DataFrame:
    """DBS and OBS with most sources lying, under each way to read the paper: a row for each run.

    Parameters
    ----------
    readings : dict, optional
        Readings by name. By default, the eight of lesson 9.
    seeds, n_jobs, progress
        As for `compare`.

    Examples
    --------
    >>> tl.experiments.run_readings(seeds=1)["reading"].nunique()
    8
    """
    options: dict[str, Any] = {"budgets": 5, "skip": WARMUP, "seeds": seeds, "n_jobs": n_jobs, "progress": progress}
    results = []
    for name, reading in (READINGS if readings is None else readings).items():
        strategies = paper_strategies(**reading.dbs)
        rivals = [strategies["DBS"], strategies["OBS"]]
        world = Scenario.named("malicious", **reading.world)
        runs = sweep(world, rivals, {"share": HIGH_SHARES}, warmup=reading.warmup, **options)
        results.append(runs.assign(reading=name))
    return pd.concat(results, ignore_index=True)
