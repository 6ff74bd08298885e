"""What a new process waits for."""

import os
import tempfile
from functools import partial

from tests.benchmarks.timing import in_new_process, seconds

FIRST_CALL = "import tidy_lab as tl; tl.replay(tl.simulate(tl.Scenario.malicious(0.8)), tl.{}())"


def measure():
    yardstick = seconds(partial(in_new_process, "import pandas, sklearn.base"), repeats=5)
    yield "import pandas, sklearn.base", yardstick, "s"
    for code in ("import tidy_lab", "from tidy_lab import DBS, Monitor, compare, read_panel", "from tidy_lab import *"):
        yield f"{code}, against that", seconds(partial(in_new_process, code), repeats=5) / yardstick, "×"
    for name in ("DBS", "Adaptive"):
        with tempfile.TemporaryDirectory() as cache:
            first_call = partial(in_new_process, FIRST_CALL.format(name), os.environ | {"NUMBA_CACHE_DIR": cache})
            yield f"Import and a first replay of {name}, once after installing", seconds(first_call, repeats=1), "s"
            yield (
                f"Import and a first replay of {name}, later, against that import",
                seconds(first_call) / yardstick,
                "×",
            )
