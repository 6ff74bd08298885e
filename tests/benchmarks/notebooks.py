"""The command line, from key press to prompt: each notebook at its default size, and the whole paper."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from tests.benchmarks.timing import seconds
from tidy_lab.bundle import NOTEBOOKS

COMMAND = Path(sys.executable).with_name("tidy-lab")


def measure():
    _time_run("03_model_tree")  # Compiles the tree, if that is still to do.
    times = {}
    for path in [*sorted(NOTEBOOKS.glob("[0-9]*.ipynb")), NOTEBOOKS / "workbench.ipynb"]:
        times[path.stem] = _time_run(path.stem)
        yield f"tidy-lab run {path.stem}", times[path.stem], "s"
    slowest = max((name for name in times if name[0].isdigit()), key=times.get)
    yield f"The slowest lesson, {slowest}, against lesson 0", times[slowest] / times["00_start_here"], "×"
    yield "tidy-lab run", _time_run(), "s"


def _time_run(*arguments):
    with tempfile.TemporaryDirectory() as folder:
        run = partial(subprocess.run, [COMMAND, "run", *arguments], cwd=folder, check=True, capture_output=True)
        return seconds(run, repeats=1)
