"""The truth table, on its own or inside the reports."""

from datetime import timedelta

import numpy as np
import pandas as pd

from tidy_lab.panels.reading.features import read_category
from tidy_lab.panels.reading.numbers import read_measurements
from tidy_lab.panels.reading.rounds import like_rounds, read_rounds
from tidy_lab.panels.reading.table import Table


def truth_in_reports(table: Table, rounds: pd.Index) -> pd.DataFrame | None:
    """The truth that a reports table carries in columns of its own, if it does."""
    return _clean(table, rounds) if "truth" in table or "query" in table else None


def clean_truth(table: Table, report_rounds: pd.Index) -> pd.DataFrame:
    """`round`, `truth` and, if given, `known_from` and `query`, once for each round."""
    if "truth" not in table and len(table.others) == 1:
        table.places["truth"] = table.others.pop()
    if table.others or "query" not in table:
        table.require("truth")
    rounds = like_rounds(table, "round", read_rounds(table, "round"), report_rounds)
    if not report_rounds.isin(rounds).any():
        table.fail(
            f"none of its rounds ({rounds.min()} to {rounds.max()}) is a round of the reports "
            f"({report_rounds.min()} to {report_rounds.max()}). They must be equal, in the time of day too."
        )
    return _clean(table, rounds)


def join_truths(table: Table, separate: pd.DataFrame, inside: pd.DataFrame) -> pd.DataFrame:
    """One table from a truth table and the truth inside the reports, which may not contradict each other."""
    first, second = separate.set_index("round"), inside.set_index("round")
    for role in first.columns.intersection(second.columns):
        here, there = first[role].dropna().align(second[role].dropna(), join="inner")
        for round in here.index[here != there]:
            table.fail(f"round {round} has the {role} {here[round]} here and {there[round]} in the reports. Keep one.")
    return first.combine_first(second)[first.columns.union(second.columns, sort=False)].reset_index()


def delayed(truth: pd.DataFrame, delay: float | str | timedelta) -> pd.DataFrame:
    """The table with `round + delay` wherever it has no `known_from`."""
    rounds, number = truth["round"], pd.to_numeric(str(delay), errors="coerce")
    if pd.api.types.is_datetime64_any_dtype(rounds):
        # pandas would take a bare number for nanoseconds.
        span = pd.to_timedelta(delay if np.isnan(number) else None, errors="coerce")
        if pd.isna(span) or span <= timedelta(0):
            raise ValueError(
                f"The rounds are dates, so delay must be a time like '5 days' or '2 hours', not {delay!r}."
            )
    elif not 0 < (span := number) < np.inf:
        raise ValueError(f"The rounds are numbers, so delay must be a number above 0, not {delay!r}.")
    return truth.assign(
        known_from=truth["known_from"].fillna(rounds + span) if "known_from" in truth else rounds + span
    )


def _clean(table: Table, rounds: pd.Index) -> pd.DataFrame:
    truths = read_measurements(table, [table.places["truth"]])[0] if "truth" in table else np.nan
    truth = pd.DataFrame({"round": rounds, "truth": truths})
    if "known_from" in table:
        truth["known_from"] = like_rounds(table, "known_from", read_rounds(table, "known_from"), rounds)
        table.refuse(
            (truth["known_from"] <= truth["round"]).to_numpy(dtype=bool, na_value=False),
            table.places["known_from"],
            "is not after its round. Give the first round that may use this truth, or leave it empty for the next.",
        )
    if "query" in table:
        truth["query"] = read_category(table, table.places["query"])
    by_round = truth.groupby("round")
    for role in truth.columns[1:] if by_round.ngroups < len(truth) else ():
        differs = truth[role].notna() & (truth[role] != by_round[role].transform("first"))
        cause = f"differs from the {role} that an earlier row gives for the same round. Keep one of them."
        table.refuse(differs.to_numpy(dtype=bool, na_value=False), table.places[role], cause)
    return by_round.first().reset_index()
