"""Section 4: the paper's experiments, with its settings."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import pandas as pd

from tidy_lab.checks import as_seeds, check_choice
from tidy_lab.experiments.plan import Strategies, label_strategies, listed
from tidy_lab.experiments.sharing import run_once
from tidy_lab.experiments.sweep import sweep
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
    """DBS as in the paper's Table 3.

    Parameters
    ----------
    **changes
        Parameters of `DBS` that are to differ from the paper's.

    Examples
    --------
    >>> tl.experiments.paper_dbs(psi=0.6).psi
    0.6
    """
    as_printed = DBS(psi=0.4, interval=30, agreement_threshold=THRESHOLD, trust_threshold=THRESHOLD)
    return as_printed.with_parameters(**changes)


def paper_strategies(**dbs_changes: Any) -> dict[str, Strategy]:
    """DBS and its three baselines, by label.

    Parameters
    ----------
    **dbs_changes
        As for `paper_dbs`.

    Examples
    --------
    >>> list(tl.experiments.paper_strategies())
    ['DBS', 'OBS', 'MBS', 'RBS']
    """
    return {"DBS": paper_dbs(**dbs_changes), "OBS": OBS(trust_threshold=THRESHOLD), "MBS": MBS(), "RBS": RBS()}


def effort(size: str, seeds: int | Iterable[int] | None = None, n_jobs: int | None = None) -> dict[str, Any]:
    """The `seeds` and `n_jobs` of a lesson's experiments.

    Parameters
    ----------
    size : {"quick", "full"}
        Three repeats on one core, or the paper's ten on every core.
    seeds, n_jobs : optional
        If given, they take the place of the size's.

    Examples
    --------
    >>> tl.experiments.effort("full", n_jobs=2)
    {'seeds': 10, 'n_jobs': 2}
    """
    check_choice("size", size, REPEATS)
    workers = -1 if size == "full" else 1
    return {"seeds": REPEATS[size] if seeds is None else seeds, "n_jobs": workers if n_jobs is None else n_jobs}


def run_experiment(
    experiment: str,
    strategies: Strategies | None = None,
    *,
    budgets: float | Iterable[float] = BUDGETS,
    seeds: int | Iterable[int] = 10,
    n_jobs: int | None = 1,
    progress: Any = True,
) -> pd.DataFrame:
    """One of the paper's two experiments: a row for each run, at every share from 0 to 0.9.

    Parameters
    ----------
    experiment : {"malicious", "dependent"}
        Section 4.2.1 or section 4.2.2.
    strategies : list or dict, optional
        By default, `paper_strategies()`.
    budgets, seeds, n_jobs, progress
        As for `compare`.

    Examples
    --------
    >>> len(tl.experiments.run_experiment("malicious", [tl.RBS()], budgets=5, seeds=1))
    10
    """
    check_choice("experiment", experiment, ["malicious", "dependent"])
    world = Scenario.named(experiment)
    labelled = label_strategies(paper_strategies() if strategies is None else strategies)
    budgets = listed("budgets", budgets)
    seeds = as_seeds(seeds)
    options: dict[str, Any] = {"budgets": budgets, "seeds": seeds, "n_jobs": n_jobs, "progress": progress}
    run = partial(sweep, world, grid={"share": SHARES}, warmup=WARMUP, skip=WARMUP, **options)
    results = run_once(run, labelled, budgets, setting=(experiment, seeds))
    results = results.sort_values("share", kind="stable", ignore_index=True)
    results.insert(0, "experiment", experiment)
    return results


def run_evaluation(seeds: int | Iterable[int] = 10, n_jobs: int | None = 1, progress: Any = True) -> pd.DataFrame:
    """All of section 4.2, which is 2,700 runs with ten seeds. Section 4.2.3's are labelled "DBS (0.6)".

    Parameters
    ----------
    seeds, n_jobs, progress
        As for `compare`.

    Examples
    --------
    >>> evaluation = tl.experiments.run_evaluation(seeds=1)
    >>> len(evaluation)
    270
    """
    options: dict[str, Any] = {"seeds": seeds, "n_jobs": n_jobs, "progress": progress}
    malicious = run_experiment("malicious", paper_strategies() | {OTHER_PSI: paper_dbs(psi=0.6)}, **options)
    return pd.concat([malicious, run_experiment("dependent", **options)], ignore_index=True)
