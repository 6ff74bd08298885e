"""Debian's Weka as a reference for the model tree, and the sets of source pairs on which the two are compared."""

import math
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import numpy as np

JAR = Path("/usr/share/java/weka.jar")
DRIVER = Path(__file__).with_name("Driver.java")


class Result(NamedTuple):
    seconds: float
    predictions: np.ndarray


def why_unavailable():
    """What is missing for running Weka, or an empty string."""
    if not (shutil.which("java") and shutil.which("javac")):
        return "Weka needs Java with its compiler: apt install default-jdk-headless weka"
    return "" if JAR.exists() else f"Weka is not at {JAR}: apt install weka"


def run_m5p(sets):
    """One Result for each (X, y, queries), all from one Java process."""
    numbers = [[len(sets)]]
    for X, y, queries in sets:
        for table in (np.column_stack([X, y]), np.column_stack([queries, np.full(len(queries), np.nan)])):
            numbers += [table.shape, table.ravel()]
    command = ["java", "-XX:+UseSerialGC", "-XX:MaxRAMPercentage=50", "-cp", JAR, DRIVER]
    request = np.concatenate(numbers).astype(">f8").tobytes()
    process = subprocess.run(command, input=request, capture_output=True)
    if process.returncode:
        raise RuntimeError(f"Weka failed:\n{process.stderr.decode()}")
    ends = np.cumsum([1 + len(queries) for *_, queries in sets])
    answers = np.split(np.frombuffer(process.stdout, ">f8").astype(float), ends[:-1])
    return [Result(float(answer[0]), answer[1:]) for answer in answers]


def source_pairs(rows, seed):
    """Three feature distances for pairs of sources, and the Beta mean of each pair's agreement over 30 rounds.

    Sources of one group have similar features and mostly agree. A pair is seen together in only some of the rounds.
    """
    rng = np.random.default_rng(seed)
    n_sources = math.ceil((1 + math.sqrt(1 + 8 * rows)) / 2)
    group = rng.integers(5, size=n_sources)
    features = rng.random((5, 3))[group] + rng.normal(0, 0.1, (n_sources, 3))
    first, second = (index[:rows] for index in np.triu_indices(n_sources, 1))
    together = 1 + rng.binomial(29, 0.25, rows)
    agreed = rng.binomial(together, np.where(group[first] == group[second], 0.85, 0.2))
    return np.abs(features[first] - features[second]), (agreed + 1) / (together + 2)
