"""CSV and other delimited text."""

import csv
import re
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from tidy_lab.framework.arrays import Ints
from tidy_lab.panels.reading.layout import HEADER_ROWS, check_size, find_header
from tidy_lab.panels.reading.options import Options
from tidy_lab.panels.reading.table import Table

SEPARATORS = ",;\t|"


def from_text(path: Path, kind: str, options: Options) -> Table:
    try:
        with path.open(encoding=options.encoding) as file:
            lines = [file.readline().removeprefix("\ufeff"), *islice(file, HEADER_ROWS - 1)]
            text = bytearray("".join(lines).encode())
            while block := file.read(1 << 16):  # In blocks, so that a large file is held only once.
                text += block.encode()
    except LookupError as error:
        raise ValueError(f"encoding must name a text encoding, such as 'cp1252', not {options.encoding!r}.") from error
    except UnicodeError as error:
        raise ValueError(
            f"{path}: this is not {options.encoding} text ({error}). Save it as 'CSV UTF-8', or name its encoding, "
            "such as encoding='cp1252' or encoding='utf-16'."
        ) from error
    known = options.known_names(kind)
    heads = {separator: _split(lines, separator) for separator in SEPARATORS}
    separator = max(heads, key=lambda separator: find_header(heads[separator], known)[0])
    start = find_header(heads[separator], known)[1]
    header, *below = heads[separator][start:] or [[]]
    # Some programs end only the header, or only the other rows, with a separator.
    named = max((place + 1 for place, cell in enumerate(header) if cell.strip()), default=1)
    width = max(named, next((len(row) for row in below if any(map(str.strip, row))), 0))
    if any(f'{separator} "' in line for line in lines):
        text = bytearray(re.sub(f'(?<=[{separator}]) +(?="[^"{separator}\n])'.encode(), b"", text))
    columns, rows = _parse_rows(path, text, separator, start + 1, width)
    table = Table(str(path), kind, [*header, *[""] * width][:width], columns, rows, options)
    table.expects_decimal_comma = separator == ";" and b"," in text and bool(re.search(rb",(?<=\d,)\d", text))
    return table


def _split(lines: list[str], separator: str) -> list[list[str]]:
    try:
        return list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error:  # With the wrong separator, a long line is one cell that is too large.
        return []


def _parse_rows(path: Path, text: bytearray, separator: str, skip: int, width: int) -> tuple[list[pa.Array], Ints]:
    """The columns of text below the first `skip` rows, and the number that a spreadsheet shows beside each row."""
    check_size(path, cells=text.count(b"\n") * width)
    odd_rows = []

    def skip_if_blank(row: Any) -> str:
        odd_rows.append(row)
        return "error" if row.number > skip and row.text.replace(separator, "").strip(' \t\x1a\xa0"') else "skip"

    names = list(map(str, range(width)))
    # The empty row added here comes back as a row of its own, unless a quotation mark was left open.
    text += b"\n" if text.endswith(b"\n") else b"\n\n"
    try:
        parsed = pyarrow.csv.read_csv(
            pa.BufferReader(text),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=max(1 << 22, width << 14)),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=skip_if_blank,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid as error:
        if "columns, got" not in str(error):
            raise ValueError(f"{path}: a row never ends. Look for a quotation mark that is not closed.") from error
        row = odd_rows[-1]
        raise ValueError(
            f"{path}, row {row.number}: {row.text[:60]!r} does not have the {width} cells of the other rows. "
            f"Look for a missing or stray {separator!r} or quotation mark, or delete the row if it is a note."
        ) from None
    rows = np.arange(1, len(parsed) + len(odd_rows) + 1, dtype=np.int32)
    if odd_rows:
        rows = np.delete(rows, [row.number - 1 for row in odd_rows])
    if parsed.column(width - 1)[-1].as_py():
        raise ValueError(f"{path}, row {rows[-1]}: a quotation mark is not closed. Close or remove it.")
    first = int(np.searchsorted(rows, skip + 1))
    return [column[first:-1] for column in parsed.columns], rows[first:-1]
