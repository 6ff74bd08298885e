"""Large populations and long runs, in the malicious world with churn, at budget 25 and without warm-up."""

from functools import partial

import tidy_lab as tl
from tests.benchmarks.timing import in_new_process, peak_bytes, seconds
from tidy_lab.strategies import BUILT_IN, built_in

LARGE = """
import resource, time, tidy_lab as tl
panel = tl.simulate(tl.Scenario.malicious(0.8, n_sources=10_000, rounds=1_000))
start = time.perf_counter()
error = tl.replay(panel, tl.{name}(), budget=25).mae(skip=30)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6, error)
"""


def measure():
    for name in ("DBS", "Adaptive", "RBS"):
        took, memory, error = map(float, in_new_process(LARGE.format(name=name)).split())
        yield f"{name}, 10,000 sources × 1,000 rounds", took, "s"
        yield f"{name}, the process's peak memory, simulation included", memory, "GB"
        yield f"{name}, its error", error, ""
    yield from _growth()
    yield from _approximation()


def _growth():
    sizes = {"base": (1000, 1000), "sources": (10_000, 1000), "rounds": (1000, 10_000)}
    costs = {}
    for size, (n_sources, rounds) in sizes.items():
        panel = tl.simulate(tl.Scenario.malicious(0.7, n_sources=n_sources, rounds=rounds), seed=3)
        for name in BUILT_IN:
            run = partial(tl.replay, panel, built_in(name)(), 25)
            costs[name, size] = seconds(run, repeats=3 if size == "base" else 1), peak_bytes(run)
    for name in BUILT_IN:
        for size in ("sources", "rounds"):
            for what, large, small in zip(("time", "memory"), costs[name, size], costs[name, "base"]):
                yield f"{name}, ten times the {size}, {what}", large / small, "×"


def _approximation():
    """Only DBS has a separate path for large populations."""
    strategies = {"bounded": tl.DBS(), "exact": tl.DBS(max_clustered=None, max_training_rows=None)}
    world, grid = tl.Scenario.malicious(0.8, n_sources=2000, rounds=200), {"share": [0.6, 0.8]}
    runs = tl.sweep(world, strategies, grid, budgets=25, seeds=10, skip=30, n_jobs=2, progress=False)
    errors = runs.groupby("strategy")["mae"].mean()
    yield "DBS, error at 2,000 sources against the exact path's", errors["bounded"] / errors["exact"], "×"
