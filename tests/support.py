"""Small panels and drivers that several test modules share."""

import os
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tidy_lab as tl
from tidy_lab.bundle import DATA
from tidy_lab.strategies import BUILT_IN, built_in

needs_data = pytest.mark.skipif("TIDY_LAB_DATA" not in os.environ, reason="TIDY_LAB_DATA is not set")


def _with_bundled(*names):
    return ["pm10_germany", *(pytest.param(name, marks=needs_data) for name in names)]


PANELS = _with_bundled("pm25_chamber", "pollsters_538")
# Those with over 300 questions.
NUMERIC_PANELS = _with_bundled(
    "pm25_chamber", "dft_barriers", "m3_competition", "gefs_innsbruck", "flu_states", "weather_sites"
)

MAKERS = {name: lambda name=name: built_in(name)() for name in BUILT_IN} | {
    "DBS revising often": lambda: tl.DBS(interval=5),
    "DBS with future work": lambda: tl.DBS(revision="evidence", allocation="optimum", per_query=True),
    "DBS on a sample": lambda: tl.DBS(interval=5, max_clustered=4, max_training_rows=20),
    "Combine": lambda: tl.Combine(tl.OBS(), tl.Calibrated()),
    "OBS median": lambda: tl.OBS(fusion="median"),
    "RBS median": lambda: tl.RBS(fusion="median"),
}
every_strategy = pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)


@cache
def real_panel(name):
    """From its prepared tables, which saves converting the raw files."""
    folder = Path(DATA if name == "pm10_germany" else os.environ["TIDY_LAB_DATA"], name)
    return tl.Panel(*(pd.read_csv(folder / f"{table}.csv") for table in ("reports", "truth", "sources")))


def panel_of(reports, truths=(), **source_columns):
    """A panel from `{source: [value or None for each round]}`, with rounds counted from 1."""
    rows = [(r, s, v) for s, values in reports.items() for r, v in enumerate(values, 1) if v is not None]
    truth = pd.DataFrame({"round": range(1, len(truths) + 1), "truth": truths}) if truths else None
    sources = pd.DataFrame({"source": list(reports), **source_columns})
    return tl.Panel(pd.DataFrame(rows, columns=["round", "source", "value"]), truth, sources)


def awkward_tables(seed, rounds=40, n_sources=14):
    """Tables with gaps, ties, copies, costs, newcomers, leavers, types of query, and late and missing truth."""
    rng = np.random.default_rng(seed)
    kind = rng.integers(3, size=n_sources)
    truths = rng.normal(10, 3, rounds).round(1)
    errors = rng.normal([0, 1, -2], 0.3, (rounds, 3))[:, kind] + rng.normal(0, 0.2, (rounds, n_sources)) * (kind > 0)
    joins, leaves = rng.choice([1, 1, 1, 8, 20], n_sources), rng.choice([np.nan, np.nan, np.nan, 25], n_sources)
    ids = [f"s{number}" for number in rng.permutation(n_sources)]
    reports = pd.DataFrame(
        (r + 1, ids[s], round(truths[r] + errors[r, s], 1))
        for r in range(rounds)
        for s in range(n_sources)
        if r + 1 >= joins[s] and rng.random() < 0.85 and r != 12
    ).set_axis(["round", "source", "value"], axis=1)
    truth = pd.DataFrame({"round": range(1, rounds + 1), "truth": np.where(rng.random(rounds) < 0.1, np.nan, truths)})
    truth["known_from"] = truth["round"] + rng.choice([1, 1, 2, 6], rounds)
    truth["query"] = rng.choice(["dust", "smoke"], rounds)
    sources = pd.DataFrame({"source": ids, "make": np.array(["x", "y", "z"])[kind], "left": leaves})
    sources["age"] = np.where(rng.random(n_sources) < 0.2, np.nan, kind + rng.random(n_sources))
    sources["query_cost"] = rng.choice([0.5, 1, 1, 2.5], n_sources)
    return reports, truth, sources


def awkward_tables_with_items(seed, rounds=40):
    """Three items of unlike scale, each with its own gaps and delays, from the same sources."""
    reports, truths = [], []
    for number, (item, scale) in enumerate({"dust": 1, "ozone": 40, "rain": 0.1}.items()):
        its_reports, its_truth, sources = awkward_tables(seed + 100 * number, rounds)
        reports.append(its_reports.assign(item=item, value=its_reports["value"] * scale))
        truths.append(its_truth.assign(item=item, truth=its_truth["truth"] * scale))
    return pd.concat(reports, ignore_index=True), pd.concat(truths, ignore_index=True), sources


def drive(monitor, panel, rounds=None):
    """Do by hand what `replay` does, for these rounds or all, and return the estimates."""
    reports, truth, everything = panel.reports, panel.truth.set_index("round"), panel.rounds.tolist()
    estimates = []
    for round in everything if rounds is None else rounds:
        for earlier, row in truth[truth["known_from"] == round].dropna(subset="truth").iterrows():
            monitor.reveal(earlier, row["truth"])
        values = reports[reports["round"] == round].set_index("source")["value"]
        asked = monitor.ask(round, available=values.index, query=truth.get("query", {}).get(round))
        estimates.append(monitor.tell(round, {source: values[source] for source in asked}))
    return np.array(estimates).reshape(-1, 3)
