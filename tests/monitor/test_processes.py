"""Several processes on one file, and kill -9."""

import multiprocessing
import os
import random
import signal
import time
from pathlib import Path

import numpy as np
import pytest

import tidy_lab as tl
from tests.monitor.driving import readings, six_sources, tick, ticks

pytestmark = [
    pytest.mark.skipif(os.name != "posix", reason="needs fork and SIGKILL"),
    pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork:DeprecationWarning"),
]
TICKS = 200


def start(function, *arguments):
    process = multiprocessing.get_context("fork").Process(target=function, args=arguments, daemon=True)
    process.start()
    return process


def receipts(path):
    return [line.split() for line in path.read_text().splitlines()]


def note(path, *words):
    with path.open("a") as file:
        file.write(" ".join(map(str, words)) + "\n")


def poll(path, own_receipts):
    while len(receipts(own_receipts)) < TICKS:
        with tl.Monitor.open(path) as monitor:
            round = time.monotonic_ns()
            note(own_receipts, round, tick(monitor, round, reveal=False).value)
        time.sleep(0.001)


def reveal(path, own_receipts, polled):
    while True:
        for round, _ in receipts(polled)[len(receipts(own_receipts)) :]:
            with tl.Monitor.open(path) as monitor:
                monitor.reveal(int(round), readings(int(round))[0])
                note(own_receipts, round)
        time.sleep(0.05)


def test_four_pollers_and_a_lab_that_are_killed_at_random_lose_no_call(tmp_path):
    path = tmp_path / "monitor.db"
    six_sources(tl.Bandit()).save(path)
    *polled, revealed = files = [tmp_path / f"receipts_{number}" for number in range(5)]
    for file in files:
        file.touch()
    jobs = [(poll, path, file) for file in polled] + [(reveal, path, revealed, polled[0])]
    processes = [start(*job) for job in jobs]
    rng, kills = random.Random(0), 0
    try:
        for progress in [*sorted(rng.sample(range(3 * TICKS), 20)), 5 * TICKS]:
            while sum(len(receipts(file)) for file in files) < progress:
                assert all(process.exitcode in (None, 0) for process in processes)
                time.sleep(rng.uniform(0, 0.1))
            victim = rng.randrange(5)
            kills += processes[victim].is_alive()
            processes[victim].kill()
            processes[victim].join()
            processes[victim] = start(*jobs[victim])
    finally:
        for process in processes:
            process.kill()
            process.join()
    monitor = tl.Monitor.load(path)
    rounds = monitor.rounds.set_index("round")
    returned = {int(round): float(value) for file in polled for round, value in receipts(file)}
    assert kills >= 5 and len(returned) == 4 * TICKS
    assert rounds.index.is_unique and len(rounds) <= len(returned) + kills
    assert rounds["estimate"][list(returned)].to_dict() == returned
    assert all(rounds["truth"][int(round)] == readings(int(round))[0] for (round,) in receipts(revealed))
    from_the_log = tl.Monitor.load(path, type("Own", (tl.Bandit,), {})())
    later = time.monotonic_ns() + np.arange(3)
    np.testing.assert_array_equal(ticks(monitor, later), ticks(from_the_log, later))


def save_and_die(path):
    monitor = tl.Monitor.load(path)
    tick(monitor, 2)
    Path.replace = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
    monitor.save(path)


@pytest.mark.parametrize("next_use", ["open", "save"])
def test_the_draft_of_a_killed_save_is_cleared_up(next_use, tmp_path):
    path = tmp_path / "monitor [1].db"
    monitor = six_sources(tl.OBS())
    tick(monitor, 1)
    monitor.save(path)
    start(save_and_die, path).join()
    assert len(list(tmp_path.glob(".*.tmp"))) == 1
    assert len(tl.Monitor.load(path).rounds) == 1
    if next_use == "save":
        monitor.save(path)
    else:
        with tl.Monitor.open(path):
            pass
    assert not list(tmp_path.glob(".*.tmp"))
