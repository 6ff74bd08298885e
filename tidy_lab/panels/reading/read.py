"""The ways in: a whole panel, a sources table alone, or a file's header."""

from collections.abc import Collection, Mapping
from datetime import timedelta
from inspect import signature
from typing import Any

import pandas as pd

from tidy_lab.checks import check_names
from tidy_lab.panels.panel import Panel
from tidy_lab.panels.reading import clocks
from tidy_lab.panels.reading.files import Input, open_sheet, open_table
from tidy_lab.panels.reading.options import Options
from tidy_lab.panels.reading.reports import keys_of, read_reports
from tidy_lab.panels.reading.rounds import read_rounds
from tidy_lab.panels.reading.sources import clean_sources
from tidy_lab.panels.reading.suspects import check_spellings
from tidy_lab.panels.reading.table import MOST_SHOWN, Table
from tidy_lab.panels.reading.truth import combine, read_truth

IN_A_SLOT = {"value": "mean", "truth": "mean", "known_from": "max", "query": "first"}


def read_panel(
    reports: Input,
    truth: Input | None = None,
    sources: Input | None = None,
    *,
    columns: Mapping[Any, Any] | None = None,
    use: Collection[str] | None = None,
    where: Mapping[str, Any] | None = None,
    ignore: Collection[str] = (),
    categories: Collection[str] = (),
    missing: float | str | Collection[float | str] | None = None,
    every: float | str | timedelta | None = None,
    timezone: str | Mapping[str, str] | None = None,
    truth_shift: float | str | timedelta | None = None,
    delay: float | str | timedelta | None = None,
    dayfirst: bool | Mapping[str, bool] | None = None,
    decimal: str | Mapping[str, str] | None = None,
    encoding: str | Mapping[str, str] = "utf-8",
    sheet: str | Mapping[str, str] | None = None,
) -> Panel:
    """Read a panel from CSV, Excel or Parquet files, or from DataFrames.

    Whatever is wrong or ambiguous is a ``ValueError`` that names the place, the cause and the remedy. An option that
    differs between tables takes a dict, as in ``timezone={"reports": "Europe/Berlin", "truth": "UTC"}``.

    Parameters
    ----------
    reports : DataFrame, path, folder, pattern or list of paths
        Long (``round``, ``source``, ``value``) or wide (``round`` and a column for each source), optionally with
        ``item`` and ``truth``. Of several files, each is a source if it names none.
    truth : like reports, optional
        ``round``, ``truth``, and optionally ``item``, ``known_from`` and ``query``.
    sources : like reports, optional
        ``source``, any features, and optionally ``query_cost`` and ``left``.
    columns : dict, optional
        Your names for those columns, as ``{"source": "Sensor", "round": ["Date", "Time"]}``. A list makes one round,
        source or item of several columns.
    use : list of str, optional
        The sources to read. In a wide table these are columns.
    where : dict, optional
        The rows to keep, as ``{"quantity": "dust", "flag": [0, 1]}``, in every table that has the column.
    ignore : list of str, optional
        Columns to leave out.
    categories : list of str, optional
        Features that are categories as typed, even if they look like numbers.
    missing : number, str or list, optional
        Codes and words that stand for no report or no truth. ``[]`` says that all values are real.
    every : str, timedelta or number, optional
        Average reports and truths in slots this long, each named by its start: ``"1h"``, ``"1D"``, or ``"MS"``,
        ``"QS"`` and ``"YS"`` for calendar months, quarters and years. A number if the rounds are numbers.
    timezone : str, optional
        The zone of times that state none, and of the days of ``every``. The rounds are then in UTC.
    truth_shift : str, timedelta or number, optional
        Added to the truth's times: ``"-1h"`` if they mark the end of the hour.
    delay : str, timedelta or number, optional
        How long after its round a truth without a ``known_from`` is known.
    dayfirst : bool, optional
        Whether 01/02/2024 is 1 February.
    decimal : {".", ","}, optional
        The decimal mark.
    encoding : str, default "utf-8"
        The encoding of text files.
    sheet : str, optional
        The sheet of Excel files.

    Returns
    -------
    Panel

    Examples
    --------
    >>> log = pd.DataFrame({"time": ["2031-05-06 08:10", "2031-05-06 08:40"], "elm": [9, 11], "oak": [12, "off"]})
    >>> tl.read_panel(log, every="1h", missing="off").reports
                    round source  value
    0 2031-05-06 08:00:00    elm   10.0
    1 2031-05-06 08:00:00    oak   12.0
    """
    options = dict(locals())
    given = {kind: options.pop(kind) for kind in ("reports", "truth", "sources")}
    tables = {"reports": open_table(reports, Options("reports", **options), others=[truth, sources])}
    for kind in ("truth", "sources"):
        if (table := given[kind]) is not None:
            tables[kind] = open_table(table, Options(kind, **options))
    _check_named_columns(list(tables.values()))

    rounds = read_rounds(tables["reports"])
    report_rows = read_reports(tables["reports"], rounds)
    truth_rows = _truth_rows(tables, rounds, truth_shift)
    if every is not None:
        report_rows, truth_rows = _in_slots(tables, report_rows, truth_rows, every)
    _check_times(tables, report_rows, truth_rows, in_slots=every is not None)
    for role in keys_of(report_rows)[1:]:
        check_spellings(tables["reports"], report_rows, role)
    if delay is not None:
        known_from = truth_rows["round"] + clocks.time_span("delay", delay, rounds)
        truth_rows["known_from"] = truth_rows.get("known_from", known_from).fillna(known_from)
    source_rows = _in_utc(clean_sources(tables["sources"], report_rows)) if "sources" in tables else None
    del tables  # Their cells are the largest thing in memory.
    return Panel(_in_utc(report_rows), _in_utc(truth_rows) if len(truth_rows) else None, source_rows)


