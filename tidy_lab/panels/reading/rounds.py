"""Cells as rounds: numbers or dates."""

import re
from collections.abc import Callable
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa

from tidy_lab.panels.reading.numbers import MISSING, NUMBER_LIKE, as_text, read_numbers
from tidy_lab.panels.reading.table import Table, distinct, is_numeric, is_text

_NUMBER = rf"(?!\d\d?\.\d\d?\.\d|\d{{4}}\.\d\d?\.\d){NUMBER_LIKE}"
_YEAR_LAST = r"^(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)(?:,?[ T]+(.*))?$"
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_HAS_YEAR = rf"(?i)\d{{4}}(?:[-/.]\d|\d{{4}}T)|(?=.*{_MONTH}).*\b\d{{4}}\b|\d\d?-{_MONTH}-\d\d\b"
_ZONE = r"(?i)[:T]\d\d.*(?:Z|UTC|GMT|[-+]\d\d?(?::?\d\d)?)$"


def read_rounds(table: Table, role: str) -> pd.Index:
    """A column as integers where all are whole, or as floats or timestamps. `round` may have no gaps."""
    place = table.require(role)
    codes, cells = distinct(table.columns[place])
    if not len(cells):
        return pd.Index(pd.array([None] * len(codes), dtype="Int64"))
    first_rows = np.full(len(cells) + 1, len(codes) - 1, dtype=np.int32)
    np.minimum.at(first_rows, codes, np.arange(len(codes), dtype=np.int32))
    rounds = _parse(table.with_cells(place, cells, first_rows[:-1]), place)
    if (codes < 0).any() and rounds.dtype.kind == "i":
        rounds = rounds.astype("Int64")
    rounds = pd.Index(rounds.array.take(codes, allow_fill=True)) if (codes < 0).any() else rounds[codes]
    if role == "round":
        table.refuse(rounds.isna(), place, "is not a round. Fill in a number or a date, or delete the row.")
    return rounds


def kind_of(rounds: pd.Index | pd.Series) -> str:
    if isinstance(rounds.dtype, pd.DatetimeTZDtype):
        return "dates with a time zone"
    return "dates" if rounds.dtype.kind == "M" else "numbers"


def like_rounds(table: Table, role: str, labels: pd.Index, rounds: pd.Index) -> pd.Index:
    """The labels of a column that refers to these rounds, which must be of their kind."""
    if labels.isna().all() and kind_of(rounds) != "numbers":
        return pd.Index([pd.NaT] * len(labels), dtype=rounds.dtype)
    if kind_of(labels) != kind_of(rounds):
        cause = f"is among {kind_of(labels)}, but the reports' rounds are {kind_of(rounds)}. Write both the same way."
        table.refuse(labels.notna(), table.places[role], cause)
    return labels.astype(float) if rounds.dtype.kind == "f" else labels


def _parse(table: Table, place: int) -> pd.Index:
    cells = table.columns[place]
    if pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type):
        dates = pd.DatetimeIndex(cells.to_pandas()).as_unit("us")
        return dates if dates.tz is None else dates.tz_convert("UTC")
    if pa.types.is_integer(cells.type) or is_text(cells):
        with suppress(pa.ArrowInvalid):
            return pd.Index(np.asarray(cells.cast(pa.int64())))
    if not is_numeric(cells):
        texts = pd.Series(as_text(cells).to_pylist(), dtype=object).str.strip()
        texts = texts.mask(texts.isin([*MISSING, "NaT"]), "")
        # As numbers, months such as 12.2023 and 01.2024 would fall in the wrong order.
        if texts.str.fullmatch(r"0\d\.\d{4}").any() or 2 * texts.str.fullmatch(_NUMBER).sum() < (texts != "").sum():
            return _dates(texts, table, lambda wrong, cause: table.refuse(np.asarray(wrong), place, cause))
    numbers = pd.Index(read_numbers(table, [place], " A round is a number or a date.")[0])
    if all(number.is_integer() and abs(number) < 2**63 for number in numbers.dropna()):
        return numbers.astype("Int64" if numbers.hasnans else "int64")
    return numbers


def _dates(texts: pd.Series, table: Table, refuse: Callable[[pd.Series, str], None]) -> pd.Index:
    given = texts != ""
    parts = texts.str.extract(_YEAR_LAST).dropna(subset=[0])
    if len(parts):
        dayfirst = _is_dayfirst(parts, table, lambda wrong, cause: refuse(texts.index.isin(parts.index[wrong]), cause))
        day, month = (parts[0], parts[1]) if dayfirst else (parts[1], parts[0])
        year = parts[2].map(lambda year: year if len(year) == 4 else ("20" if year < "69" else "19") + year)
        texts = texts.copy()
        texts[parts.index] = (year + "-" + month + "-" + day + " " + parts[3].fillna("")).str.strip()
    # Without a year, pandas would supply one.
    dated = texts.where(texts.str.match(_HAS_YEAR))
    dates = pd.to_datetime(dated, format="ISO8601", errors="coerce", utc=True).dt.as_unit("us")
    # pandas would swap the parts of 2024-13-01 to make it fit.
    other = dated[dates.isna() & given & ~texts.str.match(r"\d{4}[-/.](?:1[3-9]|[2-9]\d)\b")]
    if len(other):
        dates[other.index] = pd.to_datetime(other, format="mixed", errors="coerce", utc=True).dt.as_unit("us")
    refuse(
        given & dates.isna(),
        "is not a number or a valid date. Write it like 17, 2024-01-31 or 2024-01-31 14:30, or delete the row.",
    )
    zoned = texts.map(re.compile(_ZONE).search).notna()
    if zoned.any():
        refuse(given & ~zoned, "has no time zone, and other dates have one. Give all of them one, or none.")
    return pd.DatetimeIndex(dates if zoned.any() else dates.dt.tz_localize(None))


def _is_dayfirst(parts: pd.DataFrame, table: Table, refuse: Callable[[pd.Series, str], None]) -> bool:
    """The order that the user gave, or that a day above 12 proves, here or in the file's rounds."""
    settle = "Pass dayfirst=True or dayfirst=False, or write dates like 2024-01-31."
    first, second = parts[0].astype(int), parts[1].astype(int)
    if "dayfirst" not in table.settled:
        if (first > 12).any() and (second > 12).any():
            rare = min(first > 12, second > 12, key=sum)
            refuse(rare, "has its day and month in another order than other dates. Write all like 2024-01-31.")
        if not (second > 12).any() and (parts[2].astype(int) <= 31).all():
            refuse(first >= 0, f"is ambiguous: its year has two digits, so any part could be the day. {settle}")
        if max(first.max(), second.max()) <= 12:
            refuse(first != second, f"is ambiguous: the day or the month could come first. {settle}")
            return True
        table.settled["dayfirst"] = bool((first > 12).any())
    return table.settled["dayfirst"]
