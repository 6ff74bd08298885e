"""CSV and other delimited text."""

import csv
import re
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from tidy_lab.framework.arrays import Ints
from tidy_lab.panels.reading.options import Options
from tidy_lab.panels.reading.sheet import HEADER_ROWS, Sheet, check_size, find_header

SEPARATORS = ",;\t|"
HEAD_BYTES = 1 << 17
BLOCK_BYTES = 1 << 22
BLOCK_BYTES_PER_COLUMN = 1 << 14  # Short blocks would cut a wide table into very many pieces.


def from_text(path: Path, options: Options) -> Sheet:
    try:
        with path.open(encoding=options.encoding) as file:
            lines = [file.readline().removeprefix("\ufeff"), *file.readlines(HEAD_BYTES)]
            text = bytearray("".join(lines).encode())
            while block := file.read(HEAD_BYTES):
                text += block.encode()
    except (UnicodeError, LookupError) as error:
        raise ValueError(
            f"{path}: this is not {options.encoding} text ({error}). Save it as 'CSV UTF-8', or name its encoding, "
            "such as encoding='cp1252' or encoding='utf-16'."
        ) from error
    heads = {separator: _split(lines[:HEADER_ROWS], separator) for separator in SEPARATORS}
    found = {separator: find_header(rows, options) for separator, rows in heads.items()}
    separator = max(found, key=lambda separator: found[separator][0])
    start = found[separator][1]
    header, *below = heads[separator][start:] or [[]]
    # Some programs end only the header, or only the other rows, with a separator.
    named = max((place + 1 for place, cell in enumerate(header) if cell.strip()), default=1)
    width = max(named, next((len(row) for row in below if any(map(str.strip, row))), 0))
    if any(f'{separator} "' in line for line in lines):
        text = bytearray(re.sub(f'(?<=[{separator}]) +(?="[^"{separator}\n])'.encode(), b"", text))
    columns, rows = _parse_rows(path, text, separator, start + 1, width)
    has_comma = separator == ";" and b"," in text and bool(re.search(rb",(?<=\d,)\d", text))
    return Sheet(str(path), [*header, *[""] * width][:width], columns, rows, has_comma)


def _split(lines: list[str], separator: str) -> list[list[str]]:
    try:
        return list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error:  # With the wrong separator, a long line is one cell that is too large.
        return []


def _parse_rows(path: Path, text: bytearray, separator: str, skip: int, width: int) -> tuple[list[pa.Array], Ints]:
    """The columns of text below the first `skip` rows, and the numbers of their rows."""
    check_size(path, cells=text.count(b"\n") * width)
    skipped, broken = [], []

    def sort_odd_row(row: pyarrow.csv.InvalidRow) -> str:
        if row.number > skip and row.text.strip(f'{separator} \t\x1a\xa0"')[:1] not in ("", "#"):
            broken.append(f"row {row.number}: {row.text[:60]!r} does not have the {width} cells of the other rows")
            return "error"
        skipped.append(row.number - 1)
        return "skip"

    names = list(map(str, range(width)))
    block_size = max(BLOCK_BYTES, width * BLOCK_BYTES_PER_COLUMN)
    # The empty row added here comes back as a row of its own, unless a quotation mark was left open.
    text += b"\n" if text.endswith(b"\n") else b"\n\n"
    try:
        parsed = pyarrow.csv.read_csv(
            pa.BufferReader(text),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=block_size),
            pyarrow.csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=sort_odd_row
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        raise ValueError(
            f"{path}, {broken[0] if broken else 'a row never ends'}. "
            f"Look for a missing or stray {separator!r} or quotation mark, or delete the row if it is a note."
        ) from None
    rows = np.delete(np.arange(1, len(parsed) + len(skipped) + 1, dtype=np.int32), skipped)
    if parsed.column(width - 1)[-1].as_py():
        raise ValueError(f"{path}, row {rows[-1]}: a quotation mark is not closed. Close or remove it.")
    first = int(np.searchsorted(rows, skip + 1))
    return parsed[first:-1].columns, rows[first:-1]
