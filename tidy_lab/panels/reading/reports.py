"""The reports table, long or wide."""

import numpy as np
import pandas as pd

from tidy_lab.panels.reading import suspects
from tidy_lab.panels.reading.numbers import read_numbers
from tidy_lab.panels.reading.table import FILE, REPEATED, Table

MISSING_ADVICE = " If it means no reading, list it in missing=[...]."
WIDE_ADVICE = (
    " Each column is read as a source: choose among them with use=[...] or ignore=[...], or say what they are "
    "with columns={'source': ..., 'value': ..., 'item': ...}."
)


def read_reports(table: Table, rounds: pd.Series) -> pd.DataFrame:
    """`round`, `source`, `value` and any `item`, indexed by the position of their row. An empty value is no report."""
    is_long = "source" in table or "value" in table
    reports = _long(table, rounds) if is_long else _wide(table, rounds)
    if reports.empty:
        table.fail("there are no reports: every value is empty.")
    if "item" in table:
        reports["item"] = table.ids("item", needed=np.isin(rounds.index, reports.index))[reports.index]
    suspects.check_codes(table, reports["value"], reports["round"])
    if not is_long and len(table.files) > 1:
        as_value = {"value": reports["source"].iloc[0]}
        _check_files_follow(table, reports, f"To make each file a source, name the column to read: columns={as_value}.")
    elif FILE in table.cells and len(table.files) > reports["source"].nunique():
        _check_files_follow(table, reports, "If they are different sources, name each file after its own.")
    if is_long or not rounds.is_unique:
        reports = without_repeats(table, reports, "value", "" if is_long else WIDE_ADVICE)
    return reports


def keys_of(frame: pd.DataFrame) -> list[str]:
    return [key for key in ("round", "item", "source") if key in frame]


def without_repeats(table: Table, frame: pd.DataFrame, column: str, advice: str = "") -> pd.DataFrame:
    """Rows that say the same count once. Rows that differ are refused, unless `every` is to average them."""
    keys = keys_of(frame)
    if _all_differ(frame, keys):
        return frame
    frame = frame.drop_duplicates([*keys, column])
    clashes = frame[frame.duplicated(keys, keep=False)]
    if clashes.empty:
        return frame
    telling = _telling_columns(table, clashes, keys)
    if table.options.every is not None and not set(telling).intersection(table.others):
        return frame
    pair = clashes[clashes.groupby(keys, sort=False, observed=True).ngroup() == 0]
    what = ", ".join(f"{key} {pair[key].iloc[0]}" for key in keys)
    usual = f'Correct one, or average them, as in every="1h". If the clocks went back, give timezone="...".{advice}'
    table.fail(
        f"{pair[column].iloc[1]} differs from {pair[column].iloc[0]} in row {table.rows[pair.index[0]]}, "
        f"both for {what}. {suspects.remedies(table, telling[0]) if telling else usual}",
        pair.index[1],
    )


def _all_differ(frame: pd.DataFrame, keys: list[str]) -> bool:
    """As ``not frame.duplicated(keys).any()``, in a tenth of its time."""
    numbers = pd.factorize(frame["round"])[0]
    for key in keys[1:]:
        numbers *= len(frame[key].cat.categories)
        numbers += frame[key].array.codes
    numbers.sort(kind="stable")  # This sort is quick where the rows are in order already.
    return bool((numbers[1:] > numbers[:-1]).all())


def _telling_columns(table: Table, clashes: pd.DataFrame, keys: list[str]) -> list[str]:
    """The unused columns that tell most of the clashing rows apart, those with the fewest values first."""
    used = {name for names in table.roles.values() for name in names}
    used |= set(clashes["source"].cat.categories) if "source" in clashes and "source" not in table else set()
    most_in_a_clash = clashes.groupby(keys, observed=True).size().max()
    counts = {}
    for name in [name for name in table.cells if name not in used]:
        labels = table.labels(name)
        if table.options.every is not None and len(labels.categories) > most_in_a_clash and table.has_numbers(name):
            continue  # Another reading, such as the humidity.
        told = clashes[keys].assign(label=labels[clashes.index]).drop_duplicates()
        if 2 * told.duplicated(keys).sum() >= clashes.duplicated(keys).sum():
            counts[name] = len(labels.categories)
    return sorted(counts, key=lambda name: counts[name])


def _long(table: Table, rounds: pd.Series) -> pd.DataFrame:
    table.require("source")
    values = read_numbers(table, table.require("value"), MISSING_ADVICE, measured=True)[0]
    given = ~np.isnan(values)
    sources = table.ids("source", needed=given)
    if use := list(map(str, table.options.use if table.roles["source"] != [FILE] else [])):
        if absent := [name for name in use if name not in sources.categories]:
            table.fail(f"use lists {absent}, but the table is long and has no such source. Name a column as 'value'.")
        given &= sources.isin(use)
    suspects.check_hidden_items(table, table.others)
    reports = pd.DataFrame({"round": rounds, "source": sources, "value": values}, copy=False)
    return reports if given.all() else reports[given]


def _wide(table: Table, rounds: pd.Series) -> pd.DataFrame:
    use = list(map(str, table.options.use))
    free = set(table.others).difference(table.named(table.options.where, table.others))
    wanted = free.intersection(use).union(table.named(set(use) - free, free)) if use else free
    names = [name for name in table.others if name in wanted]
    if not names:
        table.fail("there are no reports. Add the columns 'source' and 'value', or one column for each source.")
    for name in table.cells:
        if name.endswith(REPEATED) and (first := name.replace(REPEATED, "")) in wanted:
            table.fail(f"2 columns are called {first!r}. Give each its own name, or choose others with use=[...].")
    surely_sources = wanted if use or rounds.is_unique else set()
    suspects.check_hidden_items(table, [name for name in table.others if name not in surely_sources])
    values = read_numbers(table, names, MISSING_ADVICE + WIDE_ADVICE, measured=True)
    if not use:
        suspects.check_source_columns(table, names, values)
    given = ~np.isnan(values.T)
    counts = given.sum(axis=1)
    codes = np.broadcast_to(pd.Categorical(names, names).codes, given.shape)[given]
    sources = pd.Categorical.from_codes(codes, names, validate=False)
    columns = {"round": rounds.array.repeat(counts), "source": sources, "value": values.T[given]}
    return pd.DataFrame(columns, index=np.arange(len(rounds), dtype=np.int32).repeat(counts), copy=False)


def _check_files_follow(table: Table, reports: pd.DataFrame, remedy: str) -> None:
    """Several files hold one source only if they take turns in time."""
    keys = keys_of(reports)
    rows = reports.assign(file=table.file_of[reports.index]).drop_duplicates([*keys, "value"])
    rows = rows.sort_values(keys[::-1])[[*keys[1:], "file"]]
    turns = rows[(rows != rows.shift()).any(axis=1)]
    for position, source in turns["source"][turns.duplicated()].items():
        table.fail(f"another file has the source {source!r} for the same time. {remedy}", position)
