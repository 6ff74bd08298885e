"""What a new process waits for."""

from functools import partial

from tests.benchmarks.release import FIRST_REPLAY
from tests.benchmarks.timing import in_new_process, seconds


def measure():
    yardstick = seconds(partial(in_new_process, "import pandas, sklearn.base"), repeats=5)
    yield "import pandas, sklearn.base", yardstick, "s"
    for code in ("import tidy_lab", "from tidy_lab import DBS, Monitor, compare, read_panel", "from tidy_lab import *"):
        yield f"{code}, against that", seconds(partial(in_new_process, code), repeats=5) / yardstick, "×"
    for name in ("DBS", "Adaptive"):
        replay = partial(in_new_process, FIRST_REPLAY.format(name))
        replay()
        yield f"Import and a first replay of {name}, once compiled, against that", seconds(replay) / yardstick, "×"
