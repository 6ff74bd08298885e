"""Each strategy's cost per round of `replay`, at 100 sources and budget 5, beside the last release's."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks.timing import in_new_process
from tests.released import RELEASE, export

MILLISECONDS = """
import json, time, timeit, tidy_lab as tl
from tidy_lab.strategies import BUILT_IN, built_in
panel = tl.simulate(tl.Scenario.malicious(0.7, rounds=1000, churn=0.0), seed=11)
def best(name):
    return min(timeit.repeat(lambda: tl.replay(panel, built_in(name)(), 5), timer=time.process_time, number=1))
print(json.dumps({name: best(name) for name in BUILT_IN}))
"""


def measure():
    with TemporaryDirectory() as scratch:
        folders = [export(commit, Path(scratch, commit)) for commit in (RELEASE, "HEAD")]
        old, new = (json.loads(in_new_process(MILLISECONDS, cwd=folder)) for folder in folders)
    for name, took in new.items():
        yield f"{name}, a round of replay", took, "ms"
        if name in old:
            yield f"{name}, that against the release's", took / old[name], "×"
