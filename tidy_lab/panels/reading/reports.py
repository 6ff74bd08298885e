"""The reports table, long or wide."""

import numpy as np
import pandas as pd

from tidy_lab.framework.arrays import Bools, Floats, Ints
from tidy_lab.panels.reading.numbers import read_measurements
from tidy_lab.panels.reading.options import ROUND_WORDS
from tidy_lab.panels.reading.table import Table

Found = tuple[Ints | Bools | slice, pd.Categorical, Floats]  # The rows, sources and values of the reports.

_WIDE_ADVICE = (
    " With no columns 'source' and 'value', each column is read as a source: name those two with "
    "columns={'source': ..., 'value': ...}, or leave a column out with ignore=[...]."
)


def clean_reports(table: Table, rounds: pd.Index) -> pd.DataFrame:
    """`round`, `source` and `value`, once for each report. An empty value is no report."""
    is_long = "source" in table or "value" in table
    positions, sources, values = _long(table) if is_long else _wide(table)
    if not len(values):
        table.fail("there are no reports: every value is empty.")
    reports = pd.DataFrame({"round": rounds[positions], "source": sources, "value": values}, copy=False)
    if not is_long and rounds.is_unique:
        return reports
    keys = pd.factorize(reports["round"])[0] * len(sources.categories) + sources.codes
    ordered = keys if (keys[1:] > keys[:-1]).all() else np.sort(keys)
    if (ordered[1:] > ordered[:-1]).all():
        return reports
    positions = np.arange(len(rounds))[positions]
    order = np.argsort(keys, kind="stable")
    repeated = np.diff(keys[order]) == 0
    earlier, later = order[:-1][repeated], order[1:][repeated]
    for first, second in zip(*(side[values[earlier] != values[later]] for side in (earlier, later))):
        table.fail(
            f"source {sources[second]!r} has two different reports for round {rounds[positions[second]]}: "
            f"{values[second]} here and {values[first]} in row {table.rows[positions[first]]}. "
            f"Keep one of them.{'' if is_long else _WIDE_ADVICE}",
            positions[second],
        )
    return reports.drop(index=later)


def _long(table: Table) -> Found:
    source, value = table.require("source"), table.require("value")
    values = read_measurements(table, [value])[0]
    given = ~np.isnan(values)
    positions = slice(None) if given.all() else given
    return positions, table.ids(source, needed=given)[positions], values[positions]


def _wide(table: Table) -> Found:
    for place in table.others:
        if table.folded[place] in ROUND_WORDS | {"round", "truth"}:
            table.fail("this cannot be a source. Rename it if it is one, or list it in ignore=[...].", place=place)
    if not table.others:
        table.fail("there are no reports. Add the columns 'source' and 'value', or one column for each source.")
    ids = [table.header[place] for place in table.others]
    table.refuse_repeated_names(ids)
    values = read_measurements(table, table.others, _WIDE_ADVICE).T
    given = ~np.isnan(values)
    positions, codes = np.nonzero(given)
    return positions, pd.Categorical.from_codes(codes, ids, validate=False), values[given]
