"""Cells as rounds: numbers or dates, from one column or several."""

import re
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from tidy_lab.panels.reading.clocks import in_zone, is_dates, wants_dates
from tidy_lab.panels.reading.numbers import MISSING, NUMBER_LIKE, Refuse, is_numeric, matches, read_numbers, try_cast
from tidy_lab.panels.reading.options import bare
from tidy_lab.panels.reading.table import Table, distinct_texts

TEXT = pd.ArrowDtype(pa.string())
YEAR_LAST = r"^(?P<first>\d\d?)[-/.] ?(?P<second>\d\d?)[-/.] ?(?P<year>\d{4}|\d\d)(?:,?[ T]+(?P<clock>.*))?$"
DOTTED_DATE = r"(\d\d?\.\d\d?\.\d|\d{4}\.\d\d?\.\d|0\d\.\d{4}$)"  # As numbers, 12.2023 would follow 01.2024.
MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
HAS_YEAR = rf"(?i)^(?:\d{{4}}(?:[-/.]\d|\d{{4}})|\d\d?-{MONTH}-\d\d\b)|{MONTH}.*\b\d{{4}}\b|\b\d{{4}}\b.*{MONTH}"
ZONE = r"(?i)[:T]\d\d.*(?:Z|UTC|GMT|[-+]\d\d?(?::?\d\d)?)$"
SPAN = r":\d\d ?- ?(?:1[3-9]|2\d):\d\d$|:\d\d - \d"  # The end of 12:00-13:00 would pass for an offset.
WHOLE_DATE = r"\d[-/.]\w+[-/.]\d{4}|\d{4}[-/.]\d"
PARTS = {  # How the names of a date's columns start.
    "year": "y(ea)?r|yy",
    "quarter": "q",
    "month": "mo",
    "week": ".*w(ee)?k",
    "day": "dd$|day$",
    "clock": "h|.*(time|hour)",
    "date": "dat",
    "minute": "mi?n|mm$",
    "second": "sec",
}
LAST_YEAR_OF_2000S = 68  # As in POSIX.
UNIX_TIMES = {"s": (1e8, 1e10), "ms": (1e11, 1e13), "us": (1e14, 1e16), "ns": (1e17, 1e19)}


def read_rounds(table: Table, role: str = "round", like: pd.Series | None = None) -> pd.Series:
    """Whole numbers, floats or timestamps, of the same kind as the rounds `like`. Only `round` may have no gaps."""
    names = table.require(role)
    codes, texts = distinct_texts(_joined(table, names) if len(names) > 1 else table.cells[names[0]])

    def refuse(wrong: Any, cause: str) -> None:
        if wrong.any():
            table.refuse(np.asarray(wrong, dtype=bool)[codes], names, cause)

    parsed = _parse(texts, table, names, refuse)
    rounds = _numbers(table, names[0]) if parsed is None else pd.Series(parsed.array[codes], copy=False)
    if role == "round":
        table.refuse(rounds.isna(), names, "is not a round. Fill in a number or a date, or delete the row.")
    rounds = in_zone(table, rounds, names)
    if like is None:
        return rounds
    if _kind(rounds) == _kind(like):
        return rounds if like.dtype.kind == "i" else rounds.astype(like.dtype)
    remedy = 'Write both alike, or say where the clocks are, as in timezone="Europe/Berlin".'
    table.refuse(rounds.notna(), names, f"is among {_kind(rounds)}, but the reports have {_kind(like)}. {remedy}")
    return like.iloc[:0].reindex(rounds.index)


def _kind(rounds: pd.Series) -> str:
    return "numbers" if not is_dates(rounds) else "dates" if rounds.dt.tz is None else "dates with a time zone"


def _joined(table: Table, names: list[str]) -> pa.Array:
    """A date's text from columns such as date and time, year and quarter, or year, month, day and hour."""
    parts: dict[str, Any] = {}
    for name in names:
        codes, cells = distinct_texts(table.cells[name])
        word = "month" if name == "MM" else bare(name)
        part = next((part for part, start in PARTS.items() if re.match(start, word)), "clock" if parts else "date")
        part = "date" if matches(cells, WHOLE_DATE).any() else part
        if part in parts:
            table.fail(f"it is not clear how {names} make one date. Call them year, month, day, hour and minute.")
        parts[part] = pd.Series(cells.take(codes), dtype=TEXT)
    if "date" not in parts and "year" not in parts:
        table.fail(f"none of the columns {names} is a date or is called year, so they do not make a round.")
    date = _date_of(parts)
    return pa.table({"date": date + " " + _clock_of(parts) if "clock" in parts else date})["date"]


def _date_of(parts: dict[str, Any]) -> pd.Series:
    if "date" in parts:
        return parts["date"].str.replace(r"[ T]00:00:00(\.0+)?$", "", regex=True)
    if "quarter" in parts:
        return parts["year"] + "Q" + parts["quarter"].str.lstrip("Qq")
    if "week" in parts:
        return parts["year"] + "-W" + parts["week"].str.lstrip("Ww")
    return parts["year"] + "-" + parts.get("month", "?") + "-" + parts.get("day", "1")


def _clock_of(parts: dict[str, Any]) -> pd.Series:
    """From 18:30, 18.30.00, 1830, or an hour with any minute and second."""
    clock = parts["clock"].str.replace(r"^(\d\d?)\.(\d\d)\.(\d\d)$", r"\1:\2:\3", regex=True)
    if clock.str.fullmatch(r"\d{3,4}").any():
        return clock.str.rjust(4, "0").str.replace(r"^(\d\d)(\d\d)$", r"\1:\2", regex=True)
    if clock.str.isdigit().all():
        return clock + ":" + parts.get("minute", "00") + ":" + parts.get("second", "00")
    return clock


