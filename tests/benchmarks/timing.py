"""Clocks and gauges for the benchmarks."""

import subprocess
import sys
import time
import tracemalloc
from statistics import median


def seconds(function, repeats=3):
    """The median wall time of a call."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return median(times)


def peak_bytes(function):
    """The most memory that a call holds at once, beyond what was there before."""
    tracemalloc.start()
    function()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def in_new_process(code, env=None, cwd=None):
    """What a fresh interpreter prints."""
    command = [sys.executable, "-c", code]
    return subprocess.run(command, check=True, capture_output=True, text=True, env=env, cwd=cwd).stdout
