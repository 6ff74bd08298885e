"""The reports table, long or wide."""

import numpy as np
import pandas as pd

from tidy_lab.framework.arrays import Ints
from tidy_lab.panels.reading.numbers import read_numbers
from tidy_lab.panels.reading.options import ROUND_WORDS
from tidy_lab.panels.reading.table import Table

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
    keys = pd.factorize(rounds)[0][positions] * len(sources.categories) + sources.codes
    if np.diff(np.sort(keys)).all():
        return reports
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


def _long(table: Table) -> tuple[Ints, pd.Categorical, np.ndarray]:
    source, value = table.require("source"), table.require("value")
    values = read_numbers(table, [value])[0]
    given = ~np.isnan(values)
    positions = np.flatnonzero(given)
    return positions, table.ids(source, needed=given)[positions], values[positions]


def _wide(table: Table) -> tuple[Ints, pd.Categorical, np.ndarray]:
    for place in table.others:
        if table.folded[place] in ROUND_WORDS | {"round", "truth"}:
            table.fail("this cannot be a source. Rename it if it is one, or list it in ignore=[...].", place=place)
    if not table.others:
        table.fail("there are no reports. Add the columns 'source' and 'value', or one column for each source.")
    ids = [table.header[place] for place in table.others]
    table.refuse_repeated_names(ids)
    values = read_numbers(table, table.others, _WIDE_ADVICE).T
    given = ~np.isnan(values)
    positions, codes = np.nonzero(given)
    return positions, pd.Categorical.from_codes(codes, ids, validate=False), values[given]
