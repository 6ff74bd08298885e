"""The truth table, on its own or inside the reports."""

import re

import numpy as np
import pandas as pd

from tidy_lab.panels.reading import suspects
from tidy_lab.panels.reading.numbers import read_numbers
from tidy_lab.panels.reading.options import fold
from tidy_lab.panels.reading.reports import MISSING_ADVICE, keys_of, without_repeats
from tidy_lab.panels.reading.rounds import read_rounds
from tidy_lab.panels.reading.sources import check_ids_match, read_category
from tidy_lab.panels.reading.table import Table

SAME_TRUTH = "horizon|lead|step|ahead"  # Forecasts of one thing from further ahead.


def read_truth(table: Table, rounds: pd.Series, reports: Table) -> pd.DataFrame:
    """`round`, `truth` and, if given, `item`, `known_from` and `query`, from a truth table or the reports."""
    if table is not reports:
        if "truth" not in table and len(table.others) == 1:
            table.roles["truth"] = [table.others.pop()]
        if table.others or "query" not in table:
            table.require("truth")
        suspects.check_hidden_items(table, table.others)
    truths = read_numbers(table, table.roles["truth"], MISSING_ADVICE, True)[0] if "truth" in table else np.nan
    truth = pd.DataFrame({"round": rounds, "truth": truths})
    if "item" in table:
        truth.insert(1, "item", table.ids("item", needed=truth["truth"].notna().to_numpy()))
    if "known_from" in table:
        truth["known_from"] = read_rounds(table, "known_from", like=rounds)
        early = (truth["known_from"] <= truth["round"]).to_numpy(dtype=bool, na_value=False)
        table.refuse(early, table.roles["known_from"], "is not after its round. Give a later one, or leave it empty.")
    if "query" in table:
        truth["query"] = read_category(table, table.roles["query"][0])
    keys = keys_of(truth)
    for column in truth.columns.drop(keys):
        without_repeats(table, truth.dropna(subset=[*keys, column]), column)
    truth = truth.dropna(subset=keys).drop_duplicates()
    known = truth.dropna(subset="truth")
    suspects.check_codes(table, known["truth"], known["round"])
    return truth if table is reports else _with_items_of(reports, table, truth)


def combine(table: Table, separate: pd.DataFrame, inside: pd.DataFrame) -> pd.DataFrame:
    """A truth table and the truth inside the reports may not contradict each other."""
    keys = keys_of(separate)
    both = separate.merge(inside, on=keys, suffixes=("", " inside"))
    for role in separate.columns.intersection(inside.columns).drop(keys):
        given = both[["round", role, f"{role} inside"]].dropna()
        for round, here, there in given[given[role] != given[f"{role} inside"]].itertuples(index=False):
            table.fail(f"round {round} has the {role} {here} here and {there} in the reports. Correct or ignore one.")
    return pd.concat([separate, inside], ignore_index=True)


def _with_items_of(reports: Table, table: Table, truth: pd.DataFrame) -> pd.DataFrame:
    """The truth under the reports' items. One truth serves the forecasts of every horizon."""
    theirs, ours = reports.roles.get("item", []), table.roles.get("item", [])
    if not theirs and not ours:
        return truth
    shared = theirs if len(theirs) == len(ours) else [name for name in theirs if not re.search(SAME_TRUTH, fold(name))]
    if len(shared) != len(ours):
        table.fail(
            f"its items are in the columns {ours}, and those of the reports in {theirs}. Give both tables items with "
            "columns={'item': ...}, or keep one item with where={...}."
        )
    items = pd.DataFrame({"item": reports.labels(*theirs), "shared": reports.labels(*shared) if shared else ""})
    items = items.drop_duplicates().dropna().astype(str)
    truth = truth.rename(columns={"item": "shared"}).astype({"shared": str}) if ours else truth.assign(shared="")
    check_ids_match(table, "item", pd.Index(truth["shared"]), pd.Index(items["shared"]))
    truth = truth.merge(items, on="shared", how="left")
    truth.insert(1, "item", truth.pop("item").fillna(truth.pop("shared")))
    return truth
