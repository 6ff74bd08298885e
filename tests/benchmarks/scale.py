"""Large populations and long runs, in the malicious world with churn, at budget 25 and without warm-up."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import tidy_lab as tl
from tests.benchmarks.timing import in_new_process, peak_bytes, seconds
from tests.released import RELEASE, export
from tidy_lab.strategies import BUILT_IN, built_in

LARGE = """
import resource, time, tidy_lab as tl
tl.replay(tl.simulate(tl.Scenario.malicious(0.8)), tl.{name}())
panel = tl.simulate(tl.Scenario.malicious(0.8, n_sources=10_000, rounds=1_000))
start = time.perf_counter()
error = tl.replay(panel, tl.{name}(), budget=25).mae(skip=30)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6, error)
"""


def measure():
    times = {}
    for name in ("DBS", "Adaptive", "RBS"):
        times[name], memory, error = map(float, in_new_process(LARGE.format(name=name)).split())
        yield f"{name}, 10,000 sources × 1,000 rounds", times[name], "s"
        yield f"{name}, the process's peak memory, simulation included", memory, "GB"
        yield f"{name}, its error", error, ""
    with TemporaryDirectory() as scratch:
        folder = export(RELEASE, Path(scratch, RELEASE))
        for name in ("DBS", "Adaptive"):
            released = float(in_new_process(LARGE.format(name=name), cwd=folder).split()[0])
            yield f"{name}, its time against the release's", times[name] / released, "×"
    yield from _growth()


def _growth():
    sizes = {"base": (500, 200), "sources": (5000, 200), "rounds": (500, 2000)}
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