def read_sources(sources: Input, **options: Any) -> pd.DataFrame:
    """Read a sources table alone, in the order given.

    Parameters
    ----------
    sources : DataFrame or path
        ``source``, any features, and optionally ``query_cost`` and ``left``.
    **options
        Those of `read_panel`.

    Examples
    --------
    >>> tl.panels.read_sources(pd.DataFrame({"Sensor": [7], "Height": ["2,5"]}), columns={"source": "Sensor"})
      source  height
    0      7     2.5
    """
    check_names("read_sources", options, signature(read_panel).parameters)
    return _in_utc(clean_sources(open_table(sources, Options("sources", **options))))


def list_columns(table: Input, kind: str = "reports", **options: Any) -> list[str]:
    """List the names in a table's header, or in that of the first of several files.

    Parameters
    ----------
    table : DataFrame, path, folder, pattern or list of paths
        It need not be a panel yet.
    kind : {"reports", "truth", "sources"}, default "reports"
        Which table it is, by which its header and sheet are found.
    **options
        Those of `read_panel`.

    Examples
    --------
    >>> tl.panels.list_columns(pd.DataFrame({"Day": [1], "PM 10": [2.5]}))
    ['Day', 'PM 10']
    """
    check_names("list_columns", options, signature(read_panel).parameters)
    header = open_sheet(table, Options(kind, **options)).header
    return list(dict.fromkeys(name.strip() for name in header if name.strip()))


def _check_named_columns(tables: list[Table]) -> None:
    for table in tables:
        options = table.options
        wanted = [name for names in options.columns.values() for name in names] + list(options.where)
        for name in wanted + ([] if "value" in tables[0] else options.use):
            if not any(other.named([name], other.header) for other in tables):
                table.fail(f"an option names {name!r}, but no table has it among {table.header[:MOST_SHOWN]}.")


def _truth_rows(tables: dict[str, Table], rounds: pd.Series, shift: Any) -> pd.DataFrame:
    """One row for each question, from the truth table and the reports' own columns."""
    reports = tables["reports"]
    truth = pd.DataFrame({"round": rounds[:0], "truth": 0.0})
    if "truth" in reports or "query" in reports:
        truth = read_truth(reports, rounds, reports)
    if "truth" in tables:
        clocks.check_zones(tables["truth"], reports, rounds)
        separate = read_truth(tables["truth"], read_rounds(tables["truth"], like=rounds), reports)
        truth = combine(tables["truth"], separate, truth) if len(truth) else separate
    if shift is not None:
        truth["round"] += clocks.time_span("truth_shift", shift, rounds, signed=True)
    return _averaged(truth) if truth.duplicated(keys_of(truth)).any() else truth


def _check_times(tables: dict[str, Table], reports: pd.DataFrame, truth: pd.DataFrame, in_slots: bool) -> None:
    rounds = clocks.distinct(reports["round"])
    truths = truth["round"].drop_duplicates()
    if "truth" in tables and not in_slots:
        clocks.check_steps(tables["truth"], truths, rounds)
    if "truth" in tables:
        clocks.check_meeting(tables["truth"], truths, rounds)
    if not in_slots:
        clocks.check_clocks(tables["reports"], reports, rounds)


def _in_slots(tables: dict[str, Table], reports: pd.DataFrame, truth: pd.DataFrame, every: Any) -> list[pd.DataFrame]:
    if "truth" in tables and not tables["reports"].options.timezone:
        clocks.check_days(tables["truth"], truth["round"].drop_duplicates())
    starts = clocks.slot_starts(pd.concat([reports["round"], truth["round"]]), every)
    return [
        _averaged(rows.assign(round=starts[starts.searchsorted(rows["round"], side="right") - 1]))
        for rows in (reports, truth)
    ]


def _averaged(rows: pd.DataFrame) -> pd.DataFrame:
    ways = {column: IN_A_SLOT[column] for column in rows if column in IN_A_SLOT}
    return rows.groupby(keys_of(rows), observed=True, as_index=False).agg(ways)


def _in_utc(rows: pd.DataFrame) -> pd.DataFrame:
    rows.index = pd.RangeIndex(len(rows))
    for name in [name for name in rows if isinstance(rows[name].dtype, pd.DatetimeTZDtype)]:
        rows[name] = rows[name].dt.tz_convert("UTC")
    return rows
