"""The last commit beside the last release: a first replay with an empty cache, and the paper's evaluation."""

import os
import pickle
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks.timing import in_new_process, seconds
from tests.released import RELEASE, export

FIRST_REPLAY = "import tidy_lab as tl; tl.replay(tl.simulate(tl.Scenario.malicious(0.8)), tl.{}())"
EVALUATION = """
import pickle, time
from tidy_lab.experiments.paper import run_evaluation
run_evaluation(seeds=[10], progress=False)
start = time.perf_counter()
errors = run_evaluation(progress=False).set_index(["experiment", "strategy", "budget", "share", "seed"])["mae"]
print(pickle.dumps((time.perf_counter() - start, errors)).hex())
"""


def measure():
    yardstick = seconds(partial(in_new_process, "import pandas, sklearn.base"), repeats=5)
    yield "import pandas, sklearn.base", yardstick, "s"
    evaluations = []
    with TemporaryDirectory() as scratch:
        for commit in (RELEASE, "HEAD"):
            folder = export(commit, Path(scratch, commit))
            for name in ("Adaptive", "DBS"):
                empty_cache = os.environ | {"NUMBA_CACHE_DIR": str(folder / name)}
                run = partial(in_new_process, env=empty_cache, cwd=folder)
                first = seconds(partial(run, FIRST_REPLAY.format(name)), repeats=1)
                yield f"{commit}: a first replay of {name} with an empty cache, against that", first / yardstick, "×"
            evaluations.append(pickle.loads(bytes.fromhex(run(EVALUATION))))
            yield f"{commit}: the paper's 2,700 runs, one worker", evaluations[-1][0], "s"
    (old_time, old_errors), (new_time, new_errors) = evaluations
    yield "Their time against the release's", new_time / old_time, "×"
    yield "The largest change in a run's error", (new_errors - old_errors).abs().max(skipna=False), ""
