"""The sources table."""

import re
from typing import Any

import numpy as np
import pandas as pd

from tidy_lab.panels.reading.features import read_feature
from tidy_lab.panels.reading.numbers import read_numbers
from tidy_lab.panels.reading.options import fold
from tidy_lab.panels.reading.rounds import like_rounds, read_rounds
from tidy_lab.panels.reading.table import Table


def clean_sources(table: Table, reports: pd.DataFrame | None = None) -> pd.DataFrame:
    """`source`, the features and, if given, `query_cost` and `left`, once for each source."""
    labels = table.ids(table.places["source"])
    ids = labels.categories[labels.codes]
    names = {place: table.header[place].lower() for place in table.others}
    names |= {place: role for role, place in table.places.items()}
    table.refuse_repeated_names(list(names.values()))
    columns: dict[str, Any] = {"source": ids}
    for place, name in sorted(names.items()):
        if name == "query_cost":
            costs = read_numbers(table, [place])[0]
            table.refuse(costs <= 0, place, "is not a cost. Give a number above 0, or leave it empty for 1.")
            columns[name] = np.nan_to_num(costs, nan=1)
        elif name == "left":
            left = read_rounds(table, name)
            columns[name] = left if reports is None else like_rounds(table, name, left, pd.Index(reports["round"]))
        elif name != "source":
            columns[name] = read_feature(table, place)
    sources = pd.DataFrame(columns)
    if reports is not None:
        _check_ids_match(table, ids, reports["source"].cat.categories)
    if ids.is_unique:
        return sources
    repeats = sources.duplicated().to_numpy()
    table.refuse(ids.duplicated() & ~repeats, table.places["source"], "is listed before with other details. Keep one.")
    return sources[~repeats].reset_index(drop=True)


def _check_ids_match(table: Table, listed: pd.Index, reporting: pd.Index) -> None:
    """A source may be in one table only, but not because the other spells it differently."""
    place, silent = table.places["source"], listed.difference(reporting, sort=False)
    unlisted = {_skeleton(name): name for name in reporting.difference(listed)}
    for name in silent:
        if twin := unlisted.get(_skeleton(name)):
            table.refuse(listed == name, place, f"has no reports, but {twin!r} has. Spell the id alike in both tables.")
        if fold(name) in ("total", "sum", table.folded[place]):
            table.refuse(listed == name, place, "has no reports and looks like a total or a header. Delete the row.")
    if len(silent) == listed.nunique():
        table.fail(
            f"none of its sources, such as {listed[0]!r}, is a source of the reports, such as {reporting[0]!r}. "
            "Use the same ids in both tables."
        )


def _skeleton(name: str) -> str:
    """An id without what typing and spreadsheets change: letter case, spacing, leading zeros and a final .0."""
    return re.sub(r"(?<!\d)0+(?=\d)|\.0$", "", fold(name))
