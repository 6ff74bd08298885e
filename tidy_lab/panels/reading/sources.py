"""The sources table. A column of numbers with a slip in it must not pass for a category."""

import re
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from tidy_lab.panels.reading.numbers import MISSING, NUMBER_LIKE, is_numeric, read_numbers
from tidy_lab.panels.reading.options import fold
from tidy_lab.panels.reading.rounds import read_rounds
from tidy_lab.panels.reading.suspects import spelling
from tidy_lab.panels.reading.table import REPEATED, Table

DATE_OR_VERSION = r"\d+\.\d\d?\.\d+|\d+(\.\d+){3}"
WITH_UNIT = rf"[$€£] ?{NUMBER_LIKE}|{NUMBER_LIKE}( [^\W\d]|[a-zµ°%€$£])\S{{0,4}}"


def clean_sources(table: Table, reports: pd.DataFrame | None = None) -> pd.DataFrame:
    """`source`, the features and, if given, `query_cost` and `left`, once for each source."""
    ids = pd.Index(table.ids("source").astype(str))
    roles = {names[0]: role for role, names in table.roles.items() if role != "source"}
    columns: dict[str, Any] = {"source": ids}
    for name in [name for name in table.cells if name in roles or name in table.others]:
        feature = roles.get(name, name.lower().replace(REPEATED, ""))
        if feature in columns:
            table.fail(f"2 columns are called {feature!r}. Give each its own name.")
        if feature == "query_cost":
            columns[feature] = _costs(table, name)
        elif feature == "left":
            columns[feature] = read_rounds(table, "left", None if reports is None else reports["round"])
        else:
            columns[feature] = _feature(table, name)
    sources = pd.DataFrame(columns)
    reporting = pd.Index([] if reports is None else reports["source"].unique(), dtype=str)
    totals = ids.map(fold).isin(["total", "sum", fold(table.roles["source"][0])]) & ~ids.isin(reporting)
    table.refuse(totals, table.roles["source"], "has no reports and looks like a total or a header. Delete the row.")
    if reports is not None:
        check_ids_match(table, "source", ids, reporting)
        if "query_cost" in sources and (unpriced := reporting.difference(ids).tolist()):
            table.fail(f"the sources {unpriced[:10]} report, but have no query_cost. Add a row for each.")
    repeats = sources.duplicated().to_numpy()
    table.refuse(ids.duplicated() & ~repeats, table.roles["source"], "is listed before with other details.")
    return sources[~repeats].reset_index(drop=True)


def check_ids_match(table: Table, role: str, listed: pd.Index, reporting: pd.Index) -> None:
    """An id may be in one table only, but not because the other spells it differently."""
    silent = listed.difference(reporting, sort=False)
    unlisted = {_skeleton(name): name for name in reporting.difference(listed)}
    for name in silent:
        if twin := unlisted.get(_skeleton(name)):
            cause = f"has no reports, but {twin!r} has. Spell the id alike in both tables."
            table.refuse(table.labels(*table.roles[role]) == name, table.roles[role], cause)
    if len(silent) == listed.nunique():
        table.fail(f"none of its {role}s, such as {listed[0]!r}, is one of the reports, such as {reporting[0]!r}.")


def read_category(table: Table, name: str) -> pd.Index:
    labels = table.labels(name)
    spellings: dict[str, str] = {}
    for text in labels.categories.tolist() if fold(name) not in table.options.categories else ():
        if (first := spellings.setdefault(spelling(text), text)) != text:
            table.refuse(labels == text, name, f"is almost {first!r}. Spell them alike, or pass categories=[{name!r}].")
    return labels.categories.take(labels.codes, fill_value=np.nan)


def _costs(table: Table, name: str) -> Any:
    costs = read_numbers(table, [name])[0]
    if np.isnan(costs).all():
        return np.ones(len(costs))
    table.refuse(~(costs > 0), name, "is not a price. Give each source a query_cost above 0, or give none.")
    return costs


def _feature(table: Table, name: str) -> Any:
    """Numbers, truth values or a category, whichever the column holds."""
    cells = table.cells[name]
    if fold(name) in table.options.categories or pa.types.is_dictionary(cells.type):
        return table.labels(name)
    if not is_numeric(cells):
        texts = pd.Series(table.labels(name)).astype(object)
        given = [text for text in texts.dropna() if text.lower() not in MISSING]
        if given and {text.lower() for text in given} <= {"true", "false"}:
            return pd.Series([{"true": True, "false": False}.get(str(text).lower()) for text in texts])
        if texts.notna().any() and not _holds_numbers(given):
            return read_category(table, name)
    numbers = read_numbers(table, [name], f" If the column is a category, pass categories=[{name!r}].")[0]
    is_whole = not pa.types.is_floating(cells.type) and ((numbers % 1 == 0) & (abs(numbers) < 2**63)).all()
    return numbers.astype(np.int64) if is_whole else numbers


def _holds_numbers(texts: list[str]) -> bool:
    """Whether half of the cells or more are numbers, bare or all with the same unit. Postcodes are not."""
    if not texts or (len(set(map(len, texts))) == 1 and any(re.fullmatch(r"0\d+", text) for text in texts)):
        return False
    numbers = [text for text in texts if re.fullmatch(NUMBER_LIKE, text) and not re.fullmatch(DATE_OR_VERSION, text)]
    with_unit = [text for text in texts if re.fullmatch(WITH_UNIT, text)]
    if numbers or len({re.sub(NUMBER_LIKE, "", text) for text in with_unit}) == 1:
        numbers += with_unit
    return 2 * len(numbers) >= len(texts)


def _skeleton(name: str) -> str:
    """An id without what typing and spreadsheets change: letter case, spacing, leading zeros and a final .0."""
    return re.sub(r"(?<!\d)0+(?=\d)|\.0$", "", fold(name))
