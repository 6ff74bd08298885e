"""Runs that the lessons of one `tidy-lab run` share, so that lesson 9 does not repeat those of lessons 6 and 7."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import joblib
import pandas as pd
from filelock import FileLock

SHARED_VARIABLE = "TIDY_LAB_SHARED_RUNS"  # A private folder, which the command deletes when it ends.


def run_once(run: Callable[[dict[str, Any]], pd.DataFrame], strategies: dict[str, Any], setting: Any) -> pd.DataFrame:
    """The rows of `run(strategies)`, in which only those are run that no other lesson has run in this setting."""
    if SHARED_VARIABLE not in os.environ:
        return run(strategies)
    prefix = Path(os.environ[SHARED_VARIABLE], joblib.hash(repr(setting)))
    paths = {label: Path(f"{prefix}-{joblib.hash(label + repr(strategies[label]))}") for label in strategies}
    with FileLock(f"{prefix}.lock"):
        if missing := {label: strategy for label, strategy in strategies.items() if not paths[label].exists()}:
            for label, rows in run(missing).groupby("strategy"):
                rows.to_pickle(paths[label])
        return pd.concat(map(pd.read_pickle, paths.values()))
