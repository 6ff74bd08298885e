"""How a league's time and memory grow with the items: ten times as many should cost at most twelve times as much."""

from functools import partial

import tidy_lab as tl
from tests.benchmarks.timing import peak_bytes, seconds
from tidy_lab.strategies import built_in

ITEMS = (10, 100, 1000)
STRATEGIES = ("DBS", "Bandit", "Calibrated", "CRH", "Adaptive")  # one of each family


def measure():
    panels = [tl.simulate(tl.Scenario.named("many_items", items=items, rounds=4, n_sources=20)) for items in ITEMS]
    for name in STRATEGIES:
        strategy = built_in(name)()
        if "interval" in strategy.parameter_names():
            strategy = strategy.with_parameters(interval=2)  # so that these few rounds include a revision
        # Scoring by the intervals' width makes the loop keep intervals and health checks too.
        plays = [partial(tl.league, {"w": panel}, [strategy], seeds=1, skip=2, metric="width") for panel in panels]
        plays[0]()
        times = [seconds(play, repeats=3 if items < ITEMS[-1] else 1) for items, play in zip(ITEMS, plays)]
        peaks = [peak_bytes(play) for play in plays]
        for what, costs in {"time": times, "memory": peaks}.items():
            for step in (1, 2):
                yield (
                    f"{name}, from {ITEMS[step - 1]} to {ITEMS[step]} items, {what}",
                    costs[step] / costs[step - 1],
                    "×",
                )
