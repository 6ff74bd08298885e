"""Section 4: the paper's experiments, with its settings."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from tidy_lab.checks import check_choice
from tidy_lab.experiments.sweep import Strategies, sweep
from tidy_lab.panels.scenario import Scenario
from tidy_lab.strategies.dbs import DBS
from tidy_lab.strategies.mbs import MBS
from tidy_lab.strategies.obs import OBS
from tidy_lab.strategies.protocol import Strategy
from tidy_lab.strategies.rbs import RBS

SHARES = [tenths / 10 for tenths in range(10)]
BUDGETS = (5, 25, 75)
THRESHOLD = 0.1  # δ_agr and δ_tru
WARMUP = 30
OTHER_PSI = "DBS (0.6)"
REPEATS = {"quick": 3, "full": 10}


def paper_dbs(**changes: Any) -> DBS:
    """DBS as in Table 3, but for the changes."""
    return DBS(psi=0.4, interval=30, agreement_threshold=THRESHOLD, trust_threshold=THRESHOLD).with_parameters(
        **changes
    )


def paper_strategies(**dbs_changes: Any) -> dict[str, Strategy]:
    """DBS and its three baselines, by label."""
    return {"DBS": paper_dbs(**dbs_changes), "OBS": OBS(trust_threshold=THRESHOLD), "MBS": MBS(), "RBS": RBS()}


def effort(size: str, seeds: int | Iterable[int] | None = None, n_jobs: int | None = None) -> dict[str, Any]:
    """A lesson's `seeds` and `n_jobs`. Unless given: 3 repeats on one core if "quick", 10 on every core if "full"."""
    check_choice("size", size, REPEATS)
    workers = -1 if size == "full" else 1
    return {"seeds": REPEATS[size] if seeds is None else seeds, "n_jobs": workers if n_jobs is None else n_jobs}


def run_experiment(
    experiment: str,
    strategies: Strategies | None = None,
    *,
    budgets: float | Iterable[float] = BUDGETS,
    **options: Any,
) -> pd.DataFrame:
    """Section 4.2.1 ("malicious") or 4.2.2 ("dependent"): one row per run, at every share.

    The `options` are `sweep`'s `seeds`, `n_jobs` and `progress`.
    """
    check_choice("experiment", experiment, ["malicious", "dependent"])
    strategies = paper_strategies() if strategies is None else strategies
    world, grid = Scenario.named(experiment), {"share": SHARES}
    results = sweep(world, strategies, grid, budgets=budgets, warmup=WARMUP, skip=WARMUP, **options)
    results.insert(0, "experiment", experiment)
    return results


def run_evaluation(seeds: int | Iterable[int] = 10, n_jobs: int | None = 1, progress: Any = True) -> pd.DataFrame:
    """All of section 4.2, which is 2,700 runs with ten seeds. Section 4.2.3's are labelled "DBS (0.6)"."""
    options: dict[str, Any] = {"seeds": seeds, "n_jobs": n_jobs, "progress": progress}
    malicious = run_experiment("malicious", paper_strategies() | {OTHER_PSI: paper_dbs(psi=0.6)}, **options)
    return pd.concat([malicious, run_experiment("dependent", **options)], ignore_index=True)
