"""The paper's whole evaluation beside Weka's time for its trees alone; `compare` and `sweep` beside plain replays."""

import tidy_lab as tl
from tests.benchmarks.timing import seconds
from tests.benchmarks.tree import weka_seconds
from tests.weka import why_unavailable
from tidy_lab.experiments.paper import run_evaluation

N_TREES, MEAN_ROWS = 2700, 10_000


def measure():
    run_evaluation(seeds=1, progress=False)
    one = seconds(lambda: run_evaluation(n_jobs=1, progress=False))
    cold = seconds(lambda: run_evaluation(n_jobs=2, progress=False), repeats=1)
    two = seconds(lambda: run_evaluation(n_jobs=2, progress=False))
    yield "The evaluation's 2,700 runs, one worker", one, "s"
    yield "The same, two workers, with their start", cold, "s"
    yield "The same, two workers that are running", two, "s"
    yield "Two workers against one, with their start", one / cold, "×"
    yield "Two workers against one, running", one / two, "×"
    if not why_unavailable():
        weka = N_TREES * weka_seconds(MEAN_ROWS)
        yield "Weka, for 2,700 trees of 10,000 rows", weka, "s"
        yield "That against the evaluation on two workers, with their start", weka / cold, "×"

    world, strategies = tl.Scenario.dependent(0.5), [tl.DBS(), tl.OBS(), tl.MBS(), tl.RBS()]
    by_hand = seconds(lambda: [tl.replay(tl.simulate(world, n), s, 5, seed=n) for n in range(20) for s in strategies])
    compared = seconds(lambda: tl.compare(world, strategies, budgets=5, seeds=20, progress=False))
    swept = seconds(lambda: tl.sweep(world, strategies, {"share": [0.4, 0.6]}, budgets=5, progress=False))
    yield "compare, 80 runs, against a loop of simulate and replay", compared / by_hand, "×"
    yield "sweep, 80 runs, against the same", swept / by_hand, "×"
