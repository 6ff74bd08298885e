"""A scheduled tick of an old monitor against a young one's, at 20 sources and budget 5.

Playing 500,000 rounds takes many minutes. So by default the old monitor plays `PLAYED` rounds, and its file is filled
up with copies of them as earlier rounds. `python -m tests.benchmarks.monitor RBS 60` plays them all, for one strategy
and a truth every 60 rounds (0 for none).
"""

import sqlite3
import sys
import tempfile
import time
from contextlib import closing
from itertools import count
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd

import tidy_lab as tl
from tests.benchmarks.timing import peak_bytes
from tidy_lab.monitor.store import checksum
from tidy_lab.strategies import built_in

YOUNG, PLAYED, OLD = 1_000, 5_000, 500_000
SOURCES = [f"sensor {number:02}" for number in range(20)]
REPEATS = 21


def truth_of(round):
    return 20 + 5 * np.sin(round / 50)


def tick(monitor, round, truth_every):
    noise = np.random.default_rng(round).normal(np.linspace(-1, 1, 20), np.linspace(0.2, 2, 20))
    readings = dict(zip(SOURCES, (truth_of(round) + noise).round(2).tolist()))
    monitor.tell(round, {source: readings[source] for source in monitor.ask(round)})
    if truth_every and round % truth_every == 0:
        monitor.reveal(round, truth_of(round))


def fill_up(path, played):
    with closing(sqlite3.connect(path)) as file, file:
        file.create_function("checksum", 4, checksum)
        (n_entries,) = file.execute("SELECT max(id) FROM log").fetchone()
        file.execute(
            "CREATE TEMP TABLE waiting AS "
            "SELECT json_extract(key, '$[1]') AS round, data FROM shelf WHERE key LIKE '[%'"
        )
        for copy in range(1, OLD // played):
            shifts = {"ids": copy * n_entries, "rounds": copy * played}
            file.execute(
                "INSERT INTO log SELECT id - :ids, call, round - :rounds, item, details, "
                "checksum(call, round - :rounds, item, details) FROM log WHERE id > 0 AND +round NOT NULL",
                shifts,
            )
            file.execute(
                "INSERT INTO shelf SELECT printf('[\"tell\", %d, null]', round - :rounds), data FROM waiting", shifts
            )


def jobs(path, n_rounds, truth_every):
    """A tick, and a correction of the latest truth."""
    rounds, mistakes = count(n_rounds), count(1)

    def scheduled_tick():
        with tl.Monitor.open(path) as monitor:
            tick(monitor, next(rounds), truth_every)

    def correction():
        with tl.Monitor.open(path) as monitor:
            monitor.reveal(n_rounds - 1, truth_of(n_rounds) + next(mistakes) / 100)

    correction()  # the first gives the truth
    return {"a correction": correction, "a tick": scheduled_tick}


def compare(name, truth_every, played):
    with tempfile.TemporaryDirectory() as folder:
        young, old = Path(folder, "young.db"), Path(folder, "old.db")
        features = np.random.default_rng(0).random((len(SOURCES), 3))
        sources = pd.DataFrame(features, columns=["x", "y", "age"]).assign(source=SOURCES)
        monitor = tl.Monitor(sources, built_in(name)(), budget=5)
        for round in range(played):
            if round == YOUNG:
                monitor.save(young)
            tick(monitor, round, truth_every)
        monitor.save(old)
        fill_up(old, played)
        case = f"{name}, {f'a truth every {truth_every}' if truth_every else 'no truths'}, {played:,} played"
        yield f"{case}: the file of {OLD:,} rounds", old.stat().st_size / 1e6, "MB"
        young_jobs, old_jobs = jobs(young, YOUNG, truth_every), jobs(old, played, truth_every)
        for job in young_jobs:
            pair = young_jobs[job], old_jobs[job]
            young_time, old_time = map(median, zip(*(map(_seconds, pair) for _ in range(REPEATS))))
            yield f"  {job} at that age", 1000 * old_time, "ms"
            yield f"  its time, against one after {YOUNG:,} rounds (at most 2)", old_time / young_time, "×"
            young_bytes, old_bytes = map(peak_bytes, pair)
            yield "  the most that it allocates", old_bytes / 1e6, "MB"
            yield "  likewise against the young one (at most 2)", old_bytes / young_bytes, "×"


def _seconds(job):
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def measure():
    for name, truth_every in [("Adaptive", 60), ("Adaptive", 0), ("DBS", 60)]:
        yield from compare(name, truth_every, PLAYED)


if __name__ == "__main__":
    for what, value, unit in compare(sys.argv[1], int(sys.argv[2]), played=OLD):
        print(f"{what:<80} {value:9.3g} {unit}")
