"""From a CSV, Excel or Parquet file, or a DataFrame, to a table of raw cells."""

import csv
import os
import re
import zipfile
from collections.abc import Mapping, Sequence
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from tidy_lab.panels.reading.options import Options, fold
from tidy_lab.panels.reading.table import Table, label

Input: TypeAlias = str | os.PathLike[str] | pd.DataFrame

MAX_BYTES = 4_000_000_000
MAX_CELLS = 300_000_000
HEADER_ROWS = 50
SEPARATORS = ",;\t|"


def open_table(given: Input, kind: str, options: Options) -> Table:
    """The reports, truth or sources table, whichever way it was given."""
    if isinstance(given, pd.DataFrame):
        return _from_frame(given, f"The {kind} DataFrame", kind, options)
    if not isinstance(given, str | os.PathLike):
        raise ValueError(f"{kind} must be the path of a file or a pandas DataFrame, not a {type(given).__name__}.")
    path = Path(given).expanduser()
    suffix = path.suffix.lower()
    if not path.is_file():
        raise ValueError(f"{path}: there is no such file. Check the path given for the {kind}.")
    if suffix in (".xls", ".xlsb", ".ods", ".numbers", ".json", ".zip", ".gz"):
        raise ValueError(f"{path}: {suffix} files cannot be read. Save the table as .csv, .xlsx or .parquet.")
    _check_size(path, size=path.stat().st_size)
    readers = {".xlsx": _from_excel, ".xlsm": _from_excel, ".parquet": _from_parquet, ".pq": _from_parquet}
    try:
        return readers.get(suffix, _from_text)(path, kind, options)
    except (OSError, KeyError, SyntaxError, zipfile.BadZipFile, pa.ArrowException) as error:
        raise ValueError(f"{path}: this cannot be read as a {suffix} file ({error}). Save it again.") from error


def _check_size(name: str | Path, size: int = 0, cells: int = 0) -> None:
    if size > MAX_BYTES or cells > MAX_CELLS:
        raise ValueError(
            f"{name}: the table is over the limit of {MAX_BYTES / 1e9:g} GB or {MAX_CELLS:,} cells. "
            "Keep fewer rounds, sources or columns."
        )


def _from_frame(frame: pd.DataFrame, name: str, kind: str, options: Options) -> Table:
    _check_size(name, cells=frame.size)
    header = [cell[-1] if isinstance(cell, tuple) else cell for cell in frame.columns]
    columns = [column for _, column in frame.items()]
    index = frame.index
    if index.names != [None] or not index.equals(pd.RangeIndex(len(index))):
        levels = [level for level, name in enumerate(index.names) if name not in header]
        header = [index.names[level] for level in levels] + header
        columns = [index.get_level_values(level) for level in levels] + columns
    return Table(name, kind, header, [_to_arrow(column, options) for column in columns], np.arange(len(frame)), options)


def _to_arrow(cells: Any, options: Options) -> pa.Array:
    """Cells of one type keep it. Mixed ones become text, to be parsed as if they came from a CSV file."""
    if isinstance(cells.dtype, pd.PeriodDtype):
        cells = cells.array.to_timestamp()
    if (
        cells.dtype != object
        and cells.dtype.kind != "c"
        and not isinstance(cells.dtype, pd.SparseDtype | pd.IntervalDtype)
    ):
        column = pa.array(cells, from_pandas=True)
        return column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    cells = np.asarray(cells, dtype=object)
    if (held := pd.api.types.infer_dtype(cells)) == "string":
        return pa.array(cells, from_pandas=True)
    if held in ("floating", "mixed-integer-float"):
        return pa.array(np.where(pd.isna(cells), np.nan, cells).astype(float), from_pandas=True)
    texts = [
        label(cell).replace(".", options.decimal or ".") if isinstance(cell, float) else str(cell) for cell in cells
    ]
    return pa.array(texts, pa.string(), mask=pd.isna(cells))


def _from_parquet(path: Path, kind: str, options: Options) -> Table:
    from pyarrow.parquet import read_metadata

    metadata = read_metadata(path)
    _check_size(path, cells=metadata.num_rows * metadata.num_columns)
    return _from_frame(pd.read_parquet(path), str(path), kind, options)


def _from_excel(path: Path, kind: str, options: Options) -> Table:
    import openpyxl

    with zipfile.ZipFile(path) as archive:
        _check_size(path, size=sum(member.file_size for member in archive.infolist()))
    with path.open("rb") as file:
        book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # Some programs state a wrong size, which would cut the table short.
        filled = [sheet.title for sheet in book.worksheets if any(map(any, sheet.values))]
        title = _choose_sheet(path, filled or book.sheetnames[:1], kind, options)
        rows = list(book[title].values)
    _check_size(path, cells=len(rows) * max(map(len, rows), default=0))
    start = _find_header([[label(cell) for cell in row] for row in rows[:HEADER_ROWS]], options.known_names(kind))[1]
    columns = list(zip_longest(*rows[start:]))
    cells = [_to_arrow(np.array(column[1:], dtype=object), options) for column in columns]
    numbers = np.arange(start + 2, len(rows) + 1)
    return Table(f"{path}, sheet {title!r}", kind, [column[0] for column in columns], cells, numbers, options)


