"""How often the workbench claims a gain, rightly and wrongly, and what a large study takes."""

import tempfile

from tests.benchmarks.timing import in_new_process
from tests.workbench.invented import a_halved_error, nothing_to_gain
from tidy_lab.workbench import Study

SEEDS = 200
LARGE = """
import resource, time
import numpy as np
import tidy_lab as tl
from tests.workbench.invented import grouped_errors, panel_of

errors, _ = grouped_errors(np.random.default_rng(0), [8] * 5, rounds=50_000, memory=0.8)
panel = panel_of(errors * np.linspace(0.5, 3, 40) + 1)
start = time.perf_counter()
tl.workbench.Report(tl.workbench.Study(panel)).export({folder!r})
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
"""


def measure():
    with tempfile.TemporaryDirectory() as folder:
        seconds, megabytes = map(float, in_new_process(LARGE.format(folder=folder)).split())
    yield "A study and its report, 40 sources × 50,000 rounds", seconds, "s"
    yield "Its peak memory", megabytes, "MB"
    for what, make in {"nothing to gain": nothing_to_gain, "a halved error": a_halved_error}.items():
        claims = sum(Study(make(seed)).advice.outcome == "gain" for seed in range(SEEDS))
        yield f"Gains claimed in {SEEDS} panels of 180 rounds with {what}", 100 * claims / SEEDS, "%"
