"""The two ways in: a whole panel, or a sources table alone."""

from collections.abc import Collection, Mapping
from datetime import timedelta
from typing import Any

import pandas as pd

from tidy_lab.panels.panel import Panel
from tidy_lab.panels.reading.formats import Input, open_table
from tidy_lab.panels.reading.options import Options, fold
from tidy_lab.panels.reading.reports import clean_reports
from tidy_lab.panels.reading.rounds import read_rounds
from tidy_lab.panels.reading.sources import clean_sources
from tidy_lab.panels.reading.truth import clean_truth, delayed, join_truths, truth_in_reports


def read_panel(
    reports: Input,
    truth: Input | None = None,
    sources: Input | None = None,
    *,
    columns: Mapping[Any, Any] | None = None,
    ignore: Collection[str] = (),
    categories: Collection[str] = (),
    dayfirst: bool | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
    sheet: str | Mapping[str, str] | None = None,
    missing: float | Collection[float] = (),
    delay: float | str | timedelta | None = None,
) -> Panel:
    """Read a panel from CSV, Excel or Parquet files, or DataFrames. What is wrong or ambiguous is a ValueError.

    reports: long (`round`, `source`, `value`) or wide (`round` and a column for each source). A `truth` column in
        it is the truth.
    truth: `round`, `truth`, and optionally `known_from` and `query`.
    sources: `source`, any features, and optionally `query_cost` and `left`.
    columns: your names for those columns, as `{"source": "Sensor"}` or `{"Sensor": "source"}`.
    ignore: columns to leave out.
    categories: features that are categories as typed, even if they look like numbers.
    dayfirst: whether 01/02/2024 is 1 February.
    decimal: the decimal mark, "." or ",".
    encoding: of text files.
    sheet: of Excel files; one name, or one for each table, as `{"reports": "Log", "truth": "Lab"}`.
    missing: codes such as -999 that stand for no report or no truth.
    delay: how late a truth without a `known_from` comes: a number or, if the rounds are dates, as in "5 days".
    """
    options = Options(columns, ignore, categories, dayfirst, decimal, encoding, sheet, missing)
    given = {"reports": reports, "truth": truth, "sources": sources}
    tables = {
        kind: open_table(table, kind, options)
        for kind, table in given.items()
        if table is not None or kind == "reports"
    }
    found = {name for table in tables.values() for name in table.folded}
    for role, name in options.renames:
        if fold(name) not in found:
            tables["reports"].fail(f"columns gives {name!r} for {role!r}, but no table has that column. Check it.")
    rounds = read_rounds(tables["reports"], "round")
    report_table = clean_reports(tables["reports"], rounds)
    truth_table = truth_in_reports(tables.pop("reports"), rounds)
    if "truth" in tables:
        separate = clean_truth(tables["truth"], rounds)
        truth_table = separate if truth_table is None else join_truths(tables["truth"], separate, truth_table)
    if truth_table is not None and delay is not None:
        truth_table = delayed(truth_table, delay)
    source_table = clean_sources(tables["sources"], report_table) if "sources" in tables else None
    return Panel(report_table, truth_table, source_table)


def read_sources(sources: Input, **options: Any) -> pd.DataFrame:
    """The cleaned sources table, in the order given. It takes the options of `read_panel`."""
    return clean_sources(open_table(sources, "sources", Options(**options)))
