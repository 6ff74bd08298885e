"""read_panel beside pandas.read_csv, and its growth with sources and rounds.

Each figure comes from a fresh process, so that peak memory belongs to one call.
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

PROBE = """
import resource, sys, time
from pandas import read_csv
from tidy_lab import read_panel

def peak():
    # On Linux, ru_maxrss starts at the parent's peak.
    if sys.platform != "linux":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])

read = globals()[sys.argv[1]]
read(sys.argv[2])
memory, seconds = peak(), []
for _ in range(2):
    start = time.process_time()
    read(sys.argv[3])
    seconds.append(time.process_time() - start)
    if len(seconds) == 1:
        memory = peak() - memory
print(min(seconds), memory)
"""


def write_reports(path, layout, n_sources, n_rounds):
    values = np.random.default_rng(0).normal(20, 5, (n_rounds, n_sources)).round(3)
    ids = pa.array([f"s{number}" for number in range(n_sources)])
    days = pa.array(pd.date_range("1990-01-01", periods=n_rounds).date)
    if layout == "wide":
        table = pa.table([days, *values.T], names=["round", *ids.to_pylist()])
    else:
        rounds, sources = np.indices(values.shape).reshape(2, -1)
        table = pa.table({"round": days.take(rounds), "source": ids.take(sources), "value": values.ravel()})
    pyarrow.csv.write_csv(table, path, pyarrow.csv.WriteOptions(quoting_style="none"))
    return path


def cost(function, small, path):
    """CPU seconds and peak memory of reading a file, after a small one has loaded the code.

    The least of two processes, because the system's time to hand out fresh memory varies severalfold.
    """
    command = [sys.executable, "-c", PROBE, function, small, path]
    outputs = [subprocess.run(command, capture_output=True, check=True).stdout.split() for _ in range(2)]
    return np.array(outputs, dtype=float).min(axis=0)


def measure() -> list[tuple[str, float, str]]:
    results = []
    with TemporaryDirectory() as folder:
        for layout in ("long", "wide"):
            small, path = write_reports(Path(folder, "small.csv"), layout, 3, 3), Path(folder, "reports.csv")
            base = cost("read_panel", small, write_reports(path, layout, 1_000, 1_000))
            for grown, size in {"sources": (10_000, 1_000), "rounds": (1_000, 10_000)}.items():
                large = cost("read_panel", small, write_reports(path, layout, *size))
                for what, ratio in zip(("time", "memory"), large / base):
                    results.append((f"read_panel, {layout} CSV, 10 × the {grown}: {what}", float(ratio), "×"))
            ratio = large[0] / cost("read_csv", small, path)[0]
            results.append((f"read_panel against pandas.read_csv, {layout} CSV, 10 million reports", float(ratio), "×"))
        times = pd.date_range("2020-01-01", periods=200_000, freq="min", name="time")
        pd.DataFrame(np.random.default_rng(0).normal(20, 5, (len(times), 10)).round(2), times).to_csv(path)
        ratio = cost("read_panel", small, path)[0] / cost("read_csv", small, path)[0]
        results.append(("read_panel against pandas.read_csv, a log of 10 sensors × 200,000 times", float(ratio), "×"))
    return results


if __name__ == "__main__":
    for what, value, unit in measure():
        print(f"{what}: {value:.2f} {unit}")
