"""An invented evaluation, whose tests and verdicts can be told at a glance."""

from itertools import product

import pandas as pd


def evaluation(error):
    """`error(strategy, budget, share)` in both experiments, with two seeds that lie 0.001 to either side of it."""
    strategies, shares = ["DBS", "OBS", "MBS", "RBS", "DBS (0.6)"], [tenths / 10 for tenths in range(10)]
    points = product(["malicious", "dependent"], strategies, [5, 25, 75], shares, [0, 1])
    rows = [(*point, error(*point[1:4]) + 0.002 * point[4] - 0.001) for point in points]
    return pd.DataFrame(rows, columns=["experiment", "strategy", "budget", "share", "seed", "mae"])


def as_the_paper_hopes(strategy, budget, share):
    if strategy == "DBS (0.6)":
        return (0.1 if budget == 5 else 0.5) + 0.02 * share
    return 0.2 + 0.01 * share if strategy == "DBS" else 0.6 + 0.1 * share


def the_opposite(strategy, budget, share):
    return {"DBS": 0.6 + 0.1 * share, "DBS (0.6)": (0.9 if budget == 5 else 0.1) + 0.01 * share}.get(
        strategy, 0.2 + 0.01 * share
    )
