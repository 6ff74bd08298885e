"""What DBS's bounds for large populations cost in error."""

import tidy_lab as tl


def measure():
    strategies = {"bounded": tl.DBS(), "exact": tl.DBS(max_clustered=None, max_training_rows=None)}
    world, grid = tl.Scenario.malicious(0.8, n_sources=2000, rounds=200), {"share": [0.6, 0.8]}
    runs = tl.sweep(world, strategies, grid, budgets=25, seeds=10, skip=30, n_jobs=2, progress=False)
    errors = runs.groupby("strategy")["mae"].mean()
    yield "DBS, error at 2,000 sources against the exact path's", errors["bounded"] / errors["exact"], "×"
