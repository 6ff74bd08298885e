"""Runs that the lessons of one `tidy-lab run` share, so that lessons 8 and 9 do not repeat those of 6 and 7."""

import os
from collections.abc import Callable
from itertools import product
from pathlib import Path
from typing import Any

import joblib
import pandas as pd
from filelock import FileLock

SHARED_VARIABLE = "TIDY_LAB_SHARED_RUNS"  # A private folder, which the command deletes when it ends.


def run_once(
    run: Callable[[dict[str, Any]], pd.DataFrame],
    strategies: dict[str, Any],
    budgets: list[float],
    setting: Any,
) -> pd.DataFrame:
    """The rows of `run(strategies)`. A strategy that another lesson has run in this setting is not rerun."""
    if SHARED_VARIABLE not in os.environ:
        return run(strategies)
    prefix = Path(os.environ[SHARED_VARIABLE], joblib.hash(repr(setting)))

    def path(label: str, budget: float) -> Path:
        return Path(f"{prefix}-{joblib.hash(repr((label, strategies[label], float(budget))))}")

    with FileLock(f"{prefix}.lock"):
        missing = [label for label, budget in product(strategies, budgets) if not path(label, budget).exists()]
        if missing:
            results = run({label: strategies[label] for label in missing})
            for key, rows in results.groupby(["strategy", "budget"]):
                rows.to_pickle(path(*key))
        return pd.concat(pd.read_pickle(path(*key)) for key in product(strategies, budgets))
