"""The README's first command in a fresh clone, for the last commit and the last release. It needs uv."""

import os
import subprocess
from functools import partial
from tempfile import TemporaryDirectory

from tests.benchmarks.timing import seconds
from tests.released import RELEASE, export

UV = os.environ.get("UV", "uv")


def measure():
    return against_release("tidy-lab", "run")


def against_release(*command):
    """The time of `uv run COMMAND`, with the installation but without the downloads."""
    own = {"PYTHONPATH", "UV_PROJECT_ENVIRONMENT", "VIRTUAL_ENV", "NUMBA_CACHE_DIR"}
    environment = {name: value for name, value in os.environ.items() if name not in own}
    run = partial(subprocess.run, env=environment, check=True, capture_output=True)
    times = {}
    for commit in (RELEASE, "HEAD"):
        with TemporaryDirectory() as downloading, TemporaryDirectory() as fresh:
            run([UV, "sync"], cwd=export(commit, downloading))
            times[commit] = seconds(partial(run, [UV, "run", *command], cwd=export(commit, fresh)), repeats=1)
        yield f"{commit}: uv run {' '.join(command)}", times[commit], "s"
    yield "Against the release", times["HEAD"] / times[RELEASE], "×"
