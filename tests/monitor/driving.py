"""Drives monitors by hand, from plain tables and nothing of the package's own playback."""

from collections import defaultdict
from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest

import tidy_lab as tl
from tests.support import MAKERS, awkward_tables

ENDS = ["estimate", "low", "high"]
SAVED = MAKERS | {"Combine": lambda: tl.Combine(tl.DBS(interval=5), tl.Adaptive())}
every_saved_strategy = pytest.mark.parametrize("make", SAVED.values(), ids=SAVED)


def tables_with_items(seed, rounds=24):
    """Two items in different units. Each has its own gaps, newcomers and late truths."""
    reports, truth, sources = awkward_tables(seed, rounds)
    other_reports, other_truth, _ = awkward_tables(seed + 1, rounds)
    other_reports["value"] *= 100
    other_truth["truth"] *= 100
    return (
        pd.concat([reports.assign(item="Leeds"), other_reports.assign(item="York")]),
        pd.concat([truth.assign(item="Leeds"), other_truth.assign(item="York")]),
        sources,
    )


def drive(session, reports, truth, rounds=None):
    """Ask, tell and reveal as the tables say. `session` is a monitor, or gives a `with` block for each single call."""
    session = (lambda monitor=session: nullcontext(monitor)) if isinstance(session, tl.Monitor) else session
    values = defaultdict(dict)
    for row in reports.to_dict("records"):
        values[row["round"], row.get("item")][row["source"]] = row["value"]
    questions = sorted(truth.to_dict("records"), key=lambda row: (row["round"], row.get("item")))
    estimates = []
    for round in sorted(set(truth["round"])) if rounds is None else rounds:
        for row in questions:
            if row["known_from"] == round and not np.isnan(row["truth"]):
                with session() as monitor:
                    monitor.reveal(row["round"], row["truth"], item=row.get("item"))
        for row in (row for row in questions if row["round"] == round):
            said = values[round, row.get("item")]
            with session() as monitor:
                asked = monitor.ask(round, item=row.get("item"), available=said, query=row.get("query"))
            with session() as monitor:
                estimates.append(monitor.tell(round, {source: said[source] for source in asked}, item=row.get("item")))
    return np.array(estimates)


def readings(round):
    """The truth of a round, and what six sources of rising bias and noise say."""
    rng = np.random.default_rng(round)
    truth = 20 + 5 * np.sin(round / 7)
    return truth, {name: truth + number / 2 + rng.normal(0, 0.1 + number / 4) for number, name in enumerate("abcdef")}


def tick(monitor, round, reveal=True):
    truth, said = readings(round)
    estimate = monitor.tell(round, {source: said[source] for source in monitor.ask(round)})
    if reveal:
        monitor.reveal(round, truth)
    return estimate


def ticks(monitor, rounds, reveal=True):
    return np.array([tick(monitor, round, reveal) for round in rounds])


def six_sources(strategy, budget=3):
    return tl.Monitor(list("abcdef"), strategy, budget=budget)