def _parse(cells: pa.Array, table: Table, names: list[str], refuse: Refuse) -> pd.Series | None:
    """The distinct cells as rounds, or None if they are numbers that need `read_numbers`."""
    if len(names) == 1 and not wants_dates(table.options) and (whole := try_cast(cells, pa.int64())):
        return whole.to_pandas()
    if dates := try_cast(cells, pa.timestamp("us")):
        return dates.to_pandas()
    refuse(matches(cells, SPAN), "is a span of time. Keep only its start.")
    if dates := try_cast(cells, pa.timestamp("us", "UTC")):
        return dates.to_pandas()
    texts = pd.Series(cells, dtype=TEXT)
    texts = texts.mask(texts.str.lower().isin(MISSING), "")
    numeric = texts.str.fullmatch(NUMBER_LIKE)
    mostly_numbers = 2 * numeric.sum() >= (texts != "").sum() and not texts.str.match(DOTTED_DATE).any()
    if len(names) > 1 or not (mostly_numbers or is_numeric(table.cells[names[0]])):
        return _dates(texts, table, refuse)
    if not wants_dates(table.options):
        return None
    if texts.str.fullmatch(r"(19|20)\d\d[01]\d[0-3]\d([0-2]\d([0-5]\d){0,2})?|").all():
        return _dates(texts.str.replace(r"^(\d{8})(\d)", r"\1T\2", regex=True), table, refuse)
    numbers = pd.to_numeric(texts.astype(object), errors="coerce")
    for unit, span in UNIX_TIMES.items():
        if numbers.between(*span).all():
            return pd.to_datetime(numbers, unit=unit, utc=True).dt.as_unit("us")
    return None


def _numbers(table: Table, name: str) -> pd.Series:
    numbers = pd.Series(read_numbers(table, [name], " A round is a number or a date.")[0])
    whole = numbers.convert_dtypes()
    return numbers if whole.dtype.kind == "f" else whole if whole.hasnans else whole.astype("int64")


def _dates(texts: pd.Series, table: Table, refuse: Refuse) -> pd.Series:
    given = texts != ""
    texts = texts.str.replace(r" ?(?:UTC|GMT)([-+]\d)", r"\1", regex=True)  # pandas would put GMT+2 west of Greenwich.
    texts = _year_first(texts, table, refuse)
    texts = texts.str.replace(r"(?i)^Q(\d)[-/ ]?(\d{4})$", r"\2Q\1", regex=True)
    texts = texts.str.replace(r"^(\d{4})-?M(\d\d)$", r"\1-\2", regex=True)
    for quarter, month in {"1": "01", "2": "04", "3": "07", "4": "10"}.items():
        texts = texts.str.replace(rf"(?i)^(\d{{4}})[-:/ ]?Q{quarter}$", rf"\1-{month}-01", regex=True)
    ends_day = texts.str.contains(r"[ T]24:00(?::00)?(?:$|[^:\d])")
    texts = texts.mask(ends_day, texts.str.replace(r"([ T])24:", r"\1 0:", regex=True))
    dates = _to_dates(texts.where(texts.str.contains(r"^\d{4}-W\d")) + "-1", "%G-W%V-%u")
    dated = texts.where(texts.str.contains(HAS_YEAR))  # Without a year, pandas would supply one.
    dates = dates.fillna(_to_dates(dated, "ISO8601"))
    swapped = texts.str.contains(r"^\d{4}[-/.](?:1[3-9]|[2-9]\d)\b")  # pandas would make 2024-13-01 fit.
    dates = dates.fillna(_to_dates(dated.where(dates.isna() & ~swapped), "mixed"))
    refuse(given & dates.isna(), "is not a number or a valid date. Write it like 17, 2024-01-31 or 2024-01-31 14:30.")
    dates += pd.to_timedelta(ends_day.astype(int), unit="D")
    if not (zoned := texts.str.contains(ZONE)).any():
        return dates.dt.tz_localize(None).dt.as_unit("us")
    refuse(given & ~zoned, "has no time zone, and other dates have one. Give all of them one, or none.")
    return dates.dt.as_unit("us")


def _to_dates(texts: pd.Series, form: str) -> pd.Series:
    dates = pd.to_datetime(texts.dropna().astype(object), format=form, errors="coerce", utc=True)
    return dates.dt.as_unit("us").reindex(texts.index)


def _year_first(texts: pd.Series, table: Table, refuse: Refuse) -> pd.Series:
    """Dates such as 01/02/2024, in the order that the user gave or that a day above 12 in the table proves."""
    parts = texts.str.extract(YEAR_LAST)
    if parts["year"].isna().all():
        return texts
    first, second, year = (parts[name].fillna("0").astype("int64[pyarrow]") for name in ("first", "second", "year"))
    if table.options.dayfirst is None:
        settle = "Pass dayfirst=True or dayfirst=False, or write dates like 2024-01-31."
        if first.max() > 12 and second.max() > 12:
            refuse(min(first > 12, second > 12, key=sum), "has its day and month in another order than other dates.")
        if second.max() <= 12 and year.max() <= 31:
            refuse(first > 0, f"is ambiguous: its year has two digits, so any part could be the day. {settle}")
        if max(first.max(), second.max()) <= 12:
            refuse(first != second, f"is ambiguous: the day or the month could come first. {settle}")
        else:
            table.options.dayfirst = bool(first.max() > 12)
    day, month = ("first", "second") if table.options.dayfirst else ("second", "first")
    century = pd.Series(np.where(year > LAST_YEAR_OF_2000S, "19", "20"), dtype=TEXT).mask(year > 99, "")
    dates = century + parts["year"] + "-" + parts[month] + "-" + parts[day] + " " + parts["clock"]
    return dates.str.strip().fillna(texts)
