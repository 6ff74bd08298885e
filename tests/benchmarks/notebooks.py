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
    for notebook in sorted(NOTEBOOKS.glob("*.ipynb")):
        yield f"tidy-lab run {notebook.stem}", _time_run(notebook.stem), "s"
    yield "tidy-lab run", _time_run(), "s"


def _time_run(*arguments):
    with tempfile.TemporaryDirectory() as folder:
        run = partial(subprocess.run, [COMMAND, "run", *arguments], cwd=folder, check=True, capture_output=True)
        return seconds(run, repeats=1)
