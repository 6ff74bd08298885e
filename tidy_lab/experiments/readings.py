"""Other ways to read the paper, each tried on its headline: DBS against OBS at budget 5, with most sources lying."""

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


def run_readings(readings: dict[str, Reading] = READINGS, **options: Any) -> pd.DataFrame:
    """One row per run of DBS and OBS in the high band. The `options` are `sweep`'s `seeds`, `n_jobs` and `progress`."""
    results = []
    for name, reading in readings.items():
        strategies = paper_strategies(**reading.dbs)
        rivals, world = [strategies["DBS"], strategies["OBS"]], Scenario.named("malicious", **reading.world)
        runs = sweep(world, rivals, {"share": HIGH_SHARES}, budgets=5, warmup=reading.warmup, skip=WARMUP, **options)
        results.append(runs.assign(reading=name))
    return pd.concat(results, ignore_index=True)
