import ast
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tidy_lab

PACKAGE = Path(tidy_lab.__file__).parent

INTERRUPTED_UNTIL_IT_FITS = """
import random, signal
import numpy as np
import tidy_lab
from tidy_lab.framework.model_tree.tree import fit_tree

def interrupt(*_):
    global interrupts
    if armed:
        interrupts += 1
        raise KeyboardInterrupt

signal.signal(signal.SIGALRM, interrupt)
random.seed(0)
X = np.random.default_rng(0).random((500, 2))
interrupts, fits, armed = 0, 0, False
while interrupts < 300 or not fits:
    try:
        armed = True
        signal.setitimer(signal.ITIMER_REAL, random.uniform(1e-4, 2e-3 if fits else 0.1))
        while True:
            fit_tree(X, X[:, 0] ** 2).predict(X)
            fits += 1
    except KeyboardInterrupt:
        armed = False
print(tidy_lab.__file__, fit_tree([[1], [2], [3], [4]], [3, 1, -1, -3]), sep="\\n")
"""


@pytest.mark.skipif(os.name != "posix", reason="uses a POSIX timer")
def test_with_no_writable_cache_it_compiles_and_runs_through_hundreds_of_interrupts(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "tidy_lab", ignore=shutil.ignore_patterns("__pycache__"))
    blocked = tmp_path / "tidy_lab/framework/model_tree/__pycache__"
    blocked.touch()  # Not even root can make a folder where a file is.
    places = dict.fromkeys(["NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "HOME"], str(blocked))
    command = [sys.executable, "-c", INTERRUPTED_UNTIL_IT_FITS]
    printed = subprocess.check_output(command, cwd=tmp_path, env=os.environ | places, text=True, timeout=300)
    assert printed.splitlines() == [str(tmp_path / "tidy_lab/__init__.py"), "y = 5 - 2 × x0  (n = 4)"]


@pytest.mark.parametrize("stage", ["growing", "pruning", "predicting"])
def test_compiled_code_uses_nothing_from_another_file_of_the_package(stage):
    body = ast.parse((PACKAGE / f"framework/model_tree/{stage}.py").read_text(encoding="utf-8")).body
    imports = [node for node in body if isinstance(node, ast.ImportFrom) and node.module.startswith("tidy_lab")]
    loops = [node for node in body if isinstance(node, ast.FunctionDef) and node.decorator_list]
    used = {node.id for loop in loops for line in loop.body for node in ast.walk(line) if isinstance(node, ast.Name)}
    assert loops
    assert not used & {alias.name for node in imports for alias in node.names}
