"""A monitor's log and health as tables."""

import math
import textwrap
from collections.abc import Iterable
from typing import Any

import pandas as pd

from tidy_lab.loop.intervals import Estimate
from tidy_lab.monitor.labels import Entry, Question, round_of
from tidy_lab.monitor.state import State
from tidy_lab.monitor.store import Store


def rounds_table(store: Store, state: State) -> pd.DataFrame:
    reveals = store.entries("call = 'reveal'")
    truths = {(reveal["round"], reveal["item"]): reveal["truth"] for reveal in reveals}
    rows = []
    for tell in store.entries("call = 'tell'"):
        question = tell["round"], tell["item"]
        rows.append((*question, *estimate_of(tell), truths.get(question)))
    numbers = ["estimate", "low", "high", "truth"]
    table = _by_question(rows, numbers, state).astype(dict.fromkeys(numbers, float))
    return table.assign(error=abs(table["estimate"] - table["truth"]))


def told_by_source(store: Store, state: State, key: str, column: str) -> pd.DataFrame:
    """What each `tell` holds by source, under this key: its `reports` or its `faults`."""
    rows = (
        (tell["round"], tell["item"], state.roster.rows[name]["source"], value)
        for tell in store.entries("call = 'tell'")
        for name, value in tell[key].items()
    )
    return _by_question(rows, ["source", column], state)


def health_table(state: State) -> pd.DataFrame:
    roster = state.roster
    rows = [
        (row["source"], item, *state.health(name, item))
        for name, row in roster.rows.items()
        if name in roster.staying
        for item in sorted(state.silences, key=str) or [None]
    ]
    table = pd.DataFrame(rows, columns=["source", "item", "state", "since", "why"], dtype=object)
    table["since"] = pd.array(table["since"].tolist())  # whole numbers stay whole beside the blanks
    table = table.infer_objects()
    return table if state.has_items else table.drop(columns="item")


def summary_facts(store: Store, state: State) -> dict[str, Any]:
    facts = {"budget": f"{state.budget:g}", "sources": len(state.roster.staying), "rounds told": count_told(store)}
    for tell in store.entries("id = (SELECT max(id) FROM log WHERE call = 'tell')"):
        estimate, low, high = estimate_of(tell)
        facts["latest round"] = Question(round_of(tell["round"], state.zone), tell["item"])
        facts["its estimate"] = f"{estimate:.4g} (90% interval {low:.4g} to {high:.4g})"
    for fault, sources in health_table(state).query("state != 'sound'").groupby("state")["source"]:
        facts[str(fault)] = textwrap.shorten(", ".join(map(str, sources.unique())), width=120)
    return facts


def count_told(store: Store) -> int:
    return store.value("SELECT count(DISTINCT round) FROM log WHERE call = 'tell'")


def estimate_of(tell: Entry) -> Estimate:
    return Estimate(*(math.nan if tell[key] is None else tell[key] for key in ("estimate", "low", "high")))


def _by_question(rows: Iterable[tuple[Any, ...]], columns: list[str], state: State) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=["round", "item", *columns])
    table = table.sort_values(["round", "item"], kind="stable", ignore_index=True)
    if isinstance(state.round, str):
        times = pd.to_datetime(table["round"], format="ISO8601", utc=bool(state.zone))
        table["round"] = times.dt.tz_convert(state.zone) if state.zone else times
    return table if state.has_items else table.drop(columns="item")
