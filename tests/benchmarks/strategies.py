"""Each strategy's cost per round, through `replay` and through a `Monitor`; saving and loading."""

import json
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

import tidy_lab as tl
from tests.benchmarks.timing import seconds
from tidy_lab.strategies import BUILT_IN, built_in

ROUNDS = 1000


def measure():
    panel = tl.simulate(tl.Scenario.malicious(0.7, rounds=ROUNDS, churn=0.0), seed=11)
    replays = {name: seconds(partial(tl.replay, panel, built_in(name)(), 5)) for name in BUILT_IN}
    for name, took in replays.items():
        yield f"{name}, a round of replay at 100 sources and budget 5", 1e3 * took / ROUNDS, "ms"
        yield f"{name}, that against RBS", took / replays["RBS"], "×"
    for name in BUILT_IN:
        monitor = tl.Monitor(panel.sources, built_in(name)(), budget=5)
        times = list(_drive(monitor, panel))
        yield f"{name}, ask + tell + reveal, median", 1e3 * median(times), "ms"
        if name in ("DBS", "Adaptive"):
            yield from _storage(name, monitor, sum(times))


def _drive(monitor, panel):
    for position, round in enumerate(panel.rounds.tolist()):
        numbers, values = panel.round_reports(position)
        readings = dict(zip(panel.ids[numbers], values.tolist()))
        start = time.perf_counter()
        monitor.tell(round, {source: readings[source] for source in monitor.ask(round)})
        monitor.reveal(round, panel.truths[position])
        yield time.perf_counter() - start


def _storage(name, monitor, live_seconds):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "monitor.json"
        saving, loading = seconds(partial(monitor.save, path)), seconds(partial(tl.Monitor.load, path))
        dumping = seconds(partial(json.dumps, json.loads(path.read_text())))
    yield f"{name}, saving {ROUNDS:,} rounds", 1e3 * saving, "ms"
    yield f"{name}, that against json.dumps of the same log", saving / dumping, "×"
    yield f"{name}, loading them against living them", loading / live_seconds, "×"
