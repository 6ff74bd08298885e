"""The benchmark notebook at its default size, from the command line. It should take under two minutes on two cores."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks.timing import seconds

COMMAND = [sys.executable, "-c", "from tidy_lab.cli import main; raise SystemExit(main())", "run", "benchmark"]


def measure():
    datasets = "all" if "TIDY_LAB_DATA" in os.environ else "pm10_germany"
    with TemporaryDirectory() as folder:
        Path(folder, "my_module.py").write_text("import tidy_lab as tl\n\nclass Mine(tl.OBS): ...\n")
        command = [*COMMAND, "-p", "strategy", "my_module:Mine", "-p", "datasets", datasets]
        took = seconds(partial(subprocess.run, command, cwd=folder, check=True, capture_output=True), repeats=1)
    yield f"tidy-lab run benchmark, with the data sets: {datasets}", took, "s"