def _choose_sheet(path: Path, titles: list[str], kind: str, options: Options) -> str:
    wanted = options.sheet.get(kind) if isinstance(options.sheet, Mapping) else options.sheet
    if wanted is None and len(titles) == 1:
        return titles[0]
    for title in titles:
        if fold(title) == fold(kind if wanted is None else wanted):
            return title
    raise ValueError(
        f"{path}: no sheet is called {wanted or kind!r}; there are {', '.join(map(repr, titles))}. "
        f"Choose one with sheet={{{kind!r}: {titles[0]!r}}}."
    )


def _find_header(rows: Sequence[Sequence[str]], known: set[str]) -> tuple[tuple[int, int], int]:
    """The score and position of the first row that has the most known names and, of those, the most cells."""
    scores = [
        (len(known.intersection(map(fold, [*row[:20], *row[-20:]]))), 1 + sum(map(bool, row[1:])) if any(row) else 0)
        for row in rows
    ] or [(0, 0)]
    return max(scores), scores.index(max(scores))


def _from_text(path: Path, kind: str, options: Options) -> Table:
    try:
        text = path.read_text(encoding=options.encoding).removeprefix("\ufeff")
    except LookupError as error:
        raise ValueError(f"encoding must name a text encoding, such as 'cp1252', not {options.encoding!r}.") from error
    except UnicodeError as error:
        raise ValueError(
            f"{path}: this is not {options.encoding} text ({error}). Save it as 'CSV UTF-8', or name its encoding, "
            "such as encoding='cp1252' or encoding='utf-16'."
        ) from error
    lines = [line.group() for line in islice(re.finditer(r".*\n|.+", text), HEADER_ROWS)]
    known = options.known_names(kind)
    heads = {separator: _split(lines, separator) for separator in SEPARATORS}
    separator = max(heads, key=lambda separator: _find_header(heads[separator], known)[0])
    start = _find_header(heads[separator], known)[1]
    header, *below = heads[separator][start:] or [[]]
    # Some programs end only the header, or only the other rows, with a separator.
    named = max((place + 1 for place, cell in enumerate(header) if cell.strip()), default=1)
    width = max(named, next((len(row) for row in below if any(map(str.strip, row))), 0))
    if any(f'{separator} "' in line for line in lines):
        text = re.sub(f'(?<=[{separator}]) +(?="[^"{separator}\n])', "", text)
    columns, rows = _parse_rows(path, text, separator, start + 1, width)
    table = Table(str(path), kind, [*header, *[""] * width][:width], columns, rows, options)
    table.expects_decimal_comma = separator == ";" and "," in text and bool(re.search(r",(?<=\d,)\d", text))
    return table


def _split(lines: list[str], separator: str) -> list[list[str]]:
    try:
        return list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error:  # With the wrong separator, a long line is one cell that is too large.
        return []


def _parse_rows(path: Path, text: str, separator: str, skip: int, width: int) -> tuple[list[pa.Array], Any]:
    """The columns of text below the first `skip` rows, and the number that a spreadsheet shows beside each row."""
    _check_size(path, cells=text.count("\n") * width)
    odd_rows = []

    def skip_if_blank(row: Any) -> str:
        odd_rows.append(row)
        return "error" if row.number > skip and row.text.replace(separator, "").strip(' \t\x1a\xa0"') else "skip"

    names = list(map(str, range(width)))
    try:
        # The added row comes back as a row of its own unless a quotation mark was left open.
        parsed = pyarrow.csv.read_csv(
            pa.BufferReader(text.encode() + (b"" if text.endswith("\n") else b"\n") + b"\n"),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=max(1 << 22, width << 14)),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=skip_if_blank,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False),
        )
    except pa.ArrowInvalid as error:
        if "columns, got" not in str(error):
            raise ValueError(f"{path}: a row never ends. Look for a quotation mark that is not closed.") from error
        row = odd_rows[-1]
        raise ValueError(
            f"{path}, row {row.number}: {row.text[:60]!r} does not have the {width} cells of the other rows. "
            f"Look for a missing or stray {separator!r} or quotation mark, or delete the row if it is a note."
        ) from None
    rows = np.delete(np.arange(1, len(parsed) + len(odd_rows) + 1), [row.number - 1 for row in odd_rows])
    if parsed.column(width - 1)[-1].as_py():
        raise ValueError(f"{path}, row {rows[-1]}: a quotation mark is not closed. Close or remove it.")
    first = int(np.searchsorted(rows, skip + 1))
    return [column.combine_chunks()[first:-1] for column in parsed.columns], rows[first:-1]
